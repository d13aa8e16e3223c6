"""One job: how its reading went, and its transcript."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QProgressBar, QStackedWidget, QVBoxLayout, QWidget

from spacekeeper.learning.jobs import Job, Jobs
from spacekeeper.text.lines import counted
from spacekeeper.ui import wording
from spacekeeper.ui.session import Session
from spacekeeper.ui.widgets.buttons import LinkButton
from spacekeeper.ui.widgets.containers import ScrollColumn, hairline
from spacekeeper.ui.widgets.labels import ElidedLabel, label
from spacekeeper.ui.widgets.layout import column, replace_contents, row
from spacekeeper.ui.widgets.navigation import SegmentedControl
from spacekeeper.ui.widgets.notices import Banner
from spacekeeper.ui.widgets.text_editor import TextEditor

_MOST_LISTED = 40
_LONGEST_SHOWN = 300_000
_AGENTS = {"claude-code": "Claude Code", "codex": "Codex", "chat": "A chat"}
_SPEAKERS = {"person": "Person", "assistant": "Agent", "tool": "Tool", "injected": "Injected"}


def state_of(job: Job) -> str:
    if job.reading == "done":
        return counted(len(job.proposed), "proposal") if job.proposed else "Nothing worth keeping"
    return {"queued": "Waiting to be read", "reading": "Reading…", "failed": "Failed"}[job.reading]


def agent_of(job: Job) -> str:
    return _AGENTS.get(job.agent, job.agent)


class JobDetail(QWidget):
    retry_wanted = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._job: Job | None = None
        self._reads = session.latest(self)
        self.mode = SegmentedControl(["Result", "Transcript"])
        self.mode.changed.connect(self._show_mode)
        self.title, self.facts = label("", "title", wrap=True), label("", "meta", wrap=True)
        self.error = Banner()
        self.retry = self.error.add_action("Try again")
        self.retry.clicked.connect(self._retry)
        self.state = label("", "card")
        self._progress = QProgressBar(textVisible=False)
        self._progress.setAccessibleName("Share of the transcript read")
        self._results = QVBoxLayout()
        self._results.setSpacing(6)
        result = ScrollColumn(spacing=8)
        for part in (self.title, self.facts, self.error, column(12, self.state), self._progress):
            result.body.addWidget(part)
        result.body.addLayout(self._results)
        self.transcript = TextEditor("Transcript")
        self.transcript.set_read_only(True)
        self._modes = QStackedWidget()
        self._modes.addWidget(result)
        self._modes.addWidget(column(self.transcript, margins=(32, 16, 16, 0)))
        self._run = ElidedLabel("", "path")
        bar = row(self.mode, None, margins=(32, 11, 12, 0))
        column(bar, (self._modes, 1), hairline(), row(self._run, margins=(32, 10, 20, 10)), on=self)

    def show_job(self, job: Job) -> None:
        old, self._job = self._job, job
        if job == old:
            return
        self.title.setText(job.title)
        facts = [agent_of(job), f"handed in {wording.ago(job.added)}"]
        facts += [f"model: {job.model}", counted(job.tokens, "token")] if job.model else []
        self.facts.setText("  ·  ".join(facts))
        self.state.setText(state_of(job))
        self._progress.setVisible(
            job.reading != "done" and (job.reading == "reading" or job.read > 0)
        )
        self._progress.setValue(100 * job.read // max(job.size, 1))
        self.retry.setVisible(job.reading == "failed")
        self.error.show_message(job.error, "error" if job.reading == "failed" else "warn")
        self.error.setVisible(bool(job.error))
        self._run.setText(job.run)
        replace_contents(self._results, self._outcomes(job))
        if old is None or (old.id, old.size) != (job.id, job.size):
            self._show_mode(self.mode.current())

    def _outcomes(self, job: Job) -> list[QWidget]:
        shown = [label(title, "prose", wrap=True) for title in job.proposed[:_MOST_LISTED]]
        parts: list[QWidget] = list(shown)
        if job.proposed:
            inbox = LinkButton("Open the Inbox")
            inbox.clicked.connect(self._open_inbox)
            parts.append(row(inbox, None))
        if job.dropped:
            parts.append(column(16, label(f"Dropped: {len(job.dropped):,}", "card")))
        for item in job.dropped[:_MOST_LISTED]:
            text, reason = (
                label(item.text, "description", wrap=True),
                label(item.reason, "warn", wrap=True),
            )
            parts.append(column(text, reason, gap=2, margins=(0, 0, 0, 4)))
        if max(len(job.proposed), len(job.dropped)) > _MOST_LISTED:
            parts.append(label(f"`spacekeeper job show {job.id}` lists them all.", "meta"))
        return parts

    def _show_mode(self, mode: int) -> None:
        self._modes.setCurrentIndex(mode)
        if mode and (job := self._job):
            jobs = self._session.space.jobs
            self._reads.run(lambda: _readable(jobs, job), self.transcript.set_text)

    def _retry(self) -> None:
        if self._job:
            self.retry_wanted.emit(self._job.id)

    def _open_inbox(self) -> None:
        self._session.page_wanted.emit("Inbox", self._job.run if self._job else "")


def _readable(jobs: Jobs, job: Job) -> str:
    """Turns are indented, so that none can pass for the heading of another."""
    sections, room = [], _LONGEST_SHOWN
    for turn in jobs.turns(job.id):
        text = turn.text[:room].strip().replace("\n", "\n    ")
        sections.append(f"## {_SPEAKERS[turn.speaker]}\n    {text}\n")
        if (room := room - len(turn.text)) <= 0:
            sections.append(f"## The rest is in {jobs.transcript_file(job.id)}")
            break
    return "\n".join(sections)
