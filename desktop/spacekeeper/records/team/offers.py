"""Proposals that carry words instead of files: a learning, a decision, a request to join."""

from dataclasses import replace

from spacekeeper.records.roster import roster
from spacekeeper.records.threads import table as thread_table
from spacekeeper.records.threads.record import Thread
from spacekeeper.records.threads.threads import Threads, draft_message
from spacekeeper.store.core.actors import SUPERVISOR
from spacekeeper.store.core.change import Change, Outcome
from spacekeeper.store.core.store import Store
from spacekeeper.store.review import table
from spacekeeper.store.review.proposal import Proposal, Summary
from spacekeeper.store.review.submission import changing
from spacekeeper.store.review.submit import filing

LEARNING, DECISION, MEMBER = "learning", "decision", "member"
# A thread is told to later jobs, so a card's message never holds the words that wait for a person.
HEADLINES = {
    LEARNING: "Learning proposed for team memory",
    DECISION: "Decision proposed",
    MEMBER: "Request to join the team",
}
TEAM_THREAD = "team"


def waiting(store: Store, kind: str) -> list[Proposal]:
    return [proposal for proposal in table.select(store.cache.db) if proposal.kind == kind]


def team_thread(store: Store) -> Thread | None:
    """Where that goes which has no thread of its own."""
    if not roster.has_team(store):
        return None
    return Threads(store).find(TEAM_THREAD) or next(
        iter(thread_table.threads(store.cache.db)), None
    )


def offer(store: Store, change: Change, summary: Summary, reason: str, thread: str = "") -> Outcome:
    """Put it in the Inbox, and its card in a thread. `reason` is for the log."""
    proposal, _ = filing(store, change, summary)
    # The record gets the proposal's id, so one id names it from first to last.
    proposal = replace(proposal, summary=replace(summary, subject=summary.subject or proposal.id))
    with changing(store) as draft:
        draft.write(proposal.path, proposal.render())
        place = Threads(store).get(thread) if thread else team_thread(store)
        if place:
            sender = change.actor if roster.is_member(store, change.actor) else SUPERVISOR
            who = f": {summary.title}" if summary.kind == MEMBER else ""
            draft_message(draft, place, sender, HEADLINES[summary.kind] + who, about=proposal.id)
        filed = draft.submit(change.action, reason, by=change.actor)
    return Outcome("proposed", proposal.id, filed.revision)
