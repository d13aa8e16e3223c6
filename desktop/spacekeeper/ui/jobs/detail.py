"""One job: its summary, its receipt and its transcript."""

from PySide6.QtWidgets import QStackedWidget, QWidget

from spacekeeper.learning.jobs import Job
from spacekeeper.ui.jobs.receipt import ReceiptView
from spacekeeper.ui.jobs.summary import Summary
from spacekeeper.ui.jobs.transcript_view import TranscriptView
from spacekeeper.ui.session import Session
from spacekeeper.ui.widgets.buttons import IconButton
from spacekeeper.ui.widgets.containers import hairline
from spacekeeper.ui.widgets.labels import ElidedLabel, label
from spacekeeper.ui.widgets.layout import column, row
from spacekeeper.ui.widgets.navigation import SegmentedControl


class JobDetail(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.job: Job | None = None
        self.summary, self.receipt = Summary(session), ReceiptView(session)
        self._transcript = TranscriptView(session)
        self.transcript = self._transcript.text
        self._modes = QStackedWidget()
        for view in (self.summary, self.receipt, self._transcript):
            self._modes.addWidget(view)
        self.mode = SegmentedControl(["Summary", "Receipt", "Transcript"])
        self.mode.changed.connect(self._modes.setCurrentIndex)
        self.more = IconButton("ellipsis", "More for this job")
        self._run = ElidedLabel("", "path")
        caution = label("Earlier output, not evidence", "meta")
        foot = row((self._run, 1), 12, caution, margins=(32, 10, 20, 10))
        bar = row(self.mode, None, self.more, margins=(32, 11, 12, 0))
        column(bar, (self._modes, 1), hairline(), foot, on=self)

    def show_job(self, job: Job, turn: int = 1) -> None:
        self._transcript.show_job(job, turn)
        if job != self.job:
            self.job = job
            self._run.setText(job.run)
            self.summary.show_job(job)
            self.receipt.show_job(job)
