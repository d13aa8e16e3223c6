"""The jobs and projects that a person keeps out of the space."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system.disk import write_atomically
from spacekeeper.base.system.repositories import main_folder, repository_above
from spacekeeper.base.system.state_files import read_vital, strings
from spacekeeper.store.core.store import Store

_FILE = "jobs/excluded.json"


def project_over(projects: Iterable[str], folder: str) -> str:
    """The one of these that holds the folder; empty if none does."""
    if not os.path.isabs(folder) or "\0" in folder:
        return ""
    resolved = Path(os.path.realpath(folder))
    return next((project for project in projects if resolved.is_relative_to(project)), "")


@dataclass(frozen=True)
class Exclusions:
    jobs: tuple[str, ...] = ()  # Ids.
    projects: tuple[str, ...] = ()  # Folders, each with all that lies below it.

    @classmethod
    def of(cls, store: Store) -> "Exclusions":
        return cls.kept_in(store.private)

    @classmethod
    def kept_in(cls, private: Path) -> "Exclusions":
        def build(stored: dict[str, object]) -> "Exclusions":
            return cls(*(tuple(strings(stored.get(key, []))) for key in ("jobs", "projects")))

        # Going on without it would capture what a person asked us to leave alone.
        loss = "Until then no job is taken in. Without it you must exclude jobs and projects again."
        return read_vital(private / _FILE, build, loss) or cls()

    def save(self, store: Store) -> None:
        write_atomically(store.private / _FILE, json.dumps(asdict(self), indent=1).encode())

    def project_over(self, folder: str) -> str:
        """The excluded project that holds this folder, or its like in the repository's main one."""
        if found := project_over(self.projects, folder):
            return found
        with suppress(OSError, ValueError):
            top = (
                repository_above(Path(folder)) if self.projects and os.path.isabs(folder) else None
            )
            if top and (main := main_folder(top)):
                return project_over(self.projects, str(main / Path(folder).relative_to(top)))
        return ""

    def require_none(self, job_id: str, *folders: str) -> None:
        if job_id in self.jobs:
            remedy = f"`spacekeeper job include {job_id}` allows it again."
            raise SpaceError("excluded", f"This job is excluded from capture. {remedy}")
        for project in filter(None, map(self.project_over, folders)):
            raise SpaceError("excluded", f"The project {project} is excluded from capture.")
