"""What a thread can start from: a reusable goal, or a written procedure."""

import re
from typing import NamedTuple

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import decode
from spacekeeper.base.text.front_matter import Document
from spacekeeper.base.text.lists import Outline
from spacekeeper.records.threads import checklist
from spacekeeper.store.core.store import Store

_PATHS = {
    "goal": ("goals", re.compile(r"goals/([^/]+)/GOAL\.md", re.IGNORECASE)),
    "workflow": ("workflows", re.compile(r"workflows/(.+)\.md", re.IGNORECASE)),
}
_STEPS = ("todo", "done")


class Starter(NamedTuple):
    kind: str
    name: str
    path: str
    text: str

    @property
    def steps(self) -> list[str]:
        """Its boxes; for a procedure that has none, its numbered steps."""
        boxes = [item.text for item in checklist.items(self.text) if item.status in _STEPS]
        if boxes or self.kind != "workflow":
            return boxes
        listed = (item for _, item in Outline(self.text).items())
        return [item.text for item in listed if item.text and item.bullet[0].isdigit()]


def starters(store: Store) -> list[Starter]:
    found = []
    for kind, (folder, shape) in _PATHS.items():
        for file in store.cache.files(folder):
            if named := shape.fullmatch(file.path):
                text = Document.parse(decode(store.content(file))).text
                found.append(Starter(kind, named[1], file.path, text))
    return found


def starter_named(store: Store, wanted: str) -> Starter:
    for starter in starters(store):
        if wanted.casefold() in (starter.name.casefold(), starter.path.casefold()):
            return starter
    raise SpaceError("not_found", f"There is no goal or workflow {wanted!r}.")
