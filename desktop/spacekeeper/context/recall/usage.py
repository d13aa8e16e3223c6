"""Receipts, both ways: what a job used, and which jobs used a memory or a skill."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from spacekeeper.base.errors import SpaceError
from spacekeeper.records.jobs import receipts
from spacekeeper.records.jobs.index import Index
from spacekeeper.records.jobs.jobs import Job, Jobs
from spacekeeper.records.jobs.receipt_file import ReceiptLine
from spacekeeper.records.memory.holders import holder_of
from spacekeeper.records.memory.shelf import MemoryShelf
from spacekeeper.store.core.kinds import skill_of
from spacekeeper.store.core.store import Store

_ASKED_FOR = (receipts.FETCHED, receipts.LOADED)


@dataclass(frozen=True)
class ReceiptItem:
    how: str  # As `receipts` names it, such as "given" or "fetched".
    kind: str  # "memory", "skill" or "file".
    title: str
    path: str  # Today's; the last known one for what is gone.
    revision: str
    since: str  # "", "changed" or "deleted".
    moment: str = ""  # What made a hook give it.


@dataclass(frozen=True)
class Receipt:
    items: tuple[ReceiptItem, ...]
    proposed: tuple[str, ...]  # Titles: by the agent itself, then by the background model.


class Use(NamedTuple):
    job: Job
    how: str
    time: str
    moment: str


@dataclass(frozen=True)
class Usage:
    uses: tuple[Use, ...]  # One for each captured job, latest first.
    last_used: str  # Also by an agent whose job was not captured; empty if never.
    # The rest counts those too. Latest first.
    given: tuple[str, ...] = ()  # When each job was last given its text.
    moments: tuple[ReceiptLine, ...] = ()  # Each time that a hook gave it.
    recurred: int = 0  # In how many jobs a hook saw its failure.

    def count(self, how: str) -> int:
        return sum(line.how == how for line in self.moments)


def receipt_of(store: Store, job: Job) -> Receipt:
    lines = sorted(_lines_of(store, job))
    given: dict[str, str] = {}
    used: dict[tuple[str, str, str], ReceiptLine] = {}
    for line in lines:
        if line.how == receipts.GIVEN:
            given[line.identity] = line.revision
        elif line.how == receipts.LOADED:
            # It is noted when the job is over, but what the agent loaded is the copy it was given.
            line = line._replace(revision=given.get(line.identity, line.revision))
        if line.how != receipts.PROPOSED:
            used.setdefault((line.how, line.identity, line.revision + line.moment), line)
    own = (line.path for line in lines if line.how == receipts.PROPOSED)
    return Receipt(tuple(_item(store, line) for line in used.values()), (*own, *job.proposed))


def usage_of(store: Store, jobs: Jobs, index: Index, path: str) -> Usage:
    """Standing in a brief or in a folder of skills is no use."""
    holder, path = holder_of(store, receipts.main_file(path))
    identity = receipts.identity_of(holder, path) if holder.cache.file(path) else ""
    keys = {key for key, _, how, _ in index.uses(identity) if identity and how != receipts.LISTED}
    files = ((key, receipts.folder_of(store) / f"{key}.jsonl") for key in keys)
    found = sorted(
        (
            (line, key)
            for key, file in files
            for line in receipts.lines_in(file)
            if line.identity == identity
        ),
        reverse=True,
    )
    owners = {key: job for job in jobs.list() for key in (job.id, *job.calls)} if found else {}
    used = [(line, key) for line, key in found if line.moment or line.how in _ASKED_FOR]
    uses: dict[str, Use] = {}
    for line, key in used:
        if job := owners.get(f"{key}-{line.call}" if line.call else key):
            uses.setdefault(job.id, Use(job, line.how, line.time, line.moment))
    given = {key: line.time for line, key in reversed(found) if line.how == receipts.GIVEN}
    return Usage(
        tuple(uses.values()),
        used[0][0].time if used else "",
        tuple(sorted(given.values(), reverse=True)),
        tuple(line for line, _ in found if line.moment),
        len({key for line, key in found if line.how == receipts.RECURRED}),
    )


def _lines_of(store: Store, job: Job) -> Iterator[ReceiptLine]:
    calls = set(job.calls)
    for key in {job.id, *(call.partition("-")[0] for call in calls)}:
        for line in receipts.lines_in(receipts.folder_of(store) / f"{key}.jsonl"):
            if key == job.id or f"{key}-{line.call}" in calls:
                yield line


def _item(store: Store, line: ReceiptLine) -> ReceiptItem:
    store, path = holder_of(store, line.path)
    prefix = line.path.removesuffix(path)
    with suppress(SpaceError):  # History was replaced.
        path = store.timeline.path_today(path, store.timeline.find(line.revision))
    exists = store.cache.file(path) and receipts.identity_of(store, path) == line.identity
    since = "changed" if exists and receipts.revision_of(store, path) != line.revision else ""
    memory = MemoryShelf(store).find(path) if exists else None
    kind = "skill" if skill_of(path) else "memory" if path.startswith("memory/") else "file"
    title = skill_of(path) or (memory.title if memory else path)
    since = since if exists else "deleted"
    return ReceiptItem(line.how, kind, title, prefix + path, line.revision, since, line.moment)
