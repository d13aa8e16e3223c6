"""Whether a skill's mark as reviewed still holds for its content."""

import hashlib
from collections.abc import Iterable
from functools import cache

from spacekeeper.records.skills.entries import SkillEntry
from spacekeeper.records.skills.past import SkillPast
from spacekeeper.store.core.actors import is_of_this_account
from spacekeeper.store.core.store import Store

# Whoever does one of these sets the mark for the content that they make.
_BEGINNINGS = ("skill.add", "skill.duplicate", "space.create")


def state_of(files: Iterable[tuple[str, str, bool]]) -> str:
    """Of each file's path, hash and run bit."""
    return hashlib.sha256(ascii(sorted(files)).encode()).hexdigest()[:16]


def is_reviewed(store: Store, name: str, entry: SkillEntry) -> bool:
    """Only this person and the skill's own rules may have changed it since it was reviewed."""
    if not entry.reviewed:
        return False
    past, since, is_ours = SkillPast(store, name), [], cache(is_of_this_account)
    for step in past.steps():
        is_person = step.actor.startswith("person")
        if step.action == "skill.review":
            if not entry.seen:  # An earlier version's review names no content.
                return True
            continue
        since.append(step.number)
        if is_person and step.action in _BEGINNINGS:
            return True
        # An agent's change lands only where the skill's rules let it.
        is_by_rules = step.actor.startswith("agent") or step.action == "skill.rename"
        if not (is_by_rules or is_ours(step.actor, step.actor_id)):
            return any(_state_at(past, number) == entry.seen for number in reversed(since))
    return True


def _state_at(past: SkillPast, number: int) -> str:
    files = past.files_at(number).items()
    return state_of((path, file.hash, file.executable) for path, file in files)
