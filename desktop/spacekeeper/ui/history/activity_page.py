"""The Activity page: every change to the space, and the way back from each."""

from PySide6.QtWidgets import QWidget

from spacekeeper.store.change import Revision
from spacekeeper.ui.history.differences import file_diff, first_diffs
from spacekeeper.ui.history.view import HistoryView, Past
from spacekeeper.ui.page import Page
from spacekeeper.ui.session import Session
from spacekeeper.ui.widgets.diff_view import FileDiff
from spacekeeper.ui.widgets.layout import column
from spacekeeper.ui.widgets.navigation import PageHeader


class ActivityPage(Page):
    title, icon = "Activity", "activity"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.history = HistoryView(session, "Undo this", is_page=True)
        self.history.show_past(Past(session.space.log, self._compare, self._undo))
        session.changed.connect(self.history.invalidate)
        column(PageHeader(self.title), (self.history, 1), on=self)

    def panes(self) -> list[QWidget]:
        return [self.history.list, self.history.diff]

    def _compare(self, older: Revision | None, newer: Revision) -> list[FileDiff]:
        changed = self.session.space.differences(older, newer)
        return first_diffs(changed, lambda file: file_diff(file.path, *file.contents()))

    def _undo(self, revision: Revision) -> None:
        self.session.undo(revision.revision)
