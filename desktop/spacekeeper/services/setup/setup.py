"""`space.setup`: connecting what the survey found, reading its jobs, and taking all of it back."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import astuple
from pathlib import Path

from spacekeeper.adapters.agents.catalog import WITH_HOME
from spacekeeper.adapters.models.base import ModelChoice
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import home
from spacekeeper.base.system.log import explained
from spacekeeper.records.jobs.jobs import Jobs
from spacekeeper.services.connect import registry
from spacekeeper.services.connect.connections import Connections
from spacekeeper.services.learning.background_model import BackgroundModel
from spacekeeper.services.learning.earlier import Plan, Result
from spacekeeper.services.learning.past_jobs import PastJobs
from spacekeeper.services.setup.done import Done, file_in
from spacekeeper.services.setup.survey import FoundProject, found_projects
from spacekeeper.store.care import known_spaces
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.inbox import Inbox

SPACE_NAME, DEMO_NAME = "My space", "Fernhill"


def usual_folder(at_hand: Path | None) -> Path:
    """The space at hand, the person's one space, or where their first goes.

    Never a demo, whose made-up memories must not reach real jobs.
    """
    known = known_spaces.listed()
    if at_hand and not any(s.name == DEMO_NAME and s.folder == at_hand.resolve() for s in known):
        return at_hand
    theirs = [space for space in known if space.name != DEMO_NAME]
    return theirs[0].folder if len(theirs) == 1 else home.spaces_folder() / "my-space"


class Setup:
    def __init__(
        self,
        store: Store,
        connections: Connections,
        model: BackgroundModel,
        past_jobs: PastJobs,
        jobs: Jobs,
        inbox: Inbox,
    ) -> None:
        self._store = store
        self._connections = connections
        self._model = model
        self._past_jobs = past_jobs
        self._jobs = jobs
        self._inbox = inbox

    def choose(self, reader: ModelChoice) -> None:
        self._store.actor.require_person("set up a space")
        if reader != (before := self._model.choice):
            with self._noting() as done:
                # One that the person chose since the last set-up is theirs to go back to.
                if not done.model or _fields(before) != done.chosen:
                    done.model = _fields(before)
                self._model.set(reader)
                done.chosen = _fields(self._model.choice)

    def connect(
        self, projects: Sequence[FoundProject], *, own_memory: bool | None = None
    ) -> list[str]:
        """Answers with what failed. One project's failure stops no other."""
        self._store.actor.require_person("set up a space")
        failures = []
        for project in projects:
            for agent in project.agents:
                is_new = not any(each.agent == agent for each in registry.of_project(project.path))
                try:
                    self._connections.connect(agent, project.path, own_memory=own_memory)
                except (SpaceError, OSError) as error:
                    cause = explained(error, "setup").message
                    failures.append(f"{WITH_HOME[agent].title} in {project.path.name}: {cause}")
                else:
                    with self._noting() as done:
                        done.connections += [f"{agent} {project.path}"] if is_new else []
        return failures

    def mark_unread(self, projects: Sequence[FoundProject]) -> None:
        """Before anything that could stop `read` from getting to its end, such as a download."""
        with self._noting() as done:
            done.unread = sorted({*done.unread, *(str(p.path) for p in projects if p.jobs)})

    def read(
        self, projects: Sequence[FoundProject], progress: Callable[[int, int], object]
    ) -> Result:
        """Their earlier jobs, newest first, less those that have been read."""
        known = {job.id: job for job in self._jobs.list()}
        excluded = self._past_jobs.exclusions()
        unread = {
            key: job
            for each in projects
            if not excluded.project_over(str(each.path))
            for key, job in each.jobs_for(self._store.root).items()
            if key not in excluded.jobs and (key not in known or known[key].reading != "done")
        }
        with self._noting() as noted:
            noted.jobs += unread.keys() - known.keys()
        plan = Plan(unread=sorted(unread.values(), key=lambda job: -job.modified))
        result = self._past_jobs.earlier.learn(plan, lambda done: progress(done, len(unread)))
        with self._noting() as noted:
            noted.unread = sorted({*noted.unread} - {str(each.path) for each in projects})
        return result

    def cut_short(self) -> list[Path]:
        """The connected projects whose reading was stopped, by quitting or the day's cap."""
        connected = {each.project for each in registry.of_space(self._store.root)}
        folders = map(Path, Done.of(self._store.root).unread)
        return [folder for folder in folders if folder in connected and folder.is_dir()]

    def leave_unread(self) -> None:
        with self._noting() as done:
            done.unread = []

    def offered(self) -> list[FoundProject]:
        """The projects that the person works in, and has neither connected nor declined."""
        declined, excluded = Done.of(self._store.root).declined, self._past_jobs.exclusions()
        return [
            each
            for each in (found_projects() if self._store.actor.is_person else ())
            if each.agents and not each.is_connected and str(each.path) not in declined
            if not excluded.project_over(str(each.path))
        ]

    def decline(self, *folders: Path) -> None:
        with self._noting() as done:
            done.declined += map(str, folders)

    def take_back(self) -> tuple[str, ...]:
        """Its connections, its jobs with their proposals, and its model. What was applied stays."""
        self._store.actor.require_person("take set-up back")
        done, warnings = Done.of(self._store.root), list[str]()
        for connection in registry.of_space(self._store.root):
            if f"{connection.agent} {connection.project}" in done.connections:
                warnings += self._connections.disconnect(connection.agent, connection.project)
        jobs = [job for job in self._jobs.list() if job.id in done.jobs]
        runs = {job.run for job in jobs}
        if waiting := [p.id for p in self._inbox.list() if p.summary.evidence.job in runs]:
            self._inbox.clear(*waiting)
        warnings += self._past_jobs.remove(jobs, "Removed the jobs that set-up had read")
        if done.model and done.chosen == _fields(self._model.choice):
            self._model.set(ModelChoice(*done.model) if done.model[0] else None)
        file_in(self._store.root).unlink(missing_ok=True)
        return tuple(warnings)

    @contextmanager
    def _noting(self) -> Iterator[Done]:
        with self._store.writing():
            yield (done := Done.of(self._store.root))
            done.save(self._store.root)


def _fields(choice: ModelChoice | None) -> list[str]:
    return list(astuple(choice or ModelChoice("")))
