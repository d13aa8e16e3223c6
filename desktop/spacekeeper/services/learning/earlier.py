"""Learning from the transcripts that agents saved of a project before it was connected."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from spacekeeper.adapters.agents.history import earlier_jobs
from spacekeeper.adapters.models.failures import HOLDS
from spacekeeper.adapters.transcripts.conversation import EarlierJob
from spacekeeper.adapters.transcripts.formats import open_transcript
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import counted
from spacekeeper.records.jobs.exclusions import Exclusions
from spacekeeper.records.jobs.job_id import id_of
from spacekeeper.records.jobs.jobs import Job, Jobs
from spacekeeper.services.learning.background_model import CHARACTERS_PER_TOKEN
from spacekeeper.services.learning.digest import digest
from spacekeeper.services.learning.learning import Learned, Learning
from spacekeeper.services.learning.parts import parts
from spacekeeper.services.learning.stoppage import MOST_FAILED
from spacekeeper.store.core.store import Store

# A request also carries the instructions and related memories, and gets a reply.
_CHARACTERS_PER_REQUEST = 20_000
_TOKENS_PER_REQUEST = 1_500
_CHARACTERS_PER_LINE = 20


@dataclass
class Plan:
    project: Path
    unread: list[EarlierJob] = field(default_factory=list)  # Oldest first.
    tokens: int = 0
    tokens_left: int = 0  # Under today's cap.
    read_already: int = 0
    excluded: int = 0
    unreadable: list[str] = field(default_factory=list)  # Each with its cause.

    @property
    def ids(self) -> list[str]:
        return [id_of(each.agent, each.session) for each in self.unread]

    def describe(self) -> str:
        cost = f"about {self.tokens:,} tokens" if self.tokens else "no tokens"
        sentences = {
            f"Reading {counted(len(self.unread), 'earlier job')} takes {cost}.": self.unread,
            "There is no earlier job to read.": not self.unread,
            f"The daily cap leaves {self.tokens_left:,} today, so it will stop part of the way.": (
                self.tokens > self.tokens_left
            ),
            f"Read already: {self.read_already:,}.": self.read_already,
            f"Excluded: {self.excluded:,}.": self.excluded,
            f"Unreadable: {len(self.unreadable):,}.": self.unreadable,
        }
        return " ".join(sentence for sentence, applies in sentences.items() if applies)


@dataclass
class Result:
    learned: list[Learned] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)  # Each with its cause.


class Earlier:
    def __init__(self, store: Store, jobs: Jobs, learning: Learning) -> None:
        self._store = store
        self._jobs = jobs
        self._learning = learning

    def plan(self, project: Path) -> Plan:
        """It stores nothing, and asks no model."""
        self._store.actor.require_person("learn from earlier jobs")
        plan, settings = Plan(project.expanduser().resolve()), self._store.settings
        if not plan.project.is_dir():
            raise SpaceError("not_found", f"{plan.project} is not a folder.")
        Exclusions.of(self._store).require_none("", str(plan.project))
        plan.tokens_left = max(0, settings.number("model.daily_tokens") - self._jobs.tokens_today())
        is_free = settings.text("model.kind") == "builtin"
        for found in earlier_jobs(plan.project):
            self._add(plan, found, is_free)
        return plan

    def learn(self, plan: Plan, progress: Callable[[int], object] = lambda _done: None) -> Result:
        """One job at a time, so that whatever stops it leaves the others out of the queue."""
        self._store.actor.require_person("learn from earlier jobs")
        if plan.unread and (obstacles := self._learning.model.obstacles()):
            raise obstacles[0]
        result, in_a_row = Result(), 0
        for done, found in enumerate(plan.unread):
            progress(done)
            job = None
            try:
                job = self._learning.queue(open_transcript(found.path, found.session))
                result.learned.append(self._learning.read(job.id))
                in_a_row = 0
            except SpaceError as error:
                in_a_row += job is not None
                if error.code in HOLDS or in_a_row == min(MOST_FAILED, len(plan.unread)):
                    note = (
                        f"It stopped after {done:,} of {len(plan.unread):,}; start it again later."
                    )
                    raise SpaceError(error.code, f"{error.message} {note}") from error
                result.failed.append(f"{job.title if job else found.path.name}: {error.message}")
        progress(len(plan.unread))
        return result

    def cancel(self, job_ids: Iterable[str]) -> None:
        """Take those that were begun out of the queue. Starting again reads on from there."""
        self._store.actor.require_person("cancel a reading")
        with self._store.writing():
            for job in map(self._jobs.find, job_ids):
                if job and job.is_waiting:
                    self._jobs.update(job.id, reading="skipped", error="", error_code="")

    def _add(self, plan: Plan, found: EarlierJob, is_free: bool) -> None:
        job_id = id_of(found.agent, found.session)
        try:
            sizes = filter(None, self._unread(found, job_id, job := self._jobs.find(job_id)))
            characters = next(sizes, 0) if is_free else sum(sizes)
        except SpaceError as error:
            plan.excluded += error.code == "excluded"
            plan.unreadable += [] if error.code == "excluded" else [error.message]
            return
        if characters:
            plan.unread.append(found)
            plan.tokens += 0 if is_free else _tokens_for(characters)
        elif job:
            plan.read_already += 1

    def _unread(self, found: EarlierJob, job_id: str, job: Job | None) -> Iterator[int]:
        """The characters that a model would be given, a turn at a time."""
        if job and job.reading == "done" and job.updated:  # noqa: SIM102
            if found.modified < datetime.fromisoformat(job.updated).timestamp():
                return
        transcript = open_transcript(found.path, found.session)
        Exclusions.of(self._store).require_none(job_id, transcript.folder)
        if job and job.read < job.size:
            yield (
                sum(part.size for part in parts(self._jobs.turns(job_id), job.read, job.size)) or 1
            )
        last_place = self._jobs.last_place(job) if job else 0
        for whole, shown in digest(transcript.turns):
            if whole.place > last_place and whole.speaker != "injected":
                yield shown.size + _CHARACTERS_PER_LINE if shown else 1


def _tokens_for(characters: int) -> int:
    requests = math.ceil(characters / _CHARACTERS_PER_REQUEST)
    return characters // CHARACTERS_PER_TOKEN + requests * _TOKENS_PER_REQUEST
