"""Which job an agent's command or call belongs to, so that its edits to a skill stay together."""

import os

from spacekeeper.records.jobs import receipt_file
from spacekeeper.records.jobs.job_id import id_of
from spacekeeper.records.jobs.jobs import Jobs
from spacekeeper.records.skills.writer import Why
from spacekeeper.store.core.store import Store


class ThisJob:
    def __init__(self, store: Store) -> None:
        self._store = store

    def why(self, reason: str, job: str = "", session: str = "") -> Why:
        """`session` is an MCP server's, which is all that it knows of a job that we do not run."""
        store, running = self._store, os.environ.get("SPACEKEEPER_JOB")
        if running and not job and (found := Jobs(store).find(running)):
            job = found.run
        lines = receipt_file.lines_in(receipt_file.folder_of(store) / f"{id_of('', session)}.jsonl")
        proposed = (line.revision for line in lines if line.how == receipt_file.PROPOSED)
        return Why(reason, job, tuple(proposed) if session else ())
