"""A picture, shrunk to fit."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from spacekeeper.ui.widgets.paint import CENTRE, draw_text, fill


class Picture(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()

    def show_image(self, image: QImage, caption: str) -> None:
        self.image = image
        self.setAccessibleName(caption)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        room, size = self.rect().adjusted(24, 24, -24, -64), self.image.size()
        if size.boundedTo(room.size()) != size:
            size.scale(room.size(), Qt.AspectRatioMode.KeepAspectRatio)
        place = QRect(room.topLeft(), size)
        place.moveCenter(room.center())
        with QPainter(self) as painter:
            fill(painter, place.adjusted(-8, -8, 8, 8), "side", 8)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(place, self.image)
            caption = QRect(0, place.bottom() + 16, self.width(), 24)
            draw_text(painter, caption, self.accessibleName(), "meta", "text3", CENTRE)
