"""`space.decisions`: recording decisions, and reading the log."""

import builtins
import re
from dataclasses import replace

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
        found: set[str] = set()
        for item in reversed(self.list()):
            if item.corrects and item.id not in found:
                found.add(item.corrects)
        return found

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


def scopes_of(store: Store, agent: str) -> list[str]:
    """The topics on its profile, if it is the lead."""
    lead, profile = roster.lead(store), find_profile(store, agent)
    if not (lead and profile and lead.is_named(roster.AGENT, agent)):
        return []
    topics = (one_line(topic).strip(" .") for topic in re.split(r"[,;\n]", profile.scope))
    return [topic for topic in topics if topic]


def settle(store: Store, proposal: Proposal, is_agreed: bool, draft: Draft) -> None:
    """The person who agrees is the one who decided."""
    if is_agreed:
        store.catch_up([decision_log.PATH])
        about = {"id": proposal.id, "proposed_by": proposal.actor}
        decision_log.append(draft, store.actor, proposal.text, **about)
