"""Moving memories, and proposals for them, to another space or a root.

A move is a Change in each of the two places. They share one id, so undo finds both.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from datetime import date
from pathlib import PurePosixPath

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import decode_exactly
from spacekeeper.base.text.front_matter import Document
from spacekeeper.base.text.lines import counted
from spacekeeper.context.files.places import title_of
from spacekeeper.records.memory import record, table
from spacekeeper.records.memory.drafts import document_of
from spacekeeper.records.memory.shelf import MemoryShelf
from spacekeeper.store.core.change import MEMORY_MOVE, PROPOSAL_MOVE, Change, Edit, Outcome, new_id
from spacekeeper.store.core.draft import Draft, folder_with_room
from spacekeeper.store.core.store import Store
from spacekeeper.store.review import table as proposals
from spacekeeper.store.review.evidence import addition, later_evidence
from spacekeeper.store.review.proposal import Evidence, Proposal
from spacekeeper.store.review.submission import locking
from spacekeeper.store.review.submit import filing, submit


def move_memories(source: Store, target: Store, memory_ids: Sequence[str]) -> Outcome:
    with _both(source, target):
        source.catch_up(["memory"])
        memories = list({m.path: m for m in map(MemoryShelf(source).get, memory_ids)}.values())
        leaving, arriving = Draft(source), Draft(target)
        for memory in memories:
            path, content = _arrival(
                target, arriving, memory.path, document_of(source, leaving, memory)
            )
            arriving.write(path, content)
            leaving.delete(memory.path)
        what = _named([memory.title for memory in memories], "memory", "memories")
        outcome = _land(source, target, MEMORY_MOVE, what, leaving.edits, arriving.edits)
    first = arriving.edits[0]
    return replace(outcome, id=record.parse(first.path, first.content or b"", "", "").id)


def move_proposal(source: Store, target: Store, proposal: Proposal) -> Outcome:
    """It waits in the other place, with its author and its quote."""
    if not is_movable(proposal):
        raise SpaceError(
            "invalid",
            f"“{proposal.title}” belongs to this place. Only a proposal for a new memory can move.",
        )
    with _both(source, target):
        if not proposals.find(source.cache.db, proposal.id):
            raise SpaceError("not_found", f"No proposal {proposal.id!r} is waiting.")
        arriving, leaving = Draft(target), Draft(source)
        for planned in proposal.planned:
            text = decode_exactly(source.read(proposal.file_for(planned)))
            arriving.write(*_arrival(target, arriving, planned.path, Document.parse(text)))
        summary = proposal.summary
        if not _knows_job(target, summary.evidence):
            summary = replace(summary, evidence=replace(summary.evidence, job=""))
        change = Change(target.actor, proposal.action, proposal.reason, arriving.edits)
        filed, (description, *files) = filing(target, change, summary)
        filed = replace(filed, id=proposal.id, actor=proposal.actor, time=proposal.time)
        later = (each for each in later_evidence(source, proposal) if _knows_job(target, each))
        files += filter(None, (addition(target, filed, each) for each in later))
        edits = (replace(description, content=filed.render()), *files)
        leaving.delete_folder(proposal.folder)
        what = f"the proposal “{proposal.title}”"
        outcome = _land(source, target, PROPOSAL_MOVE, what, leaving.edits, edits)
    return replace(outcome, id=proposal.id)


def is_movable(proposal: Proposal) -> bool:
    return proposal.kind == "memory" and proposal.updates is None


def _both(source: Store, target: Store) -> AbstractContextManager[None]:
    if source is target:
        raise SpaceError("invalid", f"It is in {title_of(target)} already.")
    return locking(source, target)


def _knows_job(target: Store, evidence: Evidence) -> bool:
    """A root is reviewed from every space. Another space has runs of its own."""
    return bool(target.root_name or target.cache.file(evidence.job))


def _arrival(target: Store, draft: Draft, path: str, document: Document) -> tuple[str, bytes]:
    if document.get("source").startswith("runs/"):
        document = document.without("source")  # That run stays behind.
    if table.select(target.cache.db, "WHERE id = ?", document.get("id")):
        document = document.with_value("id", new_id())
    folder = folder_with_room(target, "memory", f"{date.today():%Y-%m}")
    folder = record.ARCHIVE.rstrip("/") if record.is_archived(path) else folder
    return draft.free_path(f"{folder}/{PurePosixPath(path).name}"), str(document).encode()


def _land(
    source: Store,
    target: Store,
    action: str,
    what: str,
    leaving: tuple[Edit, ...],
    arriving: tuple[Edit, ...],
) -> Outcome:
    """It arrives before it leaves, so that a crash in between loses nothing."""
    away = Change(source.actor, action, f"Moved {what} to {title_of(target)}", leaving)
    source.must_wait(away)
    source.check_contents(away)
    reason = f"Moved {what} here from {title_of(source)}"
    arrived = submit(target, Change(target.actor, action, reason, arriving, id=away.id), "")
    left = submit(source, away, "")
    return replace(left, warnings=(*arrived.warnings, *left.warnings))


def _named(titles: Sequence[str], singular: str, plural: str) -> str:
    return f"“{titles[0]}”" if len(titles) == 1 else counted(len(titles), singular, plural)
