"""Taking a transcript in: masked, stored, given a run file and queued."""

import hashlib
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path, PurePath

from spacekeeper.agents.conversation import Transcript, Turn
from spacekeeper.agents.transcripts import open_transcript
from spacekeeper.errors import SpaceError
from spacekeeper.learning import run_file
from spacekeeper.learning.exclusions import Exclusions
from spacekeeper.learning.job_id import id_of
from spacekeeper.learning.jobs import Job, Jobs, JobState, line_of, turn_from
from spacekeeper.learning.reader import Dropped
from spacekeeper.store import disk
from spacekeeper.store.history import timestamp
from spacekeeper.store.store import Store
from spacekeeper.text.lines import one_line, shorten

# Our tools put this in each result, so a transcript shows which of their calls were its own.
_RECEIPT_MARK = re.compile(r"spacekeeper-receipt-([0-9a-f]{12}-[0-9]{1,9})")
_EXCERPT = 600
_MOST_NAMED = 500
_UNTITLED = "Untitled job"


@dataclass
class _Copy:
    """A masked transcript that is written, but not yet in its place."""

    file: Path
    digest: str = ""
    size: int = 0
    turns: int = 0
    title: str = ""
    request: str = ""
    outcome: str = ""
    files: dict[str, None] = field(default_factory=dict)
    skills: dict[str, None] = field(default_factory=dict)
    calls: dict[str, None] = field(default_factory=dict)

    def take(self, turn: Turn) -> None:
        self.size += len(turn.text)
        self.turns += 1
        self.files |= dict.fromkeys(turn.files)
        self.skills |= dict.fromkeys(turn.skills)
        if turn.speaker == "person" and not self.title:
            self.title = run_file.title_in(turn.text[: _EXCERPT * 2])
            if self.title or not self.request:
                self.request = shorten(turn.text, _EXCERPT)
        elif turn.speaker == "assistant" and turn.text:
            self.outcome = shorten(turn.text, _EXCERPT)
        elif turn.speaker in ("tool", "injected"):
            self.calls |= dict.fromkeys(_RECEIPT_MARK.findall(turn.text))


def take_in(
    store: Store,
    jobs: Jobs,
    source: Path | Transcript,
    project: str = "",
    state: JobState | None = None,
) -> Job:
    """A conversation that is here already is read on from where the two copies part."""
    if store.read_only:
        raise SpaceError("read_only", store.read_only)
    transcript = open_transcript(source) if isinstance(source, Path) else source
    job_id = id_of(transcript.agent, transcript.session) if transcript.session else ""
    Exclusions.of(store).require_none(job_id, project, transcript.folder)
    with _masked_copy(store, jobs, transcript.turns) as copy, store.writing():
        if not copy.size:
            name = source.name if isinstance(source, Path) else "The transcript"
            raise SpaceError("empty_transcript", f"{name} holds no conversation.")
        job_id = job_id or id_of(transcript.agent, copy.digest)
        Exclusions.of(store).require_none(job_id, project, transcript.folder)
        old = jobs.find(job_id)
        job = old if old and old.run else _new_job(store, job_id, transcript, project)
        job = _with_transcript(jobs, replace(job, state=state or job.state), copy, store)
        stays = job.reading == "reading" or (job.reading == "skipped" and job == old)
        if job.read < job.size and not stays:
            job = replace(job, reading="queued", error="", error_code="")
        if job == old:
            return job
        # A conversation that began with a greeting gets its name later, unless it may be cited.
        is_retitled = old is not None and old.title != job.title
        rename = is_retitled and not job.proposed and job.reading != "reading"
        return jobs.save(run_file.write(store, job, rename=rename))


def mask_again(store: Store, jobs: Jobs) -> None:
    """After a secret is named, take it out of what was stored before. Call it under the lock."""
    mask = store.gate().mask
    for job in jobs.list():
        size = job.size
        if jobs.transcript_file(job.id).exists():
            with _masked_copy(store, jobs, jobs.turns(job.id)) as copy:
                copy.file.replace(jobs.transcript_file(job.id))
                size = copy.size
        unread = 0 if size == job.size else job.read
        masked = replace(
            _masked(job, mask),
            size=size,
            read=size if job.reading == "done" else job.read - unread,
            proposed=tuple(map(mask, job.proposed)),
            dropped=tuple(Dropped(mask(item.text), item.reason) for item in job.dropped),
        )
        if masked != job:
            jobs.save(masked)
    for receipts in jobs.folder.glob("receipts/*.jsonl"):
        if (clean := store.gate().mask_file(found := receipts.read_bytes())) != found:
            disk.write_atomically(receipts, clean)
    jobs.index_file.unlink(missing_ok=True)


