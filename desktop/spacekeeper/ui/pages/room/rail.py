"""The rail: a narrow column of the places that open where the conversation is."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QRect, QSize, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QFrame

from spacekeeper.ui.theme import paint_icon, px
from spacekeeper.ui.widgets.buttons import Action, PaintedButton
from spacekeeper.ui.widgets.layout import column
from spacekeeper.ui.widgets.paint import CENTRE, draw_text, fill

_ITEM_WIDTH = 78


class _Item(PaintedButton):
    def __init__(self, title: str, icon: str, run: Action) -> None:
        super().__init__(title, run)
        self._icon = icon
        self.setCheckable(True)
        self.setAutoExclusive(True)

    def sizeHint(self) -> QSize:
        return QSize(px(_ITEM_WIDTH), px(52))

    def paint(self, painter: QPainter, rect: QRect) -> None:
        here = self.isChecked()
        ground = QRect(rect.center().x() - px(18) + 1, px(4), px(36), px(28))
        if here or self.is_hot():
            fill(painter, ground, "tint" if here else "hover", 8)
        icon = QRect(0, 0, px(16), px(16))
        icon.moveCenter(ground.center())
        paint_icon(painter, icon, self._icon, "accent" if here else "text2")
        caption = rect.adjusted(0, px(33), 0, -px(3))
        draw_text(painter, caption, self.text(), "age", "text" if here else "text3", CENTRE)


class Rail(QFrame):
    chosen = Signal(str)

    def __init__(self, entries: Sequence[tuple[str, str]]) -> None:
        """Each entry is a title and an icon."""
        super().__init__()
        self.setProperty("surface", "raised")
        self.setAccessibleName("Rail")
        self.items = {
            title: _Item(title, icon, partial(self.chosen.emit, title)) for title, icon in entries
        }
        column(*self.items.values(), None, margins=(1, 8, 1, 8), gap=4, on=self)
