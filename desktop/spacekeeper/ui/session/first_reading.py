"""Carrying out set-up in an open space: its projects are connected while their jobs are read."""

from collections.abc import Sequence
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
        self.projects: list[FoundProject] = []  # Those whose jobs are being read.
        self.failures: list[str] = []

    def start(self, wanted: Wanted) -> None:
        def prepare() -> None:
            self._space.setup.decline(*wanted.declined)
            if wanted.reader:
                self._space.setup.choose(wanted.reader)

        def connect() -> list[str]:
            return self._space.setup.connect(wanted.projects, own_memory=wanted.own_memory)

        self.failures = []
        self._tasks.run("write", self, prepare, lambda _: self._read(wanted.projects))
        self._tasks.run("write", self, connect, self._note)

    def stop(self) -> None:
        """Starting again reads on from there."""
        if self._command:
            self._command.stop()
            self._command.deleteLater()
            self._command, self.projects = None, []
            self._duties.let_go(self)
            self.changed.emit()

    def _read(self, projects: "Sequence[FoundProject]") -> None:
        projects = [*self.projects, *projects]
        self.stop()
        if not any(each.jobs for each in projects):
            return
        named = (f"--project={each.path}" for each in projects)
        self._command = ChildCommand(self, self._space.path, "setup", "--only-read", *named)
        self._command.answered.connect(self._end)
        self._command.failed.connect(self._end)
        self._duties.hold("reading", self)  # These are for our command to read.
        self.projects = projects
        self._command.start()
        self.changed.emit()

    def _end(self, answer: dict[str, Any] | SpaceError) -> None:
        self.failures += [answer.message] if isinstance(answer, SpaceError) else answer["failed"]
        self.stop()

    def _note(self, failures: list[str]) -> None:
        self.failures += failures
        self.changed.emit()
