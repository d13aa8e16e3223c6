"""The jobs that were handed in, and how far each has been read. They live in `.space/jobs/`."""

import builtins
import json
import re
import threading
from collections.abc import Iterator
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

from spacekeeper.adapters.transcripts.conversation import Turn
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import clock
from spacekeeper.base.system.disk import (
    keep_private,
    read_if_there,
    signatures_in,
    write_atomically,
)
from spacekeeper.base.system.state_files import UNREADABLE, read_state
from spacekeeper.base.text.codec import encode
from spacekeeper.records.jobs.findings import Dropped, Trap
from spacekeeper.records.jobs.places import numbered
from spacekeeper.store.core.store import Store

# "held": it ended while an action waited for a person.
JobState = Literal["running", "done", "failed", "cancelled", "held"]
# "skipped": the transcript was deleted, or its reading was cancelled.
ReadingState = Literal["queued", "reading", "done", "failed", "skipped"]
_DAYS_OF_SPENDING = 7
_SUFFIX = ".job.json"
_STORED = ("speaker", "text", "files", "skills", "tool", "command", "failed", "place")


class WrittenFile(NamedTuple):
    """A file of the rendered folder that went back to its owner."""

    path: str
    owner: str
    status: str  # "applied" or "proposed".
    proposal: str


class RejectedFile(NamedTuple):
    path: str
    reason: str
    code: str
    can_keep: bool


@dataclass(frozen=True)
class Job:
    id: str
    title: str
    agent: str
    run: str
    added: str
    size: int  # Characters of stored transcript.
    state: JobState = "done"  # How the job itself ended.
    session: str = ""
    project: str = ""
    started: str = ""
    updated: str = ""  # When its transcript last grew.
    request: str = ""
    outcome: str = ""
    outcome_lines: str = ""  # The same with its line breaks, if it has any.
    files: tuple[str, ...] = ()
    skills: tuple[str, ...] = ()  # Loaded by the agent itself, from this space or elsewhere.
    calls: tuple[str, ...] = ()  # The receipt marks of its calls to our tools.
    deleted_turns: int = 0  # Turns up to this place are never stored again.
    copied: int = 0  # Characters at the start that another job holds: a fork's history.
    # Only for a job that Spacekeeper ran itself.
    thread: str = ""
    failure: str = ""
    agent_tokens: int = 0
    written: tuple[WrittenFile, ...] = ()
    rejected: tuple[RejectedFile, ...] = ()
    # The rest is about reading it for memories.
    reading: ReadingState = "queued"
    read: int = 0
    model: str = ""
    tokens: int = 0
    proposed: tuple[str, ...] = ()  # Titles.
    dropped: tuple[Dropped, ...] = ()
    # What later jobs are compared with. The first two go when the transcript does.
    remarks: tuple[str, ...] = ()  # Corrections that have been said only here.
    traps: tuple[Trap, ...] = ()
    taught: tuple[tuple[str, str], ...] = ()  # A trap's key, and the proposal made for it.
    said: tuple[str, ...] = ()  # The ids of the memories, proposed or kept, that the person said.
    error_code: str = ""
    error: str = ""
    stalls: int = 0  # Readings in a row in which the model gave no answer to it.

    @property
    def is_waiting(self) -> bool:
        """A job left as "reading" by a process that died waits like any other."""
        return self.reading in ("queued", "reading") and self.state != "running"

    @property
    def time(self) -> str:
        return self.started or self.added


_FIELDS = frozenset(field.name for field in fields(Job))


