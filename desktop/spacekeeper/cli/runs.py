"""The commands that run jobs."""

from __future__ import annotations

import signal
import sys
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import TYPE_CHECKING

from spacekeeper.base.errors import SpaceError
from spacekeeper.cli import past_jobs
from spacekeeper.cli.arguments import arg, count, text_arg
from spacekeeper.cli.commands import Answer, Arguments, Commands, written
from spacekeeper.cli.past_jobs import JOB
from spacekeeper.cli.terminal import agrees, tell
from spacekeeper.space import Space

if TYPE_CHECKING:
    from spacekeeper.records.jobs.jobs import Job
    from spacekeeper.services.runner.held import HeldAction
    from spacekeeper.services.runner.progress import Watch

    Start = Callable[[Watch], Job | str]

commands = Commands()
_PATIENCE = 600
WAIT = arg(
    "--wait",
    f"seconds that a held action waits before the job ends ({_PATIENCE})",
    metavar="SECONDS",
    type=count,
    default=_PATIENCE,
)
_FAILURES = {"failed": "job_failed", "cancelled": "cancelled"}


@commands.in_space(
    "job run",
    text_arg("prompt", "the request"),
    arg("--agent", "by default the thread's, or the space's only one", metavar="NAME"),
    arg("--thread", "follow up in this thread", metavar="NAME", default=""),
    arg("--project", "a folder for the thread's jobs to work in", metavar="DIR"),
    WAIT,
)
def run(space: Space, arguments: Arguments) -> Answer:
    """Have an agent do a job, and wait for it."""
    prompt, thread, project = arguments.prompt, arguments.thread, arguments.project
    agent = arguments.agent or space.runner.usual_agent(thread)
    return attend(
        space,
        arguments,
        lambda watch: space.runner.run(prompt, agent, thread, project=project, watch=watch),
    )


@commands.in_space("job rerun", JOB, WAIT)
def rerun(space: Space, arguments: Arguments) -> Answer:
    """Give a job's request to its agent again."""
    return attend(space, arguments, lambda watch: space.runner.retry(arguments.id, watch=watch))


@commands.in_space("job cancel", JOB)
def cancel(space: Space, arguments: Arguments) -> Answer:
    """Stop a running job. What it has changed still goes back."""
    job = space.runner.cancel(arguments.id)
    return Answer(past_jobs.data_of(job) | {"status": "applied"}, f"The job is {job.state}.")


@commands.in_space("job keep", JOB, arg("path", "as `job show` lists it"))
def keep(space: Space, arguments: Arguments) -> Answer:
    """Keep a job's rejected file as an artifact."""
    return written(space.runner.keep(arguments.id, arguments.path), "Kept as")


@commands.in_space("job resume", WAIT)
def resume(space: Space, arguments: Arguments) -> Answer:
    """Resume the threads whose held actions were approved after their jobs ended."""
    space.actor.require_person("resume a thread")
    ids = [held.id for held in space.runner.resumable()]
    return resumed(space, arguments, ids, Answer({"status": "applied", "jobs": []}, ""))


def resumed(space: Space, arguments: Arguments, ids: Collection[str], so_far: Answer) -> Answer:
    """`so_far`, with the jobs that tell agents of the approvals that they stopped waiting for."""
    jobs, texts, warnings = [], [so_far.text], list(so_far.warnings)
    for held in space.runner.resumable():
        try:
            if held.id in ids:
                answer = _resume(space, arguments, held)
                jobs.append(answer.data)
                texts.append(answer.text)
                warnings += answer.warnings
        except SpaceError as error:
            warnings.append(f"The thread was not resumed. {error.message}")
    data = so_far.data | {"jobs": jobs, "warnings": warnings}
    return Answer(data, "\n\n".join(filter(None, texts)) or "Nothing to resume.", warnings)


def attend(space: Space, arguments: Arguments, start: Start) -> Answer:
    """Run a job, and then learn from it. The check-in has no job, only its report."""
    from spacekeeper.services.runner.progress import Watch

    warnings: list[str] = []
    watch = Watch(on_warning=warnings.append, patience=getattr(arguments, "wait", _PATIENCE))
    if not arguments.json:
        watch = replace(watch, on_held=lambda held: _tell_of(space, held))
    # Being told to end stops the job as Ctrl+C does, so that its work still goes back.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(job := start(watch), str):
        report = {"status": "applied", "state": "done", "answer": job, "warnings": warnings}
        return Answer(report, job, warnings)
    if job.is_waiting and job.state != "cancelled" and not space.model.obstacles():
        try:
            job = space.learning.read(job.id).job
        except SpaceError as error:
            warnings.append(f"It was not read for memories. {error.message}")
    reply = space.threads.reply_of(job.id)
    data = past_jobs.data_of(job) | {"answer": reply.text if reply else "", "warnings": warnings}
    if code := _FAILURES.get(job.state):
        data["error"] = {"code": code, "message": job.failure or "The job was stopped."}
    lines = [reply.text if reply else "", "", *past_jobs.ending_of(job)]
    lines += (f"Proposed “{title}”" for title in job.proposed)
    lines.append(f"Job {job.id} is {job.state}, in the thread {job.thread}: {job.run}")
    return Answer(data, "\n".join(lines).lstrip(), warnings, exit_code=1 if code else 0)


def _resume(space: Space, arguments: Arguments, held: HeldAction) -> Answer:
    return attend(space, arguments, lambda watch: space.runner.resume(held, watch=watch))


def _tell_of(space: Space, held: HeldAction) -> None:
    details = space.inbox.get(held.id).text
    tell(f"{held.agent} asks to: {held.title}\n{details}")
    if not sys.stdin.isatty():
        tell(f"`spacekeeper inbox apply {held.id}` approves it.")
    elif agrees("Approve and release?"):
        space.inbox.apply(held.id)
    else:
        space.inbox.reject(held.id)
