"""The team's part in the work of the store and the Inbox."""

from contextlib import suppress

from spacekeeper.base.errors import SpaceError
from spacekeeper.records.roster import roster
from spacekeeper.records.team import (
    access,
    corrections,
    decision_log,
    decisions,
    distilled,
    generated,
    offers,
    smriti,
    soundness,
    team,
    team_memory,
)
from spacekeeper.records.team.pending import Pending
from spacekeeper.store.core.store import Store
from spacekeeper.store.core.wiring import RecordKind
from spacekeeper.store.review.kind import ProposalKind


def _tend(store: Store) -> None:
    with suppress(SpaceError):  # It is tried again at the next tending, and stays in the list.
        Pending(store).raise_overdue()
    generated.refresh(store)


TEAM = RecordKind(
    admit=access.admit,
    warnings=distilled.warnings,
    check_arrival=soundness.check,
    on_put_back={smriti.PATH: team_memory.take_outside_edit},
    take_back=corrections.take_back,
    problems=soundness.problems,
    tend=_tend,
)
OFFERS = (
    ProposalKind(
        offers.LEARNING,
        yes="Promote",
        no="Keep it out",
        goes_into=smriti.PATH,
        action="learning.promote",
        reason="Promoted to team memory: {proposal.text}",
        settle=team_memory.settle,
        reword=team_memory.checked,
    ),
    ProposalKind(
        offers.DECISION,
        yes="Record it",
        goes_into=decision_log.PATH,
        action="decision.record",
        reason="Decided: {proposal.text}",
        settle=decisions.settle,
    ),
    ProposalKind(
        offers.MEMBER,
        headline="Request to join",
        yes="Let them in",
        no="Decline",
        goes_into=roster.PATH,
        action="member.add",
        reason="Added {proposal.title} to the team",
        settle=team.settle,
    ),
)
