"""The rail: a narrow column of the places that open where the conversation is."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QRect, QSize, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QFrame

from spacekeeper.ui.theme import paint_icon, px
from spacekeeper.ui.widgets.buttons import PaintedButton
from spacekeeper.ui.widgets.layout import column
from spacekeeper.ui.widgets.paint import CENTRE, draw_text, fill, text_width

_ITEM_WIDTH = 78


class _Item(PaintedButton):
    def __init__(self, title: str, icon: str) -> None:
        super().__init__(title)
        self._icon, self._count = icon, ""
        self.setCheckable(True)
        self.setAutoExclusive(True)

    def set_count(self, count: int) -> None:
        self._count = "99+" if count > 99 else str(count or "")
        self.setAccessibleDescription(self._count)
        self.update()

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
        if self._count:
            width = max(px(16), text_width(self._count, "small") + 8)
            pill = QRect(icon.right() - px(1), px(1), width, px(16))
            fill(painter, pill, "accent_fill", pill.height() / 2)
            draw_text(painter, pill, self._count, "small", "on_accent", CENTRE)


class Rail(QFrame):
    chosen = Signal(str)

    def __init__(self, entries: Sequence[tuple[str, str]]) -> None:
        """Each entry is a title and an icon."""
        super().__init__()
        self.setProperty("surface", "raised")
        self.setAccessibleName("Rail")
        self.items = {title: _Item(title, icon) for title, icon in entries}
        for title, item in self.items.items():
            item.clicked.connect(partial(self._choose, title))
        column(*self.items.values(), None, margins=(1, 8, 1, 8), gap=4, on=self)

    def _choose(self, title: str, _checked: bool = False) -> None:
        self.chosen.emit(title)
