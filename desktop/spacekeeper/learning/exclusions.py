"""The jobs and projects that a person keeps out of the space."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path

from spacekeeper.errors import SpaceError
from spacekeeper.store.disk import read_if_there, write_atomically
from spacekeeper.store.store import Store

_FILE = "jobs/excluded.json"


@dataclass(frozen=True)
class Exclusions:
    jobs: tuple[str, ...] = ()  # Ids.
    projects: tuple[str, ...] = ()  # Folders, each with all that lies below it.

    @classmethod
    def of(cls, store: Store) -> "Exclusions":
        try:
            stored = json.loads(read_if_there(store.private / _FILE) or b"{}")
            return cls(tuple(stored.get("jobs", ())), tuple(stored.get("projects", ())))
        except (ValueError, TypeError, AttributeError) as error:
            # Going on without it would capture what a person asked us to leave alone.
            message = (
                f"{store.private / _FILE} is damaged, so no job is taken in. Mend or delete it."
            )
            raise SpaceError("damaged", message) from error

    def save(self, store: Store) -> None:
        write_atomically(store.private / _FILE, json.dumps(asdict(self), indent=1).encode())

    def project_over(self, folder: str) -> str:
        """The excluded project that holds this folder; empty if none does."""
        if not os.path.isabs(folder) or "\0" in folder:
            return ""
        resolved = Path(os.path.realpath(folder))
        return next((p for p in self.projects if resolved.is_relative_to(p)), "")

    def require_none(self, job_id: str, *folders: str) -> None:
        if job_id in self.jobs:
            remedy = f"`spacekeeper job include {job_id}` allows it again."
            raise SpaceError("excluded", f"This job is excluded from capture. {remedy}")
        for project in filter(None, map(self.project_over, folders)):
            raise SpaceError("excluded", f"The project {project} is excluded from capture.")
