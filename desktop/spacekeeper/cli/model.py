"""The `model` commands: choosing and trying the background model."""

from dataclasses import replace
from functools import partial

from spacekeeper.adapters.models.kinds import KINDS, KINDS_WITH_KEYS, OWN_AGENTS, PLAN_NOTE
from spacekeeper.base.text.lines import counted
from spacekeeper.base.text.plain_data import fields
from spacekeeper.cli.arguments import arg, flag
from spacekeeper.cli.commands import Answer, Arguments, Commands, done, listed, written
from spacekeeper.cli.terminal import progress_line, secret_of
from spacekeeper.space import Space

commands = Commands()


@commands.in_space(
    "model set",
    arg(
        "kind",
        "leave it out for an OpenAI-compatible --url",
        nargs="?",
        default="openai",
        choices=(*KINDS, "none"),
    ),
    arg("file", "for local: a GGUF file instead of the default", nargs="?", default=""),
    arg("--url", "the service's address", default=""),
    arg("--name", "the model's name there", default=""),
    flag("--key", "ask for a key, or read it from standard input, and keep it in the keyring"),
)
def model_set(space: Space, arguments: Arguments) -> Answer:
    """Choose the background model, and download it if need be."""
    from spacekeeper.adapters.models.base import ModelChoice

    choice = ModelChoice(arguments.kind, arguments.url, arguments.name, arguments.file)
    key = secret_of("Key: ") if arguments.key else ""
    outcome = space.model.set(None if arguments.kind == "none" else choice, key)
    download(space, arguments)
    lines = [f"Background model: {space.model.label or 'none'}."]
    if arguments.kind == "builtin":
        lines.append("It is basic; a language model finds more and errs less.")
    warnings: tuple[str, ...] = ()
    if arguments.kind in OWN_AGENTS:
        obstacle = space.model.obstacle()
        warnings = (PLAN_NOTE, obstacle.message) if obstacle else (PLAN_NOTE,)
    if waiting := sum(job.is_waiting for job in space.jobs.list()):
        lines.append(f"`spacekeeper learn` reads the {counted(waiting, 'job')} in the queue.")
    return Answer(written(replace(outcome, warnings=warnings)).data, "\n".join(lines), warnings)


@commands.in_space("model show")
def model_show(space: Space, _arguments: Arguments) -> Answer:
    """Print the background model, what holds it back, and today's tokens."""
    obstacles = space.model.obstacles()
    spent, cap = space.jobs.tokens_today(), space.config.get("model.daily_tokens")
    data = {
        "model": space.model.label or None,
        "obstacles": [fields(error, "code", "message") for error in obstacles],
        "tokens_today": spent,
        "daily_tokens": cap,
        "records": space.model.records(),
    }
    lines = [space.model.label, f"{spent:,} of {cap:,} tokens spent today."]
    lines += (f"{who}: {yes:,} applied, {no:,} rejected." for who, yes, no in space.model.records())
    return Answer(data, "\n".join([*lines, *(error.message for error in obstacles)]).strip())


@commands.in_space("model test")
def model_test(space: Space, _arguments: Arguments) -> Answer:
    """Have the background model read a two-line job."""
    trial = space.model.test()
    lines = [f"{trial.model} answered in {trial.seconds:.1f} s, using {trial.tokens:,} tokens."]
    lines += (f"It would keep: {text}" for text in trial.found)
    warnings = (trial.warning,) if trial.warning else ()
    return Answer({"ok": True, **fields(trial)}, "\n".join(lines), warnings)


@commands.in_space("model exam")
def model_exam(space: Space, _arguments: Arguments) -> Answer:
    """Have the background model read made-up jobs whose answers are known, and mark it."""
    marks = space.model.exam()
    summary = (
        f"On {marks.jobs} made-up jobs: precision {marks.precision:.0%}, "
        f"recall {marks.recall:.0%}, {marks.seconds:.1f} s, {marks.tokens:,} tokens."
    )
    lines = [
        summary,
        *(f"Wrong: {text}" for text in marks.wrong),
        *(f"Missed: {name}" for name in marks.missed),
    ]
    return Answer(fields(marks) | {"summary": summary}, "\n".join(lines))


@commands.in_space("model trust")
def model_trust(space: Space, _arguments: Arguments) -> Answer:
    """Allow the model that space.toml names, after it was set outside this app."""
    space.model.trust()
    return done("model", f"Trusted: {space.model.label or 'no model'}.")


@commands.in_space(
    "model forget-key",
    arg("kind", "by default, the chosen model's", nargs="?", choices=KINDS_WITH_KEYS),
    arg("--url", "the address that the key was saved for", default=""),
)
def model_forget_key(space: Space, arguments: Arguments) -> Answer:
    """Remove a saved key from the keyring."""
    from spacekeeper.adapters.models.base import ModelChoice

    is_named = arguments.kind or arguments.url
    choice = ModelChoice(arguments.kind or "openai", arguments.url) if is_named else None
    return done("model", space.model.forget_key(choice))


@commands.anywhere("model find")
def model_find(_arguments: Arguments) -> Answer:
    """Look for Ollama and LM Studio on their usual ports."""
    from spacekeeper.adapters.models.discovery import find_local_servers

    servers = find_local_servers()
    lines = (f"{s.program}: --url {s.url} --name {name}" for s in servers for name in s.models)
    return listed(servers, lines, "Neither offers a model.")


def download(space: Space, arguments: Arguments) -> None:
    with progress_line(arguments) as show:
        space.model.download(partial(show, "Downloading"))
