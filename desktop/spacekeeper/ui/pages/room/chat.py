"""The list of threads beside the open one."""

from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from spacekeeper.base.errors import SpaceError
from spacekeeper.records.threads.record import Thread
from spacekeeper.records.threads.starters import Starter
from spacekeeper.space import Space
from spacekeeper.ui.pages.room.message import PHASES
from spacekeeper.ui.pages.room.thread_pane import ThreadPane
from spacekeeper.ui.session.page import Page
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets import wording
from spacekeeper.ui.widgets.buttons import IconButton
from spacekeeper.ui.widgets.commands import Command, bind
from spacekeeper.ui.widgets.containers import hairline
from spacekeeper.ui.widgets.layout import column, row
from spacekeeper.ui.widgets.navigation import PageHeader
from spacekeeper.ui.widgets.row_list import RowList
from spacekeeper.ui.widgets.rows import Row, RowIndex
from spacekeeper.ui.widgets.search_field import SearchField

_LIST_WIDTH = 256


class _Listing(NamedTuple):
    threads: dict[str, Thread]
    agents: list[str]
    starters: list[Starter]


class Chat(Page):
    icon = "messages-square"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._threads: dict[str, Thread] = {}
        self._wanted: str | None = ""  # "" is the latest thread.
        self._is_listing = False
        self._reads, self._usual_reads = session.latest(self), session.latest(self)
        self.list, self.pane = RowList("Threads", single=True), ThreadPane(session)
        self.search = SearchField("Search threads", self.list)
        header, new = PageHeader("Room"), IconButton("plus", "New thread", run=self.begin_new)
        header.add_action(new)
        side = column(header, column(self.search, margins=(8, 8, 8, 6)), (self.list, 1))
        side.setFixedWidth(px(_LIST_WIDTH) - 1)
        row(side, hairline(vertical=True), (self.pane, 1), on=self)

        bind(self, self.commands())
        self.search.textChanged.connect(self._show_rows)
        self.list.current_key_changed.connect(self._choose)
        self.list.key_activated.connect(lambda _key: self.pane.composer.setFocus())
        self.list.menu = self.pane.thread_commands
        self.pane.opened.connect(self._take_new)
        session.status_changed.connect(self.invalidate)
        session.running.changed.connect(self.list.viewport().update)

    def commands(self) -> list[Command]:
        details = self.pane.details.built
        return [
            Command("New thread", self.begin_new, "Ctrl+N"),
            Command("Search threads", self.search.setFocus, "/"),
            *self.pane.commands(),
            *(details.commands() if details and details.isVisible() else []),
        ]

    def panes(self) -> list[QWidget]:
        talk = self.pane.conversation.built
        return [self.pane.composer.field, self.list, *([talk.scroller] if talk else [])]

    def reveal(self, key: str) -> None:
        """`key` is a thread's name, id or path."""
        self._wanted = key.removeprefix("threads/").partition("/")[0]
        self.search.clear()
        self.invalidate()

    def left_open(self) -> list[str]:
        return [self.pane.shown.path] if self.pane.shown else []

    def begin_new(self) -> None:
        self._wanted = None
        self.list.set_current_key(None)
        self._open(None)
        self.pane.composer.setFocus()

    def reload(self) -> None:
        self._reads.run(partial(_listing, self.session.space), self._show)

    def _show(self, listing: _Listing) -> None:
        threads = self._threads = listing.threads
        self.pane.show_agents(listing.agents)
        self.pane.form.show_starters(listing.starters)
        key, wanted, self._wanted = self.pane.key, self._wanted, None
        if wanted is not None or (key and key not in threads):
            named = (t.id for t in threads.values() if wanted in (t.id, t.name))
            key = next(named, next(iter(threads), ""))
        self._open(threads.get(key))
        self._show_rows()

    def _show_rows(self) -> None:
        words = self.search.text().casefold().split()
        shown = [t for t in self._threads.values() if all(w in t.title.casefold() for w in words)]
        self._is_listing = True
        self.list.set_rows(shown, self._row, RowIndex.of([thread.id for thread in shown]))
        if self.list.current_key() != (self.pane.key or None):
            self.list.set_current_key(self.pane.key or None)
        self._is_listing = False

    def _row(self, thread: Thread) -> Row:
        progress, waiting = self.session.running.progress(thread.id), self.session.status.proposals
        is_held = any(p.kind == "action" and p.summary.subject == thread.name for p in waiting)
        names = ", ".join(p.partition(":")[2] for p in thread.participants)
        return Row(
            thread.id,
            thread.title,
            f"{progress.agent} · {PHASES[progress.phase]}" if progress else names,
            "circle-play" if progress else "message-square",
            wording.seconds(thread.updated),
            warn="Waiting for you" if is_held else "",
        )

    def _choose(self, key: str | None) -> None:
        if key and not self._is_listing:
            self._wanted = None
            self._open(self._threads.get(key))

    def _open(self, thread: Thread | None) -> None:
        self.pane.show_thread(thread)
        if thread and thread.agents:
            usual = partial(_usual_agent, self.session.space, thread.id)
            self._usual_reads.run(usual, partial(self.pane.show_usual, thread.id))

    def _take_new(self, thread: Thread) -> None:
        self._reads.cancel()
        self._threads = {thread.id: thread} | self._threads
        self._open(thread)
        self.reveal(thread.id)


def _listing(space: Space) -> _Listing:
    names, lead = (profile.name for profile in space.profiles.list()), space.team.lead()
    agents = sorted(names, key=lambda name: not (lead and lead.name == name))
    return _Listing({t.id: t for t in space.threads.list()}, agents, space.threads.starters())


def _usual_agent(space: Space, thread: str) -> str:
    try:
        return space.runner.usual_agent(thread)
    except SpaceError:
        return ""
