"""What a thread can start from: a reusable goal, or a written procedure."""

import re
from typing import NamedTuple

from spacekeeper.errors import SpaceError
from spacekeeper.store.store import Store
from spacekeeper.text.front_matter import Document
from spacekeeper.text.lines import split_lines

_PATHS = {
    "goal": ("goals", re.compile(r"goals/([^/]+)/GOAL\.md", re.IGNORECASE)),
    "workflow": ("workflows", re.compile(r"workflows/(.+)\.md", re.IGNORECASE)),
}
_BOXED = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+\[[ xX]?\]\s+(\S.*?)\s*")
_NUMBERED = re.compile(r"\d+[.)]\s+(\S.*?)\s*")


class Starter(NamedTuple):
    kind: str
    name: str
    path: str
    text: str

    @property
    def steps(self) -> list[str]:
        """Its boxes; for a procedure that has none, its numbered steps."""
        lines = split_lines(self.text)
        for shape in (_BOXED, _NUMBERED) if self.kind == "workflow" else (_BOXED,):
            if found := [step[1] for step in map(shape.fullmatch, lines) if step]:
                return found
        return []


def starters(store: Store) -> list[Starter]:
    found = []
    for kind, (folder, shape) in _PATHS.items():
        for file in store.cache.files(folder):
            if named := shape.fullmatch(file.path):
                text = Document.parse(store.content(file).decode(errors="replace")).text
                found.append(Starter(kind, named[1], file.path, text))
    return found


def starter_named(store: Store, wanted: str) -> Starter:
    for starter in starters(store):
        if wanted.casefold() in (starter.name.casefold(), starter.path.casefold()):
            return starter
    raise SpaceError("not_found", f"There is no goal or workflow {wanted!r}.")
