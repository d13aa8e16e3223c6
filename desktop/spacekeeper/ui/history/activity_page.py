"""The Activity page: every change to the space, and the way back from each."""

from PySide6.QtWidgets import QWidget

from spacekeeper.store.change import Revision
from spacekeeper.ui.history.differences import file_diff
from spacekeeper.ui.history.view import HistoryView, Past
from spacekeeper.ui.page import Page
from spacekeeper.ui.session import Session
from spacekeeper.ui.widgets.diff_view import FileDiff
from spacekeeper.ui.widgets.layout import column
from spacekeeper.ui.widgets.navigation import PageHeader

_MOST_FILES = 200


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
        diffs = [file_diff(file.path, *file.contents()) for file in changed[:_MOST_FILES]]
        if more := len(changed) - len(diffs):
            diffs.append(FileDiff("", message=f"{more:,} more files are not shown."))
        return diffs or [FileDiff("", message="No file in history changed.")]

    def _undo(self, revision: Revision) -> None:
        self.session.undo(revision.revision)
