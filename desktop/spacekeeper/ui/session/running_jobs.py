"""The jobs that the window starts, each on a thread of its own, and those of other processes."""

import threading
from collections import deque
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from spacekeeper.base.errors import SpaceError
from spacekeeper.records.threads.record import Message
from spacekeeper.services.runner.progress import JobProgress, Watch
from spacekeeper.space import Space
from spacekeeper.ui.session.tasks import Tasks

Work = Callable[[Watch], object]  # It runs one job to its end, as the runner's methods do.
_LOOK_ELSEWHERE_EVERY = 700


class RunningJobs(QObject):
    """Threads are named by id here. A thread's requests wait for one another."""

    changed = Signal()  # Which jobs run or wait, or the phase of one.
    progressed = Signal(str)  # The thread whose job has more to show.
    ended = Signal()
    refused = Signal(str, object)  # A thread, and why its job did not start.
    warned = Signal(str)
    _reported = Signal(object)

    def __init__(
        self, space: Space, tasks: Tasks, closing: threading.Event, parent: QObject
    ) -> None:
        super().__init__(parent)
        self._space, self._tasks, self._closing = space, tasks, closing
        self._own: dict[str, JobProgress | None] = {}
        self._elsewhere: dict[str, JobProgress] = {}
        self._queued: dict[str, deque[Work]] = {}
        self._is_looking = self._must_look_again = False
        self._clock = QTimer(self, singleShot=True, interval=_LOOK_ELSEWHERE_EVERY)
        self._clock.timeout.connect(self.look)
        self._reported.connect(self._take_progress, Qt.ConnectionType.QueuedConnection)

    def progress(self, thread: str) -> JobProgress | None:
        return self._own.get(thread) or self._elsewhere.get(thread)

    def is_busy(self, thread: str) -> bool:
        return thread in self._own or thread in self._elsewhere

    def count(self) -> int:
        return len(self._own.keys() | self._elsewhere.keys())

    def queued(self, thread: str) -> int:
        return len(self._queued.get(thread, ()))

    def own(self) -> list[JobProgress | None]:
        """What closing would stop. None is a job that has not said what it is yet."""
        return list(self._own.values())

    def start(self, thread: str, work: Work) -> None:
        self._queued.setdefault(thread, deque()).append(work)
        self._go_on()

    def answer(self, thread: str, message: Message, agent: str) -> None:
        self.start(thread, lambda watch: self._space.runner.answer(message, agent, watch=watch))

    def retry(self, thread: str, job_id: str) -> None:
        self.start(thread, lambda watch: self._space.runner.retry(job_id, watch=watch))

    def stop(self, thread: str) -> None:
        """The requests that wait behind it stay in the thread, unanswered."""
        self._queued.pop(thread, None)
        if progress := self.progress(thread):
            stop = partial(self._space.runner.stop, progress.job)
            self._tasks.run("read", self, stop, failed=partial(self._refuse, thread))
        self.changed.emit()

    def look(self) -> None:
        """For other processes' jobs."""
        self._must_look_again = self._is_looking
        if not self._is_looking and self._space.actor.is_person:
            self._is_looking = True
            find = partial(_running_beside, self._space, frozenset(self._own))
            self._tasks.run("slow", self, find, self._take_found, self._fail_to_look)

    def _take_found(self, found: list[JobProgress]) -> None:
        old = self._elsewhere
        new = self._elsewhere = {p.thread: p for p in found if p.thread not in self._own}
        for thread in old.keys() | new.keys():
            self._announce(thread, old.get(thread), new.get(thread))
        if old.keys() - new.keys():
            self.ended.emit()
        self._go_on()
        self._is_looking = False
        if self._must_look_again:
            self.look()
        elif new:
            self._clock.start()

    def _fail_to_look(self, error: SpaceError) -> None:
        self._is_looking = False
        self._tasks.failed.emit(error)

    def _go_on(self) -> None:
        watch = Watch(
            self._reported.emit, on_warning=self.warned.emit, is_closing=self._closing.is_set
        )
        for thread, waiting in self._queued.items():
            if waiting and not self.is_busy(thread):
                self._own[thread] = None
                work, end = partial(waiting.popleft(), watch), partial(self._end, thread)
                self._tasks.run("job", self, work, end, end)
        self.changed.emit()

    def _take_progress(self, progress: JobProgress) -> None:
        if progress.thread in self._own and not self._closing.is_set():
            old, self._own[progress.thread] = self._own[progress.thread], progress
            self._announce(progress.thread, old, progress)

    def _announce(self, thread: str, old: JobProgress | None, new: JobProgress | None) -> None:
        if (old and (old.job, old.phase)) != (new and (new.job, new.phase)):
            self.changed.emit()
        if old is not new:
            self.progressed.emit(thread)

    def _end(self, thread: str, result: object) -> None:
        del self._own[thread]
        if isinstance(result, SpaceError):
            self._refuse(thread, result)
        self.progressed.emit(thread)
        self.ended.emit()
        self._go_on()

    def _refuse(self, thread: str, error: SpaceError) -> None:
        # In these cases, what was asked for has come about by other hands.
        if error.code not in ("resumed", "not_running", "not_confirmed", "not_due"):
            self.refused.emit(thread, error)


def _running_beside(space: Space, own: frozenset[str]) -> list[JobProgress]:
    if any(progress.thread not in own for progress in space.runner.running()):
        space.runner.recover()
    return [progress for progress in space.runner.running() if progress.thread not in own]
