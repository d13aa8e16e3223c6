"""`space.runner`: starting, following, stopping and recovering the jobs of threads."""

import os
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system.clock import timestamp
from spacekeeper.context.rendering import thread_folder
from spacekeeper.context.rendering.thread_folder import ThreadFolder
from spacekeeper.context.writeback import set_aside
from spacekeeper.records.jobs.job_id import id_of
from spacekeeper.records.jobs.jobs import Job, Jobs
from spacekeeper.records.jobs.run_file import title_in
from spacekeeper.records.knowledge.routine import ABOUT_ROUTINE
from spacekeeper.records.roster.profile import Profile
from spacekeeper.records.tasks.board import Board
from spacekeeper.records.threads.record import Message, Thread
from spacekeeper.records.threads.threads import Threads, checked_message
from spacekeeper.services.learning.past_jobs import PastJobs
from spacekeeper.services.runner.held import HeldAction, HeldActions
from spacekeeper.services.runner.job_end import JobRecords, steps_in
from spacekeeper.services.runner.job_record import record_run, report_failure
from spacekeeper.services.runner.live_job import UNWATCHED, LiveJob
from spacekeeper.services.runner.profiles import Profiles
from spacekeeper.services.runner.progress import JobProgress, JobStep, Watch
from spacekeeper.services.runner.routine_runs import RoutineRuns
from spacekeeper.services.runner.task_runs import TaskRuns
from spacekeeper.store.core.change import Outcome, new_id
from spacekeeper.store.core.kinds import TRACKED_TOP_NAMES
from spacekeeper.store.core.store import Store

_RENDERED_FOLDERS_KEPT = 20
# Others take a thread's lock for a moment, to see whether it is free.
_WAIT_FOR_DESK = 0.5
_WAIT_FOR_STOP = 30
_CRASHED = "Spacekeeper stopped while this job was running."


