"""What a job was asked and did, and what came of reading it."""

from collections.abc import Sequence
from functools import partial
from pathlib import PurePath

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QProgressBar, QWidget

from spacekeeper.base.text.lines import counted
from spacekeeper.base.text.marks import without_marks
from spacekeeper.records.jobs.findings import Dropped
from spacekeeper.records.jobs.jobs import Job
from spacekeeper.services.learning.unheeded import HEADING
from spacekeeper.ui.parts.job_wording import agent_of, ending_of, reading_of
from spacekeeper.ui.parts.write_back_list import WriteBack
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets import wording
from spacekeeper.ui.widgets.buttons import LinkButton
from spacekeeper.ui.widgets.containers import ScrollColumn, hairline
from spacekeeper.ui.widgets.labels import ElidedLabel, label, prose
from spacekeeper.ui.widgets.layout import column, replace_contents, row, vertical
from spacekeeper.ui.widgets.notices import Banner

_MOST_LISTED = 30


class JobSummary(ScrollColumn):
    retry_wanted = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(spacing=8)
        self._session = session
        self._run = ""
        self.title, self.facts = label("", "title", wrap=True), label("", "meta", wrap=True)
        self.error = Banner()
        self.retry = self.error.add_action("Try again", self.retry_wanted.emit)
        self.state, self._model = label("", "card"), label("", "meta", wrap=True)
        self._read = LinkButton("Read it now", run=self.retry_wanted.emit)
        self._progress = QProgressBar(textVisible=False)
        self._progress.setAccessibleName("Share of the transcript read")
        self._story, self._results = vertical(gap=8), vertical(gap=6)
        reading = column(
            12, hairline(), 16, row(self.state, 12, self._read, None), self._model, gap=2
        )
        top = (self.title, self.facts, self.error, self._story)
        self.body.addLayout(vertical(*top, reading, self._progress, self._results, gap=8))

    def show_job(self, job: Job, backs: Sequence[str], is_here: bool) -> None:
        self._run = job.run
        self.title.setText(job.title)
        place = job.project and f"in {PurePath(job.project).name}"
        facts = (ending_of(job), agent_of(job), place, wording.ago(job.time))
        self.facts.setText("  ·  ".join(filter(None, facts)))
        self.state.setText(reading_of(job, backs) if is_here else "It ran on another machine")
        self._model.setText(f"Model: {job.model}  ·  {counted(job.tokens, 'token')}")
        self._model.setVisible(bool(job.model))
        self._read.setVisible(job.reading == "skipped" and job.size > 0)
        self._progress.setVisible(job.reading == "reading" or 0 < job.read < job.size)
        self._progress.setValue(100 * job.read // max(job.size, 1))
        self.retry.setVisible(bool(job.error) and job.reading in ("failed", "queued"))
        self.error.show_message(job.error, "error" if job.reading == "failed" else "warn")
        self.error.setVisible(bool(job.error))
        replace_contents(self._story, [*_story(job), *self._in_thread(job)])
        replace_contents(self._results, self._outcomes(job, backs))

    def _in_thread(self, job: Job) -> list[QWidget]:
        """For a job that was run from here."""
        parts: list[QWidget] = [Banner(job.failure, "error")] if job.failure else []
        if job.written or job.rejected:
            parts.append(section("Write-back", [WriteBack(self._session, job)]))
        if job.thread:
            go = partial(self._session.page_wanted.emit, "Room", f"threads/{job.thread}")
            parts.append(LinkButton("Open its thread", run=go))
        return parts

    def _outcomes(self, job: Job, backs: Sequence[str]) -> list[QWidget]:
        parts: list[QWidget] = [prose(title) for title in (job.proposed or backs)[:_MOST_LISTED]]
        if job.proposed:
            inbox = LinkButton("Open the Inbox", run=self._open_inbox)
            parts.append(row(inbox, None))
        parts += _with_reasons(HEADING, [item for item in job.dropped if item.ignored])
        parts += _with_reasons("Dropped", [item for item in job.dropped if not item.ignored])
        if max(len(job.proposed), len(job.dropped), len(job.files)) > _MOST_LISTED:
            parts.append(label(f"`spacekeeper job show {job.id}` lists them all.", "meta"))
        return parts

    def _open_inbox(self) -> None:
        self._session.page_wanted.emit("Inbox", self._run)


def section(title: str, parts: Sequence[QWidget]) -> QWidget:
    return column(label(title, "group"), *parts, gap=4, margins=(0, 10, 0, 0))


def _with_reasons(title: str, items: Sequence[Dropped]) -> list[QWidget]:
    parts = [column(16, label(f"{title}: {len(items):,}", "card"))] if items else []
    for item in items[:_MOST_LISTED]:
        text = label(item.text, "description", wrap=True)
        reason = label(item.reason, "warn", wrap=True)
        parts.append(column(text, reason, gap=2, margins=(0, 0, 0, 4)))
    return parts


def _story(job: Job) -> list[QWidget]:
    texts = {"Request": job.request, "Outcome": without_marks(job.outcome_lines or job.outcome)}
    parts = [section(title, [prose(text)]) for title, text in texts.items() if text]
    if files := [ElidedLabel(path, "code") for path in job.files[:_MOST_LISTED]]:
        parts.append(section(f"{counted(len(job.files), 'file')} touched", files))
    return parts
