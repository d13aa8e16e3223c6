"""Keeping the queue moving while the window is open."""

from PySide6.QtCore import QObject, QTimer

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import counted
from spacekeeper.ui.session.child_command import ChildCommand
from spacekeeper.ui.session.session import Session

_TRY_AGAIN_EVERY = 600_000  # Milliseconds. An outage ends, and so does a day, without a sign.


class Learner(QObject):
    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._tried: object = None
        self._is_held = False
        self._was_stopped = False
        self._command = ChildCommand(self, session.space.path, "learn")
        self._command.answered.connect(self._tell)
        self._command.failed.connect(self._fail)
        self._clock = QTimer(self, interval=_TRY_AGAIN_EVERY)
        self._clock.timeout.connect(self.try_again)
        self._clock.start()
        session.status_changed.connect(self._wake)
        self._wake()

    def try_again(self) -> None:
        self._tried = None
        self._session.refresh_status()

    def hold(self, is_held: bool) -> None:
        """While earlier jobs are read, they are not ours to read."""
        self._is_held = is_held
        if is_held:
            self._command.stop()
        else:
            self.try_again()

    def stop(self) -> None:
        self._clock.stop()
        self._command.stop()

    def _wake(self) -> None:
        status = self._session.status
        if self._was_stopped and not status.stoppage:  # Someone has tried a remedy.
            self._tried = None
        self._was_stopped = bool(status.stoppage)
        if self._is_held or self._command.is_running() or self._session.closing.is_set():
            return
        waiting = [(job.id, job.read, job.size) for job in status.waiting_jobs]
        # The same jobs under the same terms would only stop at the same place again.
        terms = (waiting, status.model, status.settings["model.daily_tokens"])
        if status.obstacles or not waiting:
            self._tried = None
        elif terms != self._tried:
            self._tried = terms
            self._command.start()

    def _tell(self, answer: dict[str, list[object]]) -> None:
        found = len(answer["proposals"])
        result = f"{counted(found, 'proposal')} for the Inbox" if found else "nothing worth keeping"
        if applied := len(answer["applied"]):
            result = f"{applied:,} applied in your own words, {found:,} for the Inbox"
        self._session.said.emit(f"Finished reading: {result}", None)
        self._session.refresh_status()

    def _fail(self, error: SpaceError) -> None:
        # Any other failure has been recorded on its job by the reader itself.
        if error.code in ("crashed", "disk", "cache"):
            self._session.write(self, lambda: self._fail_oldest(error))
        self._session.refresh_status()

    def _fail_oldest(self, error: SpaceError) -> None:
        jobs = self._session.space.jobs
        if not (waiting := jobs.waiting()):
            raise error
        jobs.update(waiting[0].id, reading="failed", error=error.message, error_code=error.code)
