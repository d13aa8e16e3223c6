"""Parsing a command line, running its command, and printing the answer."""

import argparse
import io
import json
import os
import sys
from collections.abc import Iterator, Sequence
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any, NoReturn

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.program import VERSION
from spacekeeper.base.text.lines import counted
from spacekeeper.base.text.plain_data import plain
from spacekeeper.cli import launch, learning
from spacekeeper.cli.commands import Answer, Arguments, Command
from spacekeeper.cli.terminal import harmless, piped_text, tell
from spacekeeper.space import Space
from spacekeeper.store.secrets.gate import shown_message

# In the order of the help.
_MODULES = (
    *("setup", "launch", "spaces", "search", "workspace", "memory", "skills", "skill_transfer"),
    *("skill_trials", "inbox"),
    *("shares", "learning", "model", "secrets", "imports", "profiles", "threads", "team", "runs"),
    *("tasks", "knowledge", "routines", "past_jobs", "connections", "mcp", "sync"),
)
GROUPS = {
    "config": "Read and change the space's settings.",
    "memory": "Add, find and change memories.",
    "file": "Read and change any file of the space.",
    "skill": "Install, edit and review skills.",
    "share": "Share documents and links with the team.",
    "inbox": "Review what waits for a person.",
    "model": "Choose and test the background model.",
    "agent": "Add the agents that can be given jobs.",
    "thread": "Start and read threads.",
    "team": "Form the team, and change its roster.",
    "learning": "Propose, promote and revert the learnings of team memory.",
    "decision": "Record decisions, and see what waits for one.",
    "job": "Run jobs, and see past ones.",
    "task": "Add, change and confirm the board's tasks.",
    "record": "Write in the work record.",
    "knowledge": "Read, correct and trim the work record.",
    "routine": "Add and run prompts on a schedule.",
    "remote": "Choose where this machine syncs the space to.",
    "secret": "Name the space's own secrets.",
    "quarantine": "Settle files that held a secret.",
}
_INTERRUPTED = 130


class _UsageError(Exception):
    pass


class _Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        self.print_usage(sys.stderr)
        raise _UsageError(message)

    def _parse_optional(self, word: str) -> Any:
        # A query may start with a dash, as the name of a flag does.
        if self.prog.endswith(" search") and word.split("=")[0] not in self._option_string_actions:
            return None
        # Front matter starts with dashes, and no option starts with three.
        if word.startswith("---"):
            return None
        return super()._parse_optional(word)


def commands() -> Iterator[Command]:
    """Each module is loaded only when it is reached."""
    for name in _MODULES:
        yield from import_module(f"{__package__}.{name}").commands


def run(words: Sequence[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    as_json, during = "--json" in words, "command"
    try:
        words = _with_default_command(words)
        arguments = _parser(words).parse_args(words)
        during = f"command {arguments.command.name}"
        answer = _answer(arguments.command, arguments)
    except _UsageError as error:
        return _fail(SpaceError("usage", str(error)), as_json, exit_code=2)
    except UnicodeError:
        return _fail(SpaceError("not_utf8", "An argument is not UTF-8 text."), as_json)
    except KeyboardInterrupt:
        return _INTERRUPTED
    except Exception as error:
        from spacekeeper.base.system.log import explained

        return _fail(explained(error, during), as_json)
    _show(answer, as_json)
    return answer.exit_code


def _answer(command: Command, arguments: Arguments) -> Answer:
    for name in (each.name.lstrip("-") for each in command.arguments if each.may_be_piped):
        if getattr(arguments, name) == "-":
            setattr(arguments, name, piped_text())
    if not command.needs_space:
        return command.run(arguments)

    folder = launch.find_space(arguments)
    if folder is None:
        raise launch.no_space_here()
    with Space.open(folder) as space:
        with space.secrets.masking_errors():
            answer = command.run(space, arguments)
        if command.name.endswith("search") and space.meaning.note:
            tell(f"Note: {space.meaning.note}")
        mentions_problems = space.actor.is_person and not arguments.json and command.name != "check"
        if mentions_problems and (problems := space.health.report().problems):
            tell(f"This space has {counted(len(problems), 'problem')}; see `check`.")
        if mentions_problems and (sync := space.sync.status()).error and sync.is_automatic:
            tell(f"{sync.warning or 'Sync is failing.'} See `remote show`.")
        return answer


def _with_default_command(words: Sequence[str]) -> list[str]:
    """`spacekeeper` alone, or with a folder, opens the window."""
    plain_words = {word for word in words if os.sep not in word}
    is_named = plain_words and any(c.name.split()[0] in plain_words for c in commands())
    if is_named or {"-h", "--help", "--version"}.intersection(words):
        return list(words)
    is_open = not words or words[0].startswith("-") or Path(words[0]).is_dir() or os.sep in words[0]
    return ["open", *words] if is_open else list(words)


def _parser(words: Sequence[str]) -> _Parser:
    """Of the command that the words begin with, if they do, as building all takes long."""
    parser = _Parser(prog="spacekeeper", description="With no command, opens the window.")
    parser.add_argument("--version", action="version", version=f"spacekeeper {VERSION}")
    _add_common(parser, top=True)
    levels = {"": parser.add_subparsers(required=True, metavar="COMMAND")}
    named = (c for c in commands() if c.name.split() in (list(words[:1]), list(words[:2])))
    for command in [*islice(named, 1)] or commands():
        group, _, name = command.name.rpartition(" ")
        if group not in levels:
            branch = levels[""].add_parser(group, help=GROUPS[group], description=GROUPS[group])
            levels[group] = branch.add_subparsers(required=True, metavar="COMMAND")
        leaf = levels[group].add_parser(name, help=command.help, description=command.help)
        for argument in command.arguments:
            leaf.add_argument(argument.name, **argument.options)
        _add_common(leaf, top=False)
        leaf.set_defaults(command=command)
    return parser


def _add_common(parser: argparse.ArgumentParser, *, top: bool) -> None:
    # A command's own default would wipe out a value given before the command.
    unset = None if top else argparse.SUPPRESS
    parser.add_argument("--space", metavar="DIR", default=unset, help="the space's folder")
    parser.add_argument("--json", action="store_true", default=unset, help="print one JSON value")


def _show(answer: Answer, as_json: bool) -> None:
    try:
        if as_json:
            print(json.dumps(plain(answer.data)))
        elif answer.text:
            print(harmless(answer.text))
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    for warning in () if as_json else answer.warnings:
        tell(f"Warning: {warning}")


def _fail(error: SpaceError, as_json: bool, exit_code: int = 1) -> int:
    message = f"{shown_message(error)} {learning.why_an_agent(error)}".rstrip()
    if as_json:
        print(json.dumps({"error": {"code": error.code, "message": message}}))
    else:
        hint = learning.REMEDIES.get(error.code, "")
        tell(f"spacekeeper: {message} {hint}".rstrip())
    return exit_code
