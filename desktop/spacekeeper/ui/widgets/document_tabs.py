"""The strip of open documents."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QTabBar

from spacekeeper.ui.theme import font
from spacekeeper.ui.widgets.buttons import IconButton

_SIDE = QTabBar.ButtonPosition.RightSide


class DocumentTabs(QTabBar):
    """Tabs by key. Closing only asks, so that the page can save first and then `remove`."""

    current_key_changed = Signal(object)
    close_requested = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._announced: str | None = None
        self.setFont(font("meta_strong"))
        self.setDrawBase(False)
        self.setExpanding(False)
        self.setMovable(True)
        self.setElideMode(Qt.TextElideMode.ElideRight)
        self.setAccessibleName("Open documents")
        self.currentChanged.connect(self._announce)

    def keys(self) -> list[str]:
        return [self.tabData(position) for position in range(self.count())]

    def current_key(self) -> str | None:
        key: str | None = self.tabData(self.currentIndex())
        return key

    def open(self, key: str, title: str) -> None:
        """Make the tab for `key` current, adding it if need be."""
        if key not in self.keys():
            position = self.addTab("")
            self.setTabData(position, key)
            close = IconButton("x", "Close", size=24)
            close.clicked.connect(self._request_close)
            close.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            self.setTabButton(position, _SIDE, close)
        self.set_title(key, title)
        self.setCurrentIndex(self.keys().index(key))
        self._announce()

    def remove(self, key: str) -> None:
        self.removeTab(self.keys().index(key))

    def set_title(self, key: str, title: str) -> None:
        position, text = self.keys().index(key), title.replace("&", "&&")
        if text != self.tabText(position):
            self.setTabText(position, text)

    def set_unsaved(self, key: str, unsaved: bool) -> None:
        """Show a dot in place of the cross."""
        close = self.tabButton(self.keys().index(key), _SIDE)
        assert isinstance(close, IconButton)
        icon, name = ("bullet", "Close (not saved)") if unsaved else ("x", "Close")
        if name != close.accessibleName():  # Each change lays the whole strip out again.
            close.set_icon(icon, name)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        position = self.tabAt(event.position().toPoint())
        if event.button() == Qt.MouseButton.MiddleButton and position >= 0:
            self.close_requested.emit(self.tabData(position))
        else:
            super().mouseReleaseEvent(event)

    def _request_close(self) -> None:
        buttons = [self.tabButton(position, _SIDE) for position in range(self.count())]
        self.close_requested.emit(self.tabData(buttons.index(self.sender())))  # type: ignore[arg-type]

    def _announce(self) -> None:
        if self.current_key() != self._announced:
            self._announced = self.current_key()
            self.current_key_changed.emit(self._announced)
