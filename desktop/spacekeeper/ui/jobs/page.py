"""The Jobs page: the transcripts that were handed in, and what came of each."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QStackedWidget, QWidget

from spacekeeper.learning.jobs import Job
from spacekeeper.ui import wording
from spacekeeper.ui.commands import Command
from spacekeeper.ui.jobs.detail import JobDetail, agent_of, state_of
from spacekeeper.ui.jobs.learner import Learner
from spacekeeper.ui.jobs.obstacles import ObstacleBanner
from spacekeeper.ui.page import Page, list_and_detail
from spacekeeper.ui.session import Session
from spacekeeper.ui.widgets.buttons import Button
from spacekeeper.ui.widgets.labels import label
from spacekeeper.ui.widgets.layout import column
from spacekeeper.ui.widgets.navigation import PageHeader
from spacekeeper.ui.widgets.notices import EmptyState, inset
from spacekeeper.ui.widgets.row_list import RowList
from spacekeeper.ui.widgets.rows import Row

_ICONS = {
    "queued": "clock",
    "reading": "refresh-cw",
    "done": "circle-check",
    "failed": "circle-alert",
}
_WHERE = (
    "Drop a transcript anywhere on this window. Claude Code keeps them in ~/.claude/projects, "
    "and Codex in ~/.codex/sessions."
)


class JobsPage(Page):
    title, icon = "Jobs", "circle-play"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._wanted = ""
        self._learner = Learner(session, self)
        header = PageHeader(self.title)
        self.tokens = label("", "meta")
        choose = Button("Learn from a transcript…", "primary", icon="plus")
        choose.clicked.connect(self.choose_transcript)
        header.add_action(self.tokens)
        header.add_action(column(choose, margins=(8, 0, 0, 0)))
        self.obstacles = ObstacleBanner(session)
        self.list, self.detail = RowList("Jobs"), JobDetail(session)
        self.list.current_key_changed.connect(self._show_current)
        self.detail.retry_wanted.connect(self._retry)
        self._body = QStackedWidget()
        self._body.addWidget(EmptyState(self.icon, "No jobs yet", _WHERE))
        self._body.addWidget(list_and_detail(column(8, self.list), self.detail))
        column(header, inset(self.obstacles), (self._body, 1), on=self)
        session.status_changed.connect(self.invalidate)

    def anywhere_commands(self) -> list[Command]:
        return [Command("Learn from a transcript…", self.choose_transcript, "Ctrl+L")]

    def panes(self) -> list[QWidget]:
        return [self.list, self.detail.transcript]

    def reveal(self, key: str) -> None:
        self._wanted = key
        self.invalidate()

    def take_dropped(self, paths: Sequence[Path]) -> list[Path]:
        for path in paths:
            self.session.tasks.run(
                "slow", self, partial(self.session.space.learning.queue, path), self._queued
            )
        return []

    def stop(self) -> None:
        self._learner.stop()

    def choose_transcript(self) -> None:
        kinds = "Transcripts (*.jsonl *.json);;All files (*)"
        names, _ = QFileDialog.getOpenFileNames(
            self, "Learn from a transcript", str(Path.home()), kinds
        )
        self.take_dropped([Path(name) for name in names])

    def reload(self) -> None:
        status = self.session.status
        cap = status.settings["model.daily_tokens"]
        self.tokens.setText(f"{status.tokens_today:,} of {cap:,} tokens today")
        self._body.setCurrentIndex(bool(status.jobs))
        self.list.set_rows(status.jobs, _row)
        if self._wanted in self.list.keys():  # noqa: SIM118
            self.list.set_current_key(self._wanted)
            self._wanted = ""
        elif status.jobs and self.list.current_key() is None:
            self.list.set_current_key(status.jobs[0].id)
        self._show_current()

    def _show_current(self) -> None:
        for job in self.session.status.jobs:
            if job.id == self.list.current_key():
                self.detail.show_job(job)

    def _queued(self, job: Job) -> None:
        if not job.is_waiting:
            self.session.said.emit("This job has been read already", None)
        self._learner.try_again()
        self.session.page_wanted.emit(self.title, job.id)

    def _retry(self, job_id: str) -> None:
        self.session.write(self, lambda: self.session.space.jobs.retry(job_id), self._queued)


def _row(job: Job) -> Row:
    detail = f"{agent_of(job)} · {state_of(job)}"
    return Row(
        job.id, job.title, detail, _ICONS[job.reading], wording.seconds(job.added), warn=job.error
    )
