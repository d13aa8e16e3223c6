"""The commands around learning: `learn`, `job` and `model`."""

from __future__ import annotations

import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from spacekeeper.cli import inbox
from spacekeeper.cli.commands import (
    Answer,
    Arguments,
    Commands,
    arg,
    done,
    flag,
    secret_of,
    written,
)
from spacekeeper.errors import SpaceError
from spacekeeper.text.lines import counted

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


@commands.in_space(
    "model set",
    arg(
        "kind",
        "leave it out for an OpenAI-compatible --url",
        nargs="?",
        default="openai",
        choices=("builtin", "local", "openai", "anthropic", "none"),
    ),
    arg(
        "file",
        "for local: a GGUF file instead of the default",
        metavar="FILE",
        nargs="?",
        default="",
    ),
    arg("--url", "the service's address", default=""),
    arg("--name", "the model's name there", default=""),
    flag("--key", "ask for a key, or read it from standard input, and keep it in the keyring"),
)
def model_set(space: Space, arguments: Arguments) -> Answer:
    """Choose the background model, and download it if need be."""
    from spacekeeper.models.base import ModelChoice

    choice = ModelChoice(arguments.kind, arguments.url, arguments.name, arguments.file)
    key = secret_of("Key: ") if arguments.key else ""
    outcome = space.model.set(None if arguments.kind == "none" else choice, key)
    download(space, arguments)
    lines = [f"Background model: {space.model.label or 'none'}."]
    if arguments.kind == "builtin":
        lines.append("It is basic; a language model finds more and errs less.")
    if waiting := sum(job.is_waiting for job in space.jobs.list()):
        lines.append(f"`spacekeeper learn` reads the {counted(waiting, 'job')} in the queue.")
    return Answer(written(outcome, "").data, "\n".join(lines))


@commands.in_space("model show")
def model_show(space: Space, _arguments: Arguments) -> Answer:
    """Print the background model, what holds it back, and today's tokens."""
    obstacles = space.learning.obstacles()
    spent, cap = space.jobs.tokens_today(), space.config.get("model.daily_tokens")
    data = {
        "model": space.model.label or None,
        "obstacles": [{"code": error.code, "message": error.message} for error in obstacles],
        "tokens_today": spent,
        "daily_tokens": cap,
    }
    lines = [space.model.label, f"{spent:,} of {cap:,} tokens spent today."]
    return Answer(data, "\n".join([*lines, *(error.message for error in obstacles)]).strip())


@commands.in_space("model test")
def model_test(space: Space, _arguments: Arguments) -> Answer:
    """Have the background model read a two-line job."""
    trial = space.model.test()
    lines = [f"{trial.model} answered in {trial.seconds:.1f} s, using {trial.tokens:,} tokens."]
    lines += (f"It would keep: {text}" for text in trial.found)
    warnings = (trial.warning,) if trial.warning else ()
    return Answer({"ok": True, **asdict(trial)}, "\n".join(lines), warnings)


@commands.in_space("model trust")
def model_trust(space: Space, _arguments: Arguments) -> Answer:
    """Allow the model that space.toml names, after it was set outside this app."""
    space.model.trust()
    return done("model", f"Trusted: {space.model.label or 'no model'}.")


@commands.anywhere("model find")
def model_find(_arguments: Arguments) -> Answer:
    """Look for Ollama and LM Studio on their usual ports."""
    from spacekeeper.models.discovery import find_local_servers

    servers = find_local_servers()
    lines = (f"{s.program}: --url {s.url} --name {name}" for s in servers for name in s.models)
    return Answer(list(map(asdict, servers)), "\n".join(lines) or "Neither offers a model.")


def download(space: Space, arguments: Arguments) -> None:
    def show(size: int, total: int) -> None:
        end = "\n" if size >= total else ""
        print(
            f"\rDownloading: {size / 1e6:,.0f} of {total / 1e6:,.0f} MB", end=end, file=sys.stderr
        )

    space.model.download(show if sys.stderr.isatty() and not arguments.json else None)


def _job_line(job: Job) -> str:
    return f"{job.id}  {job.state}  {job.tokens:,} tokens  {job.title}  {job.error}".rstrip()
