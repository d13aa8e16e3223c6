"""The skills' part in the store's work. Every command loads this, so the rest loads at need."""

from collections.abc import Sequence
from contextlib import suppress

from spacekeeper.base.errors import SpaceError
from spacekeeper.records.skills.table import SkillTable, any_has_powers, problems
from spacekeeper.store.core.change import Change, Outcome, Problem
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.core.kinds import skill_of
from spacekeeper.store.core.replay import FileChange
from spacekeeper.store.core.store import Store
from spacekeeper.store.core.wiring import RecordKind
from spacekeeper.store.review.kind import ProposalKind, Questions
from spacekeeper.store.review.proposal import Proposal

# Among the trusted, once the skills from before their trust was kept have been added to it.
_OWN_SKILLS_TRUSTED = "skills"


def _admit(store: Store, change: Change) -> None:
    """It also notes what a person allows by making the Change."""
    if any(skill_of(edit.path) for edit in change.edits):
        from spacekeeper.records.skills.soundness import require_sound
        from spacekeeper.records.skills.trust import trust_own_change

        require_sound(store, change)
        trust_own_change(store, change)


def _finish(store: Store, proposal: Proposal, made: Sequence[FileChange], draft: Draft) -> None:
    if any(skill_of(change.path) for change in made):
        from spacekeeper.records.skills.settlement import settle

        settle(store, proposal, made, draft)


def _reminders(store: Store) -> list[Problem]:
    from spacekeeper.records.skills.originals import Originals
    from spacekeeper.records.skills.questions import notices

    return [*notices(store), *Originals(store).original_notices()]


def _questions(store: Store) -> list[Proposal]:
    if not any_has_powers(store):
        return []
    from spacekeeper.records.skills.questions import waiting

    return waiting(store)


def _answer(store: Store, question_id: str, allows: bool) -> Outcome:
    from spacekeeper.records.skills.questions import answer

    return answer(store, question_id, allows)


def _tend(store: Store) -> None:
    if _OWN_SKILLS_TRUSTED in store.local.get("trusted"):
        return
    with suppress(SpaceError):  # It is tried again at the next tending.
        if any_has_powers(store):
            from spacekeeper.records.skills.trust import trust_own_past

            trust_own_past(store)
        with store.writing():
            store.local.trust(_OWN_SKILLS_TRUSTED)


SKILLS = RecordKind(
    tables=[SkillTable()], admit=_admit, problems=problems, reminders=_reminders, tend=_tend
)
SKILL = ProposalKind("skill", keeps_reason=True, finish=_finish)
POWERS = ProposalKind(
    "powers",
    headline="Skill held back",
    yes="Allow",
    no="Decline",
    questions=Questions(_questions, _answer),
)
