"""Every kind of record and of proposal. Opening a space loads this, so the rest loads at need."""

from spacekeeper.context.brief.pins import pin_problems, pin_warnings
from spacekeeper.records.knowledge import routine, rules
from spacekeeper.records.memory import table as memories
from spacekeeper.records.memory.index_file import IndexFile
from spacekeeper.records.memory.soundness import refuse_bad_patterns, stale_memories
from spacekeeper.records.skills.setup import POWERS, SKILL, SKILLS
from spacekeeper.records.tasks.table import TaskTable
from spacekeeper.records.team.setup import OFFERS, TEAM
from spacekeeper.records.threads.table import ThreadTable
from spacekeeper.services.learning import stoppage
from spacekeeper.services.sync.sync import Sync
from spacekeeper.store.core.change import Change
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.core.store import Store
from spacekeeper.store.core.wiring import RecordKind
from spacekeeper.store.review.kind import ProposalKind
from spacekeeper.store.review.proposal import Proposal
from spacekeeper.store.review.table import ProposalTable


def _sent_already(store: Store, change: Change) -> tuple[str, ...]:
    from spacekeeper.services.sync.delivery import warnings_after

    return warnings_after(store, change)


def _settle_action(store: Store, proposal: Proposal, is_approved: bool, _draft: Draft) -> None:
    from spacekeeper.services.runner.held import HeldActions

    HeldActions(store).decide(proposal, is_approved)


def _settle_task(store: Store, proposal: Proposal, is_confirmed: bool, draft: Draft) -> None:
    from spacekeeper.records.tasks.board import Board

    Board(store).decide(proposal, is_confirmed, draft)


# In this order: a skill or a routine is trusted only once the team admits the Change.
RECORD_KINDS: tuple[RecordKind[Store], ...] = (
    RecordKind(tables=[ProposalTable()]),
    RecordKind(tables=[ThreadTable()]),
    RecordKind(tables=[TaskTable()]),
    RecordKind(admit=rules.admit),
    RecordKind(warnings=_sent_already, problems=lambda store: Sync(store).problems()),
    RecordKind(problems=stoppage.problems, reminders=stoppage.without_a_model),
    TEAM,
    SKILLS,
    RecordKind(admit=routine.carry_trust, tend=routine.migrate_trust),
    RecordKind(warnings=pin_warnings, problems=pin_problems),
    RecordKind(
        tables=[memories.MemoryTable()],
        admit=refuse_bad_patterns,
        reminders=stale_memories,
        problems=lambda store: memories.problems(store.cache.db),
        tend=lambda store: IndexFile(store).refresh(),
    ),
)

# Those that only write files, such as "memory", "share" and "file", need no row.
PROPOSAL_KINDS = (
    SKILL,
    POWERS,
    *OFFERS,
    ProposalKind("action", yes="Approve and release", no="Refuse", settle=_settle_action),
    ProposalKind("task", yes="Confirm and start", no="Cancel the task", settle=_settle_task),
)
