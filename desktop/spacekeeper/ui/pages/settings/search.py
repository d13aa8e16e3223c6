"""The settings for searching by meaning."""

from typing import Any

from PySide6.QtWidgets import QProgressBar

from spacekeeper.base.errors import SpaceError
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets.buttons import Button
from spacekeeper.ui.widgets.containers import SettingsRow, SettingsSection
from spacekeeper.ui.widgets.fields import ChoiceField

_KEY = "search.meaning"
_KINDS = (("english", "English (23 MB)"), ("multilingual", "Multilingual (130 MB)"), ("off", "Off"))


class SearchSection(SettingsSection):
    def __init__(self, session: Session) -> None:
        super().__init__("Search")
        self._session, self._result = session, ""
        self.kind, self._button = ChoiceField(_KINDS), Button("", run=self._start_or_stop)
        self._busy = QProgressBar(textVisible=False, maximum=0)
        self._busy.setFixedWidth(px(120))
        self._busy.setAccessibleName("Indexing")
        self._state = SettingsRow("Index", "", self._busy, self._button)
        self.add_row(SettingsRow("Search by meaning", "The model runs on this machine.", self.kind))
        self.add_row(self._state)
        words = ("index", "--download", "--background")
        self._indexing = session.command(self, *words)
        self._indexing.answered.connect(self._end)
        self._indexing.failed.connect(self._end)
        self.kind.activated.connect(self._choose)

    def show_status(self) -> None:
        status, is_busy = self._session.status, self._indexing.is_running()
        self.kind.set_value(str(status.settings[_KEY]))
        self._state.setVisible(status.settings[_KEY] != "off")
        self._busy.setVisible(is_busy)
        wanted = "Index now" if status.has_meaning else "Download and index"
        self._button.set_content("Stop" if is_busy else wanted)
        usual = (
            "New texts are indexed in the background."
            if status.has_meaning
            else "Until then, only words are searched."
        )
        self._state.set_description(self._result or usual)

    def _choose(self) -> None:
        kind, self._result = self.kind.value(), ""
        self._session.change(lambda: self._session.space.config.set(_KEY, kind))

    def _start_or_stop(self) -> None:
        self._result = ""
        (self._indexing.stop if self._indexing.is_running() else self._indexing.start)()
        self.show_status()

    def _end(self, result: dict[str, Any] | SpaceError) -> None:
        self._result = (
            result.message if isinstance(result, SpaceError) else "Everything is indexed."
        )
        self._session.refresh_status()
