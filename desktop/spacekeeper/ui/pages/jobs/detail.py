"""One job: its summary, its receipt and its transcript."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QStackedWidget, QWidget

from spacekeeper.records.jobs.jobs import Job
from spacekeeper.ui.pages.jobs.job_sharing import JobSharing
from spacekeeper.ui.pages.jobs.receipt import ReceiptView
from spacekeeper.ui.pages.jobs.summary import JobSummary
from spacekeeper.ui.pages.jobs.transcript import TranscriptText
from spacekeeper.ui.pages.jobs.transcript_view import TranscriptView
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.buttons import IconButton
from spacekeeper.ui.widgets.containers import hairline
from spacekeeper.ui.widgets.labels import label
from spacekeeper.ui.widgets.layout import column, row
from spacekeeper.ui.widgets.lazy import Lazy
from spacekeeper.ui.widgets.navigation import SegmentedControl


class JobDetail(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.job: Job | None = None
        self._turn, self._is_here = 1, True
        self._backs: Sequence[str] = ()
        self.summary, self._modes = JobSummary(session), QStackedWidget()
        self._modes.addWidget(self.summary)
        self._receipt = Lazy(partial(ReceiptView, session), self._modes)
        self._transcript = Lazy(partial(TranscriptView, session), self._modes)
        self.mode = SegmentedControl(["Summary", "What it got", "Transcript"])
        self.mode.changed.connect(self._show_mode)
        self.more = IconButton("ellipsis", "More for this job")
        caution = label("What the agent said has not been checked", "meta")
        foot = row(caution, None, margins=(32, 10, 20, 10))
        bar = row(self.mode, None, self.more, margins=(32, 11, 12, 0))
        self.sharing = JobSharing(session)
        column(bar, (self._modes, 1), hairline(), self.sharing, foot, on=self)

    @property
    def transcript(self) -> TranscriptText:
        return self._transcript().text

    def panes(self) -> list[QWidget]:
        receipt, transcript = self._receipt.built, self._transcript.built
        return [*([receipt.list] if receipt else []), *([transcript.text] if transcript else [])]

    def show_job(self, job: Job, turn: int, backs: Sequence[str], *, is_here: bool) -> None:
        """Of a job from another machine there is only the summary."""
        if (job, turn, backs) != (self.job, self._turn, self._backs):
            self.job, self._turn, self._backs, self._is_here = job, turn, backs, is_here
            self.mode.setVisible(is_here)
            self.more.setVisible(is_here)
            self.summary.show_job(job, backs, is_here)
            self._show_mode()

    def _show_mode(self) -> None:
        if self.job is None or not (self._is_here and self.mode.current()):
            self._modes.setCurrentWidget(self.summary)
        elif self.mode.current() == 1:
            self._receipt().show_job(self.job)
            self._modes.setCurrentWidget(self._receipt())
        else:
            self._transcript().show_job(self.job, self._turn)
            self._modes.setCurrentWidget(self._transcript())
