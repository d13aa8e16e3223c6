"""The commands around learning: `learn` and `job`."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from spacekeeper.cli import inbox
from spacekeeper.cli.commands import (
    Answer,
    Arguments,
    Commands,
    arg,
)
from spacekeeper.errors import SpaceError

if TYPE_CHECKING:
    from spacekeeper.learning.jobs import Job
    from spacekeeper.learning.learning import Learned
    from spacekeeper.space import Space

commands = Commands()
REMEDIES = {
    "no_model": "Choose one with `spacekeeper model set`.",
    "untrusted": "If it is yours, run `spacekeeper model trust`.",
    "not_downloaded": "`spacekeeper model set local` downloads it.",
    "switched_off": "`spacekeeper config set memory.save_after_job true` turns it on.",
    "daily_cap": "The setting is model.daily_tokens.",
}
_JOB = arg("id", "a job's id", metavar="ID")


@commands.in_space(
    "learn",
    arg("transcript", "without one, the queue is read", metavar="TRANSCRIPT", nargs="?", type=Path),
)
def learn(space: Space, arguments: Arguments) -> Answer:
    """Have the background model read a finished job and propose what to keep."""
    if arguments.transcript:
        return answer(space.learning.learn(arguments.transcript))
    space.actor.require_person("read the queue")
    answers = list(map(answer, read := space.learning.read_queue()))
    for learned in read:
        if learned.job.error:
            raise SpaceError(learned.job.error_code, f"{learned.job.title}: {learned.job.error}")
    data = {
        key: [item for a in answers for item in a.data[key]] for key in ("proposals", "dropped")
    }
    return Answer(data, "\n\n".join(a.text for a in answers) or "No job is waiting.")


def answer(learned: Learned) -> Answer:
    job = learned.job
    data = {
        "proposals": list(map(inbox.data_of, learned.proposals)),
        "dropped": list(map(asdict, learned.dropped)),
        "job": job.id,
        "run": job.run,
        "tokens": job.tokens,
    }
    lines = [
        f"Read “{job.title}” with {job.model}"
        + (f", {job.tokens:,} tokens." if job.tokens else ".")
    ]
    lines += (
        map(inbox.text_for, learned.proposals) if learned.proposals else ["Nothing worth keeping."]
    )
    lines += (f"Dropped “{item.text}”: {item.reason}" for item in learned.dropped)
    return Answer(data, "\n".join(lines))


@commands.in_space("job list")
def job_list(space: Space, _arguments: Arguments) -> Answer:
    """List jobs, newest first."""
    jobs = list(map(space.jobs.shown, space.jobs.list()))
    return Answer(list(map(asdict, jobs)), "\n".join(map(_job_line, jobs)) or "No jobs.")


@commands.in_space("job show", _JOB)
def job_show(space: Space, arguments: Arguments) -> Answer:
    """Print what reading a job gave."""
    job = space.jobs.shown(space.jobs.get(arguments.id))
    lines = [_job_line(job), job.run, *(f"Proposed “{title}”" for title in job.proposed)]
    lines += (f"Dropped “{item.text}”: {item.reason}" for item in job.dropped)
    return Answer(asdict(job), "\n".join(lines))


@commands.in_space("job retry", _JOB)
def job_retry(space: Space, arguments: Arguments) -> Answer:
    """Read on in a job that failed or waits."""
    space.actor.require_person("retry a job")
    return answer(space.learning.read(arguments.id))


def _job_line(job: Job) -> str:
    return f"{job.id}  {job.state}  {job.tokens:,} tokens  {job.title}  {job.error}".rstrip()
