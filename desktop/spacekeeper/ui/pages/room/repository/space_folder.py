"""The space, as the editors take a folder and as the Repository's tree arranges it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from spacekeeper.base.errors import SpaceError
from spacekeeper.records.shares.shelf import RECORDS
from spacekeeper.space import Space
from spacekeeper.store.core.change import Outcome
from spacekeeper.store.core.kinds import GENERATED, May, kind_of
from spacekeeper.store.core.paths import EVENT_LOG
from spacekeeper.ui.editing.files.folder import File
from spacekeeper.ui.editing.files.tree import Children, children_of

# The first is no folder: it heads all that has no other place.
HEADINGS = ("workspace/", "decisions/", "shared/", "docs/", "runs/", "agents/")
_FOOT = ("access.md", EVENT_LOG)
_FIRST = ("charter.md", "roster.md", "smriti.md", "tasks.md")


def key_of(path: str) -> str:
    return path if path in _FOOT or path.startswith(HEADINGS[1:]) else HEADINGS[0] + path


def path_of(key: str) -> str:
    return key.removeprefix(HEADINGS[0])


def is_read_only(path: str) -> bool:
    kind = kind_of(path)
    return kind.person is May.NOT or bool(kind.not_as_file)


@dataclass(frozen=True)
class SpaceFolder:
    space: Space
    prefix = ""

    def tree(self) -> Children:
        children = children_of([key_of(path) for path in self.list()])
        children["runs/"] = children.get("runs/", [])[::-1]
        return children | {"": [*HEADINGS, *(name for name in _FOOT if name in children[""])]}

    def is_touched(self, changed: frozenset[str]) -> bool:
        return True

    def list(self) -> Sequence[str]:
        paths = {
            file.path for file in self.space.documents.list() if not file.path.startswith(RECORDS)
        }
        paths.update(path for path in (*GENERATED, EVENT_LOG) if (self.space.path / path).is_file())
        return [*(p for p in _FIRST if p in paths), *sorted(paths - {*_FIRST}, key=str.casefold)]

    def read(self, path: str) -> File | None:
        try:
            document = self.space.documents.read(path)
        except SpaceError as error:
            if error.code == "not_found":
                return None
            raise
        return File(document.data, document.hash)

    def write(self, path: str, text: str, version: str) -> Outcome:
        return self.space.documents.write(path, text, base=version)

    def add(self, contents: Mapping[str, bytes]) -> Outcome:
        """The Repository adds one at a time."""
        ((path, data),) = contents.items()
        return self.space.documents.write(path, data, base="")

    def rename(self, path: str, new_path: str) -> Outcome:
        return self.space.documents.move(path, new_path)

    def delete(self, path: str) -> Outcome:
        return self.space.documents.delete(path)
