"""Receipts, both ways: what a job used, and which jobs used a memory or a skill."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from spacekeeper.base.errors import SpaceError
from spacekeeper.records.jobs import receipts
from spacekeeper.records.jobs.index import Index
from spacekeeper.records.jobs.jobs import Job, Jobs
from spacekeeper.records.jobs.receipt_file import ReceiptLine
from spacekeeper.records.memory.shelf import MemoryShelf
from spacekeeper.store.core.kinds import skill_of
from spacekeeper.store.core.store import Store


@dataclass(frozen=True)
class ReceiptItem:
    how: str  # "given", "fetched" or "loaded".
    kind: str  # "memory", "skill" or "file".
    title: str
    path: str  # Today's; the last known one for what is gone.
    revision: str
    since: str  # "", "changed" or "deleted".


@dataclass(frozen=True)
class Receipt:
    items: tuple[ReceiptItem, ...]
    proposed: tuple[str, ...]  # Titles: by the agent itself, then by the background model.


class Use(NamedTuple):
    job: Job
    how: str
    time: str


@dataclass(frozen=True)
class Usage:
    uses: tuple[Use, ...]  # One for each captured job, latest first.
    last_used: str  # Also by an agent whose job was not captured; empty if never.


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
            used.setdefault((line.how, line.identity, line.revision), line)
    own = (line.path for line in lines if line.how == receipts.PROPOSED)
    return Receipt(tuple(_item(store, line) for line in used.values()), (*own, *job.proposed))


def usage_of(store: Store, jobs: Jobs, index: Index, path: str) -> Usage:
    path = receipts.main_file(path)
    found = index.uses(receipts.identity_of(store, path)) if store.cache.file(path) else []
    if not found:
        return Usage((), "")
    owners = {key: job for job in jobs.list() for key in (job.id, *job.calls)}
    uses: dict[str, Use] = {}
    for key, call, how, time in found:
        if job := owners.get(f"{key}-{call}" if call else key):
            latest = uses.setdefault(job.id, Use(job, how, time))
            if latest.how == receipts.GIVEN:  # That it was asked for says more.
                uses[job.id] = latest._replace(how=how)
    return Usage(tuple(uses.values()), found[0][3])


def _lines_of(store: Store, job: Job) -> Iterator[ReceiptLine]:
    calls = set(job.calls)
    for key in {job.id, *(call.partition("-")[0] for call in calls)}:
        for line in receipts.lines_in(receipts.folder_of(store) / f"{key}.jsonl"):
            if key == job.id or f"{key}-{line.call}" in calls:
                yield line


def _item(store: Store, line: ReceiptLine) -> ReceiptItem:
    try:
        path = store.timeline.path_today(line.path, store.timeline.find(line.revision))
    except SpaceError:  # History was replaced.
        path = line.path
    exists = store.cache.file(path) and receipts.identity_of(store, path) == line.identity
    since = "changed" if exists and receipts.revision_of(store, path) != line.revision else ""
    memory = MemoryShelf(store).find(path) if exists else None
    kind = "skill" if skill_of(path) else "memory" if path.startswith("memory/") else "file"
    title = skill_of(path) or (memory.title if memory else path)
    return ReceiptItem(line.how, kind, title, path, line.revision, since if exists else "deleted")
