"""Where what a job teaches is kept: in the space, or in one of this person's roots."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import replace
from itertools import zip_longest

from spacekeeper.records.jobs import run_file
from spacekeeper.records.jobs.jobs import Job
from spacekeeper.records.memory import table
from spacekeeper.records.memory.holders import as_seen, find_memory, holder_of
from spacekeeper.records.memory.record import Memory, holds_in
from spacekeeper.records.memory.shelf import MemoryShelf
from spacekeeper.records.roster import roster
from spacekeeper.store.core.actors import this_person
from spacekeeper.store.core.roots import USER, folder_of
from spacekeeper.store.core.store import Store
from spacekeeper.store.review import table as proposal_table
from spacekeeper.store.review.inbox import rejected_in
from spacekeeper.store.review.proposal import Proposal
from spacekeeper.store.review.submission import locking

_OF_KEPT_MEMORIES = (".merge", ".archive", ".trigger", ".guard", ".pin", ".sort")


class Homes:
    """A root's memories have paths such as `User/memory/tone.md`, and its proposals their root."""

    def __init__(self, store: Store) -> None:
        self.space = store
        given = store.roots.for_jobs().items()
        self.stores = {"": store} | {name: root for name, root in given if not root.read_only}

    def locked(self) -> AbstractContextManager[None]:
        """The User root is made first if it may be needed, as locks are taken in one order."""
        if self._has_colleagues() and not folder_of(USER).is_dir():
            self.stores[USER] = self.space.roots.get(USER)
        return locking(*self.stores.values())

    def of_the_person(self, job: Job) -> Store:
        """What is true of one person or their machine would mislead their colleagues' agents."""
        is_apart = self._has_colleagues() and not run_file.is_shared(self.space, job.run)
        return self.stores.get(USER, self.space) if is_apart else self.space

    def find(self, memory_id: str | None) -> Memory | None:
        return find_memory(self.space, memory_id) if memory_id else None

    def original(self, memory: Memory) -> tuple[Store, Memory]:
        """Who holds it, and the memory as it is there."""
        holder, path = holder_of(self.space, memory.path)
        return holder, MemoryShelf(holder).find(path) or memory

    def select(self, clause: str, *values: object) -> list[Memory]:
        return self._memories(lambda store: table.select(store.cache.db, clause, *values))

    def nearest(self, text: str, project: str, most: int) -> list[Memory]:
        return self._memories(lambda store: table.nearest(store.cache.db, text, project, most))

    def waiting(self) -> list[Proposal]:
        return self._proposals(lambda store: proposal_table.select(store.cache.db))

    def find_waiting(self, proposal_id: str) -> Proposal | None:
        found = self._proposals(lambda store: [proposal_table.find(store.cache.db, proposal_id)])
        return next(iter(found), None)

    def offers(self, project: str) -> list[Proposal]:
        return _offers_among(self.waiting(), project)

    def rejected(self, project: str) -> list[str]:
        """A proposal that was moved counts as rejected where it left, unless it waits here."""
        moved = {proposal.id for proposal in self.waiting()}
        found = _offers_among(self._proposals(rejected_in), project)
        return [proposal.text for proposal in found if proposal.id not in moved]

    def _has_colleagues(self) -> bool:
        people = (member for member in roster.members(self.space) if member.kind == roster.PERSON)
        return any(not member.is_actor(this_person()) for member in people)

    def _memories(self, look: Callable[[Store], list[Memory]]) -> list[Memory]:
        """By turns, so that each home's best come first."""
        each = (
            [as_seen(self.space, name, memory) for memory in look(store)]
            for name, store in self.stores.items()
        )
        return [memory for rank in zip_longest(*each) for memory in rank if memory]

    def _proposals(self, look: Callable[[Store], Iterable[Proposal | None]]) -> list[Proposal]:
        return [
            replace(proposal, root=name) if name else proposal
            for name, store in self.stores.items()
            for proposal in look(store)
            if proposal
        ]


def _offers_among(proposals: Iterable[Proposal], project: str) -> list[Proposal]:
    """The rest hold a kept memory's words, and offer none."""
    offers = (p for p in proposals if p.text and not p.action.endswith(_OF_KEPT_MEMORIES))
    return [p for p in offers if holds_in(p.project, project)]
