"""Working through the queue of jobs, a part at a time, so that a stop anywhere loses nothing."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from spacekeeper.adapters.models.base import ModelError
from spacekeeper.adapters.models.failures import HOLDS, STALLS
from spacekeeper.adapters.transcripts.conversation import Transcript
from spacekeeper.base.errors import SpaceError
from spacekeeper.records.jobs.findings import Dropped
from spacekeeper.records.jobs.intake import take_in
from spacekeeper.records.jobs.jobs import Job, Jobs, JobState
from spacekeeper.services.learning import stoppage
from spacekeeper.services.learning.background_model import BackgroundModel, JobWatch
from spacekeeper.services.learning.homes import Homes
from spacekeeper.services.learning.parts import Part, after, parts
from spacekeeper.services.learning.proposer import FiledProposals, Proposer
from spacekeeper.services.learning.reader import Reader, Reading
from spacekeeper.services.learning.traps import distinct_traps
from spacekeeper.store.core.paths import SETTINGS_FILE
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.proposal import Proposal

# After this many, a job that gets no answer while others do is at fault itself.
_MOST_STALLS = 3
_MOST_REMARKS = 20


class _WithdrawnError(Exception):
    """Meanwhile the job was excluded, deleted or rewound, or its reading was cancelled."""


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
        self.model = model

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
            before = self._jobs.tokens_today()
            while waiting := self._jobs.waiting():
                for job in map(self._jobs.find, (job.id for job in waiting)):
                    if job and job.is_waiting:
                        tokens = self._jobs.tokens_today()
                        done.append(self._read(Learned(job), do_others_work=tokens > before))
                        if done[-1].job.is_waiting and done[-1].job.error:
                            return done
        return done

    def _read(self, learned: Learned, *, do_others_work: bool = False) -> Learned:
        job_id = learned.job.id
        if not learned.job.is_waiting:
            is_read = learned.job.reading == "done"
            why = "This job has been read already." if is_read else "Its transcript was deleted."
            learned.dropped.append(Dropped(learned.job.title, why))
            return learned
        try:
            self._require_leave()
            job = self._update(
                job_id, reading="reading", model=self.model.label, error="", error_code=""
            )
            choice = self.model.choice
            with closing(self.model.open_reader(job.time, self._watch(job_id))) as reader:
                for part in parts(self._jobs.turns(job_id), job.read, reader.part_size):
                    self._read_part(learned, job, reader, part)
                    self._store.catch_up([SETTINGS_FILE])
                    if self.model.choice != choice:
                        break
                else:
                    self._finish(learned, job)
        except _WithdrawnError:
            pass
        except SpaceError as error:
            with suppress(_WithdrawnError):
                self._stop(job_id, error, do_others_work)
        learned.job = self._jobs.find(job_id) or replace(learned.job, reading="skipped")
        return learned

    def _stop(self, job_id: str, error: SpaceError, do_others_work: bool) -> None:
        stalls = self._still_waiting(job_id).stalls + (error.code in STALLS)
        is_too_much = error.code in STALLS and stalls >= _MOST_STALLS and do_others_work
        job = self._update(
            job_id,
            reading="queued" if error.code in HOLDS and not is_too_much else "failed",
            error=self._store.shown(error.message),
            error_code=error.code,
            stalls=stalls,
        )
        stoppage.record(self._store.root, job)

    def _watch(self, job_id: str) -> JobWatch:
        def note(error: ModelError) -> None:
            self._update(job_id, error=error.message, error_code=error.code)

        return JobWatch(job_id, before_request=self._require_leave, on_retry=note)

    def _read_part(self, learned: Learned, job: Job, reader: Reader, part: Part) -> None:
        homes, reading = Homes(self._store), Reading(())
        proposer = self._proposer(homes, job)
        if part.pieces:
            self._require_leave()
            # A secret may have been named since the transcript was stored, and readers quote it.
            mask = self._store.gate().mask
            pieces = [replace(piece, text=mask(piece.text)) for piece in part.pieces]
            reading = reader.read(replace(part, pieces=pieces), proposer.knowledge.related)
        if part.pieces and reader.model:
            from spacekeeper.services.learning.skill_lessons import SkillLessons

            skills = SkillLessons(self._store, self._jobs, self.model.actor, reader.model)
            for item in skills.from_part(job, part):
                proposer.filed.add(item)
        with homes.locked():
            now = self._still_waiting(job.id)
            if now.size != job.size and not self._still_holds(job.id, part):
                raise _WithdrawnError
            proposer.file(reading, part.context)
            remarks = tuple(dict.fromkeys([*now.remarks, *reading.remarks]))[:_MOST_REMARKS]
            self._note(learned, proposer.filed, read=part.end, remarks=remarks)

    def _finish(self, learned: Learned, begun: Job) -> None:
        """Failures are looked for in the whole job, as the way round may come turns later."""
        traps = distinct_traps(after(begun.copied, self._jobs.turns(begun.id)))
        with (homes := Homes(self._store)).locked():
            now = self._still_waiting(begun.id)
            proposer = self._proposer(homes, self._jobs.update(begun.id, traps=traps))
            proposer.file_repeated_failures([trap for trap in traps if trap not in now.traps])
            has_grown = now.size != begun.size
            self._note(learned, proposer.filed, reading="queued" if has_grown else "done")

    def _still_holds(self, job_id: str, part: Part) -> bool:
        """Not after a rewind, which moves the places of later turns too."""
        missing = set(part.context)
        for turn in self._jobs.turns(job_id):
            missing.discard(turn)
        return not missing

    def _proposer(self, homes: Homes, job: Job) -> Proposer:
        return Proposer(homes, self._jobs, job, self.model.actor)

    def _note(self, learned: Learned, filed: FiledProposals, **changes: Any) -> None:
        learned.proposals += filed.proposals
        learned.dropped += filed.dropped
        learned.applied += filed.applied
        job = self._jobs.get(learned.job.id)
        stoppage.clear(self._store.root)
        self._jobs.update(
            job.id,
            proposed=(*job.proposed, *(proposal.title for proposal in filed.proposals)),
            dropped=(*job.dropped, *filed.dropped),
            error="",
            error_code="",
            stalls=0,
            **changes,
        )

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
        if obstacles := self.model.obstacles():
            raise SpaceError(obstacles[0].code, " ".join(error.message for error in obstacles))

    @contextmanager
    def _one_reader_at_a_time(self) -> Iterator[None]:
        import filelock

        with filelock.FileLock(self._store.private / "reader-lock"):
            yield
