"""Actions that wait for a person. Each is a proposal, and only a decision made here counts."""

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
    is_approved: bool | None = None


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
            summary = Summary(
                KIND, title, thread.name, mask(request.details), Evidence(job=job.run)
            )
            asked = Change(agent, "action.ask", f"Asked in “{thread.title}”", ())
            proposal, edits = filing(store, asked, summary)
            draft.add(edits)
            draft_message(draft, thread, agent, f"Asks to: {title}", about=proposal.id)
            self._save(held := HeldAction(proposal.id, *wanted[:2], title, wanted[2]))
            draft.submit("action.ask", f"Asked for leave: {title}", by=agent)
        return held

    def decide(self, proposal: Proposal, is_approved: bool) -> None:
        """The Inbox calls this just before the decision lands."""
        if held := self.find(proposal.id):
            self._save(replace(held, is_approved=is_approved))
        elif is_approved:
            raise SpaceError(
                "refused", "This action was asked for on another machine, or is answered already."
            )

    def answer(self, held_id: str) -> bool | None:
        """None while it waits. One that left the Inbox with no decision here is refused."""
        held = self.find(held_id)
        return None if held and self._waits(held) else bool(held and self._is_released(held.id))

    def released(self) -> list[HeldAction]:
        """Approved, and not yet told to their agents."""
        return [held for held in self.all() if held.is_approved and not self._waits(held)]

    def forget(self, held_id: str) -> None:
        self._file(held_id).unlink(missing_ok=True)

    def _is_released(self, held_id: str) -> bool:
        """Read afresh: the decision is saved before the proposal goes."""
        return bool((held := self.find(held_id)) and held.is_approved)

    def _waits(self, held: HeldAction) -> bool:
        return bool(proposals.find(self._store.cache.db, held.id))

    def _save(self, held: HeldAction) -> None:
        write_atomically(self._file(held.id), json.dumps(asdict(held)).encode())

    def _file(self, held_id: str) -> Path:
        return self._folder / f"{held_id}.json"
