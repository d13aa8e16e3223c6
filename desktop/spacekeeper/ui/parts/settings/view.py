"""A space's settings: its switches, the background model, search, and its own secrets."""

from functools import partial

from spacekeeper.store.core.settings import KEYS
from spacekeeper.ui.parts.settings.model import ModelSection
from spacekeeper.ui.parts.settings.search import SearchSection
from spacekeeper.ui.parts.settings.secrets import SecretsSection
from spacekeeper.ui.session.page import View
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.buttons import Button, Switch
from spacekeeper.ui.widgets.containers import ScrollColumn, SettingsRow, SettingsSection
from spacekeeper.ui.widgets.layout import column, vertical
from spacekeeper.ui.widgets.lazy import Lazy

_SWITCHES = {
    "memory.give_to_jobs": "Pinned memories and the index go in the brief, and agents can search.",
    "memory.search_past_jobs": "When off, agents cannot see the space’s earlier jobs.",
    "memory.save_after_job": "The background model reads each job and proposes what to keep.",
    "memory.apply_own_words": "A memory in your own words skips the Inbox. Never a pinned one.",
    "memory.tidy_weekly": "Duplicates and outdated memories become proposals.",
}
_WORKSPACE = "The Agent root, your spaces and your own User root: what every job is rendered from."


class SettingsView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        memory = SettingsSection("Memory")
        self.switches = {key: Switch() for key in _SWITCHES}
        for key, switch in self.switches.items():
            memory.add_row(SettingsRow(KEYS[key].meaning, _SWITCHES[key], switch))
            switch.clicked.connect(partial(self._flip, key))
        open_it = Button(
            "Open the workspace", run=partial(session.page_wanted.emit, "Workspace", "")
        )
        workspace = SettingsSection(
            "Workspace", "", SettingsRow("The source workspace", _WORKSPACE, open_it)
        )
        sections = vertical(gap=24)
        self.model = Lazy(partial(ModelSection, session), sections)
        self.searching = Lazy(partial(SearchSection, session), sections)
        self.secrets = Lazy(partial(SecretsSection, session), sections)
        column(ScrollColumn(memory, sections, workspace), on=self)
        self.setFocusProxy(self.switches["memory.give_to_jobs"])
        session.status_changed.connect(self.invalidate)

    def reload(self) -> None:
        for key, switch in self.switches.items():
            switch.setChecked(bool(self.session.status.settings[key]))
        self.session.next_turn(self, lambda: self.model().show_status())
        self.session.next_turn(self, lambda: self.searching().show_status())
        self.session.next_turn(self, lambda: self.secrets().reload())

    def _flip(self, key: str, _checked: bool = False) -> None:
        on = self.switches[key].isChecked()
        self.session.change(lambda: self.session.space.config.set(key, on))