@contextmanager
def _masked_copy(store: Store, jobs: Jobs, turns: Iterable[Turn]) -> Iterator[_Copy]:
    copy = _Copy(jobs.transcripts / f".{os.urandom(8).hex()}.tmp")
    copy.file.parent.mkdir(exist_ok=True)
    mask, digest = store.gate().mask, hashlib.sha256()
    try:
        with copy.file.open("wb") as lines:
            for turn in turns:
                files, skills = (
                    tuple(mask(one_line(name)) for name in names)
                    for names in (turn.files, turn.skills)
                )
                copy.take(masked := Turn(turn.speaker, mask(turn.text), files, skills))
                lines.write((line := line_of(masked)) + b"\n")
                digest.update(line)
        disk.flush([copy.file])
        copy.digest = digest.hexdigest()
        yield copy
    finally:
        copy.file.unlink(missing_ok=True)


def _with_transcript(jobs: Jobs, job: Job, copy: _Copy, store: Store) -> Job:
    if job.deleted_turns:
        with copy.file.open("rb") as lines:
            later = map(turn_from, islice(lines, job.deleted_turns, None))
            with _masked_copy(store, jobs, later) as rest:
                return _stored(jobs, job, rest, store) if rest.size else job
    return _stored(jobs, job, copy, store)


def _stored(jobs: Jobs, job: Job, copy: _Copy, store: Store) -> Job:
    target = jobs.transcript_file(job.id)
    turns, characters = _shared_start(target, copy.file) if target.exists() else (0, 0)
    if turns == copy.turns and job.size >= copy.size:
        return job
    copy.file.replace(target)
    if not job.deleted_turns:
        title = copy.title or shorten(copy.request, 70) or _UNTITLED
        job = replace(job, title=title, request=copy.request)
    files = (_within(job.project, path) for path in copy.files)
    grown = replace(
        job,
        size=copy.size,
        read=min(job.read, characters),
        updated=timestamp(datetime.now(UTC)),
        outcome=copy.outcome or job.outcome,
        files=tuple(dict.fromkeys([*job.files, *files]))[:_MOST_NAMED],
        skills=tuple(dict.fromkeys([*job.skills, *copy.skills]))[:_MOST_NAMED],
        calls=tuple(dict.fromkeys([*job.calls, *copy.calls])),
    )
    # Joining lines can make a harmless text look like a secret, so each is masked once more.
    return _masked(grown, store.gate().mask)


def _masked(job: Job, mask: Callable[[str], str]) -> Job:
    return replace(
        job,
        title=mask(job.title),
        request=mask(job.request),
        outcome=mask(job.outcome),
        project=mask(job.project),
        session=mask(job.session),
        files=tuple(map(mask, job.files)),
        failure=mask(job.failure),
        written=tuple(file._replace(path=mask(file.path)) for file in job.written),
        rejected=tuple(file._replace(path=mask(file.path)) for file in job.rejected),
    )


def _shared_start(old: Path, new: Path) -> tuple[int, int]:
    """How many whole turns the two transcripts begin with alike, and their characters."""
    turns = characters = 0
    with old.open("rb") as old_lines, new.open("rb") as new_lines:
        for ours, theirs in zip(old_lines, new_lines, strict=False):
            if ours != theirs:
                break
            turns, characters = turns + 1, characters + len(turn_from(ours).text)
    return turns, characters


def _new_job(store: Store, job_id: str, transcript: Transcript, project: str) -> Job:
    try:
        started = timestamp(datetime.fromisoformat(transcript.started).astimezone(UTC))
    except (ValueError, OverflowError, OSError):
        started = ""
    agent, now = store.gate().mask(one_line(transcript.agent)), timestamp(datetime.now(UTC))
    return replace(
        Job(job_id, _UNTITLED, agent, "", now, 0),
        session=one_line(transcript.session),
        project=one_line(project or transcript.folder),
        started=started,
    )


def _within(project: str, path: str) -> str:
    is_inside = project and PurePath(path).is_relative_to(project)
    return PurePath(path).relative_to(project).as_posix() if is_inside else path
