"""Taking a transcript in: masked, stored, given a run file and queued."""

import filecmp
import hashlib
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path, PurePath

from spacekeeper.adapters.transcripts.conversation import Transcript, Turn
from spacekeeper.adapters.transcripts.formats import open_transcript
from spacekeeper.adapters.transcripts.prompts import command_name, plan_title
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import disk
from spacekeeper.base.system.clock import timestamp
from spacekeeper.base.text.lines import one_line, shorten
from spacekeeper.records.jobs import forks, run_file
from spacekeeper.records.jobs.exclusions import Exclusions
from spacekeeper.records.jobs.job_id import id_of
from spacekeeper.records.jobs.jobs import Job, Jobs, JobState, line_of, turn_from
from spacekeeper.records.jobs.places import numbered, overlap
from spacekeeper.store.core.store import Store
from spacekeeper.store.secrets.file_names import without_secrets

# Our tools put this in each result, so a transcript shows which of their calls were its own.
_RECEIPT_MARK = re.compile(r"spacekeeper-receipt-([0-9a-f]{12}-[0-9]{1,9})")
_EXCERPT = 600
_LONGEST_TITLE = 70
_MASKS_KEPT = 16  # Enough for the names of tools, which recur in every turn.
_MOST_NAMED = 500
_UNTITLED = "Untitled job"


@dataclass
class _Copy:
    """A masked transcript that is written, but not yet in its place."""

    file: Path
    size: int = 0
    last_place: int = 0
    marks: list[forks.MarkedTurn] = field(default_factory=list)
    slash_command: str = ""  # Whose arguments may come next.
    title: str = ""
    request: str = ""
    outcome: str = ""
    outcome_lines: str = ""
    files: dict[str, None] = field(default_factory=dict)
    skills: dict[str, None] = field(default_factory=dict)
    calls: dict[str, None] = field(default_factory=dict)

    def turns(self) -> Iterator[Turn]:
        with self.file.open("rb") as lines:
            yield from map(turn_from, lines)

    def digest(self) -> str:
        """It names a conversation that has no id, so it covers only what it always has."""
        digest = hashlib.sha256()
        for turn in self.turns():
            if turn.text or turn.files or turn.skills:
                digest.update(line_of(Turn(turn.speaker, turn.text, turn.files, turn.skills)))
        return digest.hexdigest()

    def take(self, turn: Turn) -> None:
        is_argument = bool(self.slash_command) and turn.place == self.last_place
        self.size += turn.size
        self.last_place = turn.place
        self.marks.append(forks.marked(turn))
        self.files |= dict.fromkeys(turn.files)
        self.skills |= dict.fromkeys(turn.skills)
        if turn.speaker == "person" and not self.title:
            said = f"{self.slash_command} {turn.text}" if is_argument else turn.text
            self.title = run_file.title_in(said[: _EXCERPT * 2])
            if self.title or not self.request:
                self.request = shorten(said, _EXCERPT)
        elif turn.speaker == "assistant" and turn.text:
            self.outcome = shorten(turn.text, _EXCERPT)
            self.outcome_lines = _in_lines(self.outcome, turn.text)
        elif turn.speaker in ("tool", "injected"):
            self.slash_command = command_name(turn) or self.slash_command
            self.title = self.title or shorten(plan_title(turn), _LONGEST_TITLE)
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
    with _masked_copy(store, jobs, numbered(transcript.turns)) as copy, store.writing():
        if not copy.size:
            name = source.name if isinstance(source, Path) else "The transcript"
            raise SpaceError("empty_transcript", f"{name} holds no conversation.")
        job_id = job_id or id_of(transcript.agent, copy.digest())
        Exclusions.of(store).require_none(job_id, project, transcript.folder)
        old = jobs.find(job_id)
        job = old if old and old.run else _new_job(store, job_id, transcript, project)
        job = replace(job, state=state or job.state)
        with _not_deleted(job, copy) as rest:
            job = _stored(store, jobs, job, rest, transcript) if rest.size else job
        is_unchanged = old is not None and (old.updated, old.state) == (job.updated, job.state)
        stays = job.reading == "reading" or (job.reading == "skipped" and is_unchanged)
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
        if jobs.transcript_file(job.id).exists():
            with _masked_copy(store, jobs, jobs.turns(job.id)) as copy:
                sizes = [
                    (old.size, new.size)
                    for old, new in zip(jobs.turns(job.id), copy.marks, strict=True)
                ]
                disk.replace(copy.file, jobs.transcript_file(job.id))
            moved = replace(
                job, size=copy.size, read=_moved(job.read, sizes), copied=_moved(job.copied, sizes)
            )
        else:
            moved = job
        masked = replace(
            _masked(moved, mask),
            proposed=tuple(map(mask, job.proposed)),
            dropped=tuple(replace(item, text=mask(item.text)) for item in job.dropped),
            remarks=tuple(remark for remark in job.remarks if mask(remark) == remark),
            traps=tuple(trap for trap in job.traps if mask(trap.text) == trap.text),
        )
        if masked != job:
            jobs.save(masked)
        # The recheck has renamed its run file in the same way.
        if (run := without_secrets(job.run, store.own_secrets.values())) != job.run:
            jobs.update(job.id, run=run)
    for receipts in jobs.folder.glob("receipts/*.jsonl"):
        if (clean := store.gate().mask_file(found := receipts.read_bytes())) != found:
            jobs.write(receipts, clean)
    jobs.index_file.unlink(missing_ok=True)


