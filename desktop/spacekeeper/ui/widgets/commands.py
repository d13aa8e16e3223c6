"""Commands are declared once; shortcuts, menus and the palette all come from that."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QMenu, QWidget

Subject = TypeVar("Subject")
Choice = tuple[str, Callable[[], object]]


@dataclass(frozen=True)
class Command:
    name: str
    run: Callable[[], object]
    keys: str = ""
    # Its keys work only with the focus in here. Text fields keep bare keys for themselves anyway.
    scope: QWidget | None = None


Menu = Callable[[], Sequence[Command | Choice | None]]  # None is a separator.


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


def given(
    find: Callable[[], Subject | None], act: Callable[[Subject], object]
) -> Callable[[], None]:
    """An action on whatever is chosen when it is run, if anything is."""

    def run() -> None:
        if (subject := find()) is not None:
            act(subject)

    return run


def show_menu(parent: QWidget, entries: Menu, place: QPoint | None = None) -> None:
    """Below `parent`, unless it is given a place on the screen."""
    menu = QMenu(parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    for entry in entries():
        if entry is None:
            menu.addSeparator()
            continue
        command = entry if isinstance(entry, Command) else Command(*entry)
        keys = QKeySequence(command.keys).toString(QKeySequence.SequenceFormat.NativeText)
        action = menu.addAction(f"{command.name.replace('&', '&&')}\t{keys}".rstrip())
        action.triggered.connect(lambda _checked=False, run=command.run: run())
    if not menu.isEmpty():
        menu.popup(place or parent.mapToGlobal(parent.rect().bottomLeft() + QPoint(0, 4)))
