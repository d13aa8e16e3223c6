"""Files that an agent wrote with its own tools, handed back as its Change."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from spacekeeper.base.text.lines import counted
from spacekeeper.records.memory import record, table
from spacekeeper.records.skills.hidden import has_invisible
from spacekeeper.records.skills.joining import submit_joined, waiting_from
from spacekeeper.records.skills.names import folder_of, require_name, require_path
from spacekeeper.records.skills.soundness import require_sound
from spacekeeper.records.skills.trust import adds_powers
from spacekeeper.store.core.actors import Actor
from spacekeeper.store.core.change import Change, Edit, Outcome, Revision
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.core.kinds import SKILL_FILE, kind_of, skill_of
from spacekeeper.store.core.replay import ReplayedFile, following_renames, replay
from spacekeeper.store.core.store import Store
from spacekeeper.store.review import table as proposals
from spacekeeper.store.review.proposal import Evidence, Summary
from spacekeeper.store.review.submit import propose


class AgentChange(NamedTuple):
    change: Change
    summary: Summary
    waits: bool


class ReplayedEdits(NamedTuple):
    edits: tuple[Edit, ...]
    has_conflict: bool


def on_todays_files(store: Store, steps: Sequence[ReplayedFile], since: Revision) -> ReplayedEdits:
    """In a conflict, an edit stays on what the agent was given, so that the review shows it."""
    draft, conflicts = Draft(store), {}
    for step in following_renames(store, steps, since):
        change = replay(store, draft, step, since)
        change.make(draft)
        if change.conflict:
            conflicts[change.path] = Edit(change.path, step.content, step.base, change.executable)
    edits = tuple(conflicts.get(edit.path, edit) for edit in draft.edits)
    return ReplayedEdits(edits, bool(conflicts))


def hand_back(store: Store, agent: Actor, found: ReplayedEdits, job: str, where: str) -> Outcome:
    """`job` is its run file, and `where` ends the reason. Doing it again proposes nothing twice."""
    change, summary, waits = _describe(store, agent, found.edits, job)
    if twin := _waiting_twin(store, change):
        return Outcome("proposed", twin)
    change = replace(change, reason=change.reason + where)
    earlier = waiting_from(store, agent, summary.subject, job) if summary.kind == "skill" else None
    return submit_joined(store, change, summary, earlier, wait=waits or found.has_conflict)


def file_if_it_waits(store: Store, agent: str, edits: Sequence[Edit]) -> Change | None:
    """For edits that are on disk already: their Change if it may land, else it is proposed."""
    change, summary, waits = _describe(store, Actor.agent(agent), edits)
    if waits:
        propose(store, [(change, summary)])
        return None
    store.admit(change)
    store.check_contents(change)
    return change


def _waiting_twin(store: Store, change: Change) -> str:
    wanted = {edit.path: edit.hash for edit in change.edits}
    for proposal in proposals.select(store.cache.db):
        files = {p.path: store.cache.file(proposal.file_for(p)) for p in proposal.planned}
        if {path: file and file.hash for path, file in files.items()} == wanted:
            return proposal.id
    return ""


def _describe(store: Store, agent: Actor, edits: Sequence[Edit], job: str = "") -> AgentChange:
    """The edits are those of one skill, or of none. It raises if they are refused."""
    moved_away = {edit.moved_from for edit in edits}
    named = [edit for edit in edits if edit.path not in moved_away]
    if name := skill_of(edits[0].path):
        action, reason = _of_skill(store, name, edits)
        summary = Summary("skill", name, name, evidence=Evidence(job=job))
        waits = action != "edit" or any(has_invisible(edit.content or b"") for edit in edits)
        waits = waits or adds_powers(store, name, edits)
    else:
        action, verb = _deed(named)
        summary, waits = _of_files(store, named, Evidence(job=job)), False
        reason = f"{verb} " + (f"“{summary.title}”" if summary.kind == "memory" else summary.title)
    change = Change(agent, f"{summary.kind}.{action}", reason, tuple(edits))
    return AgentChange(change, summary, store.must_wait(change) or waits)


def _of_skill(store: Store, name: str, edits: Sequence[Edit]) -> tuple[str, str]:
    draft, main = Draft(store), f"{folder_of(name)}/{SKILL_FILE}"
    for edit in edits:
        if edit.base is None:
            require_path(edit.path.split("/", 2)[2])
        draft.write(edit.path, edit.content)
    require_sound(store, draft)
    if not store.cache.file(main):
        require_name(name)
        return "add", f"Created the skill {name}"
    if draft.read(main) is None:
        return "remove", f"Removed the skill {name}"
    what = edits[0].path.split("/", 2)[2] if len(edits) == 1 else counted(len(edits), "file")
    return "edit", f"Changed {what} in {name}"


def _of_files(store: Store, edits: Sequence[Edit], evidence: Evidence) -> Summary:
    path = edits[0].path
    if len(edits) > 1 or not kind_of(path).is_memory:
        title = counted(len(edits), "file") if len(edits) > 1 else path
        return Summary("file", title, path, evidence=evidence)
    known = table.select(store.cache.db, "WHERE path = ?", edits[0].moved_from or path)
    memory = record.parse(path, edits[0].content or b"", "", "")
    subject = known[0] if known else memory
    return Summary("memory", subject.title, subject.id, memory.text, evidence)


def _deed(edits: Sequence[Edit]) -> tuple[str, str]:
    if all(edit.moved_from for edit in edits):
        return "move", "Moved"
    if all(edit.content is None for edit in edits):
        return "delete", "Deleted"
    return ("edit", "Edited") if any(edit.base for edit in edits) else ("add", "Added")
