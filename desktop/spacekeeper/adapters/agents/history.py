"""Finds the transcripts that agents have already saved of a project."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from spacekeeper.adapters.agents.catalog import WITH_HOME
from spacekeeper.adapters.transcripts.catalog import FORMATS
from spacekeeper.adapters.transcripts.conversation import EarlierJob
from spacekeeper.base.system.repositories import with_worktrees

_IN_PROJECTS = {row.agent: row for row in FORMATS if row.is_in_project}
SEARCHED = [row.title for row in WITH_HOME.values()] + [row.title for row in _IN_PROJECTS.values()]


def earlier_jobs(project: Path, agents: Iterable[str] = ()) -> list[EarlierJob]:
    """The conversations held in or below this folder or its worktrees, oldest first. No subagent's.

    Only the start of each file is read. One that is no transcript is not listed.
    """
    found: dict[str, EarlierJob] = {}
    folders = with_worktrees(project.resolve())
    for agent in tuple(agents) or (*WITH_HOME, *_IN_PROJECTS):
        finder = WITH_HOME[agent].home if agent in WITH_HOME else _IN_PROJECTS[agent].reader
        for job in chain.from_iterable(map(finder.earlier_jobs, folders)):
            # SpecStory, which comes later, also keeps copies of other agents' conversations.
            twin = found.setdefault(job.session or str(job.path), job)
            if twin.agent == job.agent and twin.modified < job.modified:
                found[job.session] = job
    return sorted(found.values(), key=lambda job: (job.modified, job.path))


def jobs_kept_in(project: Path) -> list[EarlierJob]:
    """Those that can be found only from the project: in its own folder, or under its hash."""
    hashed = (job for job in earlier_jobs(project, ["gemini-cli"]) if job.folder == str(project))
    return [*hashed, *earlier_jobs(project, _IN_PROJECTS)]
