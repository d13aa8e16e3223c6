"""`space.effects`: did it work? Only what happened is counted, and nothing is estimated."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

from spacekeeper.base.system import clock
from spacekeeper.base.text.lines import counted, shorten
from spacekeeper.context.recall.usage import Usage
from spacekeeper.records.jobs import receipts, tally
from spacekeeper.records.jobs.jobs import Job, Jobs
from spacekeeper.records.memory.projects import Projects
from spacekeeper.records.memory.record import Memory, holds_in
from spacekeeper.services.learning.answered import Answers
from spacekeeper.services.learning.homes import Homes
from spacekeeper.services.learning.lessons import Sighting, blames_set_up
from spacekeeper.services.learning.past_jobs import PastJobs
from spacekeeper.services.learning.trial import Trial, try_on_past_jobs
from spacekeeper.store.core.store import Store

_WEEKS = 12
_CHARACTERS_PER_TOKEN = 4
_LONGEST_TEXT = 200


@dataclass(frozen=True)
class Repeat:
    """The same failure, or the same correction, in several jobs."""

    text: str
    kind: str  # "failure" or "correction".
    jobs: tuple[Job, ...]  # Newest first.
    memory: Memory | None = None  # The one that answers it.
    since: int = 0  # In how many of the jobs that began after that memory was kept.
    jobs_since: int = 0  # How many of its project's jobs began after that.
    proposal: str = ""  # The id of one that waits and would answer it.

    @property
    def has_ended(self) -> bool:
        return bool(self.jobs_since) and not self.since

    @property
    def summary(self) -> str:
        seen = (
            f"{'Failed' if self.kind == 'failure' else 'Said'} in {counted(len(self.jobs), 'job')}"
        )
        if not self.memory:
            return seen + (" · a proposal waits" if self.proposal else "")
        later = counted(self.jobs_since, "job")
        since = (
            f"in {self.since or 'none'} of the {later} since" if self.jobs_since else "no job since"
        )
        return f"{seen} · {since} its memory was kept"


@dataclass(frozen=True)
class Report:
    repeats: list[Repeat]  # The most frequent first.
    stopped: int  # Commands, by guards.
    tokens: dict[str, int]  # "reading" and "briefs".
    weeks: dict[date, int]  # By their Mondays: how often something came up again.

    @property
    def groups(self) -> dict[str, list[Repeat]]:
        found = {
            "No memory yet": [each for each in self.repeats if not each.memory],
            "Came back despite a memory": [each for each in self.repeats if each.since],
            "Ended": [each for each in self.repeats if each.has_ended],
            "Too early to tell": [
                each for each in self.repeats if each.memory and not each.jobs_since
            ],
        }
        return {title: repeats for title, repeats in found.items() if repeats}


@dataclass(frozen=True)
class Effect:
    usage: Usage
    recurred: int  # In how many jobs, since it was kept.
    answers_something: bool  # A failure or a correction, which could recur.

    @property
    def facts(self) -> list[str]:
        stopped, handed = (
            self.usage.count(how) for how in (receipts.STOPPED, receipts.HANDED_BACK)
        )
        facts = {
            f"stopped {counted(stopped, 'command')}": stopped,
            f"given to {counted(len(self.usage.given), 'job')}": self.usage.given,
            f"handed back {counted(handed, 'time')}": handed,
            f"came up again in {counted(self.recurred, 'job')}": self.recurred,
            "has not come up again": self.answers_something and not self.recurred,
        }
        return [fact for fact, holds in facts.items() if holds]


class Effects:
    def __init__(self, store: Store, jobs: Jobs, past_jobs: PastJobs) -> None:
        self._store = store
        self._jobs = jobs
        self._past_jobs = past_jobs

    def report(self, project: str | None = None) -> Report:
        """Of one project, given as a folder or a name, or of all."""
        self._store.actor.require_person("read the report")
        projects = Projects(self._store)
        name = None if project is None else projects.named(project)
        jobs = [
            j
            for j in self._jobs.list()
            if name is None or projects.of(j.project).casefold() == name.casefold()
        ]
        repeats = [each for each in self._repeats(jobs) if len(each.jobs) > 1 or each.since]
        repeats.sort(key=lambda each: -len(each.jobs))
        counts = tally.totals(self._store.root, name)
        briefs = counts[tally.CHARACTERS] // _CHARACTERS_PER_TOKEN
        tokens = {"reading": sum(job.tokens for job in jobs), "briefs": briefs}
        return Report(repeats, counts[tally.STOPPED], tokens, _by_week(repeats))

    def of(self, memory: Memory) -> Effect:
        """`memory` is as the space names it, also if a root holds it."""
        usage = self._past_jobs.usage(memory.path)
        jobs = self._jobs.list()
        its = [r for r in self._repeats(jobs) if r.memory and r.memory.id == memory.id]
        # A hook sees it at once; reading sees it afterwards, and also where there is no hook.
        recurred = max(sum(each.since for each in its), usage.recurred)
        return Effect(usage, recurred, any(each.jobs_since for each in its))

    def trial(self, memory: Memory) -> Trial | None:
        """Of a memory, kept or proposed, that has patterns for commands."""
        if not (memory.when and self._store.actor.is_person):
            return None
        return try_on_past_jobs(self._jobs, Projects(self._store), memory.when, memory.project)

    def _repeats(self, jobs: Sequence[Job]) -> Iterator[Repeat]:
        """Also what has come up only once."""
        homes, projects = Homes(self._store), Projects(self._store)
        answers, waiting = Answers(homes), homes.waiting()

        def answered(repeat: Repeat, memory: Memory) -> Repeat:
            kept = answers.kept_since(memory)
            later = [
                j
                for j in jobs
                if j.time > kept and holds_in(memory.project, projects.of(j.project))
            ]
            since = sum(job.time > kept for job in repeat.jobs)
            return replace(repeat, memory=memory, since=since, jobs_since=len(later))

        taught = {
            key.split()[0]: p.id
            for job in jobs
            for key, i in job.taught
            for p in waiting
            if p.id == i
        }
        for sightings, memory in _failures(jobs, answers, projects):
            trap = sightings[0].trap
            text = shorten(f"{' '.join(trap.culprit)}: {trap.cause}", _LONGEST_TEXT)
            repeat = Repeat(
                text, "failure", tuple(s.job for s in sightings), proposal=taught.get(trap.key, "")
            )
            yield answered(repeat, memory) if memory else repeat
        said = defaultdict[str, list[Job]](list)
        for job in jobs:
            for memory_id in job.said:
                said[memory_id].append(job)
        for memory_id, where in said.items():
            memory = homes.find(memory_id)
            proposal = next((p for p in waiting if p.summary.subject == memory_id), None)
            if memory and not memory.archived:
                yield answered(
                    Repeat(shorten(memory.text, _LONGEST_TEXT), "correction", tuple(where)), memory
                )
            elif proposal:
                yield Repeat(
                    shorten(proposal.text, _LONGEST_TEXT),
                    "correction",
                    tuple(where),
                    proposal=proposal.id,
                )


def _failures(
    jobs: Sequence[Job], answers: Answers, projects: Projects
) -> Iterator[tuple[list[Sighting], Memory | None]]:
    """One that does not blame the set-up is mostly a slip, unless jobs keep getting round it."""
    by_key = defaultdict[str, list[Sighting]](list)
    for job in jobs:
        for trap in job.traps:
            by_key[trap.key].append(Sighting(job, trap))
    for sightings in by_key.values():
        names = [projects.of(each.job.project) for each in sightings]
        memories = {name: answers.to(sightings, name) for name in set(names)}
        for memory in set(memories.values()):
            its = [
                each
                for each, name in zip(sightings, names, strict=True)
                if memories[name] == memory
            ]
            solved = sum(bool(each.trap.remedy) for each in its)
            if memory or solved > 1 or any(blames_set_up(each.trap) for each in its):
                yield its, memory


def _by_week(repeats: Sequence[Repeat]) -> dict[date, int]:
    days = [date.fromisoformat(job.time[:10]) for each in repeats for job in each.jobs[:-1]]
    counts = Counter(day - timedelta(day.weekday()) for day in days)
    last = (today := clock.today()) - timedelta(today.weekday())
    mondays = [last - timedelta(weeks=back) for back in reversed(range(_WEEKS))]
    return {monday: counts[monday] for monday in mondays}
