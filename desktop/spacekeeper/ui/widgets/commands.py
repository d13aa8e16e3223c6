"""Commands are declared once; shortcuts, menus and the palette all come from that."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QWidget

from spacekeeper.ui.widgets.dialogs import Choice


@dataclass(frozen=True)
class Command:
    name: str
    run: Callable[[], object]
    keys: str = ""
    # Its keys work only with the focus in here. Text fields keep bare keys for themselves anyway.
    scope: QWidget | None = None

    @property
    def menu_entry(self) -> Choice:
        keys = QKeySequence(self.keys).toString(QKeySequence.SequenceFormat.NativeText)
        return f"{self.name}\t{keys}" if keys else self.name, self.run


def bind(owner: QWidget, commands: Iterable[Command]) -> None:
    """The keys work while `owner` is showing."""
    for command in commands:
        if command.keys:
            shortcut = QShortcut(QKeySequence(command.keys), command.scope or owner)
            if command.scope:
                shortcut.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            # A key held down must not decide a whole Inbox.
            shortcut.setAutoRepeat(False)
            shortcut.activated.connect(command.run)
