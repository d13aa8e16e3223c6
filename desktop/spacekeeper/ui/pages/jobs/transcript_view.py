"""The Transcript side of a job: its text, and the controls that page through it."""

from functools import partial

from PySide6.QtWidgets import QStackedWidget

from spacekeeper.base.errors import SpaceError
from spacekeeper.records.jobs.jobs import Job
from spacekeeper.ui.pages.jobs.transcript import Leaf, TranscriptText, leaf_of
from spacekeeper.ui.session.page import View
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.buttons import LinkButton, Switch
from spacekeeper.ui.widgets.layout import column, row
from spacekeeper.ui.widgets.notices import EmptyState


class TranscriptView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._job: Job | None = None
        self._asked: object = None
        self._starts = [1]  # The first turn of each page that was turned to.
        self._following = 0
        self._reads = session.latest(self)
        self.text = TranscriptText()
        self._everything = Switch("Tool output and injected context")
        self._everything.toggled.connect(self.invalidate)
        self._back = LinkButton("Earlier turns", run=self._turn_back)
        self._on = LinkButton("Later turns", run=self._turn_on)
        controls = row(self._everything, None, self._back, self._on, gap=16, margins=(0, 0, 16, 0))
        self._missing = EmptyState("trash-2", "No transcript")
        self._body = QStackedWidget()
        self._body.addWidget(column(controls, (self.text, 1), gap=14, margins=(32, 16, 4, 0)))
        self._body.addWidget(self._missing)
        column(self._body, on=self)

    def show_job(self, job: Job, turn: int) -> None:
        """`turn` is where to begin, such as a search's match."""
        self._job, old = job, self._asked
        self._asked = (job.id, turn, job.size)
        if not isinstance(old, tuple) or old[:2] != (job.id, turn):
            self._starts = sorted({1, turn})
            self.text.show_pieces([])
        if old != self._asked:
            self.invalidate()

    def reload(self) -> None:
        if job := self._job:
            turns = partial(self.session.space.past_jobs.turns, job.id)
            first, everything = self._starts[-1], self._everything.isChecked()
            self._reads.run(
                lambda: leaf_of(turns(), first, everything=everything), self._show, self._fail
            )

    def _show(self, leaf: Leaf) -> None:
        self._body.setCurrentIndex(0)
        self._following = leaf.following
        self._back.setVisible(leaf.first > 1)
        self._on.setVisible(bool(leaf.following))
        self.text.show_pieces(leaf.pieces)

    def _fail(self, error: SpaceError) -> None:
        was_deleted = self._job and self._job.deleted_turns and not self._job.size
        sentence = "It was deleted. The summary and the list of what it got are kept."
        self._missing.sentence.setText(sentence if was_deleted else error.message)
        self.text.show_pieces([])
        self._body.setCurrentIndex(1)

    def _turn_back(self) -> None:
        self._starts = self._starts[:-1] or [1]
        self.reload()

    def _turn_on(self) -> None:
        if self._following > self._starts[-1]:
            self._starts.append(self._following)
        self.reload()
