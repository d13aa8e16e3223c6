"""Working through the queue of jobs, a part at a time, so that a stop anywhere loses nothing."""

import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from spacekeeper.agents.conversation import Transcript, Turn
from spacekeeper.errors import SpaceError
from spacekeeper.learning.background_model import BackgroundModel
from spacekeeper.learning.intake import take_in
from spacekeeper.learning.jobs import Job, Jobs, JobState
from spacekeeper.learning.parts import Part, parts
from spacekeeper.learning.proposing import Proposer
from spacekeeper.learning.reader import Dropped, Reader, Reading
from spacekeeper.models.base import ModelError
from spacekeeper.review.proposal import Proposal
from spacekeeper.store.actors import Actor
from spacekeeper.store.paths import SETTINGS_FILE
from spacekeeper.store.store import Store

# Seconds before the second and the third attempt, unless the service names its own wait.
PAUSES = (1.0, 4.0)
_LONGEST_PAUSE = 60.0
# These hold a job back without being its fault, so it stays in the queue.
HOLDS = (
    "no_model",
    "untrusted",
    "not_downloaded",
    "switched_off",
    "daily_cap",
    "not_installed",
    "logged_out",
    "plan_limit",
)


class _WithdrawnError(Exception):
    """The job was excluded, its transcript deleted or its reading cancelled, in the meantime."""


@dataclass
class Learned:
    """What one reading gave. `job` has the totals."""

    job: Job
    proposals: list[Proposal] = field(default_factory=list)
    dropped: list[Dropped] = field(default_factory=list)
    applied: list[str] = field(default_factory=list)  # Memories' ids.


