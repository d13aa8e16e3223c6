"""Learning from a project's earlier jobs: the estimate, then progress, with Cancel throughout."""

from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QFileDialog

from spacekeeper.adapters.agents.history import SEARCHED
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import counted
from spacekeeper.ui.session.child_command import ChildCommand
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.dialogs import Dialog
from spacekeeper.ui.widgets.notices import Banner

TITLE = "Learn from earlier jobs"
_WHERE = (
    f"It looks for what these saved of that folder: {', '.join(SEARCHED)}. "
    "Some delete theirs after 30 days."
)
_MOST_NAMED = 3


class EarlierBanner(Banner):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._command: ChildCommand | None = None
        self._project = Path()
        self._ids: frozenset[str] = frozenset()
        self._before: dict[str, object] = {}
        self._button = self.add_action("Cancel", self._cancel)
        session.status_changed.connect(self._show_progress)

    def choose_project(self) -> None:
        if self._command:
            self._session.said.emit("Earlier jobs are being gone through already", None)
        elif folder := QFileDialog.getExistingDirectory(self.window(), TITLE, str(Path.home())):
            self._project = Path(folder)
            self._start("--dry-run").answered.connect(self._offer)
            self._say(f"Looking for earlier jobs in {self._project.name}…", "Cancel")

    def _stop(self) -> None:
        if self._command:
            self._command.stop()
            self._command.deleteLater()
            self._command = None

    def _start(self, option: str) -> ChildCommand:
        words = ("learn", f"--earlier={self._project}", option)
        self._command = command = self._session.command(self, *words)
        command.failed.connect(self._fail)
        command.start()
        return command

    def _offer(self, plan: dict[str, Any]) -> None:
        self._end()
        status, ids = self._session.status, frozenset(plan["jobs"])
        parts = [plan["summary"], *plan["unreadable"][:_MOST_NAMED]]
        if not ids or status.obstacles:
            causes = [error.message for error in status.obstacles] if ids else [_WHERE]
            Dialog(self.window(), TITLE, [*parts, *causes], leave="Close").open()
            return
        parts.append(f"Model: {status.model_label}. What it finds waits in the Inbox.")
        choice = (f"Read {counted(len(ids), 'job')}", lambda: self._read(ids))
        Dialog(self.window(), TITLE, parts, [choice]).open()

    def _read(self, ids: frozenset[str]) -> None:
        self._ids = ids
        self._before = {job.id: job for job in self._session.status.jobs if job.id in ids}
        self._session.duties.hold("reading", True)  # These are for our command to read.
        self._start("--yes").answered.connect(self._tell)
        self._show_progress()

    def _show_progress(self) -> None:
        if self._ids:
            ours = (job for job in self._session.status.jobs if job.id in self._ids)
            done = sum(not job.is_waiting and job != self._before.get(job.id) for job in ours)
            text = f"Reading earlier jobs of {self._project.name}: {done:,} of {len(self._ids):,}"
            if text != self.message.text() or self.isHidden():
                self._say(text, "Cancel")

    def _tell(self, answer: dict[str, Any]) -> None:
        self._end()
        found = f"{counted(len(answer['proposals']), 'proposal')} for the Inbox"
        self._session.said.emit(f"Finished the earlier jobs: {found}", None)
        if failed := answer.get("failed"):
            text = f"{counted(len(failed), 'job')} could not be read. {failed[0]}"
            self._say(text, "Dismiss", is_error=True)

    def _fail(self, error: SpaceError) -> None:
        self._end()
        self._say(error.message, "Dismiss", is_error=True)

    def _cancel(self) -> None:
        self._stop()
        session, ids, self._ids = self._session, self._ids, frozenset()
        self.hide()
        if ids:
            session.said.emit("Cancelled. Starting again reads on from here", None)
            session.write(self, lambda: session.space.past_jobs.earlier.cancel(ids), self._release)

    def _end(self) -> None:
        self._stop()
        self.hide()
        self._ids = frozenset()
        self._release()

    def _release(self, _result: None = None) -> None:
        if not self._ids:
            self._session.duties.hold("reading", False)
            self._session.refresh_status()

    def _say(self, text: str, action: str, *, is_error: bool = False) -> None:
        self._button.set_content(action)
        self.show_message(text, "error" if is_error else "info")
