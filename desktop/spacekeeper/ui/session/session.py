"""An open space as the pages see it. They change it through here, and never call each other."""

import threading
from collections.abc import Callable
from functools import partial
from pathlib import PurePosixPath
from typing import TypeVar, cast

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from spacekeeper.base.errors import SpaceError
from spacekeeper.space import Space
from spacekeeper.store.core.change import Outcome
from spacekeeper.store.core.store import Update
from spacekeeper.store.core.watcher import Watcher
from spacekeeper.ui.session.child_command import ChildCommand
from spacekeeper.ui.session.drafts import Drafts
from spacekeeper.ui.session.duties import Duties
from spacekeeper.ui.session.first_reading import FirstReading
from spacekeeper.ui.session.meaning import MeaningSearch
from spacekeeper.ui.session.running_jobs import RunningJobs
from spacekeeper.ui.session.status import Status
from spacekeeper.ui.session.tasks import Failed, Lane, LatestRead, Tasks
from spacekeeper.ui.widgets.wording import plainly

Result = TypeVar("Result")
AFTER_LAUNCH = 500  # Milliseconds in which the first page has the machine to itself.


class Session(QObject):
    changed = Signal(object)  # The paths that anyone changed, and the folders above them.
    status_changed = Signal()
    decided_here = Signal()  # For this machine alone, so no file has changed.
    said = Signal(str, object)  # What happened, and the revision that Undo takes back, or None.
    warned = Signal(str)
    page_wanted = Signal(str, str)  # A page's title, and what to show on it.
    files_given = Signal(object)  # Paths, to be taken as if they were dropped.
    import_wanted = Signal(object)  # Sources of memories, for the import dialog.
    notified = Signal(str)  # For the desktop's notifications.
    stopping = Signal()
    setup_wanted = Signal()
    restore_wanted = Signal()
    repair_wanted = Signal()
    _updated = Signal(object)
    _hinted = Signal(object)

    def __init__(self, space: Space, status: Status, parent: QObject) -> None:
        super().__init__(parent)
        self.space = space
        self.status = status
        self.tasks = Tasks(self)
        self.closing = threading.Event()  # Long work looks at this, and gives up.
        self.drafts = Drafts(space, self.tasks, self)
        self.meaning = MeaningSearch(space.path, self)
        self.running = RunningJobs(space, self.tasks, self.closing, self)
        self.running.warned.connect(self.warned)
        self.running.ended.connect(self.refresh_status)
        self.status_changed.connect(self.running.look)
        self._status_reads = LatestRead(self.tasks, self)
        self._before_status: list[Callable[[], object]] = []
        self.duties = Duties(space, self.tasks, self.running, self)
        self.duties.said.connect(self.said)
        self.duties.warned.connect(self.warned)
        self.duties.notified.connect(self.notified)
        self.duties.model_ended.connect(self.refresh_status)
        self.duties.ran.connect(self._look_at_private_remote)
        self.first_reading = FirstReading(space, self.tasks, self.duties, self)
        self.stopping.connect(self.first_reading.stop)
        # The settings that are no space's, as the window has them.
        self.own_settings: Callable[[], QWidget] = QWidget
        self._updated.connect(self._queue_behind_write, Qt.ConnectionType.QueuedConnection)
        self._hinted.connect(self._catch_up, Qt.ConnectionType.QueuedConnection)
        self._watcher = Watcher(space.path, self._hinted.emit)
        space.listen(self._updated.emit)
        # Starting looks at every file once more, which can wait until the window is drawn.
        QTimer.singleShot(AFTER_LAUNCH, self, self._watch)

    def write(
        self,
        owner: QObject,
        work: Callable[[], Result],
        done: Callable[[Result], object] | None = None,
        failed: Failed | None = None,
    ) -> None:
        self.tasks.run("write", owner, work, done, failed)
        self.duties.note_change()

    def change(
        self,
        work: Callable[[], Outcome],
        done: Callable[[Outcome], object] | None = None,
        failed: Failed | None = None,
    ) -> None:
        """Make a change, and say in history's own words what it was, with Undo."""

        def make() -> tuple[Outcome, str]:
            outcome = work()
            return outcome, outcome.note or self.space.workspace.reason_of(outcome.revision)

        def tell(made: tuple[Outcome, str]) -> None:
            outcome, reason = made
            undone = "" if outcome.is_answer else outcome.revision  # "": the last thing done.
            self.said.emit(
                plainly(reason, self.space.actor), undone if self.space.actor.is_person else None
            )
            if outcome.note:
                self.decided_here.emit()
            if outcome.warnings:
                self.warned.emit(" ".join(outcome.warnings))
            if done:
                done(outcome)

        self.write(self, make, tell, failed)

    def settle(self, work: Callable[[], object], said: str = "") -> None:
        """Change what only this machine keeps, which no file announces and no Undo reaches."""

        def tell(result: object) -> None:
            if said:
                self.said.emit(said, None)
            warnings = result.warnings if isinstance(result, Outcome) else result
            if warnings and isinstance(warnings, tuple):
                self.warned.emit(" ".join(warnings))
            self.refresh_status()

        self.write(self, work, tell)

    def undo(self, revision: str | None = None) -> None:
        self.change(lambda: self.space.undo(revision), failed=self._nothing_to_undo)

    def redo(self) -> None:
        self.change(self.space.redo, failed=self._nothing_to_undo)

    def latest(self, owner: QObject, lane: Lane = "read") -> LatestRead:
        return LatestRead(self.tasks, owner, lane)

    def next_turn(self, owner: QObject, act: Callable[[], object]) -> None:
        """So that a long piece of building is two short waits."""
        self.tasks.run("turn", owner, lambda: None, lambda _: act())

    def command(self, owner: QObject, *words: str) -> ChildCommand:
        """One of our own commands, which ends with the session."""
        command = ChildCommand(owner, self.space.path, *words)
        self.stopping.connect(command.stop)
        return command

    def copy(self, text: str, said: str = "Copied") -> None:
        QGuiApplication.clipboard().setText(text)
        self.said.emit(said, None)

    def refresh_status(self, then: Callable[[], object] | None = None) -> None:
        """`then` is called just before the next status is announced."""
        self._before_status += [then] if then else []
        self._read_status()
        self.duties.note_change()

    def stop(self) -> None:
        self.closing.set()
        self.stopping.emit()
        self.meaning.stop()
        self.tasks.stop()
        self.duties.stop()

    def finish(self) -> None:
        """After `stop`, off the window's thread: wait for the last writes, then close."""
        self.tasks.wait()
        self._watcher.stop()
        self.space.close()

    def _watch(self) -> None:
        self.tasks.run("read", self, lambda: self.space.supervisor, lambda _: self.duties.start())
        self.write(self, self._start_watching, self._say_trouble)
        self.running.look()
        app = cast(QGuiApplication, QGuiApplication.instance())
        app.applicationStateChanged.connect(self._look_on_return)

    def _look_on_return(self, state: Qt.ApplicationState) -> None:
        """The person may come from an editor, whose events the system may have dropped."""
        if state == Qt.ApplicationState.ApplicationActive and not self.closing.is_set():
            self._catch_up(None)

    def _start_watching(self) -> str:
        self._watcher.start()
        # Whatever changed between opening and watching.
        self.space.refresh()
        return self._watcher.trouble

    def _say_trouble(self, trouble: str) -> None:
        if trouble:
            self.warned.emit(trouble)

    def _catch_up(self, hints: set[str] | None) -> None:
        self.write(self, lambda: self.space.refresh(hints))

    def _queue_behind_write(self, update: Update) -> None:
        # The write that caused it is answered first, before every view begins to read.
        self.tasks.run("write", self, partial(_with_folders, update.paths), self._pass_on)

    def _pass_on(self, paths: frozenset[str]) -> None:
        # A duty that takes the lock causes an update without paths, which must not wake it again.
        if paths:
            self.duties.note_change()
            self.changed.emit(paths)
        self._read_status()

    def _look_at_private_remote(self, duty: str) -> None:
        """Nothing watches the roots' folders, so no event says that their sync has failed."""

        def compare(error: str) -> None:
            if error != self.status.private_sync.error:
                self._read_status()

        if duty == "syncing":
            self.tasks.run("read", self, lambda: self.space.sync.private.status().error, compare)

    def _read_status(self) -> None:
        self._status_reads.run(lambda: Status.of(self.space), self._take_status)

    def _take_status(self, status: Status) -> None:
        self.status = status
        while self._before_status:
            self._before_status.pop()()
        self.status_changed.emit()

    def _nothing_to_undo(self, error: SpaceError) -> None:
        if error.code == "nothing_to_undo":
            self.said.emit(error.message, None)
        else:
            self.tasks.failed.emit(error)


def _with_folders(paths: frozenset[str]) -> frozenset[str]:
    folders = {path.rpartition("/")[0] for path in paths}
    return paths.union(folders, (str(up) for each in folders for up in PurePosixPath(each).parents))
