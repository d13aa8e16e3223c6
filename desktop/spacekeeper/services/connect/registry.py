"""This user's connections. They are kept outside every space, where no edit or sync reaches."""

import hashlib
import os
from contextlib import AbstractContextManager, suppress
from functools import partial
from pathlib import Path

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import home
from spacekeeper.base.system.repositories import with_worktrees
from spacekeeper.base.system.state_files import read_vital
from spacekeeper.services.connect.connection import RECORD, Connection

_LOSS = "It described a connection. Connect that agent to its project again."


def folder() -> Path:
    return home.data_folder() / "connections"


def name_for(kind: str, path: Path) -> Path:
    """The same on every run, so the commands in an agent's config are too."""
    return folder() / f"{kind}-{hashlib.sha256(os.fsencode(path)).hexdigest()[:12]}"


def every() -> list[Connection]:
    found = []
    for file in folder().glob(f"*/{RECORD}.json"):
        with suppress(SpaceError):  # It is listed as a problem, and stops no other connection.
            found.append(read_vital(file, partial(Connection, file.parent), _LOSS))
    return sorted(
        filter(None, found), key=lambda connection: (connection.project, connection.agent)
    )


def of_space(root: Path) -> list[Connection]:
    return [connection for connection in every() if connection.space == root]


def of_project(project: Path) -> list[Connection]:
    return [connection for connection in every() if connection.project == project]


def around(start: Path) -> list[Connection]:
    """Those of the nearest connected project at or above a folder, or in another worktree."""
    for folder in with_worktrees(start.resolve()):
        if above := [c for c in every() if folder.is_relative_to(c.project)]:
            return [connection for connection in above if connection.project == above[-1].project]
    return []


def lock(name: Path | None = None, timeout: float = 60) -> AbstractContextManager[object]:
    import filelock

    return filelock.FileLock((name or folder() / "configs").with_suffix(".lock"), timeout)


def is_working(root: Path) -> bool:
    try:
        with lock(name_for("worker", root), timeout=0):
            return False
    except TimeoutError:
        return True
