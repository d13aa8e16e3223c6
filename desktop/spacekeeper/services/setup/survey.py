"""What this machine has: agents, projects, earlier jobs, memories and skills. It only reads."""

import os
import tempfile
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from spacekeeper.adapters.agents.catalog import WITH_HOME
from spacekeeper.adapters.agents.executables import is_installed
from spacekeeper.adapters.agents.history import earlier_jobs, jobs_kept_in
from spacekeeper.adapters.agents.instructions import instructions_in
from spacekeeper.adapters.importers.places import Place, places
from spacekeeper.adapters.models.base import ModelChoice
from spacekeeper.adapters.models.catalog import validate
from spacekeeper.adapters.transcripts.conversation import EarlierJob
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import home
from spacekeeper.base.system.repositories import main_folder
from spacekeeper.base.text.lines import counted
from spacekeeper.records.jobs.exclusions import Exclusions, project_over
from spacekeeper.records.jobs.job_id import id_of
from spacekeeper.records.skills.sources.agent_folders import skill_folders
from spacekeeper.services.connect import registry
from spacekeeper.services.setup.done import Done
from spacekeeper.services.setup.readers import Reader, readers, tokens_to_read
from spacekeeper.store.care import known_spaces
from spacekeeper.store.care.config import MODEL_KEYS
from spacekeeper.store.core.foundation import is_space
from spacekeeper.store.core.paths import PRIVATE_FOLDER
from spacekeeper.store.core.settings import Settings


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

    def jobs_for(self, space: Path) -> dict[str, EarlierJob]:
        """By the ids that they get there. Less those of another space: a project has only one."""
        theirs = [str(each) for each in _of_other_spaces(space) if each.is_relative_to(self.path)]
        is_theirs = str(self.path) in theirs
        return {
            id_of(job.agent, job.session or str(job.path)): job
            for job in self.jobs
            if not (is_theirs or project_over(theirs, job.folder))
        }


@dataclass(frozen=True)
class Survey:
    agents: tuple[str, ...]  # Installed.
    projects: tuple[FoundProject, ...]  # The one that was last worked in comes first.
    readers: tuple[Reader, ...]  # The best first.
    memories: tuple[Place, ...]
    skills: tuple[Path, ...]
    tokens_a_job: int  # What a language model would be sent, going by a sample.
    left_out: Mapping[Path, str]  # The projects that are not ticked at first, each with why.
    has_reader: bool  # The space has one already, which is the first of `readers`.
    daily_tokens: int

    def tokens_for(self, reader: Reader, projects: Sequence[FoundProject]) -> int:
        return 0 if reader.is_free else self.tokens_a_job * sum(len(each.jobs) for each in projects)

    def cost_of(self, reader: Reader, projects: Sequence[FoundProject]) -> str:
        tokens, cap = self.tokens_for(reader, projects), self.daily_tokens
        cost = f" Reading them all takes about {tokens:,} tokens, at most {cap:,} a day."
        return reader.goes_to + (cost if tokens else "")


def survey(space: Path, also: Sequence[Path] = ()) -> Survey:
    """`also` are folders that count as projects even if no agent's own records name them.

    What the person has already chosen in `space`, if it is one, stays as it is.
    """
    projects = found_projects(also)
    settings = known_spaces.settings_of(space) if is_space(space) else Settings.parse(b"")
    in_use = None
    with suppress(SpaceError):  # It has none, or one that could not work.
        in_use = validate(ModelChoice(*map(settings.text, MODEL_KEYS)))
    return Survey(
        agents=_installed(),
        projects=projects,
        readers=readers(in_use),
        memories=tuple(places(home.spaces_folder())),
        skills=tuple(skill_folders([each.path for each in projects])),
        tokens_a_job=tokens_to_read([job for each in projects for job in each.jobs]),
        left_out=_left_out(space, [each.path for each in projects if each.path not in also]),
        has_reader=bool(in_use),
        daily_tokens=settings.number("model.daily_tokens"),
    )


def _left_out(space: Path, folders: Sequence[Path]) -> dict[Path, str]:
    excluded, declined = Exclusions.kept_in(space / PRIVATE_FOLDER), Done.of(space).declined
    theirs, found = _of_other_spaces(space), {}
    for folder in folders:
        if folder in theirs:
            found[folder] = "It is connected to another space"
        elif excluded.project_over(str(folder)):
            found[folder] = "You keep its jobs out"
        elif str(folder) in declined and not registry.of_project(folder):
            found[folder] = "You left it out before"
    return found


def _of_other_spaces(space: Path) -> set[Path]:
    return {c.project for c in registry.every() if c.space != space.resolve() and is_space(c.space)}


def found_projects(also: Sequence[Path] = ()) -> tuple[FoundProject, ...]:
    by_folder = defaultdict[Path, list[EarlierJob]](list, {folder: [] for folder in also})
    tops: dict[str, Path | None] = {}
    wholes = {part: _project_at(part) for part in sorted(map(str, also), reverse=True)}
    for job in earlier_jobs(Path(Path.home().anchor), WITH_HOME):
        if job.folder not in tops:
            tops[job.folder] = _project_at(job.folder)
        if top := tops[job.folder]:
            # A worktree or a part of a repository that is named keeps its jobs to itself.
            parts = (part for part, whole in wholes.items() if whole == top)
            by_folder[Path(project_over(parts, job.folder) or top)].append(job)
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
    """None for one that is gone, the person's home, the temporary folder, and our own."""
    if not os.path.isdir(folder):
        return None
    place, own = Path(folder).resolve(), Path.home().resolve()
    top = main_folder(place)
    top = place if top is None or own.is_relative_to(top) else top
    is_ours = (
        top.is_relative_to(home.data_folder().resolve()) or ".space" in top.parts or is_space(top)
    )
    is_common = top in (Path(tempfile.gettempdir()).resolve(), Path("/tmp").resolve())
    return None if is_ours or is_common or own.is_relative_to(top) else top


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
