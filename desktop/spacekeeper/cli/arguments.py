"""How an argument is declared, and those that many commands share."""

import sys
from dataclasses import dataclass, replace
from typing import Any


@dataclass(frozen=True)
class Argument:
    name: str
    options: dict[str, Any]
    may_be_piped: bool = False


def arg(name: str, help: str, **options: Any) -> Argument:
    if not (name.startswith("-") or "choices" in options):
        options.setdefault("metavar", name.upper())
    return Argument(name, {"help": help, **options})


def text_arg(name: str, help: str, **options: Any) -> Argument:
    """Given as `-`, it is read from standard input before the command runs."""
    return replace(arg(name, f"{help}, or - for standard input", **options), may_be_piped=True)


def flag(name: str, help: str) -> Argument:
    return arg(name, help, action="store_true")


def count(text: str) -> int:
    if (number := int(text)) < 0:
        raise ValueError(text)
    return min(number, sys.maxsize)


def limit(default: int | None = None) -> Argument:
    help = f"the most to list ({default})" if default else "the most to list"
    return arg("--limit", help, metavar="N", type=count, default=default)


TEXT = text_arg("text", "the text")
QUERY = text_arg("query", "words, or a question")
NOTE = text_arg("--note", "why, for the log", default="")
PLACE = arg("to", "User, Agent, or another space's name or folder", metavar="PLACE")
