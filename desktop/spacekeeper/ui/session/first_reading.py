"""Carrying out set-up in an open space: its projects are connected while their jobs are read."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from PySide6.QtCore import QObject, Signal

from spacekeeper.adapters.models.base import ModelChoice
from spacekeeper.base.errors import SpaceError
from spacekeeper.space import Space
from spacekeeper.ui.session.child_command import ChildCommand
from spacekeeper.ui.session.duties import Duties
from spacekeeper.ui.session.tasks import Tasks

if TYPE_CHECKING:
    from spacekeeper.services.setup.survey import FoundProject

_Jobs = Mapping[Path, Iterable[str]]  # Their ids, by project.


class Wanted(NamedTuple):
    projects: "Sequence[FoundProject]"
    reader: ModelChoice | None = None  # None keeps the space's own.
    declined: Sequence[Path] = ()
    own_memory: bool | None = None


class FirstReading(QObject):
    changed = Signal()

    def __init__(self, space: Space, tasks: Tasks, duties: Duties, parent: QObject) -> None:
        super().__init__(parent)
        self._space, self._tasks, self._duties = space, tasks, duties
        self._command: ChildCommand | None = None
        self.projects: list[Path] = []  # Those whose jobs are being read.
        self.jobs: set[str] = set()  # The ids of those.
        self.failures: list[str] = []

    def start(self, wanted: Wanted) -> None:
        def prepare() -> _Jobs:
            self._space.setup.decline(*wanted.declined)
            self._space.setup.mark_unread(wanted.projects)
            if wanted.reader:
                self._space.setup.choose(wanted.reader)
            return {
                each.path: each.jobs_for(self._space.path) for each in wanted.projects if each.jobs
            }

        def connect() -> list[str]:
            return self._space.setup.connect(wanted.projects, own_memory=wanted.own_memory)

        self.failures = []
        self._tasks.run("write", self, prepare, self._read)
        self._tasks.run("write", self, connect, self._note)

    def read_on(self) -> None:
        def look() -> _Jobs:
            from spacekeeper.services.setup.survey import found_projects

            found = found_projects(folders := self._space.setup.cut_short())
            return {
                each.path: each.jobs_for(self._space.path) for each in found if each.path in folders
            }

        self.failures = []
        self._tasks.run("slow", self, look, self._read)

    def stop(self) -> None:
        """Starting again reads on from there."""
        if self._command:
            self._command.stop()
            self._command.deleteLater()
            self._command, self.projects, self.jobs = None, [], set()
            self._duties.let_go(self)
            self.changed.emit()

    def _read(self, more: _Jobs) -> None:
        projects, jobs = [*self.projects, *more], self.jobs.union(*more.values())
        self.stop()
        if not projects:
            return
        named = (f"--project={folder}" for folder in projects)
        self._command = ChildCommand(self, self._space.path, "setup", "--only-read", *named)
        self._command.answered.connect(self._end)
        self._command.failed.connect(self._end)
        self._duties.hold("reading", self)  # These are for our command to read.
        self.projects, self.jobs = projects, jobs
        self._command.start()
        self.changed.emit()

    def _end(self, answer: dict[str, Any] | SpaceError) -> None:
        self.failures += [answer.message] if isinstance(answer, SpaceError) else answer["failed"]
        self.stop()

    def _note(self, failures: list[str]) -> None:
        self.failures += failures
        self.changed.emit()
