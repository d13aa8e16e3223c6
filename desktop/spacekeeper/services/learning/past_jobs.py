"""`space.past_jobs`: capturing jobs, finding them again, and keeping them out."""

import builtins
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from spacekeeper.adapters.transcripts.conversation import Transcript, Turn
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.corpus import Corpus
from spacekeeper.context.recall import job_search
from spacekeeper.context.recall.usage import Receipt, Usage, receipt_of, usage_of
from spacekeeper.records.jobs import receipts
from spacekeeper.records.jobs.exclusions import Exclusions
from spacekeeper.records.jobs.index import SPOKEN, Index, command_of
from spacekeeper.records.jobs.jobs import Job, Jobs, JobState
from spacekeeper.records.skills.personal import hidden_from
from spacekeeper.services.learning.learning import Learning
from spacekeeper.store.care.config import Config
from spacekeeper.store.core.actors import SUPERVISOR
from spacekeeper.store.core.ages import Cutoff
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.proposal import Proposal
from spacekeeper.store.review.submission import changing

if TYPE_CHECKING:
    from spacekeeper.services.learning.earlier import Earlier

Folder = str | os.PathLike[str]


class PastJobs:
    def __init__(self, store: Store, jobs: Jobs, learning: Learning) -> None:
        self._store = store
        self._jobs = jobs
        self._learning = learning
        self._index = Index(store, jobs)

    @cached_property
    def earlier(self) -> "Earlier":
        from spacekeeper.services.learning.earlier import Earlier

        return Earlier(self._store, self._jobs, self._learning)

    def capture(
        self,
        transcript: Folder | Transcript,
        project: Folder | None = None,
        state: JobState | None = None,
    ) -> Job | None:
        """Take a job in and queue it, or bring it up to date. None if it is excluded."""
        source = transcript if isinstance(transcript, Transcript) else Path(transcript)
        try:
            job = self._learning.queue(source, _folder(project) if project else "", state)
        except SpaceError as error:
            if error.code == "excluded":
                return None
            raise
        lines = receipts.lines_in(receipts.folder_of(self._store) / f"{job.id}.jsonl")
        noted = {line.path for line in lines if line.how == receipts.LOADED}
        ours = set(job.skills) - hidden_from(self._store, job.agent)
        loaded = {receipts.main_file(f"skills/{name}") for name in ours} - noted
        if job.session:
            receipts.note(self._store, job.agent, job.session, receipts.LOADED, sorted(loaded))
        self._index.follow()
        return job

    def note_call(self, session: str, call: int, how: str, paths: Iterable[str]) -> str:
        """Note what a tool's call hands out, and give the mark that ties the call to its job."""
        receipts.note(self._store, "", session, how, paths, call=call)
        return receipts.mark("", session, call)

    def note_proposal(self, session: str, call: int, proposal: Proposal) -> None:
        receipts.note_proposal(self._store, "", session, proposal.title, proposal.id, call=call)

    def list(self) -> list[Job]:
        """Newest first."""
        self._jobs.require_access()
        return [self._jobs.shown(job) for job in self._jobs.list()]

    def get(self, job_id: str) -> Job:
        self._jobs.require_access()
        return self._jobs.shown(self._jobs.get(job_id))

    def turns(self, job_id: str) -> Iterator[Turn]:
        """An agent gets what was said and run: the rest can repeat what it may no longer read."""
        turns = self._jobs.turns(self.get(job_id).id)
        if self._store.actor.is_person:
            return turns
        return (
            turn if turn.speaker in SPOKEN else replace(turn, text="", files=(), skills=())
            for turn in turns
            if turn.speaker in SPOKEN or command_of(turn)
        )

    def search(
        self, query: str, limit: int = 10, *, as_typed: bool = False
    ) -> builtins.list[job_search.Hit]:
        """Best first, one for each job. Show `finding.CAUTION` with them."""
        self._jobs.require_access()
        passages = self._index.search(query, as_typed=as_typed)
        return list(islice(job_search.hits(self._jobs, passages, query), limit))

    def corpus(self) -> AbstractContextManager[Corpus]:
        return self._index.corpus()

    def receipt(self, job_id: str) -> Receipt:
        self._store.actor.require_person("read a job's receipt")
        return receipt_of(self._store, self._jobs.get(job_id))

    def usage(self, path: str) -> Usage:
        """Of a memory's file or a skill's folder, under its earlier names too."""
        self._store.actor.require_person("see which jobs used something")
        return usage_of(self._store, self._jobs, self._index, path)

    def delete_transcript(self, job_id: str) -> Job:
        """For good. The run file and the receipt stay."""
        self._store.actor.require_person("delete a transcript")
        with self._store.writing():
            job = self._without_transcript(self._jobs.get(job_id))
        self._index.purge()
        return job

    def expire(self) -> builtins.list[Job]:
        """Delete the transcripts that have not grown for as long as the settings keep them."""
        days = Config(self._store).transcript_days()
        if not days or self._store.read_only:
            return []

        cutoff = Cutoff(self._store, timedelta(min(days, timedelta.max.days)))

        def is_due(job: Job) -> bool:
            return bool(job.size) and cutoff.is_old(
                datetime.fromisoformat(job.updated or job.added)
            )

        expired = []
        for due in filter(is_due, self._jobs.list()):
            with self._store.writing():
                if (job := self._jobs.find(due.id)) and is_due(job):
                    expired.append(self._without_transcript(job))
        if expired:
            self._index.purge()
        return expired

    def exclusions(self) -> Exclusions:
        return Exclusions.of(self._store)

    def exclude(self, job_id: str) -> tuple[str, ...]:
        """Remove the job with its transcript and run file, and never capture it again.

        Answers with a warning if the remote has it already.
        """
        store = self._store
        store.actor.require_person("exclude a job")
        with store.writing():
            job, old = self._jobs.get(job_id), self.exclusions()
            if job.state == "running":
                raise SpaceError("running", "This job is still running. Stop it first.")
            replace(old, jobs=tuple(dict.fromkeys([*old.jobs, job.id]))).save(store)
            return self.remove([job], f"Removed the job {job.id}, which {store.actor} excluded")

    def remove(self, jobs: Sequence[Job], reason: str) -> tuple[str, ...]:
        """With their transcripts, receipts and run files. They can be taken in again."""
        self._store.actor.require_person("remove a job")
        with changing(self._store) as draft:
            for job in (job for job in jobs if job.run):
                draft.delete(job.run)
            outcome = draft.submit("job.exclude", reason, by=SUPERVISOR)
            for job in jobs:
                (receipts.folder_of(self._store) / f"{job.id}.jsonl").unlink(missing_ok=True)
                self._jobs.remove(job.id)
        self._index.purge()
        return outcome.warnings

    def exclude_project(self, project: Folder) -> str:
        """Capture no more jobs in or below this folder. Those that are here stay."""
        self._store.actor.require_person("exclude a project")
        with self._store.writing():
            folder, old = _folder(project), self.exclusions()
            replace(old, projects=tuple(dict.fromkeys([*old.projects, folder]))).save(self._store)
        return folder

    def include(self, excluded: Folder) -> None:
        """Lift the exclusion of a job's id or a project's folder."""
        self._store.actor.require_person("lift an exclusion")
        with self._store.writing():
            old, names = self.exclusions(), (str(excluded), _folder(excluded))
            new = Exclusions(
                tuple(job for job in old.jobs if job not in names),
                tuple(project for project in old.projects if project not in names),
            )
            if new == old:
                raise SpaceError("not_found", f"{excluded} is not among the exclusions.")
            new.save(self._store)

    def _without_transcript(self, job: Job) -> Job:
        last_place = self._jobs.last_place(job)
        self._jobs.transcript_file(job.id).unlink(missing_ok=True)
        return self._jobs.update(
            job.id,
            size=0,
            read=0,
            copied=0,
            deleted_turns=last_place,
            reading="done" if job.reading == "done" else "skipped",
            dropped=(),
            remarks=(),
            traps=(),
            error="",
            error_code="",
        )


def _folder(given: Folder) -> str:
    return os.path.realpath(os.path.expanduser(given))
