"""What every page wants to know of the space, read in one go off the window's thread."""

from collections.abc import Mapping
from dataclasses import dataclass

from spacekeeper.adapters.models.base import ModelChoice
from spacekeeper.base.errors import SpaceError
from spacekeeper.records.jobs.jobs import Job
from spacekeeper.services.learning.stoppage import STOPPED
from spacekeeper.services.learning.unheeded import Unheeded, unheeded_in
from spacekeeper.services.sync.sync import SyncStatus
from spacekeeper.space import Space
from spacekeeper.store.care.health import Report
from spacekeeper.store.core.kinds import TRACKED_TOP_NAMES
from spacekeeper.store.core.settings import Value
from spacekeeper.store.review.proposal import Proposal

REMOTE = "a remote"


@dataclass(frozen=True)
class Status:
    name: str
    settings: Mapping[str, Value]
    memories: int
    archived: int
    proposals: list[Proposal]
    stale_proposals: frozenset[str]
    jobs: list[Job]
    report: Report
    model: ModelChoice | None
    model_label: str
    to_download: int  # Bytes.
    obstacles: list[SpaceError]
    tokens_today: int
    sync: SyncStatus
    private_sync: SyncStatus  # Of the User and Agent roots.
    overtaken: Mapping[str, str]
    has_meaning: bool
    unheeded: list[Unheeded]
    is_member: bool
    projects: list[str]
    holds: frozenset[str]  # The names at its top that have a file, and `REMOTE` if it has one.

    @classmethod
    def of(cls, space: Space) -> "Status":
        proposals, jobs, sync = space.inbox.list(), space.jobs.list(), space.sync.status()
        private = space.sync.private.status()
        return cls(
            name=space.name,
            settings=space.config.as_saved(),
            memories=space.memory.count(),
            archived=space.memory.count(archived=True),
            proposals=proposals,
            stale_proposals=frozenset(p.id for p in proposals if space.inbox.is_stale(p)),
            jobs=jobs,
            report=space.health.report(),
            model=space.model.choice,
            model_label=space.model.label,
            to_download=sum(file.size for file in space.model.missing_files()),
            obstacles=space.model.obstacles(),
            tokens_today=space.jobs.tokens_today(),
            sync=sync,
            private_sync=private,
            overtaken=space.overtaken(proposals) if proposals else {},
            has_meaning=space.meaning.is_available(),
            is_member=space.team.is_member(),
            projects=space.projects.names(),
            holds=frozenset(
                [
                    *filter(space.holds, TRACKED_TOP_NAMES),
                    *([REMOTE] if sync.url or private.url else []),
                ]
            ),
            unheeded=unheeded_in(jobs, space.projects),
        )

    @property
    def sync_word(self) -> str:
        """A failure of either remote comes first."""
        is_private = self.private_sync.error and not self.sync.error
        return (self.private_sync if is_private else self.sync).word

    @property
    def waiting_jobs(self) -> list[Job]:
        return [job for job in self.jobs if job.is_waiting]

    @property
    def stoppage(self) -> str:
        """Why the last reading stopped, while that still holds."""
        found = self.report.problems
        return next((problem.message for problem in found if problem.code == STOPPED), "")

    def job_of(self, run: str) -> Job | None:
        return next((job for job in self.jobs if job.run == run), None)
