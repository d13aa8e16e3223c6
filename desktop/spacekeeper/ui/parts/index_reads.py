"""Reads of the jobs' index, which has to be built first if the cache was deleted."""

from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtCore import QObject

from spacekeeper.base.errors import SpaceError
from spacekeeper.ui.session.tasks import Tasks

Result = TypeVar("Result")


class IndexReads:
    """Like `Latest`, but one at a time and in the slow lane, so that no other read waits."""

    def __init__(self, tasks: Tasks, owner: QObject) -> None:
        self._tasks = tasks
        self._owner = owner
        self._wanted: tuple[Callable[[], Any], Callable[[Any], object]] | None = None
        self._begun: object = None

    def run(self, work: Callable[[], Result], done: Callable[[Result], object]) -> None:
        self._wanted = (work, done)
        self._begin()

    def cancel(self) -> None:
        self._wanted = None

    def _begin(self) -> None:
        if self._wanted and not self._begun:
            self._begun = self._wanted
            self._tasks.run("slow", self._owner, self._wanted[0], self._deliver, self._fail)

    def _deliver(self, result: object) -> None:
        wanted, begun, self._begun = self._wanted, self._begun, None
        if wanted and wanted is begun:
            self._wanted = None
            wanted[1](result)
        self._begin()

    def _fail(self, error: SpaceError) -> None:
        self._wanted = self._begun = None
        self._tasks.failed.emit(error)
