"""One job's edits to one skill are one proposal, so that no link is applied without its file.

The joined proposal has a new id: what a person has read never changes under an id.
"""

from collections.abc import Collection

from spacekeeper.base.text.codec import text_or_none
from spacekeeper.base.text.line_edits import LineEdit, line_edits
from spacekeeper.base.text.lines import one_line, split_lines
from spacekeeper.records.skills.soundness import require_sound
from spacekeeper.store.core.actors import SUPERVISOR, Actor
from spacekeeper.store.core.change import Change, Edit, Outcome
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.core.store import Store
from spacekeeper.store.review import table as proposals
from spacekeeper.store.review.proposal import Proposal, Summary
from spacekeeper.store.review.submit import submit

_JOINED = ("skill.add", "skill.edit")


def waiting_from(
    store: Store, author: Actor, name: str, job: str, ids: Collection[str] = (), reason: str = ""
) -> Proposal | None:
    """What the same job has proposed for the skill. With no job, the same reason stands for it."""

    def is_same_job(proposal: Proposal) -> bool:
        theirs = proposal.summary.evidence.job
        if job or theirs:
            return job == theirs
        return proposal.id in ids or one_line(reason) == proposal.reason

    def is_current(proposal: Proposal) -> bool:
        files = ((file, store.cache.file(file.path)) for file in proposal.planned)
        return all(f.source == f.path and f.base == (now and now.hash) for f, now in files)

    for proposal in reversed(proposals.select(store.cache.db)):
        is_theirs = (proposal.actor, proposal.summary.subject) == (str(author), name)
        if is_theirs and proposal.action in _JOINED and is_same_job(proposal):
            return proposal if is_current(proposal) else None
    return None


def submit_joined(
    store: Store, change: Change, summary: Summary, earlier: Proposal | None, *, wait: bool
) -> Outcome:
    """Use it inside `Store.writing`. A change that may land at once joins nothing."""
    files = ((edit, store.cache.file(edit.path)) for edit in change.edits)
    is_plain = all(not e.moved_from and e.base == (now and now.hash) for e, now in files)
    if not (wait and earlier and is_plain and change.action in _JOINED):
        return submit(store, change, summary, wait=wait)
    draft = Draft(store)
    for file in earlier.planned:
        content = None if file.deletes else store.read(earlier.file_for(file))
        draft.write(file.path, content, executable=file.executable)
    had = draft.edits
    for edit in change.edits:
        today = store.cache.file(edit.path)
        runs = edit.executable if edit.executable != bool(today and today.executable) else None
        draft.write(edit.path, _on_top(store, draft.read(edit.path), edit), executable=runs)
    if draft.edits == had:
        return Outcome("proposed", earlier.id)
    require_sound(store, draft)
    is_said = one_line(change.reason) in earlier.reason
    reason = earlier.reason if is_said else f"{earlier.reason.rstrip('.')}. {change.reason}"
    joined = Change(change.actor, earlier.action, reason, draft.edits)
    outcome = submit(store, joined, earlier.summary, wait=True)
    old = Draft(store)
    old.delete_folder(earlier.folder)
    said = f"Joined two proposals of one job for “{earlier.title}”"
    store.apply(Change(SUPERVISOR, "proposal.withdraw", said, old.edits, withdraws=True))
    return outcome


def _on_top(store: Store, earlier: bytes | None, edit: Edit) -> bytes | None:
    """Both began from today's text. Where they changed the same lines, the later one stands."""
    today = store.read(edit.path)
    if today is None or earlier is None or edit.content is None:
        return edit.content
    texts = [text_or_none(side) for side in (today, earlier, edit.content)]
    if None in texts:
        return edit.content
    base, first, second = (split_lines(text or "") for text in texts)
    later = line_edits(base, second)
    steps = [(step, second) for step in later]
    kept = [
        (step, first)
        for step in line_edits(base, first)
        if not any(_replaces(other, second, step, first) for other in later)
    ]
    lines, position = list[str](), 0
    for step, side in sorted([*kept, *steps], key=lambda s: (s[0].old.start, s[0].old.stop)):
        lines += [*base[position : step.old.start], *side[step.new.start : step.new.stop]]
        position = step.old.stop
    lines += base[position:]
    ended = (line if line.endswith("\n") else f"{line}\n" for line in lines[:-1])
    return "".join([*ended, *lines[-1:]]).encode()


def _replaces(later: LineEdit, second: list[str], earlier: LineEdit, first: list[str]) -> bool:
    if later.old.start < earlier.old.stop and earlier.old.start < later.old.stop:
        return True
    touches = later.old.start <= earlier.old.start <= later.old.stop and not earlier.old
    return touches and {first[n] for n in earlier.new} <= {second[n] for n in later.new}
