"""A section of the space's switches."""

from collections.abc import Mapping
from functools import partial

from spacekeeper.store.core.settings import KEYS
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.buttons import Switch
from spacekeeper.ui.widgets.containers import SettingsRow, SettingsSection

OF_MEMORY = {
    "memory.give_to_jobs": "Jobs start with what they need, and agents can search for more.",
    "memory.search_past_jobs": "When off, agents cannot see the space’s earlier jobs.",
    "memory.save_after_job": "The background model reads each job and proposes what to keep.",
}


class Switches(SettingsSection):
    def __init__(self, session: Session, title: str, about: Mapping[str, str]) -> None:
        """`about` has a sentence for each setting's key."""
        super().__init__(title)
        self._session = session
        self.switches = {key: Switch() for key in about}
        for key, switch in self.switches.items():
            self.add_row(SettingsRow(KEYS[key].meaning, about[key], switch))
            switch.clicked.connect(partial(self._flip, key))
        self.setFocusProxy(next(iter(self.switches.values())))
        session.status_changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        for key, switch in self.switches.items():
            switch.setChecked(bool(self._session.status.settings[key]))

    def _flip(self, key: str, _checked: bool = False) -> None:
        on = self.switches[key].isChecked()
        self._session.change(lambda: self._session.space.config.set(key, on))
