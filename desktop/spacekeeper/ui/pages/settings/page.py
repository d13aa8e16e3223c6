"""The Settings page: the space's, then this computer's."""

from functools import partial

from PySide6.QtWidgets import QWidget

from spacekeeper.ui.pages.settings.jobs import JobSettings
from spacekeeper.ui.pages.settings.model import ModelSection
from spacekeeper.ui.pages.settings.search import SearchSection
from spacekeeper.ui.parts.settings.secrets import SecretsSection
from spacekeeper.ui.parts.settings.switches import OF_MEMORY, Switches
from spacekeeper.ui.session.page import Page
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.containers import ScrollColumn
from spacekeeper.ui.widgets.layout import column, vertical
from spacekeeper.ui.widgets.lazy import Lazy
from spacekeeper.ui.widgets.navigation import PageHeader

_SWITCHES = OF_MEMORY | {
    "memory.apply_own_words": "A memory in your own words skips the Inbox. Never a pin or a guard.",
    "memory.tidy_weekly": "Duplicates and outdated memories become proposals.",
}


class SettingsPage(Page):
    title = "Settings"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        sections = vertical(gap=24)
        self.model = Lazy(partial(ModelSection, session), sections)
        self.memory = Lazy(partial(Switches, session, "Memory", _SWITCHES), sections)
        self.searching = Lazy(partial(SearchSection, session), sections)
        self.jobs = Lazy(partial(JobSettings, session), sections)
        self.secrets = Lazy(partial(SecretsSection, session), sections)
        self._own = Lazy(session.own_settings, sections)
        self._scroller = ScrollColumn(sections)
        column(PageHeader(self.title), (self._scroller, 1), on=self)
        session.status_changed.connect(self.invalidate)

    def panes(self) -> list[QWidget]:
        return [self._scroller]

    def reload(self) -> None:
        for show in (
            lambda: self.model().show_status(),
            self.memory,
            lambda: self.searching().show_status(),
            self.jobs,
            lambda: self.secrets().reload(),
            self._own,
        ):
            self.session.next_turn(self, show)
