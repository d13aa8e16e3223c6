"""The command palette: every command with its key, and whatever a search finds."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QDialog, QWidget

from spacekeeper.ui.session.session import Session
from spacekeeper.ui.shell.everything import SearchHit
from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.commands import Command
from spacekeeper.ui.widgets.containers import card, hairline
from spacekeeper.ui.widgets.fields import line_field
from spacekeeper.ui.widgets.labels import key_text
from spacekeeper.ui.widgets.layout import column
from spacekeeper.ui.widgets.notices import EmptyState
from spacekeeper.ui.widgets.row_list import RowList
from spacekeeper.ui.widgets.rows import Row

Entry = tuple[Row, Callable[[], object]]


def entry_for(command: Command) -> Entry:
    keys = key_text(command.keys)
    return Row(command.name, command.name, keys, "arrow-right", group="Commands"), command.run


class Palette(QDialog):
    def __init__(
        self,
        parent: QWidget,
        session: Session,
        title: str,
        hint: str,
        entries: Sequence[Entry],
        find: Callable[[str], list[SearchHit]] = lambda _query: [],
    ) -> None:
        """`entries` are matched by their titles. `find` runs off the window's thread."""
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setWindowFlag(Qt.WindowType.FramelessWindowHint)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session, self._find = session, find
        self._fixed = {row.key: (row, run) for row, run in reversed(entries)}
        self._entries: list[Entry] = []
        self._searches = session.latest(self)
        self.query = line_field(title, hint)
        self.query.textChanged.connect(self._search)
        self.query.returnPressed.connect(self._run)
        self.query.installEventFilter(self)
        self.list = RowList("Matches")
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.clicked.connect(self._run)
        self._nothing = EmptyState("search-x", "Nothing matches", "Try fewer words, or other ones.")
        top = column(self.query, margins=(10, 10, 10, 10))
        column(
            card(top, hairline(), (self.list, 1), (self._nothing, 1), margins=(1, 1, 1, 1)), on=self
        )
        self.resize(px(560), px(460))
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
        find = self._find
        self._searches.run(lambda: find(query) if query.strip() else [], self._show)

    def add(self, more: list[SearchHit]) -> None:
        """Below what is showing, which stays as it is."""
        shown, go = {row.key for row, _ in self._entries}, self._session.page_wanted.emit
        self._entries = [
            *self._entries,
            *((f.row, partial(go, f.page, f.key)) for f in more if f.row.key not in shown),
        ]
        self._list_entries()
        if self._entries and self.list.current_key() is None:
            self.list.set_current_key(self._entries[0][0].key)

    def _show(self, found: list[SearchHit]) -> None:
        words, go = self.query.text().casefold().split(), self._session.page_wanted.emit
        self._entries = [
            (row, run)
            for row, run in reversed(self._fixed.values())
            if all(word in row.title.casefold() for word in words)
        ]
        self._entries += [(item.row, partial(go, item.page, item.key)) for item in found]
        exact = [each for each in self._entries if words and _is_named(each[0].title, words)]
        best = [(row._replace(group="Best match"), run) for row, run in exact[:1]]
        self._entries = [*best, *(each for each in self._entries if each not in exact[:1])]
        self._list_entries()
        self.list.set_current_key(self._entries[0][0].key if self._entries else None)

    def _list_entries(self) -> None:
        self.list.set_rows(self._entries, lambda entry: entry[0])
        self.list.setVisible(bool(self._entries))
        self._nothing.setVisible(not self._entries)

    def _run(self) -> None:
        if self._entries:
            _, run = self._entries[self.list.currentIndex().row()]
            self.accept()
            run()


def _is_named(title: str, words: list[str]) -> bool:
    return title.casefold().removeprefix("go to ").rstrip("….").split() == words
