"""Files that an agent wrote with its own tools, handed to the rules as its Change."""

from collections.abc import Sequence

from spacekeeper.memory import record, table
from spacekeeper.review.proposal import Evidence, Summary
from spacekeeper.review.submit import propose
from spacekeeper.skills.hidden import has_invisible
from spacekeeper.skills.names import folder_of, require_name, require_path
from spacekeeper.skills.soundness import require_sound
from spacekeeper.store.actors import Actor
from spacekeeper.store.change import Change, Edit
from spacekeeper.store.draft import Draft
from spacekeeper.store.rules import SKILL_FILE, rule_for, skill_of
from spacekeeper.store.store import Store
from spacekeeper.text.lines import counted


def file_if_it_waits(
    store: Store, agent: str, edits: Sequence[Edit], *, job: str = "", wait: bool = False
) -> Change | None:
    """The Change, if it may land at once; else it is filed as a proposal. It raises if refused.

    The edits are those of one skill, or else of one file.
    """
    if name := skill_of(edits[0].path):
        action, reason, summary = _of_skill(store, name, edits, job)
        wait |= action != "skill.edit" or any(has_invisible(e.content or b"") for e in edits)
    else:
        action, reason, summary = _of_file(store, edits[-1])
    change = Change(Actor.agent(agent), action, reason, tuple(edits))
    if store.must_wait(change) or wait:
        propose(store, [(change, summary)])
        return None
    store.check_contents(change)
    return change


def _of_skill(store: Store, name: str, edits: Sequence[Edit], job: str) -> tuple[str, str, Summary]:
    draft, main = Draft(store), f"{folder_of(name)}/{SKILL_FILE}"
    for edit in edits:
        if edit.base is None:
            require_path(edit.path.split("/", 2)[2])
        draft.write(edit.path, edit.content)
    require_sound(store, draft)
    what = edits[0].path.split("/", 2)[2] if len(edits) == 1 else counted(len(edits), "file")
    if not store.cache.file(main):
        require_name(name)
        action, reason = "add", f"Created the skill {name}"
    elif draft.read(main) is None:
        action, reason = "remove", f"Removed the skill {name}"
    else:
        action, reason = "edit", f"Changed {what} in {name}"
    return f"skill.{action}", reason, Summary("skill", name, name, evidence=Evidence(job=job))


def _of_file(store: Store, edit: Edit) -> tuple[str, str, Summary]:
    action, verb = "delete", "Deleted"
    if edit.content is not None:
        action, verb = ("edit", "Edited") if edit.base else ("add", "Added")
    if edit.moved_from:
        action, verb = "move", "Moved"
    if not rule_for(edit.path).is_memory:
        return f"file.{action}", f"{verb} {edit.path}", Summary("file", edit.path, edit.path)
    known = table.select(store.cache.db, "WHERE path = ?", edit.moved_from or edit.path)
    memory = record.parse(edit.path, edit.content or b"", "", "")
    subject = known[0] if known else memory
    summary = Summary("memory", subject.title, subject.id, memory.text)
    return f"memory.{action}", f"{verb} “{subject.title}”", summary
