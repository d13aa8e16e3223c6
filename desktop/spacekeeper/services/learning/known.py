"""What is known already, so that a reader corrects it or adds evidence, and never repeats it."""

from collections.abc import Sequence
from functools import cached_property
from itertools import zip_longest

from spacekeeper.records.jobs.jobs import Job, Jobs
from spacekeeper.records.memory.projects import Projects
from spacekeeper.records.memory.reach import is_about_the_person
from spacekeeper.services.learning.homes import Homes
from spacekeeper.services.learning.instructions import instructions_for
from spacekeeper.services.learning.reader import Known
from spacekeeper.services.learning.words import wording

_MOST_MEMORIES = 8
_MOST_OF_A_KIND = 3
_LEAST_SHARE = 0.15  # Of the words of a known text, that the query has too.


class KnownTexts:
    """For one part of one job. Nothing of another project is among it."""

    def __init__(self, homes: Homes, jobs: Jobs, job: Job) -> None:
        self._homes = homes
        self._jobs = jobs
        self._job = job
        self._projects = Projects(homes.space)
        self.project = self._projects.of(job.project)

    def related(self, text: str) -> list[Known]:
        """The nearest of each kind, by turns."""
        found = self._homes.nearest(text, self.project, _MOST_MEMORIES)
        memories = [Known(memory.id, memory.title, memory.text) for memory in found]
        others = (
            _nearest(text, each) for each in (self._waiting, self.instructions, self._remarks)
        )
        return [known for rank in zip_longest(memories, *others) for known in rank if known]

    @cached_property
    def instructions(self) -> list[Known]:
        return list(instructions_for(self._job.project))

    @cached_property
    def _waiting(self) -> list[Known]:
        waiting = self._homes.offers(self.project)
        return [Known(p.id, p.title, p.text, "waiting") for p in waiting if p.kind == "memory"]

    @cached_property
    def _remarks(self) -> list[Known]:
        return [
            Known(f"{job.id}:{number}", job.run, remark, "remark")
            for job in self._jobs.list()
            if job.id != self._job.id
            for number, remark in enumerate(job.remarks)
            if self._is_here(job.project) or is_about_the_person(remark, self.project)
        ]

    def _is_here(self, folder: str) -> bool:
        return folder == self._job.project or self._projects.of(folder) == self.project


def _nearest(text: str, candidates: Sequence[Known]) -> list[Known]:
    wanted = wording(text).words
    scored = []
    for known in candidates:
        words = wording(known.text).words
        if (shared := len(words & wanted)) and shared >= _LEAST_SHARE * len(words):
            scored.append((shared * shared / len(words), known))
    scored.sort(key=lambda pair: -pair[0])
    return [known for _, known in scored[:_MOST_OF_A_KIND]]
