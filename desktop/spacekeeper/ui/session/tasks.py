"""Running work off the window's thread, and bringing each result back to it."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Literal, NamedTuple, TypeVar

import shiboken6
from PySide6.QtCore import QObject, Qt, QTimer, Signal

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system.log import explained

Result = TypeVar("Result")
# One writer keeps changes in order; reads never queue behind it, nor behind a download.
# The jobs' index may have to be built first, so its reads have a lane of their own.
Lane = Literal["write", "read", "slow", "index", "turn", "job"]
_THREADS: dict[Lane, int] = {"write": 1, "read": 2, "slow": 2, "index": 1, "turn": 1, "job": 64}
Failed = Callable[[SpaceError], object]


class _Waiting(NamedTuple):
    owner: QObject
    work: Callable[[], Any]  # Held here, so that what it refers to is let go on this thread.
    done: Callable[[Any], object] | None
    failed: Failed | None
    lane: Lane


class Tasks(QObject):
    failed = Signal(object)  # A SpaceError that nobody else took.
    _finished = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._lanes = {lane: ThreadPoolExecutor(count, lane) for lane, count in _THREADS.items()}
        self._waiting: dict[Future[Any], _Waiting] = {}
        self._is_stopped = False
        # One result a turn, so that keys and painting get theirs in between.
        self._ready: deque[Future[Any]] = deque()
        self._turns = QTimer(self, interval=0)
        self._turns.timeout.connect(self._deliver_next)
        self._finished.connect(self._queue, Qt.ConnectionType.QueuedConnection)

    def run(
        self,
        lane: Lane,
        owner: QObject,
        work: Callable[[], Result],
        done: Callable[[Result], object] | None = None,
        failed: Failed | None = None,
    ) -> None:
        """`done` or `failed` is called on this thread, unless `owner` is gone by then."""
        if not self._is_stopped:
            future = self._lanes[lane].submit(work)
            self._waiting[future] = _Waiting(owner, work, done, failed, lane)
            future.add_done_callback(self._finished.emit)

    def is_idle(self) -> bool:
        """An agent's job does not count, as it may go on for hours."""
        return all(waiting.lane == "job" for waiting in self._waiting.values())

    def stop(self) -> None:
        """Take no more work and deliver no more results. What was asked for still runs."""
        self._is_stopped = True

    def wait(self) -> None:
        for lane in self._lanes.values():
            lane.shutdown()

    def _queue(self, future: Future[Any]) -> None:
        self._ready.append(future)
        self._turns.start()

    def _deliver_next(self) -> None:
        future = self._ready.popleft()
        if not self._ready:
            self._turns.stop()
        self._deliver(future)

    def _deliver(self, future: Future[Any]) -> None:
        owner, _, done, failed, _ = self._waiting.pop(future)
        if self._is_stopped:
            return
        is_wanted = shiboken6.isValid(owner)
        if error := future.exception():
            (failed if failed and is_wanted else self.failed.emit)(explained(error, "window"))
        elif done and is_wanted:
            done(future.result())


class LatestRead:
    """Reads of which only the newest matters, as with each keystroke's search."""

    def __init__(self, tasks: Tasks, owner: QObject, lane: Lane = "read") -> None:
        self._tasks, self._owner, self._lane = tasks, owner, lane
        self._ticket = 0

    def run(
        self,
        work: Callable[[], Result],
        done: Callable[[Result], object],
        failed: Failed | None = None,
    ) -> None:
        self._ticket += 1
        ticket = self._ticket

        def unless_overtaken() -> list[Result]:
            return [work()] if ticket == self._ticket else []

        def deliver(results: list[Result]) -> None:
            if ticket == self._ticket:
                done(results[0])

        def report(error: SpaceError) -> None:
            if ticket == self._ticket:
                (failed or self._tasks.failed.emit)(error)

        self._tasks.run(self._lane, self._owner, unless_overtaken, deliver, report)

    def cancel(self) -> None:
        self._ticket += 1
