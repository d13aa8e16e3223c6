"""The command palette, which is also the list of every key."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QDialog, QWidget

from spacekeeper.memory.table import MemoryRow
from spacekeeper.ui.commands import Command
from spacekeeper.ui.session import Session
from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.containers import hairline
from spacekeeper.ui.widgets.fields import line_field
from spacekeeper.ui.widgets.labels import key_text
from spacekeeper.ui.widgets.layout import column
from spacekeeper.ui.widgets.row_list import RowList
from spacekeeper.ui.widgets.rows import Row

_MOST_MEMORIES = 8


class Palette(QDialog):
    def __init__(self, parent: QWidget, session: Session, commands: Sequence[Command]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Go to or run")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session = session
        self._commands = commands
        self._entries: list[tuple[Row, Command]] = []
        self._searches = session.latest(self)
        self.query = line_field("Go to or run", "A command, a page, or words from a memory")
        self.query.textChanged.connect(self._search)
        self.query.returnPressed.connect(self._run)
        self.query.installEventFilter(self)
        self.list = RowList("Commands and memories")
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.clicked.connect(self._run)
        column(column(self.query, margins=(10, 10, 10, 10)), hairline(), self.list, on=self)
        self.resize(px(520), px(440))
        self._show([])

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        moves = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)
        if (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.KeyPress
            and event.key() in moves
        ):
            QApplication.sendEvent(self.list, event)
            return True
        return False

    def _search(self, query: str) -> None:
        self._show([])
        rows = self._session.space.memory.rows
        self._searches.run(
            lambda: rows(query, limit=_MOST_MEMORIES) if query.strip() else [], self._show
        )

    def _show(self, memories: list[MemoryRow]) -> None:
        words = self.query.text().casefold().split()
        found = [c for c in self._commands if all(word in c.name.casefold() for word in words)]
        self._entries = [
            (Row(c.name, c.name, key_text(c.keys), "arrow-right", group="Commands"), c)
            for c in found
        ]
        for memory in memories:
            show = Command("", partial(self._session.page_wanted.emit, "Memory", memory.id))
            self._entries.append(
                (Row(memory.id, memory.title, memory.summary, group="Memories"), show)
            )
        self.list.set_rows(self._entries, lambda entry: entry[0])
        self.list.set_current_key(self._entries[0][0].key if self._entries else None)

    def _run(self) -> None:
        if self._entries:
            command = self._entries[self.list.currentIndex().row()][1]
            self.accept()
            command.run()
