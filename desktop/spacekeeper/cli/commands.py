"""How a command is declared, and what it answers."""

import argparse
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from spacekeeper.base.text.plain_data import fields
from spacekeeper.cli.arguments import Argument
from spacekeeper.space import Space
from spacekeeper.store.core.change import Outcome

Arguments = argparse.Namespace


@dataclass(frozen=True)
class Answer:
    """What a command prints: `data` with --json, its records as objects, and otherwise `text`."""

    data: Any
    text: str
    warnings: Sequence[str] = ()
    exit_code: int = 0


@dataclass(frozen=True)
class Command:
    name: str
    help: str
    arguments: tuple[Argument, ...]
    run: Callable[..., Answer]
    needs_space: bool


InSpace = Callable[[Space, Arguments], Answer]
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


def listed(data: Iterable[object], lines: Iterable[str], when_empty: str = "") -> Answer:
    return Answer(list(data), "\n".join(lines) or when_empty)


def written(outcome: Outcome, done: str = "") -> Answer:
    if outcome.status == "proposed":
        text = f"Proposed as {outcome.id}. It waits in the Inbox for a person."
    elif outcome.note:
        text = f"{outcome.note}."
    else:
        text = f"{done} {outcome.id}" if outcome.revision else "Nothing needed changing."
    return Answer(fields(outcome, "status", "id", "revision", "warnings"), text, outcome.warnings)


def as_logged(space: Space, outcome: Outcome) -> Answer:
    """As `written`, in the words of the log."""
    said = outcome.note or space.workspace.reason_of(outcome.revision)
    return written(replace(outcome, note=said))


def done(subject: object, text: str, warnings: Sequence[str] = (), **facts: object) -> Answer:
    """The answer to a write that is no revision, as it changes nothing in the space's files."""
    data = facts | {"status": "applied", "id": subject, "warnings": warnings}
    return Answer(data, text, warnings)