class Jobs:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.folder = store.private / "jobs"
        self.transcripts = store.private / "transcripts"
        self.index_file = store.cache.folder / "index-jobs-1.sqlite"
        self._parsed: dict[str, tuple[str, Job | None]] = {}
        self._listing = threading.Lock()

    def list(self) -> list[Job]:
        """Newest first. Only the files that changed since the last call are parsed."""
        with self._listing:
            old, self._parsed = self._parsed, {}
            for job_id, signature in signatures_in(self.folder, _SUFFIX).items():
                is_known = signature and job_id in old and old[job_id][0] == signature
                self._parsed[job_id] = old[job_id] if is_known else (signature, self.find(job_id))
            jobs = [job for _, job in self._parsed.values() if job]
        return sorted(jobs, key=lambda job: (job.time, job.added), reverse=True)

    def waiting(self) -> builtins.list[Job]:
        """In the order in which they are read: oldest first, but none may block the others."""
        oldest_first = [job for job in reversed(self.list()) if job.is_waiting]
        return sorted(oldest_first, key=lambda job: job.stalls)

    def find(self, job_id: str) -> Job | None:
        return job_in(self.folder, job_id)

    def get(self, job_id: str) -> Job:
        if job := self.find(job_id):
            return job
        raise SpaceError("not_found", f"There is no job {job_id!r}.")

    def require_access(self) -> None:
        store = self._store
        if not (store.actor.is_person or store.settings.switch("memory.search_past_jobs")):
            raise SpaceError("refused", "“Let agents search past jobs” is switched off.")

    def shown(self, job: Job) -> Job:
        """As the actor may see it: nobody has allowed an agent what the reading gave."""
        self.require_access()
        return (
            job
            if self._store.actor.is_person
            else replace(job, proposed=(), dropped=(), remarks=(), traps=())
        )

    def save(self, job: Job) -> Job:
        self.write(self._file(job.id), json.dumps(asdict(job), indent=1).encode())
        return job

    def write(self, file: Path, content: bytes) -> None:
        """What was said in a job is for its owner alone, as the agent's own copy is."""
        keep_private(file.parent)
        write_atomically(file, content, private=True)

    def update(self, job_id: str, **changes: Any) -> Job:
        with self._store.writing():
            return self.save(replace(self.get(job_id), **changes))

    def remove(self, job_id: str) -> None:
        self.transcript_file(job_id).unlink(missing_ok=True)
        self.marks_file(job_id).unlink(missing_ok=True)
        self._file(job_id).unlink(missing_ok=True)

    def retry(self, job_id: str) -> Job:
        job = self.get(job_id)
        if job.reading == "failed" or (job.reading == "skipped" and job.size):
            return self.update(job_id, reading="queued", error="", error_code="")
        return job

    def start_over(self, job_id: str) -> Job:
        """Queue a job that has been read, to be read again. Any other stays as it is."""
        with self._store.writing():
            job = self.get(job_id)
            if job.reading != "done" or not job.size:
                return job
            return self.save(replace(job, reading="queued", read=job.copied, dropped=()))

    def transcript_file(self, job_id: str) -> Path:
        return self.transcripts / f"{job_id}.jsonl"

    def marks_file(self, job_id: str) -> Path:
        return self.folder / f"{job_id}.marks"

    def turns(self, job_id: str) -> Iterator[Turn]:
        """The stored transcript, in which secrets are masked."""
        try:
            with self.transcript_file(job_id).open("rb") as lines:
                yield from map(turn_from, lines)
        except FileNotFoundError as error:
            raise SpaceError("not_found", "Its transcript is no longer stored.") from error

    def last_place(self, job: Job) -> int:
        """That of the last turn that is stored, or was."""
        turns = self.turns(job.id) if self.transcript_file(job.id).exists() else ()
        places = (turn.place for turn in numbered(turns, job.deleted_turns))
        return max(places, default=job.deleted_turns)

    def tokens_today(self) -> int:
        return self._spent().get(str(clock.today()), 0)

    def spend(self, tokens: int, job_id: str | None = None) -> None:
        if not tokens:
            return
        with self._store.writing():
            # Other days stay a while, or a clock that is put right would find today unspent.
            spent = dict([*self._spent().items()][-_DAYS_OF_SPENDING:])
            spent[str(clock.today())] = self.tokens_today() + tokens
            self.write(self.folder / "tokens.json", json.dumps(spent).encode())
            if job := self.find(job_id or ""):
                self.save(replace(job, tokens=job.tokens + tokens))

    def _spent(self) -> dict[str, int]:
        def by_day(stored: dict[str, int]) -> dict[str, int]:
            return {day: int(tokens) for day, tokens in stored.items()}

        loss = "It counted the tokens spent today, so the daily cap counts from zero."
        return read_state(self.folder / "tokens.json", by_day, loss) or {}

    def _file(self, job_id: str) -> Path:
        return self.folder / f"{job_id}{_SUFFIX}"


def stored_fields(turn: Turn) -> dict[str, Any]:
    return {key: getattr(turn, key) for key in _STORED}


def job_in(folder: Path, job_id: str) -> Job | None:
    is_id = re.fullmatch(r"\w{1,64}", job_id, re.ASCII)
    content = read_if_there(folder / f"{job_id}{_SUFFIX}") if is_id else None
    return _parse(job_id, content) if content is not None else None


def line_of(turn: Turn) -> bytes:
    stored = {key: value for key, value in stored_fields(turn).items() if value or key == "text"}
    return encode(json.dumps(stored, ensure_ascii=False))


def turn_from(line: bytes) -> Turn:
    try:
        stored = json.loads(line)
        return Turn(
            speaker=stored["speaker"],
            text=stored["text"],
            files=tuple(stored.get("files", ())),
            skills=tuple(stored.get("skills", ())),
            tool=stored.get("tool", ""),
            command=stored.get("command", ""),
            failed=stored.get("failed", False),
            place=int(stored.get("place", 0)),
        )
    except UNREADABLE:
        return Turn("injected", "[This part of the stored transcript is damaged.]")


def _parse(job_id: str, content: bytes) -> Job:
    """A damaged record is a job that says so, and keeps no other from being listed."""
    try:
        stored = json.loads(content)
        stored["dropped"] = [Dropped(**item) for item in stored["dropped"]]
        stored["traps"] = [Trap.restored(**item) for item in stored.get("traps", ())]
        stored["taught"] = [(key, proposal) for key, proposal in stored.get("taught", ())]
        for key, row in (("written", WrittenFile), ("rejected", RejectedFile)):
            stored[key] = [row(*item) for item in stored.get(key, ())]
        known = (item for item in stored.items() if item[0] in _FIELDS)
        values: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in known}
        return Job(**values)
    except UNREADABLE:
        error = "Its record is damaged. Hand its transcript in again, or exclude the job."
        blank = Job(job_id, "Damaged job", "", "", "1970-01-01T00:00:00+00:00", 0)
        return replace(blank, reading="skipped", error_code="damaged", error=error)
