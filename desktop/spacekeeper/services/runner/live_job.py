"""One job, from rendering its folder until its agent has ended."""

import tempfile
import time
from collections.abc import Callable, Collection
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from spacekeeper.adapters.agents.assignment import Assignment, Ending
from spacekeeper.adapters.agents.catalog import PROGRAMS
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.program import PROGRAM
from spacekeeper.base.system.log import explained
from spacekeeper.base.text.lines import shorten
from spacekeeper.context.brief import brief
from spacekeeper.context.brief.moments import triggers_for
from spacekeeper.context.brief.recipient import Recipient
from spacekeeper.context.recall.readable import space_folder
from spacekeeper.context.rendering import render
from spacekeeper.context.rendering.manifest import Manifest
from spacekeeper.context.rendering.thread_files import refresh_thread_files
from spacekeeper.context.rendering.thread_folder import ThreadFolder
from spacekeeper.context.writeback.inspection import Inspection
from spacekeeper.context.writeback.set_aside import set_aside
from spacekeeper.records.jobs import receipts, tally
from spacekeeper.records.jobs.jobs import Job
from spacekeeper.records.memory.patterns import matching
from spacekeeper.records.memory.projects import FOLDER_VARIABLE, Projects
from spacekeeper.records.roster.profile import Profile
from spacekeeper.records.shares.acknowledgements import acknowledge
from spacekeeper.records.shares.shelf import last_revocation
from spacekeeper.records.threads.record import CHECKLIST, DESCRIPTION, GOAL, Message, Thread
from spacekeeper.records.threads.threads import Threads
from spacekeeper.services.runner import context
from spacekeeper.services.runner.held import HeldAction, HeldActions, fingerprint
from spacekeeper.services.runner.profiles import Profiles
from spacekeeper.services.runner.progress import JobProgress, Watch
from spacekeeper.services.runner.recorder import Recorder
from spacekeeper.services.runner.running_task import RunningTask
from spacekeeper.store.core.cache import Tracked
from spacekeeper.store.core.store import Store

_TICK = 0.05
_SECONDS_BETWEEN_SAVES = 0.5


UNWATCHED = Watch()
# Given an agent, a thread and what posts the request, it runs a job to its end. The request is
# asked for once the thread is this job's, and may still refuse by raising.
StartJob = Callable[[str, str, Callable[[], Message], Watch], Job]