class Runner:
    """A method that runs a job returns when that job has ended. Several may run at once."""

    def __init__(
        self, store: Store, jobs: Jobs, past_jobs: PastJobs, pull_record: Callable[[], str]
    ) -> None:
        """`pull_record` is called before every job. It answers with a warning, or with ""."""
        self._pull_record = pull_record
        self.held = HeldActions(store)
        self._store = store
        self._jobs = jobs
        self.tasks = TaskRuns(store, self._start, pull_record)
        self.routines = RoutineRuns(store, self._start, pull_record)
        on_end = (self.tasks.note_ended, partial(record_run, store), partial(report_failure, store))
        self._records = JobRecords(store, jobs, past_jobs, on_end)
        self._threads = Threads(store)
        self._profiles = Profiles(store)

    def run(
        self,
        prompt: str,
        agent: str,
        thread: str = "",
        *,
        project: str | os.PathLike[str] | None = None,
        watch: Watch = UNWATCHED,
    ) -> Job:
        """Post a request, in a new thread if none is named, and have the agent answer it."""
        profile = self._ready(agent)
        prompt = checked_message(self._store, prompt)
        folder = None if project is None else self._project_folder(project)
        thread = thread or self._threads.new(title_in(prompt) or prompt, [agent]).id
        if folder is not None:
            self.set_project(thread, folder)
        return self._run(profile, thread, lambda: self._post(thread, prompt, agent), watch)

    def open_thread(
        self,
        prompt: str,
        agents: Sequence[str],
        *,
        title: str = "",
        goal: str = "",
        start_from: str = "",
        project: str = "",
    ) -> Thread:
        """Start a thread for a first request, unless that request would be refused."""
        for agent in agents if prompt else ():
            self._ready(agent)
        prompt, project = (
            prompt and checked_message(self._store, prompt),
            self._project_folder(project),
        )
        title = title or ("" if start_from else title_in(prompt) or prompt)
        name = self._threads.new(title, agents, goal=goal, start_from=start_from).id
        if project:
            self.set_project(name, project)
        return self._threads.get(name)

    def ask(self, thread: str, prompt: str, agents: Sequence[str]) -> Message:
        """Post a request for `answer` to take up, unless one of its agents cannot run.

        In a team, an instruction comes back `about` a task, and waits for its confirmation.
        """
        board = Board(self._store)
        for agent in (agents := board.answerers(prompt, agents)):
            self._ready(agent)
        return board.post(thread, prompt, agents)

    def usual_agent(self, thread: str = "") -> str:
        """The last to reply in the thread, else its first agent, else the space's only one."""
        messages = self._threads.messages(thread) if thread else []
        replied = [m.sender.removeprefix("agent:") for m in reversed(messages) if m.job]
        names = [profile.name for profile in self._profiles.list()]
        agents = self._threads.get(thread).agents if thread else ()
        for name in (*replied, *agents, *(names if len(names) == 1 else ())):
            if name in names:
                return name
        hint = f"Name one of {', '.join(names)}." if names else "Add an agent first."
        raise SpaceError("no_agent", f"Which agent should do this? {hint}")

    def answer(self, message: Message, agent: str, *, watch: Watch = UNWATCHED) -> Job:
        """Have an agent answer a message that is already in its thread."""
        return self._run(self._ready(agent), message.thread, lambda: message, watch)

    def retry(self, job_id: str, *, watch: Watch = UNWATCHED) -> Job:
        reply = self._threads.reply_of(job_id)
        messages = self._threads.messages(reply.thread) if reply else []
        request = next((m for m in messages if reply and m.path == reply.about), None)
        if reply is None or request is None:
            raise SpaceError("not_found", f"No thread has a finished job {job_id!r} to retry.")
        return self.answer(request, reply.sender.removeprefix("agent:"), watch=watch)

    def resumable(self) -> list[HeldAction]:
        """Approved actions whose agents had stopped waiting, in threads that are free."""
        released = (held for held in self.held.released() if self._threads.find(held.thread))
        return [
            held for held in released if not ThreadFolder(self._store.id, held.thread).is_busy()
        ]

    def resume(self, held: HeldAction, watch: Watch = UNWATCHED) -> Job:
        """Tell the agent of the approval. If it asks for the same again, it gets it, once."""

        def tell() -> Message:
            if held not in self.held.released():
                raise SpaceError("resumed", "The agent has been told already.")
            text = f"Approved: {held.title}\n\nDo it now, and go on from there."
            task = self.tasks.held_in(held.thread)
            message = self._threads.post(held.thread, text, to=[held.agent], about=task)
            self.held.forget(held.id)
            return message

        return self._run(self._ready(held.agent), held.thread, tell, watch, [held.fingerprint])

    def running(self) -> list[JobProgress]:
        """In any process."""
        files = sorted(thread_folder.running_folder(self._store.id).glob("*.json"))
        return [progress for file in files if (progress := JobProgress.load(file))]

    def stop(self, job_id: str) -> None:
        """Ask for it to stop, and return at once."""
        self._store.actor.require_person("stop a job")
        progress = next((p for p in self.running() if p.job == job_id), None)
        if progress is None:
            raise SpaceError("not_running", f"The job {self._jobs.get(job_id).id} is not running.")
        ThreadFolder(self._store.id, progress.thread).stop_request.touch()

    def cancel(self, job_id: str) -> Job:
        """Stop it, and wait until its files have gone back."""
        self.stop(job_id)
        deadline = time.monotonic() + _WAIT_FOR_STOP
        while any(p.job == job_id for p in self.running()) and time.monotonic() < deadline:
            time.sleep(0.05)
            self.recover()
        return self._jobs.get(job_id)

    def recover(self) -> list[Job]:
        """End the jobs whose process has died."""
        ended: list[Job] = []
        for found in self.running():
            place = ThreadFolder(self._store.id, found.thread)
            # It is alive; or it cannot be ended yet, and its thread says why when next used.
            with suppress(SpaceError), place.claimed():
                ended += self._end_left_over(place)
        return ended

    def steps(self, job_id: str) -> list[JobStep]:
        """Empty if the transcript is not on this machine."""
        is_stored = self._jobs.find(job_id) and self._jobs.transcript_file(job_id).exists()
        return steps_in(self._records.past_jobs.turns(job_id)) if is_stored else []

    def keep(self, job_id: str, path: str) -> Outcome:
        return set_aside.keep(self._store, self._jobs.get(job_id), path)

    def folder(self, thread: str) -> Path:
        """The rendered one. It is there once a job has run."""
        return self._desk(thread).rendered

    def project(self, thread: str) -> str:
        return self._desk(thread).load().project

    def set_project(self, thread: str, folder: str | os.PathLike[str]) -> None:
        """Where the thread's jobs work, on this machine. Empty for the rendered folder."""
        self._store.actor.require_person("choose where jobs work")
        place = self._desk(thread)
        with place.claimed(_WAIT_FOR_DESK):
            state = place.load()
            state.project = self._project_folder(folder)
            place.save(state)

    def _ready(self, agent: str) -> Profile:
        self._store.actor.require_person("start a job")
        # The two large folders were looked at on opening, and the window watches them.
        self._store.catch_up(set(TRACKED_TOP_NAMES) - {"memory", "skills"})
        self._store.catch_up_roots()
        if obstacle := self._profiles.obstacle(profile := self._profiles.get(agent)):
            raise obstacle
        return profile

    def _start(self, agent: str, thread: str, request: Callable[[], Message], watch: Watch) -> Job:
        return self._run(self._ready(agent), thread, request, watch)

    def _run(
        self,
        profile: Profile,
        name: str,
        request: Callable[[], Message],
        watch: Watch,
        released: Collection[str] = (),
    ) -> Job:
        if warning := self._pull_record():
            watch.on_warning(warning)
        # A teammate may have rewritten the profile.
        profile, place = self._ready(profile.name), self._desk(name)
        with place.claimed(_WAIT_FOR_DESK):
            self._end_left_over(place)
            place.stop_request.unlink(missing_ok=True)
            project = self._project_folder(place.load().project)
            message, thread = request(), self._threads.get(name)
            progress = _begun(profile, thread, message, project)
            progress.save(place.running)
            watch.on_progress(progress)
            job = self._records.capture(progress, thread.name)
            task = self.tasks.note_begun(progress)
            live = LiveJob(self._store, profile, thread, progress, watch, self._pull_record)
            live.run(job, released, task)
            job = self._records.end(place, live.progress)
        thread_folder.clear_idle(self._store.id, _RENDERED_FOLDERS_KEPT)
        return job

    def _end_left_over(self, place: ThreadFolder) -> Sequence[Job]:
        if (progress := JobProgress.load(place.running)) is None:
            return []
        return [self._records.end(place, progress.having_failed(_CRASHED))]

    def _post(self, thread: str, text: str, agent: str) -> Message:
        return self._threads.post(thread, text, to=[agent])

    def _desk(self, thread: str) -> ThreadFolder:
        return ThreadFolder(self._store.id, self._threads.get(thread).id)

    def _project_folder(self, given: str | os.PathLike[str]) -> str:
        if not (path := os.fspath(given)):
            return ""
        if not (folder := Path(path).expanduser().resolve()).is_dir():
            raise SpaceError("invalid_path", f"The project folder {folder} is not there.")
        if folder.is_relative_to(self._store.root):
            raise SpaceError("invalid_path", "Jobs work on a copy of the space, never inside it.")
        return str(folder)


def _begun(profile: Profile, thread: Thread, request: Message, project: str) -> JobProgress:
    session, now = new_id(), timestamp(datetime.now(UTC))
    routine = request.about.partition(ABOUT_ROUTINE)[2]
    known = (thread.id, profile.name, request.text, request.path, now, project, routine)
    return JobProgress(id_of(profile.name, session), session, *known)
