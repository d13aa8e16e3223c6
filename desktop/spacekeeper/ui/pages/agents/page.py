"""The Agents page: the agents that are connected from outside, and those that run from here."""

from functools import partial

from PySide6.QtWidgets import QStackedWidget, QWidget

from spacekeeper.ui.pages.agents.connections_view import ConnectionsView
from spacekeeper.ui.pages.agents.profiles_view import ADD, ProfilesView
from spacekeeper.ui.session.page import Page
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.buttons import Button
from spacekeeper.ui.widgets.commands import Command
from spacekeeper.ui.widgets.layout import column, row
from spacekeeper.ui.widgets.lazy import Lazy
from spacekeeper.ui.widgets.navigation import PageHeader

_TABS = ("Connections", "Profiles")


class AgentsPage(Page):
    title = "Agents"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.header, self._views = PageHeader(self.title, _TABS), QStackedWidget()
        self.connections = ConnectionsView(session)
        self._views.addWidget(self.connections)
        self.profiles = Lazy(partial(ProfilesView, session), self._views)
        self._for_connections = row(self.connections.actions_for_all)
        self._add = Button(ADD, "primary", icon="plus")
        self.header.add_action(self._for_connections)
        self.header.add_action(self._add)
        column(self.header, (self._views, 1), on=self)
        self._add.hide()
        self._add.clicked.connect(lambda: self.reveal(ADD))
        self.header.changed.connect(self._show_tab)

    def commands(self) -> list[Command]:
        return self._shown().commands()

    def anywhere_commands(self) -> list[Command]:
        go = partial(self.session.page_wanted.emit, self.title)
        own = [Command(ADD, partial(go, ADD)), Command("Go to Profiles", partial(go, _TABS[1]))]
        return [*self.connections.connect_commands(), *own]

    def panes(self) -> list[QWidget]:
        return self._shown().panes()

    def reveal(self, key: str) -> None:
        """`key` is a tab's name, or an agent as "agent:NAME"."""
        self.header.set_current(0 if key == _TABS[0] else 1)
        if key == ADD:
            self.profiles().add()
        elif key.startswith("agent:"):
            self.profiles().reveal(key.removeprefix("agent:"))

    def bring_forward(self, part: QWidget) -> None:
        self.header.set_current(1)

    def _shown(self) -> ConnectionsView | ProfilesView:
        return self.profiles() if self.header.current() else self.connections

    def _show_tab(self, position: int) -> None:
        self._views.setCurrentWidget(self._shown())
        self._for_connections.setVisible(not position)
        self._add.setVisible(bool(position))
