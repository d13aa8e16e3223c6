"""Showing text on a terminal, and asking whoever sits at it."""

import getpass
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from spacekeeper.base.errors import SpaceError
from spacekeeper.cli.commands import Arguments

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_LARGEST_INPUT = 50 * 1024 * 1024


def harmless(text: str) -> str:
    """Text in a space must not be able to steer the terminal that shows it."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def tell(text: str) -> None:
    """Beside the answer, which has standard output to itself."""
    print(harmless(text), file=sys.stderr)


def piped_text() -> str:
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
        return piped_text().rstrip("\r\n")

    return getpass.getpass(prompt)


def can_ask(arguments: Arguments) -> bool:
    return sys.stdin.isatty() and not (arguments.json or getattr(arguments, "yes", False))


def ask(question: str) -> str:
    """The end of input stops the command, as Ctrl+C does."""
    try:
        return input(f"{harmless(question)} ").strip()
    except EOFError:
        raise KeyboardInterrupt from None


def agrees(question: str) -> bool:
    return ask(f"{question} [y/N]").lower() in ("y", "yes")


def require_consent(summary: str) -> None:
    if not agrees(f"{summary}\nGo on?"):
        raise SpaceError("cancelled", "Nothing was changed.")


@contextmanager
def progress_line(arguments: Arguments) -> Iterator[Callable[[str, int, int], None]]:
    """Shows what is being done, how much and of what total, in one line that is written over."""
    shown = ""

    def show(doing: str, done: int, total: int) -> None:
        nonlocal shown
        line = f"{doing}… {done * 100 // total}%" if total else f"{doing}…"
        if line != shown and sys.stderr.isatty() and not arguments.json:
            print(f"\r{line:<{len(shown)}}", end="", file=sys.stderr, flush=True)
            shown = line

    try:
        yield show
    finally:
        if shown:
            print(f"\r{'':<{len(shown)}}\r", end="", file=sys.stderr)
