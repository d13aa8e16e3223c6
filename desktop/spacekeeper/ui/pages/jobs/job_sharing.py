"""Under a job: whether it is private, and the way to share it or its project."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import PurePath

from PySide6.QtWidgets import QWidget

from spacekeeper.records.jobs.jobs import Job
from spacekeeper.services.sync.job_shares import Reach
from spacekeeper.store.core.change import Outcome
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.buttons import LinkButton
from spacekeeper.ui.widgets.dialogs import Dialog
from spacekeeper.ui.widgets.labels import ElidedLabel
from spacekeeper.ui.widgets.layout import row

_WHAT_GOES = (
    "the title, request, outcome and list of files, and the proposals that wait, with their "
    "quotes. A transcript goes only if “Share transcripts” is on."
)
_STATES = {
    "private": "Private job",
    "sent": "Sent already",
    "shared": "Shared job",
    "elsewhere": "What it got and its transcript are on the machine that ran it",
}


class JobSharing(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._job: Job | None = None
        self._is_private, self._shared_project = True, ""
        self.state = ElidedLabel("", "meta")
        self.job_link = LinkButton("", run=self._toggle_job)
        self.project_link = LinkButton("", run=self._toggle_project)
        links = (self.job_link, self.project_link)
        row((self.state, 1), *links, gap=16, margins=(32, 10, 20, 0), on=self)

    def show_job(self, job: Job, reach: Reach, shared_projects: Mapping[str, str]) -> None:
        self._job, self._is_private = job, reach != "shared"
        self._shared_project = shared_projects.get(job.project, "")
        self.state.setText(_STATES[reach])
        self.job_link.setText("Share this job…" if self._is_private else "Make private")
        self.project_link.setText(
            "Stop sharing the project" if self._shared_project else "Share the project…"
        )
        self.job_link.setVisible(bool(job.run) and not job.thread and reach != "elsewhere")
        self.project_link.setVisible(bool(job.project) and not job.thread)

    def _toggle_job(self) -> None:
        assert self._job
        share = partial(self._session.space.sync.sharing.share_job, self._job.id)
        if self._is_private:
            text = f"Sync sends {_WHAT_GOES}"
            self._ask(f"Share “{self._job.title}”?", text, share, "Shared the job")
        else:
            self._session.settle(partial(share, shared=False), "The job is private")

    def _toggle_project(self) -> None:
        assert self._job
        folder = self._shared_project or self._job.project
        share = partial(self._session.space.sync.sharing.share_project, folder)
        if self._shared_project:
            self._session.settle(partial(share, shared=False), "The project’s jobs are private")
        else:
            text = f"For every job in or below {folder}, later ones too, a sync sends {_WHAT_GOES}"
            title = f"Share all jobs of {PurePath(folder).name}?"
            self._ask(title, text, share, "Shared the project’s jobs")

    def _ask(self, title: str, text: str, work: Callable[[], Outcome], deed: str) -> None:
        Dialog(self, title, [text], [("Share", partial(self._session.settle, work, deed))]).open()
