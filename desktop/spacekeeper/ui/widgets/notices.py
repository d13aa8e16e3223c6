"""What a page says about its state: an empty state, or a banner."""

from typing import Literal

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QFrame, QWidget

from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.buttons import Action, Button, IconButton
from spacekeeper.ui.widgets.labels import Icon, label, selectable
from spacekeeper.ui.widgets.layout import Part, centred, column, horizontal, row, vertical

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
        for words in (self.title, self.sentence):
            words.setAlignment(Qt.AlignmentFlag.AlignCenter)
        icon_row, button_row = (horizontal(None, part, None) for part in (self._icon, self.button))
        said = (icon_row, 6, self.title, self.sentence, 10, button_row)
        middle = column((vertical(None), 4), *said, (vertical(None), 5), gap=6)
        middle.setMaximumWidth(px(360))
        centred(middle, (24, 24, 24, 24), on=self)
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
        self.message, self._actions = selectable(label(text, wrap=True)), horizontal(gap=8)
        self.message.setMinimumHeight(px(30))
        close = [IconButton("x", "Dismiss", size=24, run=self._dismiss)] if dismissible else []
        parts: list[Part] = [self._icon, (self.message, 1), self._actions, *close]
        row(*parts, margins=(12, 7, 8, 7), gap=8, on=self)
        if not text:
            self.hide()

    def add_action(self, text: str, run: Action = None) -> Button:
        button = Button(text, run=run)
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

    def _dismiss(self) -> None:
        self.hide()
        self.dismissed.emit()


class Inset(QWidget):
    """A hidden banner with room around it, which comes and goes with the banner."""

    def __init__(self, banner: Banner) -> None:
        super().__init__()
        self.hide()
        has_message = not banner.isHidden()
        column(banner, margins=(12, 10, 12, 10), on=self)
        if has_message:
            QTimer.singleShot(0, self, lambda: self.setVisible(not banner.isHidden()))
        banner.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.ShowToParent, QEvent.Type.HideToParent):
            self.setVisible(event.type() == QEvent.Type.ShowToParent)
        return False
