"""How long transcripts are kept, and what is never captured."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QVBoxLayout, QWidget

from spacekeeper.base.text.lines import counted
from spacekeeper.records.jobs.exclusions import Exclusions
from spacekeeper.store.care.config import KEEP_DAYS
from spacekeeper.ui.session.page import View
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.buttons import Button
from spacekeeper.ui.widgets.containers import SettingsRow, SettingsSection
from spacekeeper.ui.widgets.dialogs import Dialog
from spacekeeper.ui.widgets.fields import ChoiceField
from spacekeeper.ui.widgets.layout import column, replace_contents

_DAYS = (0, 7, 30, 90, 365)
_MOST_JOBS = 20


class JobSettings(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._reads = session.latest(self)
        self._days = 0
        self._shown: Exclusions | None = None
        self.keep = ChoiceField([(str(days), _period(days)) for days in _DAYS])
        self.keep.activated.connect(self._ask_to_keep)
        note = "Counted from a job’s last turn here. Its summary stays."
        about, keep = (
            "Stored in this space, with secrets masked.",
            SettingsRow("Keep transcripts", note, self.keep),
        )
        self._excluded = QVBoxLayout()
        column(SettingsSection("Transcripts", about, keep), self._excluded, gap=24, on=self)
        self.setFocusProxy(self.keep)
        session.status_changed.connect(self.invalidate)

    def reload(self) -> None:
        space = self.session.space
        self._reads.run(
            lambda: (space.config.transcript_days(), space.past_jobs.exclusions()), self._show
        )

    def _show(self, found: tuple[int, Exclusions]) -> None:
        self._days, excluded = found
        if self.keep.findData(str(self._days)) < 0:
            self.keep.addItem(_period(self._days), str(self._days))
        self.keep.set_value(str(self._days))
        if excluded == self._shown:
            return
        self._shown = excluded
        section = SettingsSection("Excluded from capture")
        add = Button("Exclude a project…", run=self._choose_project)
        section.add_row(SettingsRow("Projects", "Jobs in or below these are left alone.", add))
        for folder in excluded.projects:
            section.add_row(self._row(Path(folder).name or folder, folder, folder))
        for job_id in reversed(excluded.jobs[-_MOST_JOBS:]):
            section.add_row(self._row(f"Job {job_id}", "", job_id))
        if (more := len(excluded.jobs) - _MOST_JOBS) > 0:
            hint = "`spacekeeper job exclusions` lists them all."
            section.add_row(SettingsRow(counted(more, "more job"), hint))
        replace_contents(self._excluded, [section])

    def _row(self, title: str, description: str, key: str) -> QWidget:
        include = Button(
            "Capture again",
            run=partial(self.session.settle, partial(self.session.space.past_jobs.include, key)),
        )
        include.setAccessibleName(f"Capture {title} again")
        return SettingsRow(title, description, include)

    def _choose_project(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Exclude a project", str(Path.home())):
            self.session.settle(lambda: self.session.space.past_jobs.exclude_project(folder))

    def _ask_to_keep(self) -> None:
        days = int(self.keep.value())
        if not days or 0 < self._days <= days:
            self._keep(days)
            return
        title = f"Delete transcripts after {_period(days)}?"
        text = "Those that are older are deleted now, and this cannot be undone."
        dialog = Dialog(self, title, [text], [("Delete older ones", partial(self._keep, days))])
        dialog.rejected.connect(self.reload)
        dialog.open()

    def _keep(self, days: int) -> None:
        space = self.session.space

        def keep() -> None:
            space.config.set(KEEP_DAYS, days)
            space.past_jobs.expire()

        self.session.settle(keep)


def _period(days: int) -> str:
    return counted(days, "day") if days else "For good"
