"""How a connection is doing."""

import os
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from spacekeeper.adapters.agents.catalog import CONNECTABLE
from spacekeeper.adapters.agents.configs.config_file import ConfigFile
from spacekeeper.adapters.agents.connector import Approval
from spacekeeper.adapters.agents.executables import is_installed
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system.clock import timestamp
from spacekeeper.base.system.disk import file_time
from spacekeeper.services.connect import registry
from spacekeeper.services.connect.connection import Connection
from spacekeeper.services.connect.failures import fix_for
from spacekeeper.services.connect.installer import added_by, connector_of
from spacekeeper.services.connect.worker import WORKING

_SECONDS_FOR_A_WORKER_TO_START = 60


@dataclass(frozen=True)
class Trouble:
    code: str
    message: str
    fix: str
    time: str


@dataclass(frozen=True)
class ConnectionHealth:
    agent: str
    title: str
    project: str
    installed: bool
    last_brief: str | None
    last_capture: str | None
    last_job: str | None  # Its id.
    queued: int
    approvals: tuple[Approval, ...]
    errors: tuple[Trouble, ...]  # Newest first.
    files: tuple[str, ...]
    skills: tuple[str, ...]
    skipped_skills: tuple[str, ...]  # The agent has one of its own by that name.
    left_skills: tuple[str, ...]  # No longer given; their folders hold files that are not ours.
    last_used: str | None = None  # Of an app without hooks: its last call of our tools.
    per_user: bool = False  # Then `project` is only the folder of its config.
    untested: bool = False

    @property
    def state(self) -> str:
        if not all(step.done for step in self.approvals):
            return "needs_approval"
        is_used = self.last_brief or self.last_used
        return "error" if self.errors else "working" if is_used else "ready"


class _Failure(NamedTuple):
    time: float
    code: str
    message: str


def health_of(connection: Connection) -> ConnectionHealth:
    failures = [_Failure(**f) for f in map(connection.read, connection.notes("error")) if f]
    brief, capture, skills = map(connection.read, ("brief", "capture", "skills"))
    has_run = brief.get("time", 0) > connection.record.get("written", 0)
    steps: list[Approval] = []
    try:
        steps = connector_of(connection).approvals(added_by(connection), has_run=has_run)
        _check_configs(connection)
        _check_worker(connection, has_failed=bool(failures))
    except SpaceError as error:
        failures.append(_Failure(file_time(), error.code, error.message))
    newest = {(f.code, f.message): f for f in sorted(failures)}.values()
    return ConnectionHealth(
        agent=connection.agent,
        title=CONNECTABLE[connection.agent].title,
        project=str(connection.project),
        installed=is_installed(CONNECTABLE[connection.agent]),
        last_brief=_when(brief["time"]) if brief else None,
        last_capture=_when(capture["time"]) if capture else None,
        last_job=capture.get("job"),
        queued=len(connection.queued()),
        approvals=tuple(steps),
        errors=tuple(
            Trouble(f.code, f.message, fix_for(f.code), _when(f.time))
            for f in sorted(newest, reverse=True)
        ),
        files=tuple(map(str, added_by(connection))),
        skills=tuple(skills.get("names", ())),
        skipped_skills=tuple(skills.get("skipped", ())),
        left_skills=tuple(skills.get("left", ())),
        last_used=_when(used["time"]) if (used := connection.read("used")) else None,
        per_user=CONNECTABLE[connection.agent].is_per_user,
        untested=CONNECTABLE[connection.agent].is_untested,
    )


def _check_configs(connection: Connection) -> None:
    if not connection.project.is_dir():
        raise SpaceError("no_project", f"{connection.project} is no longer there.")
    if not os.path.exists(program := connection.record["program"]):
        raise SpaceError("no_program", f"It starts {program}, which is no longer there.")
    for path, additions in added_by(connection).items():
        data = ConfigFile(path).data
        if not all(addition.is_in(data) for addition in additions if addition.kind != "default"):
            raise SpaceError("config_changed", f"{path} has lost some of Spacekeeper's entries.")


def _check_worker(connection: Connection, *, has_failed: bool) -> None:
    oldest = next(filter(None, map(connection.read, connection.queued())), None)
    is_late = oldest and file_time() - oldest["time"] > _SECONDS_FOR_A_WORKER_TO_START
    is_suspect = connection.read(WORKING) or (is_late and not has_failed)
    # It is read again, since the worker may have finished in between.
    if is_suspect and not registry.is_working(connection.space):  # noqa: SIM102
        if connection.read(WORKING) or connection.queued():
            raise SpaceError("worker_died", "The background worker stopped before it had finished.")


def _when(seconds: float) -> str:
    return timestamp(datetime.fromtimestamp(seconds, UTC))
