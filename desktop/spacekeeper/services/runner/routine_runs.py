"""`space.runner.routines`: running a routine, now or because it is due."""

from collections.abc import Callable
from dataclasses import replace

from spacekeeper.base.errors import SpaceError
from spacekeeper.context.rendering.thread_folder import ThreadFolder
from spacekeeper.records.jobs.jobs import Job
from spacekeeper.records.knowledge import check_in
from spacekeeper.records.knowledge.routine import ABOUT_ROUTINE, FOLDER
from spacekeeper.records.threads.record import Message, Thread
from spacekeeper.records.threads.threads import Threads, checked_message, draft_message
from spacekeeper.services.runner.live_job import UNWATCHED, StartJob
from spacekeeper.services.runner.progress import Watch
from spacekeeper.services.runner.routines import Routines, RoutineStatus, thread_title
from spacekeeper.store.core.actors import SUPERVISOR
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.submission import changing


class RoutineRuns:
    """All of a routine's runs are in one thread, whose lock keeps them from overlapping."""

    def __init__(self, store: Store, start_job: StartJob, pull_record: Callable[[], str]) -> None:
        self._store, self._start_job, self._pull_record = store, start_job, pull_record
        self._routines = Routines(store)

    def due(self) -> list[RoutineStatus]:
        """One that is still running is not due."""
        store = self._store
        store.actor.require_person("run routines")
        found = self._routines.list() if store.cache.count(FOLDER, most=1) else []
        return [
            standing
            for standing in found
            if standing.is_due
            and not (standing.thread and ThreadFolder(store.id, standing.thread.id).is_busy())
        ]

    def thread(self, name: str) -> Thread:
        """It is started if the routine can run and has none."""
        self._store.actor.require_person("run a routine")
        with self._store.writing():
            standing, threads = self._runnable(name), Threads(self._store)
            routine = standing.routine
            agents = [] if routine.is_built_in else [self._routines.agent_of(routine)]
            return standing.thread or threads.get(threads.new(thread_title(routine), agents).id)

    def run(self, name: str, *, only_if_due: bool = False, watch: Watch = UNWATCHED) -> Job | str:
        """The job, or the check-in's report. Of all who find it due, one runs it."""
        thread, routine = self.thread(name), self._runnable(name).routine

        def begin() -> None:
            standing = self._runnable(name)
            if standing.routine != routine or (only_if_due and not standing.is_due):
                raise SpaceError("not_due", f"The routine {name} has just run, or been changed.")
            self._routines.mark(routine.name)

        def request() -> Message:
            with changing(self._store) as draft:
                begin()
                text = checked_message(self._store, routine.prompt)
                about = ABOUT_ROUTINE + routine.name
                message = draft_message(draft, thread, SUPERVISOR, text, about=about)
                draft.submit("routine.run", f"Started the routine {routine.title}", by=SUPERVISOR)
            return message

        if not routine.is_built_in:
            watch = replace(watch, time_limit=routine.timeout.total_seconds())
            return self._start_job(self._routines.agent_of(routine), thread.id, request, watch)
        if warning := self._pull_record():
            watch.on_warning(warning)
        with self._store.writing():
            begin()
            return check_in.deliver(self._store, thread)

    def _runnable(self, name: str) -> RoutineStatus:
        self._store.catch_up([FOLDER])
        if (standing := self._routines.get(name)).obstacle:
            raise standing.obstacle
        return standing
