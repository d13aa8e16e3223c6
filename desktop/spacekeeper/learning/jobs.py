"""The jobs that were handed in, and how far each has been read. They live in `.space/jobs/`."""

import json
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any, Literal

from spacekeeper.agents.conversation import Turn
from spacekeeper.errors import SpaceError
from spacekeeper.learning.reader import Dropped
from spacekeeper.store.disk import read_if_there, write_atomically
from spacekeeper.store.store import Store

JobState = Literal["queued", "reading", "done", "failed"]


@dataclass(frozen=True)
class Job:
    id: str
    title: str
    agent: str
    run: str
    added: str
    size: int  # Characters of transcript.
    read: int = 0
    state: JobState = "queued"
    model: str = ""
    tokens: int = 0
    proposed: tuple[str, ...] = ()  # Titles.
    dropped: tuple[Dropped, ...] = ()
    error_code: str = ""
    error: str = ""

    @property
    def is_waiting(self) -> bool:
        """A job left as "reading" by a process that died waits like any other."""
        return self.state in ("queued", "reading")


class Jobs:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.folder = store.private / "jobs"

    def list(self) -> list[Job]:
        """Newest first."""
        jobs = (_parse(file.read_bytes()) for file in self.folder.glob("*.job.json"))
        return sorted(jobs, key=lambda job: job.added, reverse=True)

    def find(self, job_id: str) -> Job | None:
        content = read_if_there(self._file(job_id)) if re.fullmatch(r"\w+", job_id) else None
        return _parse(content) if content else None

    def get(self, job_id: str) -> Job:
        if job := self.find(job_id):
            return job
        raise SpaceError("not_found", f"There is no job {job_id!r}.")

    def shown(self, job: Job) -> Job:
        """As the actor may see it: nobody has allowed an agent what the reading gave."""
        if self._store.actor.is_person:
            return job
        if not self._store.settings.switch("memory.search_past_jobs"):
            raise SpaceError("refused", "“Let agents search past jobs” is switched off.")
        return replace(job, proposed=(), dropped=())

    def save(self, job: Job) -> Job:
        write_atomically(self._file(job.id), json.dumps(asdict(job), indent=1).encode())
        return job

    def update(self, job_id: str, **changes: Any) -> Job:
        with self._store.writing():
            return self.save(replace(self.get(job_id), **changes))

    def retry(self, job_id: str) -> Job:
        if (job := self.get(job_id)).state != "failed":
            return job
        return self.update(job_id, state="queued", error="", error_code="")

    def transcript_file(self, job_id: str) -> Path:
        return self._store.private / "transcripts" / f"{job_id}.jsonl"

    def turns(self, job_id: str) -> Iterator[Turn]:
        """The stored transcript, in which secrets are masked."""
        try:
            with self.transcript_file(job_id).open(encoding="utf-8") as lines:
                yield from (Turn(**json.loads(line)) for line in lines)
        except FileNotFoundError as error:
            message = "Its transcript is no longer stored. Hand it in again."
            raise SpaceError("not_found", message) from error

    def tokens_today(self) -> int:
        spent = json.loads(read_if_there(self.folder / "tokens.json") or b"{}")
        return int(spent.get(str(date.today()), 0))

    def spend(self, tokens: int, job_id: str | None = None) -> None:
        if not tokens:
            return
        with self._store.writing():
            spent = {str(date.today()): self.tokens_today() + tokens}
            write_atomically(self.folder / "tokens.json", json.dumps(spent).encode())
            if job_id:
                self.update(job_id, tokens=self.get(job_id).tokens + tokens)

    def _file(self, job_id: str) -> Path:
        return self.folder / f"{job_id}.job.json"


def _parse(content: bytes) -> Job:
    fields = json.loads(content)
    dropped = tuple(Dropped(**item) for item in fields["dropped"])
    return Job(**fields | {"proposed": tuple(fields["proposed"]), "dropped": dropped})
