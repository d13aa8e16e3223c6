"""The history that a fork, or a resumed copy, shares with another job. It is read once.

Each job has a file with a mark for every turn that it was the first to hold. The file outlives the
transcript, and holds none of its words.
"""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from spacekeeper.adapters.transcripts.conversation import Turn
from spacekeeper.base.system.disk import read_if_there
from spacekeeper.base.text.codec import encode
from spacekeeper.records.jobs.jobs import Job, Jobs
from spacekeeper.records.jobs.places import overlap


class MarkedTurn(NamedTuple):
    mark: bytes  # Empty where the turn's record has no id.
    size: int
    is_injected: bool


def marked(turn: Turn) -> MarkedTurn:
    said = encode(f"{turn.record}\n{turn.command}\n{turn.text}")
    mark = hashlib.sha256(said).hexdigest()[:16].encode() if turn.record else b""
    return MarkedTurn(mark, turn.size, turn.speaker == "injected")


def held_elsewhere(jobs: Jobs, job: Job, turns: Sequence[MarkedTurn]) -> int:
    """Where the turns end that other jobs hold, counting on from those that this job has read."""
    position, end, held = 0, job.read, set[bytes]()
    for turn in turns:
        position += turn.size
        if position <= job.read or turn.is_injected or not turn.mark:
            continue
        if turn.mark not in held:
            held = _marks_beside(jobs, job, turn.mark)
        if not held:
            break
        end = position
    return end


def held_without_marks(
    jobs: Jobs, job: Job, parent_id: str, turns_of: Callable[[], Iterable[Turn]]
) -> int:
    """The same for a parent that was stored before turns had marks.

    The agent names it, or it began in the same millisecond.
    """
    is_start_exact = bool(job.started and datetime.fromisoformat(job.started).microsecond)
    kin = (
        other
        for other in jobs.list()
        if other.id == parent_id or (is_start_exact and other.started == job.started)
        if other.agent == job.agent and other.size and not other.deleted_turns
        if other.id != job.id and not jobs.marks_file(other.id).exists()
    )
    return max((overlap(jobs.turns(it.id), it.size, turns_of()).read for it in kin), default=0)


def keep_marks(jobs: Jobs, job: Job, turns: Iterable[MarkedTurn]) -> None:
    file, position = jobs.marks_file(job.id), 0
    marks = (read_if_there(file) or b"").split() if job.deleted_turns else []
    for turn in turns:
        position += turn.size
        if position > job.copied and turn.mark and not turn.is_injected:
            marks.append(turn.mark)
    jobs.write(file, b"\n".join(dict.fromkeys(marks)))


def _marks_beside(jobs: Jobs, job: Job, mark: bytes) -> set[bytes]:
    """Those of the other job that has this one."""
    for file in jobs.folder.glob(jobs.marks_file("*").name):
        if file.stem != job.id and mark in (marks := read_if_there(file) or b""):
            return set(marks.split())
    return set()
