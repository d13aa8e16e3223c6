"""How a command is declared, and what it answers."""

import argparse
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from spacekeeper.base.errors import SpaceError

if TYPE_CHECKING:
    from spacekeeper.space import Space
    from spacekeeper.store.core.change import Outcome

Arguments = argparse.Namespace
_LARGEST_INPUT = 50 * 1024 * 1024


@dataclass(frozen=True)
class Answer:
    data: Any
    text: str
    warnings: tuple[str, ...] = ()
    exit_code: int = 0


@dataclass(frozen=True)
class Argument:
    name: str
    options: dict[str, Any]


@dataclass(frozen=True)
class Command:
    name: str
    help: str
    arguments: tuple[Argument, ...]
    run: Callable[..., Answer]
    needs_space: bool


def arg(name: str, help: str, **options: Any) -> Argument:
    return Argument(name, {"help": help, **options})


def flag(name: str, help: str) -> Argument:
    return arg(name, help, action="store_true")


def count(text: str) -> int:
    if (number := int(text)) < 0:
        raise ValueError(text)
    return min(number, sys.maxsize)


InSpace = Callable[["Space", Arguments], Answer]
Anywhere = Callable[[Arguments], Answer]


class Commands(list[Command]):
    """A module's commands. A handler's docstring is its line of help."""

    def in_space(self, name: str, *arguments: Argument) -> Callable[[InSpace], InSpace]:
        def declare(run: InSpace) -> InSpace:
            self.append(Command(name, run.__doc__ or "", arguments, run, needs_space=True))
            return run

        return declare

    def anywhere(self, name: str, *arguments: Argument) -> Callable[[Anywhere], Anywhere]:
        def declare(run: Anywhere) -> Anywhere:
            self.append(Command(name, run.__doc__ or "", arguments, run, needs_space=False))
            return run

        return declare


def text_of(given: str) -> str:
    """The argument itself, or standard input for `-`."""
    if given != "-":
        return given
    content = sys.stdin.buffer.read(_LARGEST_INPUT + 1)
    if len(content) > _LARGEST_INPUT:
        raise SpaceError("too_large", "Standard input holds more than 50 MB.")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise SpaceError("not_utf8", "Standard input is not UTF-8 text.") from error


def secret_of(prompt: str) -> str:
    """Never an argument, which the shell's history and the process list would keep."""
    if not sys.stdin.isatty():
        return text_of("-").rstrip("\r\n")
    import getpass

    return getpass.getpass(prompt)


def written(outcome: "Outcome", done: str) -> Answer:
    data = {"status": outcome.status, "id": outcome.id, "revision": outcome.revision}
    if outcome.status == "proposed":
        text = f"Proposed as {outcome.id}. It waits in the Inbox for a person."
    elif outcome.note:
        text = f"{outcome.note}."
    else:
        text = f"{done} {outcome.id}" if outcome.revision else "Nothing needed changing."
    return Answer(data | {"warnings": outcome.warnings}, text, outcome.warnings)


def done(subject: str, text: str, warnings: tuple[str, ...] = ()) -> Answer:
    """The answer to a write that is no revision, as it changes nothing in the space's files."""
    data = {"status": "applied", "id": subject}
    return Answer(data | {"warnings": warnings} if warnings else data, text, warnings)