class Learning:
    def __init__(self, store: Store, jobs: Jobs, model: BackgroundModel) -> None:
        self._store = store
        self._jobs = jobs
        self._model = model

    def obstacles(self) -> list[SpaceError]:
        """Everything that keeps jobs from being read."""
        found = [self._model.obstacle()]
        if not self._store.settings.switch("memory.save_after_job"):
            found.append(SpaceError("switched_off", "“Save memories after a job” is switched off."))
        return [obstacle for obstacle in found if obstacle]

    def queue(
        self, transcript: Path | Transcript, project: str = "", state: JobState | None = None
    ) -> Job:
        """`state` is how the job ended, where the caller knows."""
        return take_in(self._store, self._jobs, transcript, project, state)

    def learn(self, transcript: Path) -> Learned:
        """Queue a transcript and read it now. If that fails, it raises, and the job is kept."""
        return self.read(self.queue(transcript).id)

    def read(self, job_id: str) -> Learned:
        with self._one_reader_at_a_time():
            self._jobs.retry(job_id)
            learned = self._read(Learned(self._jobs.get(job_id)))
            # The transcript grew, or the model was changed, while it was being read.
            while learned.job.is_waiting and not learned.job.error:
                self._read(learned)
        if learned.job.error:
            raise SpaceError(learned.job.error_code, f"{learned.job.error} The job is kept.")
        return learned

    def read_queue(self) -> list[Learned]:
        """Oldest first, until the queue is empty or held back. A failure stays on its job."""
        done: list[Learned] = []
        with self._one_reader_at_a_time():
            while waiting := self._jobs.waiting():
                for job in map(self._jobs.find, (job.id for job in waiting)):
                    if job and job.is_waiting:
                        done.append(self._read(Learned(job)))
                        if done[-1].job.error_code in HOLDS:
                            return done
        return done

    def _read(self, learned: Learned) -> Learned:
        job_id = learned.job.id
        if not learned.job.is_waiting:
            is_read = learned.job.reading == "done"
            why = "This job has been read already." if is_read else "Its transcript was deleted."
            learned.dropped.append(Dropped(learned.job.title, why))
            return learned
        try:
            self._require_leave()
            job = self._update(
                job_id, reading="reading", model=self._model.label, error="", error_code=""
            )
            choice = self._model.choice
            assert choice
            proposer = Proposer(
                self._store, job, Actor.agent(choice.name or f"{choice.kind}-model")
            )
            learned.applied = proposer.applied
            with closing(self._model.open_reader(job.time)) as reader:
                for part in parts(self._jobs.turns(job_id), job.read, reader.part_size):
                    reading = (
                        self._ask(reader, part, proposer, job_id) if part.pieces else Reading(())
                    )
                    self._record(learned, part, proposer, reading)
                    self._store.catch_up([SETTINGS_FILE])
                    if self._model.choice != choice:
                        break
                else:
                    self._learn_for_skills(learned, job, reader)
                    self._finish(job)
        except _WithdrawnError:
            pass
        except SpaceError as error:
            state = "queued" if error.code in HOLDS else "failed"
            message = self._store.gate().mask(error.message)
            with suppress(_WithdrawnError):
                self._update(job_id, reading=state, error=message, error_code=error.code)
        learned.job = self._jobs.find(job_id) or replace(learned.job, reading="skipped")
        return learned

    def _ask(self, reader: Reader, part: Part, proposer: Proposer, job_id: str) -> Reading:
        for attempt, pause in enumerate((*PAUSES, None), 1):
            self._require_leave()
            self._model.require_allowance(part.size, "It goes on")
            # A secret may have been named since the transcript was stored.
            mask = self._store.gate().mask
            pieces = [Turn(piece.speaker, mask(piece.text)) for piece in part.pieces]
            try:
                reading = reader.read(pieces, proposer.related)
            except ModelError as error:
                self._jobs.spend(error.tokens, job_id)
                if (
                    pause is None
                    or not error.retryable
                    or (error.retry_after or 0) > _LONGEST_PAUSE
                ):
                    raise
                note = f"{mask(error.message)} Trying again ({attempt + 1} of {len(PAUSES) + 1})."
                self._update(job_id, error=note, error_code=error.code)
                time.sleep(pause if error.retry_after is None else error.retry_after)
            else:
                self._jobs.spend(reading.tokens, job_id)
                break
        return reading

    def _record(self, learned: Learned, part: Part, proposer: Proposer, reading: Reading) -> None:
        with self._store.writing():
            job = self._still_waiting(learned.job.id)
            self._note(learned, replace(job, read=part.end), *proposer.file(reading, part.context))

    def _note(
        self, learned: Learned, job: Job, proposals: list[Proposal], dropped: list[Dropped]
    ) -> None:
        learned.proposals += proposals
        learned.dropped += dropped
        self._jobs.update(
            job.id,
            read=job.read,
            proposed=(*job.proposed, *(proposal.title for proposal in proposals)),
            dropped=(*job.dropped, *dropped),
            error="",
            error_code="",
        )

    def _learn_for_skills(self, learned: Learned, job: Job, reader: Reader) -> None:
        if not (model := reader.model):
            return
        from spacekeeper.learning.skill_lessons import SkillLessons

        def ask(system: str, prompt: str, schema: Mapping[str, Any]) -> str:
            self._require_leave()
            self._model.require_allowance(len(prompt))
            reply = model.ask(system, prompt, schema)
            self._jobs.spend(reply.tokens, job.id)
            return reply.text

        lessons = SkillLessons(self._store, self._jobs, self._model.actor, ask, model.part_size)
        if found := list(lessons.from_job(job, job.read)):
            proposals = [item for item in found if isinstance(item, Proposal)]
            dropped = [item for item in found if isinstance(item, Dropped)]
            with self._store.writing():
                self._note(learned, self._still_waiting(job.id), proposals, dropped)

    def _finish(self, begun: Job) -> None:
        with self._store.writing():
            has_grown = self._still_waiting(begun.id).size != begun.size
            self._jobs.update(begun.id, reading="queued" if has_grown else "done")

    def _update(self, job_id: str, **changes: Any) -> Job:
        with self._store.writing():
            return self._jobs.save(replace(self._still_waiting(job_id), **changes))

    def _still_waiting(self, job_id: str) -> Job:
        if (job := self._jobs.find(job_id)) and job.is_waiting:
            return job
        raise _WithdrawnError

    def _require_leave(self) -> None:
        """Asked before every request, so that a switch takes effect in the middle of a job."""
        self._store.catch_up([SETTINGS_FILE])
        if obstacles := self.obstacles():
            raise SpaceError(obstacles[0].code, " ".join(error.message for error in obstacles))

    @contextmanager
    def _one_reader_at_a_time(self) -> Iterator[None]:
        import filelock

        with filelock.FileLock(self._store.private / "reader-lock"):
            yield
