"""The Profiles tab: the space's agents, beside the one that is chosen."""

from functools import partial

from PySide6.QtWidgets import QStackedWidget, QWidget

from spacekeeper.adapters.agents.catalog import PROGRAMS
from spacekeeper.ui.editing.editor import save_all_in
from spacekeeper.ui.pages.agents.profile_detail import ProfileDetail, ProfileStatus, standings
from spacekeeper.ui.pages.agents.profile_dialog import AddDialog
from spacekeeper.ui.parts.links import ADD_AGENT
from spacekeeper.ui.session.page import Page, list_and_detail
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.commands import Command, bind
from spacekeeper.ui.widgets.layout import column
from spacekeeper.ui.widgets.lazy import Lazy
from spacekeeper.ui.widgets.notices import EmptyState
from spacekeeper.ui.widgets.row_list import RowList
from spacekeeper.ui.widgets.rows import Row

_WHAT = "A profile names a program and gives it instructions. You can then ask it in the Room."


class ProfilesView(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._reads = session.latest(self)
        self.list, self._body, right = (
            RowList("Agents", single=True),
            QStackedWidget(),
            QStackedWidget(),
        )
        self.detail = Lazy(partial(ProfileDetail, session), right)
        self._empty = EmptyState("bot", "No agents yet", _WHAT, ADD_AGENT)
        self._body.addWidget(self._empty)
        self._body.addWidget(list_and_detail(column(8, self.list), right))
        column(self._body, on=self)
        bind(self, self.commands())
        self._empty.button.clicked.connect(self.add)
        self.list.current_key_changed.connect(self._show_current)
        session.status_changed.connect(self.invalidate)

    def commands(self) -> list[Command]:
        return [
            Command("New agent…", self.add, "Ctrl+N"),
            Command("Save this profile", partial(save_all_in, self, lambda: None), "Ctrl+S"),
            Command("Remove this agent", lambda: self.detail().remove(), "Del", self.list),
        ]

    def panes(self) -> list[QWidget]:
        return [self.list, self.detail().form.program] if self.list.keys() else [self._empty.button]

    def reveal(self, key: str) -> None:
        self.list.wanted = key
        self.invalidate()

    def add(self) -> None:
        AddDialog(self.window(), self.session, self.reveal).open()

    def reload(self) -> None:
        self._reads.run(partial(standings, self.session.space), self._show)

    def _show(self, found: list[ProfileStatus]) -> None:
        self.list.show_rows(found, _row)
        self._body.setCurrentIndex(bool(found))
        self._show_current()

    def _show_current(self) -> None:
        if standing := self.list.current_item():
            self.detail().show_standing(standing)


def _row(standing: ProfileStatus) -> Row:
    profile, obstacle = standing.profile, standing.obstacle
    title = PROGRAMS[profile.program].title if profile.program in PROGRAMS else profile.program
    detail = " · ".join(filter(None, (title, profile.command)))
    warn = "Not trusted yet" if obstacle and obstacle.code == "untrusted_agent" else ""
    return Row(
        profile.name,
        profile.name,
        detail,
        "bot",
        warn=warn or (obstacle.message if obstacle else ""),
    )
