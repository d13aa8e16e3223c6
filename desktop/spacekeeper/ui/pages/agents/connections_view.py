"""The connections with their health, and the agents that can be connected."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from spacekeeper.adapters.agents.catalog import CONNECTABLE
from spacekeeper.base.text.lines import counted
from spacekeeper.services.connect.health import ConnectionHealth
from spacekeeper.ui.pages.agents.card import ConnectionCard
from spacekeeper.ui.pages.agents.connect_dialog import ConnectDialog, code_box
from spacekeeper.ui.session.page import View
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.buttons import Button
from spacekeeper.ui.widgets.commands import Choice, Command
from spacekeeper.ui.widgets.containers import ScrollColumn, SettingsRow, SettingsSection
from spacekeeper.ui.widgets.dialogs import Dialog
from spacekeeper.ui.widgets.layout import column, row, vertical

_WHAT_IT_DOES = (
    "Its jobs in that project then start with this space’s memory and skills, and what they "
    "teach waits in the Inbox, even with this window closed."
)
_WHAT_GOES = (
    "This takes out exactly what was added: the calls to Spacekeeper, its tools and the "
    "copies of the skills. Captured jobs stay."
)
_FOR_ANY_CLIENT = (
    "Add this to the client’s MCP settings. It can then search, read and propose. "
    "Its jobs are not captured."
)
# Hooks write outside the space, where no watcher looks.
_LOOK_EVERY = 3000


class ConnectionsView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._reads = session.latest(self)
        self._cards: dict[tuple[str, str], ConnectionCard] = {}
        self._card_column = vertical(gap=16)
        self._connected = column(self._card_column)
        self._connected.hide()
        self.actions_for_all = self._build_actions()
        self._rows: dict[str, SettingsRow] = {}
        self._buttons: list[QWidget] = []
        column(ScrollColumn(self._connected, self._build_offers(), width=760), on=self)
        self._clock = QTimer(self, interval=_LOOK_EVERY)
        self._clock.timeout.connect(self.invalidate)
        self._clock.start()
        session.status_changed.connect(self.invalidate)

    def commands(self) -> list[Command]:
        return [
            Command("Look for missed jobs", self._look),
            Command("Disconnect every agent…", self._ask_to_disconnect_all),
            Command("Show the config for any MCP client", self._read_snippet),
        ]

    def connect_commands(self) -> list[Command]:
        return [
            Command(f"Connect {s.title}…", partial(self._ask, s.name)) for s in CONNECTABLE.values()
        ]

    def panes(self) -> list[QWidget]:
        return [*[card.more for card in self._cards.values()][:1], self._buttons[0]]

    def reload(self) -> None:
        space = self.session.space
        self._reads.run(
            lambda: (space.connections.list(), space.connections.installed()), self._show
        )

    def _build_actions(self) -> QWidget:
        look = Button("Look for missed jobs", icon="refresh-cw", run=self._look)
        disconnect = Button("Disconnect all…", run=self._ask_to_disconnect_all)
        actions = row(look, disconnect, gap=8)
        actions.hide()
        return actions

    def _build_offers(self) -> QWidget:
        section = SettingsSection("Connect an agent", _WHAT_IT_DOES)
        for name, program in CONNECTABLE.items():
            button = Button("Connect…", run=partial(self._ask, name))
            button.setAccessibleName(f"Connect {program.title}")
            self._buttons.append(button)
            self._rows[name] = SettingsRow(program.title, "Looking…", button)
            section.add_row(self._rows[name])
        snippet = Button("Show config…", run=self._read_snippet)
        section.add_row(SettingsRow("Any other MCP client", "Tools only, set up by you", snippet))
        return section

    def _show(self, found: tuple[list[ConnectionHealth], dict[str, bool]]) -> None:
        connections = {(health.agent, health.project): health for health in found[0]}
        for key in self._cards.keys() - connections.keys():
            self._cards[key].hide()
            self._cards.pop(key).deleteLater()
        for position, (key, health) in enumerate(connections.items()):
            if key not in self._cards:
                self._cards[key] = ConnectionCard(self.session, self._choices(health))
                self._card_column.insertWidget(position, self._cards[key])
            self._cards[key].show_health(health)
        self._connected.setVisible(bool(connections))
        self.actions_for_all.setVisible(bool(connections))
        for name, is_installed in found[1].items():
            said = "Installed" if is_installed else "Not found on this computer"
            program, count = CONNECTABLE[name], sum(agent == name for agent, _ in connections)
            if program.is_per_user:
                said += " · connected" if count else " · tools only, for all its chats"
            elif count:
                said += f" · connected in {counted(count, 'project')}"
            said += " · untested" if program.is_untested else ""
            self._rows[name].set_description(said)

    def _choices(self, health: ConnectionHealth) -> list[Choice]:
        folder = QUrl.fromLocalFile(health.project)
        return [
            ("Connect again…", partial(self._ask, health.agent, health.project)),
            (
                "Show its folder" if health.per_user else "Show the project’s folder",
                partial(QDesktopServices.openUrl, folder),
            ),
            ("Disconnect…", partial(self._ask_to_disconnect, health)),
        ]

    def _ask(self, agent: str, project: str = "") -> None:
        ConnectDialog(self.window(), self.session, agent, project, self._connect).open()

    def _connect(self, agent: str, project: str) -> None:
        connect = partial(self.session.space.connections.connect, agent, project)
        self.session.settle(connect, f"Connected {_named(agent, project)}")

    def _ask_to_disconnect(self, health: ConnectionHealth) -> None:
        title = f"Disconnect {_named(health.agent, health.project)}?"
        remove = partial(self._disconnect, health.agent, health.project)
        Dialog(self, title, [_WHAT_GOES], [("Disconnect", remove)]).open()

    def _ask_to_disconnect_all(self) -> None:
        def remove_all() -> None:
            for agent, project in self._cards:
                self._disconnect(agent, project)

        if self._cards:
            Dialog(
                self, "Disconnect every agent?", [_WHAT_GOES], [("Disconnect", remove_all)]
            ).open()
        else:
            self.session.said.emit("No agent is connected", None)

    def _disconnect(self, agent: str, project: str) -> None:
        disconnect = partial(self.session.space.connections.disconnect, agent, project)
        self.session.settle(disconnect, f"Disconnected {CONNECTABLE[agent].title}")

    def _look(self) -> None:
        self.session.duties.try_again("missed jobs")
        self.session.said.emit("Looking for missed jobs; any will appear in Jobs", None)

    def _read_snippet(self) -> None:
        space = self.session.space
        self.session.tasks.run(
            "read", self, lambda: space.connections.snippet(), self._show_snippet
        )

    def _show_snippet(self, snippet: str) -> None:
        copy = partial(self.session.copy, snippet, "Copied the config")
        box = code_box("The config")
        box.set_text(snippet, "mcp.json")
        parts = (_FOR_ANY_CLIENT, box)
        Dialog(
            self, "Any other MCP client", parts, [("Copy", copy)], leave="Close", width=640
        ).open()


def _named(agent: str, project: str) -> str:
    program = CONNECTABLE[agent]
    return program.title if program.is_per_user else f"{program.title} in {Path(project).name}"
