"""`space.sync.sharing`: letting private jobs travel, with the proposals that wait from them."""

import os
from collections.abc import Iterable, Sequence
from typing import Literal

from spacekeeper.base.errors import SpaceError
from spacekeeper.records.jobs import run_file, shared_projects
from spacekeeper.records.jobs.exclusions import project_over
from spacekeeper.records.jobs.jobs import Job, Jobs
from spacekeeper.services.sync import delivery
from spacekeeper.services.sync.team_jobs import TeamJobs
from spacekeeper.store.core.change import Outcome
from spacekeeper.store.core.store import Store

# "sent": the remote has it from before, and gets no more of it.
# "elsewhere": it ran on another machine, and only its run file is here.
Reach = Literal["private", "sent", "shared", "elsewhere"]


class JobShares:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._jobs = Jobs(store)
        self._team_jobs = TeamJobs(store, self._jobs)

    def from_elsewhere(self) -> list[Job]:
        """The jobs that teammates ran or shared, unless their transcripts came too."""
        return self._team_jobs.list()

    def with_the_teams(self, jobs: Iterable[Job]) -> list[Job]:
        """Newest first."""
        return sorted([*jobs, *self.from_elsewhere()], key=lambda job: job.time, reverse=True)

    def reach_of(self, jobs: Sequence[Job]) -> dict[str, Reach]:
        """By the jobs' ids."""
        kept = {job.run for job in jobs if not run_file.is_shared(self._store, job.run)}
        sent = delivery.sent_among(self._store, kept)
        elsewhere = {job.id for job in self.from_elsewhere()}

        def reach(job: Job) -> Reach:
            if job.id in elsewhere:
                return "elsewhere"
            return "sent" if job.run in sent else "private" if job.run in kept else "shared"

        return {job.id: reach(job) for job in jobs}

    def projects_over(self, folders: Iterable[str]) -> dict[str, str]:
        """For each folder, the shared project that holds it; empty where none does."""
        projects = shared_projects.load(self._store)
        return {folder: project_over(projects, folder) for folder in folders}

    def share_job(self, job_id: str, *, shared: bool = True) -> Outcome:
        self._store.actor.require_person("share a job")
        with self._store.writing():
            job = self._jobs.get(job_id)
            if job.thread and not shared:
                raise SpaceError("invalid", "It ran in a team's thread, so it is the team's.")
            return Outcome("applied", job.id, None, self._mark([job], shared))

    def share_project(self, project: str | os.PathLike[str], *, shared: bool = True) -> Outcome:
        """The jobs in or below the folder: those that are here, and those to come."""
        store, folder = self._store, os.path.realpath(os.path.expanduser(project))
        store.actor.require_person("share a project's jobs")
        with store.writing():
            jobs = [job for job in self._jobs.list() if project_over([folder], job.project)]
            old = shared_projects.load(store)
            if not (jobs or os.path.isdir(folder) or folder in old):
                raise SpaceError("not_found", f"{folder} is no folder, and no job ran there.")
            others = [other for other in old if not project_over([folder], other)]
            if not shared and (outer := project_over(others, folder)):
                raise SpaceError("invalid", f"It lies in {outer}, which is shared as a whole.")
            shared_projects.save(store, [*others, folder] if shared else others)
            return Outcome("applied", folder, None, self._mark(jobs, shared))

    def _mark(self, jobs: list[Job], shared: bool) -> tuple[str, ...]:
        jobs = [job for job in jobs if job.run and not job.thread]
        for job in jobs:
            if run_file.is_shared(self._store, job.run) != shared:
                self._jobs.save(run_file.write(self._store, job, shared=shared))
        return () if shared else delivery.warnings_for_files(self._store, [j.run for j in jobs])
