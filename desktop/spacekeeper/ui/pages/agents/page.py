"""The Agents page: the agents that are connected from outside, and those that run from here."""

from functools import partial

from PySide6.QtWidgets import QStackedWidget, QWidget

from spacekeeper.ui.pages.agents.connections_view import ConnectionsView
from spacekeeper.ui.pages.agents.profiles_view import ProfilesView
from spacekeeper.ui.parts.links import ADD_AGENT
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
        self._add = Button(ADD_AGENT, "primary", icon="plus", run=self._add_agent)
        self.header.add_action(self._for_connections, self._add)
        column(self.header, (self._views, 1), on=self)
        self._add.hide()
        self.header.changed.connect(self._show_tab)

    def commands(self) -> list[Command]:
        add = Command(ADD_AGENT, self._add_agent)
        return [*self.connections.connect_commands(), add, *self._shown().commands()]

    def panes(self) -> list[QWidget]:
        return self._shown().panes()

    def reveal(self, key: str) -> None:
        """`key` is a tab's name, or an agent as "agent:NAME"."""
        self.header.set_current(0 if key == _TABS[0] else 1)
        if key == ADD_AGENT:
            self.profiles().add()
        elif key.startswith("agent:"):
            self.profiles().reveal(key.removeprefix("agent:"))

    def bring_forward(self, part: QWidget) -> None:
        self.header.set_current(1)

    def _add_agent(self) -> None:
        self.reveal(ADD_AGENT)

    def _shown(self) -> ConnectionsView | ProfilesView:
        return self.profiles() if self.header.current() else self.connections

    def _show_tab(self, position: int) -> None:
        self._views.setCurrentWidget(self._shown())
        self._for_connections.setVisible(not position)
        self._add.setVisible(bool(position))
