"""The skills' part in the store's work. Every command loads this, so the rest loads at need."""

from contextlib import suppress

from spacekeeper.base.errors import SpaceError
from spacekeeper.records.skills.table import any_has_powers
from spacekeeper.store.core.change import Change, Problem
from spacekeeper.store.core.rules import skill_of
from spacekeeper.store.core.store import Store

# Among the trusted, once the skills from before their trust was kept have been added to it.
_OWN_SKILLS_TRUSTED = "skills"


def admit(store: Store, change: Change) -> None:
    """It refuses nothing, and notes what a person allows by making the Change."""
    if any(skill_of(edit.path) for edit in change.edits):
        from spacekeeper.records.skills.trust import trust_own_change

        trust_own_change(store, change)


def held_back(store: Store) -> list[Problem]:
    from spacekeeper.records.skills.questions import notices

    return notices(store)


def tend(store: Store) -> None:
    if _OWN_SKILLS_TRUSTED in store.local.get("trusted"):
        return
    with suppress(SpaceError):  # It is tried again at the next tending.
        if any_has_powers(store):
            from spacekeeper.records.skills.trust import trust_own_past

            trust_own_past(store)
        with store.writing():
            store.local.add("trusted", _OWN_SKILLS_TRUSTED)
