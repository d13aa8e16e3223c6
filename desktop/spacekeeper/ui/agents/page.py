"""The Agents page, with a tab for each of its views."""

from PySide6.QtWidgets import QStackedWidget, QWidget

from spacekeeper.ui.agents.connections_view import ConnectionsView
from spacekeeper.ui.commands import Command
from spacekeeper.ui.page import Page
from spacekeeper.ui.session import Session
from spacekeeper.ui.widgets.layout import column
from spacekeeper.ui.widgets.navigation import PageHeader


class AgentsPage(Page):
    title, icon = "Agents", "bot"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.connections = ConnectionsView(session)
        views = {"Connections": self.connections}
        self.header = PageHeader(self.title, list(views))
        self._views = QStackedWidget()
        for view in views.values():
            self._views.addWidget(view)
        self.header.changed.connect(self._views.setCurrentIndex)
        self.header.add_action(self.connections.actions_for_all)
        column(self.header, (self._views, 1), on=self)

    def commands(self) -> list[Command]:
        return self.connections.commands()

    def anywhere_commands(self) -> list[Command]:
        return self.connections.connect_commands()

    def panes(self) -> list[QWidget]:
        return self.connections.panes()
