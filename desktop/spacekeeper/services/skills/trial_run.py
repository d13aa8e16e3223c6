"""One side of one case: an agent at work in a folder that is thrown away afterwards."""

import os
import tempfile
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from pathlib import Path

from spacekeeper.adapters.agents.assignment import Assignment, Ending, Request
from spacekeeper.adapters.agents.catalog import PROGRAMS
from spacekeeper.base.system.disk import signature
from spacekeeper.base.system.log import explained
from spacekeeper.base.text.codec import decode, encode
from spacekeeper.records.roster.profile import Profile
from spacekeeper.records.skills.assessment import Files
from spacekeeper.records.skills.cases import Case
from spacekeeper.records.skills.hidden import readable
from spacekeeper.records.skills.sources.tree import is_junk
from spacekeeper.services.runner.loaded_skills import skills_loaded_in
from spacekeeper.services.runner.profiles import Profiles
from spacekeeper.services.runner.recorder import Recorder
from spacekeeper.services.skills.results import Run
from spacekeeper.store.core.kinds import SKILL_FILE
from spacekeeper.store.core.store import Store

TIME_LIMIT = 300
_TICK = 0.05
_MOST_FILES, _MOST_TEXTS = 200, 20
_LONGEST_TEXT, _LONGEST_REPLY = 20_000, 100_000


@dataclass(frozen=True)
class TrialWatch:
    """How the door that started a trial follows it. Its calls come on the trial's thread."""

    on_run: Callable[[str, int, int], object] = lambda _doing, _done, _total: None
    # It decides, now or later, what the agent will not do without a person's word.
    on_request: Callable[[Request, Future[bool]], object] = lambda _, answer: decide(answer, False)
    on_result: Callable[[], object] = lambda: None
    is_cancelled: Callable[[], bool] = lambda: False
    time_limit: float = TIME_LIMIT  # Seconds for each run, and as many for its requests to wait.


def decide(answer: Future[bool], is_approved: bool) -> None:
    """Unless the agent has stopped waiting."""
    if not answer.done() and answer.set_running_or_notify_cancel():
        answer.set_result(is_approved)


