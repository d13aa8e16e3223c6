"""Reading the JSON files in `.space/` and in this user's folders, any of which can be damaged.

Each reader takes `build`, which makes the value from the parsed JSON and raises if it cannot.
Each answers None for a file that is not there.
"""

import hashlib
import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import home
from spacekeeper.base.system.disk import read_if_there, write_atomically

DAMAGED_STATE = "damaged"
UNREADABLE = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError)
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")

State = TypeVar("State")


def read_derived(file: Path, build: Callable[[Any], State]) -> State | None:
    """For what is made again when it is missing: a damaged file counts as missing."""
    with suppress(*UNREADABLE):
        return _built(read_if_there(file), build)
    return None


def read_state(file: Path, build: Callable[[Any], State], loss: str) -> State | None:
    """For what it is safe to go on without: a damaged file is set aside, and is a problem.

    `loss` tells a person what went with it.
    """
    content = read_if_there(file)
    try:
        return _built(content, build)
    except UNREADABLE:
        with suppress(OSError):  # A sandboxed agent cannot; the next reader will.
            Damage.of(file, content, loss).set_aside()
        return None


def read_vital(file: Path, build: Callable[[Any], State], loss: str) -> State | None:
    """For what it is not safe to go on without: it raises until a person has seen to it."""
    content = read_if_there(file)
    try:
        return _built(content, build)
    except UNREADABLE as error:
        damage = Damage.of(file, content, loss)
        with suppress(OSError):
            damage.note()
        raise SpaceError(DAMAGED_STATE, f"{file}: {damage.message}") from error


def strings(found: Any) -> list[str]:
    """For a `build`: the list of strings that this must be."""
    if not isinstance(found, list) or not all(isinstance(item, str) for item in found):
        raise TypeError("not a list of strings")
    return found


class Damage(NamedTuple):
    """A state file that was found damaged. The note of it is kept in this user's folder."""

    id: str  # Of the file's place and its damaged content.
    file: str
    loss: str

    @classmethod
    def of(cls, file: Path, content: bytes | None, loss: str) -> "Damage":
        digest = hashlib.sha256(b"%s\0%r" % (os.fsencode(file), content))
        return cls(digest.hexdigest()[:8], str(file), loss)

    @property
    def is_set_aside(self) -> bool:
        return self._copy.exists() and not self.is_in_place

    @property
    def is_in_place(self) -> bool:
        return self == self.of(Path(self.file), read_if_there(Path(self.file)), self.loss)

    @property
    def message(self) -> str:
        if self.is_set_aside:
            return f"It was damaged, and has been set aside as {self._copy.name}. {self.loss}"
        remedy = "Put back a good copy, or let `spacekeeper repair` set it aside."
        return f"It is damaged. {remedy} {self.loss}"

    def note(self) -> None:
        if not self._note.exists():
            write_atomically(self._note, json.dumps(self).encode(), private=True)

    def set_aside(self) -> None:
        self.note()
        content = read_if_there(Path(self.file))
        if content is not None and self.is_in_place:  # Another process may have come first.
            write_atomically(self._copy, content, private=True)
            Path(self.file).unlink(missing_ok=True)

    def dismiss(self) -> None:
        self._note.unlink(missing_ok=True)

    @property
    def _note(self) -> Path:
        return _notes() / f"{self.id}.note"

    @property
    def _copy(self) -> Path:
        return Path(f"{self.file}.damaged-{self.id}")


def damage_for(root: Path, space_id: str) -> list[Damage]:
    """What still stands, of this space's files and of those that all spaces share."""

    def is_ours(file: Path) -> bool:
        if file.is_relative_to(root) or ".space" in file.parts:
            return file.is_relative_to(root)
        ids = _UUID.findall(str(file).removeprefix(str(home.data_folder())))
        return space_id in ids or not ids

    notes = sorted(_notes().glob("*.note"))
    noted = (read_derived(note, lambda row: Damage(*strings(row))) for note in notes)
    return [d for d in noted if d and is_ours(Path(d.file)) and (d.is_in_place or d.is_set_aside)]


def _built(content: bytes | None, build: Callable[[Any], State]) -> State | None:
    return None if content is None else build(json.loads(content))


def _notes() -> Path:
    return home.data_folder() / "damaged"
