"""The Jobs page: the jobs that were captured or handed in, and what came of each."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QStackedWidget, QWidget

from spacekeeper.adapters.transcripts.conversation import Transcript
from spacekeeper.records.jobs.jobs import Job
from spacekeeper.ui.pages.jobs.browser import JobBrowser
from spacekeeper.ui.pages.jobs.detail import JobDetail
from spacekeeper.ui.pages.jobs.earlier import EarlierBanner
from spacekeeper.ui.pages.jobs.paste import PasteDialog
from spacekeeper.ui.parts.obstacle_banner import ObstacleBanner
from spacekeeper.ui.session.page import Page
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.buttons import Button
from spacekeeper.ui.widgets.commands import Command
from spacekeeper.ui.widgets.labels import label
from spacekeeper.ui.widgets.layout import column
from spacekeeper.ui.widgets.lazy import Lazy
from spacekeeper.ui.widgets.navigation import PageHeader
from spacekeeper.ui.widgets.notices import EmptyState, Inset

_EARLIER = "Learn from earlier jobs…"
_WHERE = (
    "Connect an agent on the Agents page, and its jobs appear here as they end. "
    "Or drop a transcript, or a ChatGPT or Claude.ai export, anywhere on this window."
)


class JobsPage(Page):
    title, icon = "Jobs", "circle-play"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._sources = [
            Command("Learn from a transcript…", self.choose_transcript),
            Command(_EARLIER, self._choose_project),
            Command("Learn from a ChatGPT or Claude.ai export…", self.choose_transcript),
            Command("Paste a chat or memories…", self.take_text),
        ]
        self.header = PageHeader(self.title)
        self.tokens = label("", "meta")
        self._learn = Button("Learn from…", "primary", icon="plus")
        self._learn.opens(lambda: self._sources)
        self.header.add_action(self.tokens, column(self._learn, margins=(8, 0, 0, 0)))
        self.obstacles, self.earlier = ObstacleBanner(session), EarlierBanner(session)
        self._empty = EmptyState(self.icon, "No jobs yet", _WHERE, _EARLIER)
        self._empty.button.clicked.connect(self._choose_project)
        self._reads, self._body = session.latest(self), QStackedWidget()
        self._body.addWidget(self._empty)
        self._browser = Lazy(partial(JobBrowser, session, self._retry), self._body)
        column(self.header, Inset(self.obstacles), Inset(self.earlier), (self._body, 1), on=self)
        session.status_changed.connect(self.invalidate)

    @property
    def detail(self) -> JobDetail:
        return self._browser().detail

    def commands(self) -> list[Command]:
        shown = self._body.currentWidget()
        return [*self._sources, *(shown.commands if isinstance(shown, JobBrowser) else [])]

    def panes(self) -> list[QWidget]:
        shown = self._body.currentWidget()
        if isinstance(shown, JobBrowser):
            return [shown.list, *shown.detail.panes()]
        return [self._empty.button]

    def reveal(self, key: str) -> None:
        self._browser().reveal(key)

    def take_dropped(self, paths: Sequence[Path]) -> bool:
        for path in paths:
            self._queue(path)
        return True

    def take_exports(self, paths: Sequence[Path]) -> None:
        self._come_forward()
        self.earlier.look_at_exports(paths)

    def take_projects(self, folders: Sequence[Path]) -> None:
        self._come_forward()
        for folder in folders:
            self.earlier.look_at_project(folder)

    def take_text(self, text: str = "") -> None:
        PasteDialog(self.window(), self.session, text, self._queue).open()

    def choose_transcript(self) -> None:
        kinds = "Transcripts and exports (*.jsonl *.json *.md *.txt *.zip *.zst);;All files (*)"
        names, _ = QFileDialog.getOpenFileNames(
            self, "Learn from a transcript or an export of chats", str(Path.home()), kinds
        )
        self.session.files_given.emit([Path(name) for name in names])

    def reload(self) -> None:
        status = self.session.status
        cap = status.settings["model.daily_tokens"]
        self.tokens.setText(f"{status.tokens_today:,} of {cap:,} tokens today")
        self._reads.cancel()
        if status.jobs:
            self._body.setCurrentWidget(self._browser())
        else:
            self._reads.run(self.session.space.sync.sharing.from_elsewhere, self._show_if_any)

    def _show_if_any(self, jobs: list[Job]) -> None:
        self._body.setCurrentWidget(self._browser() if jobs else self._empty)

    def _choose_project(self) -> None:
        self.earlier.choose_project()

    def _come_forward(self) -> None:
        self.session.page_wanted.emit(self.title, "")

    def _queue(self, source: Path | Transcript) -> None:
        space = self.session.space
        self.session.tasks.run(
            "slow", self, lambda: space.jobs.retry(space.learning.queue(source).id), self._queued
        )

    def _queued(self, job: Job) -> None:
        if not job.is_waiting:
            why = "has been read already" if job.reading == "done" else "had its transcript deleted"
            self.session.said.emit(f"This job {why}", None)
        self.session.duties.try_again("reading")
        self.session.refresh_status()
        self.session.page_wanted.emit(self.title, job.id)

    def _retry(self, job: Job) -> None:
        self.session.write(self, lambda: self.session.space.jobs.retry(job.id), self._queued)