class LiveJob:
    def __init__(
        self, store: Store, profile: Profile, thread: Thread, progress: JobProgress, watch: Watch
    ) -> None:
        self.progress = progress
        self._store = store
        self._profile = profile
        self._thread = thread
        self._watch = watch
        self._desk = ThreadFolder(store.id, thread.id)
        self._held = HeldActions(store)
        self._waiting: list[tuple[HeldAction, Future[bool], float]] = []
        self._has_given_up = False
        self._saved = progress
        self._next_save = 0.0
        self._deadline = time.monotonic() + watch.time_limit
        self._session = ""
        self._recipient = Recipient()
        self._task: RunningTask | None = None
        self._revocation = last_revocation(store)
        self._shown: list[Tracked | None] = []

    def run(self, job: Job, released: Collection[str], task: RunningTask | None) -> None:
        """`released` are the fingerprints of actions that were approved after an earlier job."""
        store, self._task = self._store, task
        recorder = Recorder(store.gate().mask, store.own_secrets.values().values())
        try:
            with tempfile.TemporaryDirectory(prefix="spacekeeper-") as scratch:
                # A routine's run starts afresh, with its ledger, unless it is told of an approval.
                is_fresh = bool(self.progress.routine and not released)
                assignment = self._prepare(Path(scratch), is_fresh)
                ending = self._work(assignment, recorder, job, list(released))
        except SpaceError as error:
            ending = Ending("failed", error.message)
        except KeyboardInterrupt:
            ending = Ending("stopped")
        except Exception as error:  # Whatever went wrong, the job's work must still go back.
            ending = Ending("failed", explained(error, "job").message)
        if ending.state == "stopped" and self._is_late() and not self._has_given_up:
            limit = self._watch.time_limit
            ending = Ending("failed", f"It was stopped at its time limit of {limit:g} seconds.")
        self._remember(recorder.session)
        stopped = "held" if self._has_given_up else "cancelled"
        self._report(
            phase="handing_back",
            steps=recorder.steps(),
            ending=stopped if ending.state == "stopped" else ending.state,
            error=store.gate().mask(ending.error),
            tokens=ending.tokens,
        )

    def _prepare(self, scratch: Path, is_fresh: bool) -> Assignment:
        store, profile, thread, desk = self._store, self._profile, self._thread, self._desk
        folder = self.progress.project
        self._recipient = Recipient(
            Projects(store).of(folder), Path(folder) if folder else None, profile.program
        )
        given = brief.build(
            store,
            self._recipient,
            desk.rendered / space_folder(store),
            request=self.progress.prompt,
        )
        for how, paths in ((receipts.GIVEN, given.given), (receipts.LISTED, given.listed)):
            receipts.note(store, profile.name, self.progress.session, how, paths)
        tally.add(store.root, self._recipient.project, tally.CHARACTERS, len(given.text))
        threads, mask = Threads(store), store.own_secrets.mask
        told = given.text + context.instructions(
            profile, thread, threads.goal(thread.name), desk.rendered
        )
        told += context.routine(store, self.progress.routine)
        self._render(told)
        acknowledge(store, profile.name, given.given)
        said = [] if is_fresh else threads.messages(thread.name)
        earlier = [message for message in said if message.path != self.progress.about]
        session = "" if is_fresh else desk.load().sessions.get(self._conversation, "")
        news = context.missed(earlier, f"agent:{profile.name}") if session else ""
        return Assignment(
            prompt=self.progress.prompt,
            context=mask(told + news),
            folder=Path(self.progress.project or desk.rendered),
            rendered=desk.rendered,
            scratch=scratch,
            command=profile.command,
            session=session,
            recap=mask(context.recap(earlier)),
            environment={
                "SPACEKEEPER_SPACE": str(store.root),
                "SPACEKEEPER_AGENT": profile.name,
                "SPACEKEEPER_JOB": self.progress.job,
                "SPACEKEEPER_THREAD": thread.name,
                "SPACEKEEPER_ROUTINE": self.progress.routine,
                FOLDER_VARIABLE: self.progress.project,
            },
            secrets=store.own_secrets.values() if Profiles(store).gets_secrets(profile) else {},
            mcp_command=(*PROGRAM, "mcp", f"--space={store.root}", f"--agent={profile.name}"),
        )

    def _render(self, told: str) -> None:
        store, desk = self._store, self._desk
        with closing(Manifest(desk.rendered)) as manifest:
            differences = manifest.differences()
            if differences.found and not manifest.note("unfinished"):
                strays = Inspection(store, manifest, self._thread)
                strays.take_strays(differences)
                self._report(rejected=tuple(strays.rejected.values()))
                set_aside(store, self.progress.job, desk.rendered, strays.rejected)
            view = context.view_for(store, self._thread, self._profile.name, told)
            view = replace(view, routine=self.progress.routine)
            render.render(store, manifest, view, differences)
        self._report(phase="working", has_begun=True)

    def _work(
        self, assignment: Assignment, recorder: Recorder, job: Job, released: list[str]
    ) -> Ending:
        if self._must_stop():
            return Ending("stopped")
        with ThreadPoolExecutor(1, "agent") as pool:
            running = pool.submit(PROGRAMS[self._profile.program].run, assignment, recorder)
            try:
                while not wait([running], _TICK).done:
                    self._tend(recorder, job, released)
            finally:
                # Also on Ctrl+C or a fault of ours: leaving the pool waits for the agent to end.
                recorder.must_stop = True
        self._take_requests(recorder, job, [])
        return running.result()

    def _tend(self, recorder: Recorder, job: Job, released: list[str]) -> None:
        self._take_requests(recorder, job, released)
        self._answer_requests()
        self._follow_thread()
        self._has_given_up |= any(time.monotonic() > limit for _, _, limit in self._waiting)
        self._has_given_up |= bool(self._waiting) and (self._watch.is_closing() or self._is_late())
        if self._has_given_up or self._must_stop():
            recorder.must_stop = True
        phase = "stopping" if recorder.must_stop else "held" if self._waiting else "working"
        if (steps := recorder.news()) is not None:
            self.progress = replace(self.progress, steps=steps)
            self._watch.on_progress(self.progress)
        if phase != self.progress.phase:
            self._report(phase=phase)
        elif self._saved is not self.progress and time.monotonic() > self._next_save:
            self._save()
        self._remember(recorder.session)

    def _follow_thread(self) -> None:
        names = (CHECKLIST, GOAL, DESCRIPTION)
        files = [self._store.cache.file(f"{self._thread.path}/{name}") for name in names]
        if files != self._shown and (thread := Threads(self._store).find(self._thread.id)):
            self._shown = files
            refresh_thread_files(self._store, thread)

    def _must_stop(self) -> bool:
        if self._task and self._task.was_moved():
            return True
        return self._watch.is_closing() or self._is_late() or self._desk.stop_request.exists()

    def _is_late(self) -> bool:
        return time.monotonic() > self._deadline

    def _take_requests(self, recorder: Recorder, job: Job, released: list[str]) -> None:
        for request, answer in recorder.take_requests():
            if self._is_guarded(request.command):
                if answer.set_running_or_notify_cancel():
                    answer.set_result(False)
            elif fingerprint(request) in released and answer.set_running_or_notify_cancel():
                released.remove(fingerprint(request))
                answer.set_result(True)
            else:
                held = self._held.hold(self._thread, job, request)
                self._waiting.append((held, answer, time.monotonic() + self._watch.patience))
                self._watch.on_held(held)

    def _is_guarded(self, command: str) -> bool:
        """Only a connected project has hooks. Elsewhere a guard acts when approval is asked."""
        triggers = triggers_for(self._store, self._recipient) if command else []
        guards = [t["path"] for t in triggers if t["guard"] and matching(t["when"], command)]
        if guards:
            agent, moment = self._profile.name, shorten(self._store.shown(command), 200)
            receipts.note(
                self._store, agent, self.progress.session, receipts.STOPPED, guards, moment=moment
            )
            tally.add(self._store.root, self._recipient.project, tally.STOPPED, 1)
        return bool(guards)

    def _answer_requests(self) -> None:
        for entry in tuple(self._waiting):
            held, answer, _ = entry
            decision = self._held.answer(held.id)
            if answer.cancelled() or decision is not None:
                self._waiting.remove(entry)
            if decision is not None and answer.set_running_or_notify_cancel():
                self._held.forget(held.id)
                answer.set_result(decision)

    @property
    def _conversation(self) -> str:
        """Programs file a conversation under its folder, so another folder begins another.

        So does revoking a share, which a resumed conversation would hand to the model again.
        """
        return f"{self._profile.fingerprint} {self.progress.project}{self._revocation}"

    def _remember(self, session: str) -> None:
        if session != self._session:
            state = self._desk.load()
            state.sessions[self._conversation] = self._session = session
            self._desk.save(state)

    def _report(self, **changes: Any) -> None:
        self.progress = replace(self.progress, **changes)
        self._save()
        self._watch.on_progress(self.progress)

    def _save(self) -> None:
        self.progress.save(self._desk.running)
        self._saved, self._next_save = self.progress, time.monotonic() + _SECONDS_BETWEEN_SAVES