class TrialRun:
    """It has no tool of ours, no memory and no space, so nothing of it can go back."""

    def __init__(
        self, store: Store, profile: Profile, name: str, case: Case, watch: TrialWatch
    ) -> None:
        self._store, self._profile, self._name = store, profile, name
        self._case, self._watch = case, watch
        self._mask = store.gate().mask
        self._recorder = Recorder(self._mask, store.own_secrets.values().values())
        self._asked: list[tuple[Request, Future[bool]]] = []
        self._worked = self._waited = 0.0

    def run(self, skills: Mapping[str, Files], inputs: Mapping[str, bytes]) -> Run:
        """`skills` are those that the agent finds, with or without the one that is tried."""
        prefix = "spacekeeper-trial-"
        with tempfile.TemporaryDirectory(prefix=prefix, ignore_cleanup_errors=True) as top:
            folder = Path(top).resolve() / "work"
            try:
                assignment = self._prepare(folder, skills, inputs)
            except OSError as error:
                return Run(error=self._mask(f"Its folder could not be filled: {error}."))
            given = _files_in(folder)
            ending = self._work(assignment)
            made = [path for path, now in _files_in(folder).items() if given.get(path) != now]
            texts = {self._mask(path): self._text(folder / path) for path in made[:_MOST_TEXTS]}
        steps = self._recorder.steps()
        said = "\n\n".join(s.text.strip("\n") for s in steps if not s.title and s.text.strip())
        run = Run(
            # Each side has a folder of its own, which is no difference between them.
            reply=self._mask(said.replace(f"{folder}{os.sep}", ""))[:_LONGEST_REPLY],
            files=tuple(map(self._mask, made[:_MOST_FILES])),
            seconds=round(self._worked, 2),
            tokens=ending.tokens,
            texts={path: text for path, text in texts.items() if text},
            refused=tuple(self._mask(r.title) for r, answer in self._asked if _is_no(answer)),
            loaded=self._name in skills_loaded_in(steps),
        )
        if ending.state == "done" or (run.loaded and self._case.should_trigger is not None):
            return run
        late = f"It was stopped at its time limit of {self._watch.time_limit:g} seconds."
        return replace(
            run,
            error=late if ending.state == "stopped" else self._mask(ending.error or "It failed."),
        )

    def _prepare(
        self, folder: Path, skills: Mapping[str, Files], inputs: Mapping[str, bytes]
    ) -> Assignment:
        profile, scratch = self._profile, folder.with_name("scratch")
        native = folder / PROGRAMS[profile.program].skills_folder
        for place in (folder, scratch):
            place.mkdir()
        for path, content in inputs.items():
            _put(folder / path, content)
        for top in (folder / "skills", native):
            for name, files in skills.items():
                for file in files.values():
                    _put(top / name / file.path, file.data, runs=file.executable)
        told = [profile.instructions]
        if inputs:
            told.append(f"The request's files are in your working folder: {', '.join(inputs)}")
        if self._name in skills and self._case.should_trigger is None:
            told.append(f"Follow this skill. Its files are in {native / self._name}.")
            told.append(decode(skills[self._name][SKILL_FILE].data))
        context = self._store.own_secrets.mask("\n\n".join(filter(None, told)))
        if profile.program == "command":  # That is the one file that most commands read.
            _put(folder / "AGENTS.md", encode(context))
        gets_secrets = Profiles(self._store).gets_secrets(profile)
        return Assignment(
            prompt=self._mask(self._case.prompt),
            context=context,
            folder=folder,
            rendered=folder,
            scratch=scratch,
            command=profile.command,
            session="",
            recap="",
            # Our commands then find no space, and our hooks stay silent.
            environment={
                "SPACEKEEPER_SPACE": str(folder),
                "SPACEKEEPER_AGENT": profile.name,
                "SPACEKEEPER_BACKGROUND": "1",
            },
            secrets=self._store.own_secrets.values() if gets_secrets else {},
            mcp_command=(),
        )

    def _work(self, assignment: Assignment) -> Ending:
        recorder = self._recorder
        with ThreadPoolExecutor(1, "agent") as pool:
            running = pool.submit(PROGRAMS[self._profile.program].run, assignment, recorder)
            try:
                while not (running.done() or recorder.must_stop):
                    self._tend(running)
            finally:
                # Also on Ctrl+C: leaving the pool waits for the agent to end.
                recorder.must_stop = True
        error = running.exception()
        return Ending("failed", explained(error, "trial").message) if error else running.result()

    def _tend(self, running: Future[Ending]) -> None:
        recorder, watch, start = self._recorder, self._watch, time.monotonic()
        is_trigger, requests = self._case.should_trigger is not None, recorder.take_requests()
        self._asked += requests
        for request, answer in requests:
            if is_trigger:  # The work itself is not wanted.
                decide(answer, False)
            else:
                watch.on_request(Request(*map(self._mask, request)), answer)
        is_held = bool(requests) or not all(answer.done() for _, answer in self._asked)
        wait([running], _TICK)
        if is_held:
            self._waited += time.monotonic() - start
        else:
            self._worked += time.monotonic() - start
        is_answered = is_trigger and self._name in skills_loaded_in(recorder.news() or ())
        is_late = max(self._worked, self._waited) > watch.time_limit
        recorder.must_stop = is_answered or is_late or watch.is_cancelled()

    def _text(self, file: Path) -> str:
        try:
            with file.open("rb") as stream:
                # Masked first, as a secret that is cut in two is no longer found.
                return self._mask(readable(stream.read(4 * _LONGEST_TEXT)))[:_LONGEST_TEXT]
        except OSError:
            return ""


def _is_no(answer: Future[bool]) -> bool:
    return not answer.done() or answer.cancelled() or not answer.result()


def _put(file: Path, content: bytes, *, runs: bool = False) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content)
    file.chmod(0o755 if runs else 0o644)


def _files_in(top: Path) -> dict[str, str]:
    """Plain files only: a link could lead to anything of the person's."""
    found = {}
    for folder, inner, names in os.walk(top):
        inner[:] = sorted(name for name in inner if not is_junk(name))
        for file in (Path(folder, name) for name in sorted(names)):
            if not file.is_symlink() and os.path.isfile(file):
                found[file.relative_to(top).as_posix()] = signature(file.stat())
    return found
