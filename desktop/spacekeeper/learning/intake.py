"""Taking a transcript in: masked, stored, given a run file and queued."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from pathlib import Path

from spacekeeper.agents.conversation import Transcript, Turn
from spacekeeper.agents.transcripts import open_transcript
from spacekeeper.errors import SpaceError
from spacekeeper.learning.jobs import Job, Jobs
from spacekeeper.learning.reader import Dropped
from spacekeeper.memory.record import headline
from spacekeeper.store import disk
from spacekeeper.store.actors import SUPERVISOR
from spacekeeper.store.change import Change
from spacekeeper.store.draft import Draft, folder_with_room
from spacekeeper.store.history import timestamp
from spacekeeper.store.secrets.gate import Gate
from spacekeeper.store.store import Store
from spacekeeper.text.front_matter import Document
from spacekeeper.text.lines import one_line, shorten
from spacekeeper.text.names import slug

_EXCERPT = 600


@dataclass
class _Copy:
    """A masked transcript that is written, but not yet in its place."""

    file: Path
    digest: str = ""
    size: int = 0
    request: str = ""
    outcome: str = ""


def take_in(store: Store, jobs: Jobs, path: Path) -> Job:
    """A conversation that is here already is read on from where the two copies part."""
    if store.read_only:
        raise SpaceError("read_only", store.read_only)
    transcript = open_transcript(path)
    with _masked_copy(store, transcript.turns) as copy, store.writing():
        if not copy.size:
            raise SpaceError("empty_transcript", f"{path.name} holds no conversation.")
        identity = f"{transcript.agent} {transcript.session or copy.digest}"
        job_id = hashlib.sha256(identity.encode()).hexdigest()[:12]
        job = jobs.find(job_id) or _new_job(store, job_id, transcript, copy)
        target = jobs.transcript_file(job_id)
        shared = _shared_start(target, copy.file) if target.exists() else 0
        if shared < copy.size:
            copy.file.replace(target)
            job = replace(job, size=copy.size, read=min(job.read, shared))
        if job.read < job.size:
            job = replace(job, state="queued", error="", error_code="")
        return jobs.save(job)


def mask_again(store: Store, jobs: Jobs) -> None:
    """After a secret is named, take it out of what was stored before. Call it under the lock."""
    gate = store.gate()
    for job in jobs.list():
        size = job.size
        if jobs.transcript_file(job.id).exists():
            with _masked_copy(store, jobs.turns(job.id)) as copy:
                copy.file.replace(jobs.transcript_file(job.id))
                size = copy.size
        unread = 0 if size == job.size else job.read
        jobs.update(
            job.id,
            size=size,
            read=size if job.state == "done" else job.read - unread,
            title=gate.mask(job.title),
            proposed=tuple(map(gate.mask, job.proposed)),
            dropped=tuple(Dropped(gate.mask(item.text), item.reason) for item in job.dropped),
        )


@contextmanager
def _masked_copy(store: Store, turns: Iterable[Turn]) -> Iterator[_Copy]:
    copy = _Copy(store.private / "transcripts" / f".{os.urandom(8).hex()}.tmp")
    copy.file.parent.mkdir(exist_ok=True)
    try:
        _write(copy, turns, store.gate())
        yield copy
    finally:
        copy.file.unlink(missing_ok=True)


def _write(copy: _Copy, turns: Iterable[Turn], gate: Gate) -> None:
    digest = hashlib.sha256()
    with copy.file.open("wb") as lines:
        for turn in turns:
            text = gate.mask(turn.text)
            line = json.dumps({"speaker": turn.speaker, "text": text}, ensure_ascii=False).encode()
            lines.write(line + b"\n")
            digest.update(line)
            copy.size += len(text)
            if turn.speaker == "person":
                copy.request = copy.request or text[: _EXCERPT * 2]
            elif turn.speaker == "assistant":
                copy.outcome = text[: _EXCERPT * 2]
    disk.flush([copy.file])
    copy.digest = digest.hexdigest()


def _shared_start(old: Path, new: Path) -> int:
    """How many characters of whole turns the two transcripts begin with alike."""
    shared = 0
    with old.open("rb") as old_lines, new.open("rb") as new_lines:
        for ours, theirs in zip(old_lines, new_lines, strict=False):
            if ours != theirs:
                break
            shared += len(json.loads(ours)["text"])
    return shared


def _new_job(store: Store, job_id: str, transcript: Transcript, copy: _Copy) -> Job:
    # Joining lines can make a harmless text look like a secret, so each is masked once more.
    mask = store.gate().mask
    title = mask(headline("", copy.request)[0]) or "Untitled job"
    document = Document.parse("").with_value("job", job_id).with_value("name", title)
    for key in ("agent", "started", "folder"):
        if value := mask(one_line(getattr(transcript, key))):
            document = document.with_value(key, value)
    sections = (("Request", copy.request), ("Outcome", copy.outcome))
    body = "".join(
        f"\n## {name}\n\n> {shorten(text, _EXCERPT)}\n" for name, text in sections if text
    )
    draft = Draft(store)
    folder = folder_with_room(store, "runs", f"{date.today():%Y-%m}")
    run = draft.free_path(f"{folder}/{_day(transcript.started)}-{slug(title, 'job')}.md")
    draft.write(run, mask(str(document.with_body(body))).encode())
    store.apply(Change(SUPERVISOR, "job.add", f"Took in the job “{title}”", draft.edits))
    return Job(job_id, title, transcript.agent, run, timestamp(datetime.now(UTC)), copy.size)


def _day(started: str) -> date:
    try:
        return datetime.fromisoformat(started).date()
    except ValueError:
        return date.today()
