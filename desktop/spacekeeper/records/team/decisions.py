"""`space.decisions`: recording decisions, and reading the log."""

import builtins
import re
from dataclasses import replace

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import one_line, shorten
from spacekeeper.records.roster import roster
from spacekeeper.records.roster.checked_line import checked_line
from spacekeeper.records.roster.profile import FOLDER, find_profile
from spacekeeper.records.team import decision_log, offers
from spacekeeper.records.team.decision_log import Decision
from spacekeeper.store.core.change import Change, Outcome
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.proposal import Evidence, Proposal, Summary
from spacekeeper.store.review.submission import changing

LONGEST_DECISION = 4000


class Decisions:
    def __init__(self, store: Store) -> None:
        self._store = store

    def list(self) -> list[Decision]:
        """Oldest first."""
        store = self._store
        found = decision_log.parse(store.read(decision_log.PATH))
        seen = found if store.actor.is_person else map(decision_log.as_told, found)
        return [item._replace(text=store.own_secrets.mask(item.text)) for item in seen]

    def taken_back(self) -> set[str]:
        """The ids of the lines that a correction has taken back, and none has restored."""
        return _taken_back(self.list())

    def standing(self) -> builtins.list[Decision]:
        """Oldest first: the decisions that hold, without the log's lines on team memory."""
        gone = _taken_back(lines := self.list())
        return [d for d in lines if d.kind == decision_log.DECISION and d.id not in gone]

    def revert(self, decision_id: str) -> Outcome:
        """The log gains a correction, and jobs are no longer given the decision."""
        store = self._store
        store.actor.require_person("take a decision back")
        with changing(store, decision_log.PATH) as draft:
            if not (found := next((d for d in self.standing() if d.id == decision_id), None)):
                raise SpaceError("not_found", f"No decision {decision_id!r} stands.")
            said = decision_log.TAKEN_BACK + found.text
            decision_log.append(
                draft, store.actor, said, decision_log.CORRECTION, corrects=found.id
            )
            return draft.submit("decision.revert", said, decision_id)

    def own_scopes(self) -> builtins.list[str]:
        actor = self._store.actor
        return scopes_of(self._store, actor.name) if actor.kind == "agent" else []

    def record(self, text: str, *, scope: str = "", thread: str = "", job: str = "") -> Outcome:
        """A person's counts at once, as does the lead agent's under a `scope` on its profile."""
        store, actor = self._store, self._store.actor
        text = checked_line(store, text, "A decision", LONGEST_DECISION)
        with changing(store, decision_log.PATH, roster.PATH, FOLDER) as draft:
            own = self.own_scopes()
            within = next((s for s in own if s.casefold() == one_line(scope).casefold()), "")
            if actor.is_person or within:
                decided = decision_log.append(draft, actor, text, scope=within)
                return draft.submit("decision.record", f"Decided: {text}", decided)
            hint = f"It names no scope in which {actor.name} decides alone: {'; '.join(own)}."
            return replace(self._propose(text, thread, job), warnings=(hint,) if own else ())

    def _propose(self, text: str, thread: str, job: str) -> Outcome:
        store = self._store
        for twin in offers.waiting(store, offers.DECISION):
            if (twin.text, twin.actor) == (text, str(store.actor)):
                return Outcome("proposed", twin.id)
        change = Change(store.actor, "decision.propose", "Proposed a decision", ())
        summary = Summary(offers.DECISION, shorten(text, 80), "", text, Evidence(job=job))
        return offers.offer(store, change, summary, f"{change.reason}: {text}", thread)


def _taken_back(lines: list[Decision]) -> set[str]:
    found: set[str] = set()
    for item in reversed(lines):
        if item.corrects and item.id not in found:
            found.add(item.corrects)
    return found


def scopes_of(store: Store, agent: str) -> list[str]:
    """The topics on its profile, if it is the lead."""
    lead, profile = roster.lead(store), find_profile(store, agent)
    if not (lead and profile and lead.is_named(roster.AGENT, agent)):
        return []
    topics = (one_line(topic).strip(" .") for topic in re.split(r"[,;\n]", profile.scope))
    return [topic for topic in topics if topic]


def told_of_the_lead(store: Store, agent: str) -> str:
    """What this agent must know of who leads; empty where nobody does."""
    if (lead := roster.lead(store)) is None:
        return ""
    topics = "; ".join(scopes_of(store, lead.name))
    if not lead.is_named(roster.AGENT, agent):
        alone = f", and decides alone on: {topics}" if topics else ""
        return f"{lead.name} is the team's lead agent{alone}."
    if not topics:
        return "You are the team's lead. You have no scope, so each decision waits for a person."
    return (
        f"You are the team's lead. Your scope, in which you decide alone: {topics}. Record such a "
        "decision with `record_decision`, naming its `scope`. Any other waits for a person."
    )


def settle(store: Store, proposal: Proposal, is_agreed: bool, draft: Draft) -> None:
    """The person who agrees is the one who decided."""
    if is_agreed:
        store.catch_up([decision_log.PATH])
        about = {"id": proposal.id, "proposed_by": proposal.actor}
        decision_log.append(draft, store.actor, proposal.text, **about)
