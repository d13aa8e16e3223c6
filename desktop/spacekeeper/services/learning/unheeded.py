"""What an instruction file says, and yet had to be said again or was fallen into."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from spacekeeper.base.system import clock
from spacekeeper.base.text.lines import counted
from spacekeeper.records.jobs.jobs import Job
from spacekeeper.records.memory.projects import Projects
from spacekeeper.services.learning.similarity import already_says

HEADING = "Written down, but not heeded"
_MOST_SHOWN = 5
_SHOWN_FOR = timedelta(days=30)


@dataclass(frozen=True)
class Unheeded:
    text: str
    file: str
    jobs: list[str]  # Their ids; the first is the newest that lists it.

    @property
    def summary(self) -> str:
        return f"In {self.file} · came up in {counted(len(self.jobs), 'job')}"


def unheeded_in(jobs: Sequence[Job], projects: Projects) -> list[Unheeded]:
    """Of jobs that are newest first: the few that came up most in the last month."""
    since = clock.now() - _SHOWN_FOR
    recent = [job for job in jobs if datetime.fromisoformat(job.updated or job.added) > since]
    found: list[Unheeded] = []
    for job in recent:
        for item in (item for item in job.dropped if item.ignored):
            group = next((each for each in found if _is_alike(each.text, item.text)), None)
            if group is None:
                group = Unheeded(item.text, item.ignored, [job.id])
                group.jobs.extend(_others_that_failed(item.text, job, recent, projects))
                found.append(group)
            elif job.id not in group.jobs:
                group.jobs.append(job.id)
    return sorted(found, key=lambda each: -len(each.jobs))[:_MOST_SHOWN]


def _is_alike(one: str, other: str) -> bool:
    return already_says(one, other) or already_says(other, one)


def _others_that_failed(
    text: str, job: Job, jobs: Sequence[Job], projects: Projects
) -> Iterator[str]:
    """Code words a lesson only at the third failure, so the first two jobs do not list it."""
    from spacekeeper.services.learning.lessons import lesson_from, sightings_of

    for trap in job.traps:
        seen = sightings_of(trap.key, jobs)
        if (lesson := lesson_from(seen, projects)) and lesson.text == text:
            yield from (sighting.job.id for sighting in seen if sighting.job.id != job.id)
            return
