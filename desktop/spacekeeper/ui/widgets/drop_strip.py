"""The dashed strip that says what a page takes by drag and drop."""

from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from spacekeeper.ui.theme import color
from spacekeeper.ui.widgets.buttons import Button
from spacekeeper.ui.widgets.labels import Icon, label
from spacekeeper.ui.widgets.layout import row, vertical
from spacekeeper.ui.widgets.paint import fill, focus_ring


class DropStrip(QWidget):
    """Only shows: the page takes the drop, and calls `set_active` during a drag."""

    choose_requested = Signal()

    def __init__(
        self, title: str, detail: str, action: str = "Choose folder…", icon: str = "folder-down"
    ) -> None:
        super().__init__()
        self._active = False
        self._icon = Icon(icon, "accent", 18)
        self.button = Button(action, run=self.choose_requested.emit)
        words = vertical(label(title, "strong", wrap=True), label(detail, "meta", wrap=True), gap=3)
        row(self._icon, (words, 1), self.button, margins=(27, 22, 18, 22), gap=23, on=self)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)

    def set_active(self, active: bool) -> None:
        self._active = active
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self._active:
                fill(painter, self.rect(), "tint", 10)
                focus_ring(painter, self.rect(), 10)
            else:
                fill(painter, self.rect(), "raised", 10)
                dashes = QPen(color("control"), 1)
                dashes.setDashPattern([3, 4])
                painter.setPen(dashes)
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 10, 10)
            fill(painter, self._icon.geometry().adjusted(-9, -9, 9, 9), "tint", 8)
