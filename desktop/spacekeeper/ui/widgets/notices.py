"""What a page says about its state: an empty state, or a banner."""

from typing import Literal

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QVBoxLayout, QWidget

from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.buttons import Button, IconButton
from spacekeeper.ui.widgets.labels import Icon, label

BannerKind = Literal["info", "warn", "error"]
_BANNER_ICONS = {
    "info": ("info", "accent"),
    "warn": ("triangle-alert", "warn"),
    "error": ("circle-alert", "removed"),
}


def announce(widget: QWidget, text: str) -> None:
    """Have a screen reader say `text`."""
    if QAccessible.isActive():
        QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(widget, text))


class EmptyState(QWidget):
    """A centred icon, a line, a sentence and at most one `button`."""

    def __init__(self, icon: str, title: str, sentence: str = "", action: str = "") -> None:
        super().__init__()
        self._icon = Icon(icon, size=24)
        self.title = label("", "page", wrap=True)
        self.sentence = label("", "description", wrap=True)
        self.button = Button("")
        middle = QWidget()
        middle.setMaximumWidth(px(360))
        column = QVBoxLayout(middle)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(6)
        column.addStretch(4)
        column.addWidget(self._icon, 0, Qt.AlignmentFlag.AlignHCenter)
        column.addSpacing(6)
        for words in (self.title, self.sentence):
            words.setAlignment(Qt.AlignmentFlag.AlignCenter)
            column.addWidget(words)
        column.addSpacing(10)
        column.addWidget(self.button, 0, Qt.AlignmentFlag.AlignHCenter)
        column.addStretch(5)
        centring = QHBoxLayout(self)
        centring.setContentsMargins(24, 24, 24, 24)
        centring.addStretch()
        centring.addWidget(middle, 1)
        centring.addStretch()
        self.set_content(icon, title, sentence, action)

    def set_content(self, icon: str, title: str, sentence: str = "", action: str = "") -> None:
        self._icon.set_icon(icon)
        self.title.setText(title)
        self.sentence.setText(sentence)
        self.button.setText(action)
        self.button.setVisible(bool(action))


class Banner(QFrame):
    """An inline `message` with its remedies. Without text it starts hidden."""

    dismissed = Signal()

    def __init__(
        self, text: str = "", kind: BannerKind = "info", *, dismissible: bool = False
    ) -> None:
        super().__init__()
        self.setProperty("banner", kind)
        self._icon = Icon(*_BANNER_ICONS[kind])
        self.message = label(text, wrap=True)
        self.message.setMinimumHeight(px(30))
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._actions = QHBoxLayout()
        row = QHBoxLayout(self)
        row.setContentsMargins(12, 7, 8, 7)
        row.setSpacing(8)
        row.addWidget(self._icon)
        row.addWidget(self.message, 1)
        row.addLayout(self._actions)
        if dismissible:
            close = IconButton("x", "Dismiss", size=24)
            close.clicked.connect(self.hide)
            close.clicked.connect(self.dismissed)
            row.addWidget(close)
        if not text:
            self.hide()

    def add_action(self, text: str) -> Button:
        button = Button(text)
        self._actions.addWidget(button)
        return button

    def show_message(self, text: str, kind: BannerKind = "info") -> None:
        self.setProperty("banner", kind)
        self.style().polish(self)
        self._icon.set_icon(*_BANNER_ICONS[kind])
        self.message.setText(text)
        self.show()
        self.update()
        announce(self, text)


class _Inset(QWidget):
    def __init__(self, banner: Banner) -> None:
        super().__init__()
        self.hide()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(12, 10, 12, 10)
        layout.addWidget(banner)
        banner.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.ShowToParent, QEvent.Type.HideToParent):
            self.setVisible(event.type() == QEvent.Type.ShowToParent)
        return False


def inset(banner: Banner) -> QWidget:
    """A hidden banner with room around it, which comes and goes with the banner."""
    return _Inset(banner)