def _moved(position: int, sizes: list[tuple[int, int]]) -> int:
    """Where a position is, once each turn has changed from one size to the other."""
    moved = 0
    for old, new in sizes:
        if position < old:
            return moved + (position if old == new else 0)
        position, moved = position - old, moved + new
    return moved


@contextmanager
def _masked_copy(store: Store, jobs: Jobs, turns: Iterable[Turn]) -> Iterator[_Copy]:
    mask = lru_cache(_MASKS_KEPT)(store.gate().mask)
    with _written(jobs.transcripts, (_on_one_line(turn).masked(mask) for turn in turns)) as copy:
        yield copy


def _on_one_line(turn: Turn) -> Turn:
    files, skills = tuple(map(one_line, turn.files)), tuple(map(one_line, turn.skills))
    return replace(turn, files=files, skills=skills, tool=one_line(turn.tool))


@contextmanager
def _written(folder: Path, masked: Iterable[Turn]) -> Iterator[_Copy]:
    copy = _Copy(folder / f".{os.urandom(8).hex()}.tmp")
    disk.keep_private(folder)
    try:
        copy.file.touch(0o600)
        with copy.file.open("wb") as lines:
            for turn in masked:
                copy.take(turn)
                lines.write(line_of(turn) + b"\n")
        disk.flush([copy.file])
        yield copy
    finally:
        copy.file.unlink(missing_ok=True)


@contextmanager
def _not_deleted(job: Job, copy: _Copy) -> Iterator[_Copy]:
    if not job.deleted_turns:
        yield copy
        return
    later = (turn for turn in copy.turns() if turn.place > job.deleted_turns)
    with _written(copy.file.parent, later) as rest:
        rest.marks = copy.marks[len(copy.marks) - len(rest.marks) :]
        yield rest


def _stored(store: Store, jobs: Jobs, job: Job, copy: _Copy, transcript: Transcript) -> Job:
    target = jobs.transcript_file(job.id)
    is_first = not target.exists()
    stored = () if is_first else jobs.turns(job.id)
    read, has_news, is_shorter = overlap(stored, job.read, copy.turns(), job.deleted_turns)
    if is_shorter and copy.last_place not in transcript.rewinds:
        return job  # An older copy.
    if not is_first and job.size == copy.size and filecmp.cmp(target, copy.file, shallow=False):
        return job
    job = _past_the_copied(jobs, replace(job, size=copy.size, read=read), copy, transcript)
    disk.replace(copy.file, target)
    forks.keep_marks(jobs, job, copy.marks)
    if not job.deleted_turns:
        title = copy.title or shorten(copy.request, _LONGEST_TITLE) or _UNTITLED
        job = replace(job, title=title, request=copy.request)
    files = (_within(job.project, path) for path in copy.files)
    grown = replace(
        job,
        updated=timestamp(datetime.now(UTC)) if has_news else job.updated,
        outcome=copy.outcome or job.outcome,
        outcome_lines=copy.outcome_lines if copy.outcome else job.outcome_lines,
        files=tuple(dict.fromkeys([*job.files, *files]))[:_MOST_NAMED],
        skills=tuple(dict.fromkeys([*job.skills, *copy.skills]))[:_MOST_NAMED],
        calls=tuple(dict.fromkeys([*job.calls, *copy.calls])),
    )
    # Joining lines can make a harmless text look like a secret, so each is masked once more.
    return _masked(grown, store.gate().mask)


def _in_lines(excerpt: str, text: str) -> str:
    """The excerpt with the text's own line breaks, so that a table stays one. Empty for none."""
    lines, rest = [], excerpt
    for line in map(one_line, text.lstrip()[: _EXCERPT * 8].split("\n")):
        if not (rest and rest.startswith(line)):
            break
        lines.append(line)
        rest = rest.removeprefix(line).lstrip()
    joined = "\n".join([*lines, rest]).strip().replace("\n…", "…")
    return joined if "\n" in joined else ""


def _past_the_copied(jobs: Jobs, job: Job, copy: _Copy, transcript: Transcript) -> Job:
    if not any(turn.mark for turn in copy.marks):
        return job
    held = forks.held_elsewhere(jobs, job, copy.marks)
    if not (held or job.deleted_turns):
        parent_id = id_of(transcript.agent, transcript.parent)
        held = forks.held_without_marks(jobs, job, parent_id, copy.turns)
    # Its own turns may stand before some that its fork was the first to bring.
    copied = held if job.read <= job.copied else job.copied
    return replace(job, read=held, copied=copied)


def _masked(job: Job, mask: Callable[[str], str]) -> Job:
    return replace(
        job,
        title=mask(job.title),
        request=mask(job.request),
        outcome=mask(job.outcome),
        outcome_lines=mask(job.outcome_lines),
        project=mask(job.project),
        session=mask(job.session),
        files=tuple(map(mask, job.files)),
        failure=mask(job.failure),
        written=tuple(file._replace(path=mask(file.path)) for file in job.written),
        rejected=tuple(file._replace(path=mask(file.path)) for file in job.rejected),
    )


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
