"""The field above a list that filters it."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from spacekeeper.ui.theme import paint_icon, px
from spacekeeper.ui.widgets.paint import draw_chip, slot


class SearchField(QLineEdit):
    """Esc clears it. Down and Enter emit `left`, and move the focus to `results` if given."""

    left = Signal()

    def __init__(self, placeholder: str = "Search", results: QWidget | None = None) -> None:
        super().__init__()
        self._results = results
        self.setProperty("search", True)
        self.setAcceptDrops(False)
        self.setPlaceholderText(placeholder)
        self.setAccessibleName(placeholder)
        self.setTextMargins(px(16) + 9, 0, px(18), 0)

    def event(self, event: QEvent) -> bool:
        overriding = event.type() == QEvent.Type.ShortcutOverride
        if overriding and isinstance(event, QKeyEvent) and self._clears(event):
            event.accept()
            return True
        return super().event(event)

    def _clears(self, event: QKeyEvent) -> bool:
        return event.key() == Qt.Key.Key_Escape and bool(self.text())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._clears(event):
            self.clear()
        elif event.key() in (Qt.Key.Key_Down, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if self._results is not None:
                self._results.setFocus(Qt.FocusReason.TabFocusReason)
            self.left.emit()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            paint_icon(painter, slot(self.rect(), 11, px(16)), "search")
            if not self.text() and not self.hasFocus():
                draw_chip(painter, self.rect().adjusted(0, 0, -6, 0), "/")
