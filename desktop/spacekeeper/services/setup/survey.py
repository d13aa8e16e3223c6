"""What this machine has: agents, projects, earlier jobs, memories and skills. It only reads."""

import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from spacekeeper.adapters.agents.catalog import WITH_HOME
from spacekeeper.adapters.agents.executables import is_installed
from spacekeeper.adapters.agents.history import earlier_jobs, jobs_kept_in
from spacekeeper.adapters.agents.instructions import instructions_in
from spacekeeper.adapters.importers.places import Place, places
from spacekeeper.adapters.transcripts.conversation import EarlierJob
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import home
from spacekeeper.base.system.repositories import main_folder
from spacekeeper.base.text.lines import counted
from spacekeeper.records.skills.sources.agent_folders import skill_folders
from spacekeeper.services.connect import registry
from spacekeeper.services.setup.readers import Reader, readers, tokens_to_read
from spacekeeper.store.core.foundation import is_space
from spacekeeper.store.core.settings import KEYS


@dataclass(frozen=True)
class FoundProject:
    path: Path
    agents: tuple[str, ...]  # Those that can be connected: the ones that have worked there.
    jobs: tuple[EarlierJob, ...]
    instructions: tuple[str, ...]  # The names of its instruction files.
    with_own_memory: tuple[str, ...]  # The agents that keep notes of their own on it.
    is_connected: bool

    @property
    def summary(self) -> str:
        agents = ", ".join(WITH_HOME[name].title for name in self.agents)
        facts = (counted(len(self.jobs), "earlier job"), agents, *self.instructions[:2])
        return " · ".join(filter(None, facts))


@dataclass(frozen=True)
class Survey:
    agents: tuple[str, ...]  # Installed.
    projects: tuple[FoundProject, ...]  # The one that was last worked in comes first.
    readers: tuple[Reader, ...]  # The best first.
    memories: tuple[Place, ...]
    skills: tuple[Path, ...]
    tokens_a_job: int  # What a language model would be sent, going by a sample.

    def tokens_for(self, reader: Reader, projects: Sequence[FoundProject]) -> int:
        return 0 if reader.is_free else self.tokens_a_job * sum(len(each.jobs) for each in projects)

    def cost_of(self, reader: Reader, projects: Sequence[FoundProject]) -> str:
        tokens, cap = self.tokens_for(reader, projects), KEYS["model.daily_tokens"].default
        cost = f" Reading them all takes about {tokens:,} tokens, at most {cap:,} a day."
        return reader.goes_to + (cost if tokens else "")


def survey(also: Sequence[Path] = ()) -> Survey:
    """`also` are folders that count as projects even if no agent's own records name them."""
    projects = found_projects(also)
    return Survey(
        agents=_installed(),
        projects=projects,
        readers=readers(),
        memories=tuple(places(home.spaces_folder())),
        skills=tuple(skill_folders([each.path for each in projects])),
        tokens_a_job=tokens_to_read([job for each in projects for job in each.jobs]),
    )


def found_projects(also: Sequence[Path] = ()) -> tuple[FoundProject, ...]:
    by_folder = defaultdict[Path, list[EarlierJob]](list, {folder: [] for folder in also})
    tops: dict[str, Path | None] = {}
    for job in earlier_jobs(Path(Path.home().anchor), WITH_HOME):
        if job.folder not in tops:
            tops[job.folder] = _project_at(job.folder)
        if top := tops[job.folder]:
            by_folder[top].append(job)
    for folder, jobs in by_folder.items():
        known = {job.session for job in jobs if job.session}
        jobs += (job for job in jobs_kept_in(folder) if job.session not in known)
    installed = _installed()
    found = (_described(folder, jobs, installed) for folder, jobs in by_folder.items())
    return tuple(
        sorted(found, key=lambda each: -max((job.modified for job in each.jobs), default=0))
    )


def _installed() -> tuple[str, ...]:
    return tuple(name for name, program in WITH_HOME.items() if is_installed(program))


def _project_at(folder: str) -> Path | None:
    """None for one that is gone, the person's home, and our own folders."""
    if not os.path.isdir(folder):
        return None
    place, own = Path(folder).resolve(), Path.home().resolve()
    top = main_folder(place)
    top = place if top is None or own.is_relative_to(top) else top
    is_ours = (
        top.is_relative_to(home.data_folder().resolve()) or ".space" in top.parts or is_space(top)
    )
    return None if is_ours or own.is_relative_to(top) else top


def _described(folder: Path, jobs: list[EarlierJob], installed: Sequence[str]) -> FoundProject:
    used = [name for name in WITH_HOME if any(job.agent == name for job in jobs)]
    agents = tuple(used or installed)
    own_memory = []
    for name in agents:
        with suppress(SpaceError):  # Connecting says what is wrong with its config.
            if WITH_HOME[name].connector(name, folder, folder, folder).has_own_memory():
                own_memory.append(name)
    files = (file for file, text in instructions_in(folder).items() if text)
    return FoundProject(
        path=folder,
        agents=agents,
        jobs=tuple(jobs),
        instructions=tuple(file.name for file in files if file.is_relative_to(folder)),
        with_own_memory=tuple(own_memory),
        is_connected=bool(registry.of_project(folder)),
    )
