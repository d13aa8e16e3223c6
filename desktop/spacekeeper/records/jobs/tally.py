"""Counts for the report: characters given to jobs, and commands stopped. Hooks import this."""

from collections import Counter
from contextlib import suppress
from pathlib import Path

CHARACTERS, STOPPED = "characters", "stopped"


def add(space: Path, project: str, what: str, count: int) -> None:
    """One short append, so that a hook needs no lock."""
    with suppress(OSError), _file(space).open("ab") as file:
        file.write(f"{what}\t{count}\t{project.casefold()}\n".encode())


def totals(space: Path, project: str | None) -> Counter[str]:
    found = Counter[str]()
    with suppress(FileNotFoundError):
        for line in _file(space).read_text("utf-8", "replace").splitlines():
            with suppress(ValueError):
                what, count, of = line.split("\t")
                found[what] += int(count) if project is None or of == project.casefold() else 0
    return found


def _file(space: Path) -> Path:
    return space / ".space" / "tally"
