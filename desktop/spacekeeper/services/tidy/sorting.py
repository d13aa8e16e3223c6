"""Sorting memories that have no project by the jobs that they were learned from."""

from collections import defaultdict

from spacekeeper.base.text.lines import counted, shorten
from spacekeeper.records.jobs.jobs import Jobs
from spacekeeper.records.memory import table
from spacekeeper.records.memory.drafts import document_of
from spacekeeper.records.memory.keys import Keys
from spacekeeper.records.memory.projects import Projects
from spacekeeper.records.memory.reach import is_about_the_person
from spacekeeper.records.memory.record import Memory
from spacekeeper.store.core.actors import Actor
from spacekeeper.store.core.change import Change
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.core.store import Store
from spacekeeper.store.review import table as proposals
from spacekeeper.store.review.inbox import rejected_in
from spacekeeper.store.review.proposal import Proposal, Summary
from spacekeeper.store.review.submit import propose

_ACTION = "memory.sort"
_UNSORTED = "WHERE archived = 0 AND is_sorted = 0 AND source GLOB 'runs/*' ORDER BY path"
_MOST_NAMED = 30


class Sorting:
    def __init__(self, store: Store, jobs: Jobs, proposer: Actor) -> None:
        self._store = store
        self._jobs = jobs
        self._proposer = proposer

    def unsorted(self) -> dict[str, list[Memory]]:
        """By the project that each would get, less what waits or was rejected."""
        store, found = self._store, defaultdict[str, list[Memory]](list)
        if not (memories := table.select(store.cache.db, _UNSORTED)):
            return {}
        asked = (
            p
            for p in (*proposals.select(store.cache.db), *rejected_in(store))
            if p.action == _ACTION
        )
        done = {planned.path for proposal in asked for planned in proposal.planned}
        folders, projects = {job.run: job.project for job in self._jobs.list()}, Projects(store)
        for memory in memories:
            project = projects.of(folders.get(memory.source, ""))
            is_general = memory.type == "preference" and is_about_the_person(memory.text, project)
            if project and not is_general and memory.path not in done:
                found[project].append(memory)
        return found

    def propose(self) -> list[Proposal]:
        """One for each project."""
        self._store.actor.require_person("sort the memories")
        with self._store.writing():
            return propose(self._store, [self._offer(*each) for each in self.unsorted().items()])

    def _offer(self, project: str, memories: list[Memory]) -> tuple[Change, Summary]:
        draft = Draft(self._store)
        for memory in memories:
            document = Keys(project=project).put_into(document_of(self._store, draft, memory))
            draft.write(memory.path, str(document).encode())
        title = f"{counted(len(memories), 'memory', 'memories')} for {project}"
        reason = f"They were learned from jobs in {project}, and are now given to every project"
        listed = "\n".join(shorten(memory.text, 120) for memory in memories[:_MOST_NAMED])
        return Change(self._proposer, _ACTION, reason, draft.edits), Summary(
            "memory", title, memories[0].id, listed
        )
