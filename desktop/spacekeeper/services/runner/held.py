"""Actions that wait for a person. Each is decided on its machine, or by a deputy of that."""

import hashlib
import json
import re
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from spacekeeper.adapters.agents.assignment import Request
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system.disk import write_atomically
from spacekeeper.base.system.state_files import read_state
from spacekeeper.base.text.codec import encode
from spacekeeper.base.text.lines import shorten
from spacekeeper.context.rendering import thread_folder
from spacekeeper.records.jobs.jobs import Job
from spacekeeper.records.roster import roster
from spacekeeper.records.team import deputies
from spacekeeper.records.threads.record import Thread
from spacekeeper.records.threads.threads import draft_message
from spacekeeper.store.core.actors import Actor
from spacekeeper.store.core.change import Change
from spacekeeper.store.core.store import Store
from spacekeeper.store.review import table as proposals
from spacekeeper.store.review.proposal import Evidence, Proposal, Summary
from spacekeeper.store.review.submission import changing
from spacekeeper.store.review.submit import filing

KIND = "action"


@dataclass(frozen=True)
class HeldAction:
    id: str  # The proposal's.
    thread: str  # Its id.
    agent: str
    title: str
    fingerprint: str
    is_approved: bool | None = None  # As decided on this machine.
    path: str = ""  # The proposal's.


def fingerprint(request: Request) -> str:
    return hashlib.sha256(encode(request.details)).hexdigest()


class HeldActions:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._folder = thread_folder.folder_of(store.id) / "held"

    def all(self) -> list[HeldAction]:
        return [held for file in self._folder.glob("*.json") if (held := self.find(file.stem))]

    def find(self, held_id: str) -> HeldAction | None:
        if not re.fullmatch(r"\w+", held_id):
            return None
        loss = "It held an agent's request. The agent must ask again."
        return read_state(self._file(held_id), lambda row: HeldAction(**row), loss)

    def hold(self, thread: Thread, job: Job, request: Request) -> HeldAction:
        """Put it in the Inbox and in the thread, unless the same request waits there already."""
        store, wanted = self._store, (thread.id, job.agent, fingerprint(request))
        with changing(store) as draft:
            for held in self.all():
                if (held.thread, held.agent, held.fingerprint) == wanted and self._waits(held):
                    return held
            mask, agent = store.gate().mask, Actor.agent(job.agent)
            title = mask(shorten(mask(request.title), 120))
            # It comes from this person, on this machine.
            origin = (Evidence(job=job.run), str(store.actor), deputies.this_machine())
            summary = Summary(KIND, title, thread.name, mask(request.details), *origin)
            reason = f"Asked in “{thread.title}”, on {store.actor.name}’s machine"
            asked = Change(agent, "action.ask", reason, ())
            proposal, edits = filing(store, asked, summary)
            draft.add(edits)
            draft_message(draft, thread, agent, f"Asks to: {title}", about=proposal.id)
            held = HeldAction(proposal.id, *wanted[:2], title, wanted[2], path=proposal.path)
            self._save(held)
            draft.submit("action.ask", f"Asked for leave: {title}", by=agent)
        return held

    def is_for_me(self, proposal: Proposal) -> bool:
        """Whether this person can answer it, if only with a refusal."""
        return (
            bool(self.find(proposal.id)) or self._is_deputy(proposal) or self._may_refuse(proposal)
        )

    def decide(self, proposal: Proposal, is_approved: bool) -> None:
        """The Inbox calls this just before the decision lands."""
        if held := self.find(proposal.id):
            self._save(replace(held, is_approved=is_approved))
        elif not (self._is_deputy(proposal) or (self._may_refuse(proposal) and not is_approved)):
            whose, me = proposal.summary.source.partition(":")[2], self._store.actor.name
            raise SpaceError(
                "refused",
                "This action was asked for on another machine, or is answered already. "
                f"There, {whose or 'its person'} can let {me} decide such actions, on the Roster.",
            )

    def answer(self, held_id: str) -> bool | None:
        """None while it waits. One that left the Inbox in any other way is refused."""
        held = self.find(held_id)
        return None if held and self._waits(held) else bool(held and self._is_released(held.id))

    def released(self) -> list[HeldAction]:
        """Approved, and not yet told to their agents."""
        return [held for held in self.all() if not self._waits(held) and self._is_released(held.id)]

    def forget(self, held_id: str) -> None:
        self._file(held_id).unlink(missing_ok=True)

    def _is_released(self, held_id: str) -> bool:
        """Read afresh: the decision is saved before the proposal goes."""
        if (held := self.find(held_id)) is None:
            return False
        return self._has_deputys_approval(held) if held.is_approved is None else held.is_approved

    def _has_deputys_approval(self, held: HeldAction) -> bool:
        last = next(self._store.timeline.versions(held.path), None)
        if last is None or last.touch.after or last.revision.action != "proposal.apply":
            return False
        kind, _, name = last.revision.actor.partition(":")
        decider = Actor("person", name, last.revision.actor_id)
        return kind == "person" and deputies.is_allowed_here(self._store, decider)

    def _is_deputy(self, proposal: Proposal) -> bool:
        return deputies.is_listed(self._store, proposal.summary.inside, self._store.actor)

    def _may_refuse(self, proposal: Proposal) -> bool:
        """Its own person may from anywhere, and anyone once that person has left the team."""
        store, name = self._store, proposal.summary.source.partition(":")[2]
        return roster.member_of(store, Actor("person", name)) in (None, roster.member_of(store))

    def _waits(self, held: HeldAction) -> bool:
        return bool(proposals.find(self._store.cache.db, held.id))

    def _save(self, held: HeldAction) -> None:
        write_atomically(self._file(held.id), json.dumps(asdict(held)).encode())

    def _file(self, held_id: str) -> Path:
        return self._folder / f"{held_id}.json"
