"""Whether a Change applies, waits or is refused, by the kinds of file that it touches."""

from collections.abc import Callable
from functools import cache

from spacekeeper.base.errors import SpaceError
from spacekeeper.store.core.change import Change, Edit
from spacekeeper.store.core.kinds import (
    ADD,
    APPLY,
    EVOLVE,
    NOT,
    OWN,
    PROPOSE,
    May,
    kind_of,
    skill_of,
)
from spacekeeper.store.core.paths import require_safe


def must_wait(change: Change, may_evolve: Callable[[str], bool]) -> bool:
    """Whether the Change becomes a proposal. It raises if any part of it is refused."""
    may_evolve = cache(may_evolve)
    verdicts = [_verdict(change, edit, may_evolve) for edit in change.edits]
    return PROPOSE in verdicts


def _verdict(change: Change, edit: Edit, may_evolve: Callable[[str], bool]) -> May:
    require_safe(edit.path)
    kind = kind_of(edit.path)
    if kind.is_log and edit.appends:
        return APPLY
    # The supervisor also files the proposals that come of outside edits.
    verdict = {"person": kind.person, "agent": kind.agent}.get(change.actor.kind, kind.supervisor)
    if verdict is PROPOSE and kind.is_memory and change.is_own_words:
        return APPLY
    is_withdrawal = change.withdraws and change.actor.kind == "supervisor" and edit.content is None
    if is_withdrawal and edit.path.startswith("proposals/"):
        return APPLY
    if verdict is EVOLVE:
        return APPLY if may_evolve(skill_of(edit.path)) else PROPOSE
    if verdict is OWN:
        if edit.path != f"knowledge/ledgers/{change.actor.routine}.md" or not change.actor.routine:
            raise SpaceError("refused", f"Only a person or its own routine can change {edit.path}.")
        return APPLY
    if verdict is NOT or (verdict is ADD and edit.base is not None):
        who = "Only a person can" if kind.person is APPLY else "Nobody but Spacekeeper can"
        raise SpaceError("refused", f"{who} change {edit.path}; this is {change.actor}.")
    return verdict
