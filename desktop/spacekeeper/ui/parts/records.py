"""A page that lists records of one kind, beside the chosen one and what can be done with it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Generic, NamedTuple, TypeVar, cast

from PySide6.QtWidgets import QWidget

from spacekeeper.ui.parts.record_detail import Detail, DetailPane
from spacekeeper.ui.session.page import Page, list_and_detail
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.buttons import Button, ButtonKind
from spacekeeper.ui.widgets.commands import Command, bind
from spacekeeper.ui.widgets.layout import column
from spacekeeper.ui.widgets.lazy import Lazy
from spacekeeper.ui.widgets.navigation import PageHeader
from spacekeeper.ui.widgets.notices import Banner, EmptyState, Inset
from spacekeeper.ui.widgets.row_list import RowList
from spacekeeper.ui.widgets.rows import Row, RowIndex, index_rows
from spacekeeper.ui.widgets.search_field import SearchField
from spacekeeper.ui.widgets.shown_stack import ShownStack

Record = TypeVar("Record")
_LEAST_WIDTH = 664


@dataclass(frozen=True)
class Deed(Generic[Record]):
    """Something to do with the chosen record. The first that applies is the main button."""

    name: str
    run: Callable[[Record], object]
    keys: str = ""
    applies: Callable[[Record], object] = lambda _record: True


class Emptiness(NamedTuple):
    title: str
    sentence: str


class RecordsPage(Page, Generic[Record]):
    tabs: tuple[str, ...] = ()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._reads, self._deeds = session.latest(self), self.deeds()
        self.header, self.notice = PageHeader(self.title, self.tabs), Banner(dismissible=True)
        self.list = RowList(self.title, single=True)
        self.search = SearchField("Search", self.list)
        self._body, self._empty, right = ShownStack(), EmptyState(self.icon, ""), ShownStack()
        self.pane = Lazy(DetailPane, right)
        side = column(column(self.search, margins=(8, 11, 8, 8)), self.list)
        self._body.addWidget(self._empty)
        self._body.addWidget(list_and_detail(side, right))
        self.buttons = []
        for position, command in enumerate(additions := self.additions(), 1):
            kind: ButtonKind = "primary" if position == len(additions) else "normal"
            self.buttons.append(Button(command.name, kind, run=command.run))
            self.header.add_action(self.buttons[-1])
        column(self.header, Inset(self.notice), (self._body, 1), on=self)
        self.setMinimumWidth(px(_LEAST_WIDTH))
        bind(self, self.commands())
        self.header.changed.connect(self.invalidate)
        self.search.textChanged.connect(self.invalidate)
        self.list.current_key_changed.connect(self._show_chosen)
        self.list.menu = self._offered

    def read(self, tab: int) -> Sequence[Record]:
        """Off the window's thread, as is `row`."""
        raise NotImplementedError

    def row(self, record: Record) -> Row:
        raise NotImplementedError

    def detail(self, record: Record) -> Detail:
        raise NotImplementedError

    def emptiness(self, tab: int) -> Emptiness:
        raise NotImplementedError

    def deeds(self) -> Sequence[Deed[Record]]:
        return ()

    def additions(self) -> Sequence[Command]:
        """The header's buttons. The last is the main one."""
        return ()

    def chosen(self) -> Record | None:
        return cast(Record | None, self.list.current_item())

    def commands(self) -> list[Command]:
        search = Command("Search this list", self.search.setFocus, "/")
        return [*self.additions(), search, *map(self._command, self._deeds)]

    def panes(self) -> list[QWidget]:
        return [self.list, *self.buttons[-1:]]

    def reveal(self, key: str) -> None:
        self.list.wanted = key
        self.search.clear()
        self.invalidate()

    def reload(self) -> None:
        tab, words = max(self.header.current(), 0), self.search.text().casefold().split()
        self._reads.run(partial(self._matching, tab, words), partial(self._show, tab))

    def _matching(self, tab: int, words: list[str]) -> tuple[Sequence[Record], RowIndex]:
        def matches(record: Record) -> bool:
            shown = self.row(record)
            return all(word in f"{shown.title} {shown.detail}".casefold() for word in words)

        records = [*filter(matches, self.read(tab))] if words else self.read(tab)
        return records, index_rows(records, self.row)

    def _show(self, tab: int, found: tuple[Sequence[Record], RowIndex]) -> None:
        records, index = found
        was_empty = self._body.currentWidget() is self._empty
        self.list.show_rows(records, self.row, index)
        self._empty.set_content(self.icon, *self.emptiness(tab))
        self._body.setCurrentIndex(bool(records or self.search.text()))
        if was_empty and records and any(button.hasFocus() for button in self.buttons):
            self.list.setFocus()
        self._show_chosen()

    def _show_chosen(self) -> None:
        if (record := self.chosen()) is not None:
            self.pane().show_detail(self.detail(record), self._offered())
            self.pane().show()
        else:
            self.pane.hide()

    def _offered(self) -> list[Command]:
        chosen = self.chosen()
        return [self._command(d) for d in self._deeds if chosen is not None and d.applies(chosen)]

    def _command(self, deed: Deed[Record]) -> Command:
        def run() -> None:
            if (record := self.chosen()) is not None and deed.applies(record):
                deed.run(record)

        return Command(deed.name, run, deed.keys, self.list)
