"""Jobs that ran on other machines, of which this one has only the run files."""

import re
from datetime import datetime
from functools import lru_cache
from typing import get_args

from spacekeeper.base.system.clock import timestamp
from spacekeeper.base.text.codec import decode
from spacekeeper.base.text.front_matter import Document
from spacekeeper.base.text.lines import one_line, shorten
from spacekeeper.records.jobs import run_file
from spacekeeper.records.jobs.jobs import Job, Jobs, JobState
from spacekeeper.store.core.store import Store

_SECTION = re.compile(r"^## (Request|Outcome|Failure|Files touched|Rejected files)\r?$", re.M)
_QUOTING = re.compile(r"^> ?", re.M)
_STATES: dict[str, JobState] = {state: state for state in get_args(JobState)}


class TeamJobs:
    def __init__(self, store: Store, jobs: Jobs) -> None:
        self._store = store
        self._jobs = jobs
        self._parse = lru_cache(maxsize=20_000)(self._job_in)

    def list(self) -> list[Job]:
        self._jobs.require_access()
        store, here = self._store, {job.id for job in self._jobs.list()}
        ids = {file: run_file.facts(store, file.hash).job for file in store.cache.files("runs")}
        files = {job: file for file, job in ids.items() if job and job not in here}
        return [self._parse(file.path, file.hash) for file in files.values()]

    def _job_in(self, path: str, content_hash: str) -> Job:
        """Anybody who can push may have written it, so no field is taken for granted."""
        document = Document.parse(decode(self._store.history.content(content_hash)))
        _, *parts = _SECTION.split(document.text)
        texts = {name: text.strip() for name, text in zip(parts[::2], parts[1::2], strict=True)}
        said = {name: one_line(_QUOTING.sub("", text)) for name, text in texts.items()}
        try:
            time = timestamp(datetime.fromisoformat(document.get("started")))
        except (ValueError, OverflowError):
            time = next(self._store.timeline.versions(path)).revision.time
        return Job(
            id=shorten(document.get("job"), 64),
            title=shorten(document.get("name") or path, 200),
            agent=shorten(document.get("agent"), 80),
            run=path,
            added=time,
            size=0,
            state=_STATES.get(document.get("state"), "done"),
            started=time,
            request=said.get("Request", ""),
            outcome=said.get("Outcome", ""),
            failure=said.get("Failure", ""),
            files=tuple(line.strip() for line in texts.get("Files touched", "").splitlines()),
            thread=document.get("thread"),
            reading="done",  # The machine that ran it reads it for memories.
        )
