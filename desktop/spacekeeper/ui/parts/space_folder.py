"""The space, the roots and the other spaces, as the file browser takes a folder."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import decode
from spacekeeper.records.shares.shelf import RECORDS
from spacekeeper.space import Space
from spacekeeper.store.core.change import Outcome
from spacekeeper.store.core.kinds import GENERATED, TRACKED_TOP_NAMES
from spacekeeper.store.core.paths import EVENT_LOG
from spacekeeper.store.core.roots import AGENT, STANDING_FILES, USER
from spacekeeper.ui.editing.files.folder import File

_OF_A_SPACE = (
    "SPACE.md",
    "CONTEXT.md",
    "GUARDRAILS.md",
    "docs/",
    "artifacts/",
    "plans/",
    "workflows/",
    "goals/",
)
_OF_A_ROOT = {
    AGENT: (*sorted(STANDING_FILES[AGENT]), "memory/", "skills/"),
    USER: (*STANDING_FILES[USER], "memory/"),
}
_UNWRITTEN = File(b"", "unwritten")
_LARGEST_SEARCHED = 1_000_000
_MOST_MEMORIES = 200


class SpaceFolder:
    """The standing files and folders are listed before they exist, to show where things go."""

    prefix = ""

    def __init__(self, space: Space) -> None:
        self._space = space
        self.query = ""

    def is_touched(self, changed: frozenset[str]) -> bool:
        return True

    def list(self) -> Sequence[str]:
        space = self._space
        others = (
            name for name, each in space.workspace.spaces().items() if each.folder != space.path
        )
        places = _OF_A_ROOT | {f"Spaces/{name}": _OF_A_SPACE for name in others}
        generated = (path for path in (*GENERATED, EVENT_LOG) if (space.path / path).is_file())
        tops = (top for top in TRACKED_TOP_NAMES if top not in ("memory", "proposals"))
        files = (file.path for top in tops for file in space.documents.list(top))
        recorded = (path for path in files if not path.startswith(RECORDS))
        paths = sorted({*_OF_A_SPACE, *generated, *recorded}, key=str.casefold)
        paths += (path for top, names in places.items() for path in self._below(top, names))
        if not (query := self.query.casefold()):
            return paths
        found = {row.path for row in self._space.workspace.root_memories(query, _MOST_MEMORIES)}
        return [path for path in paths if path in found or self._holds(path, query.split())]

    def read(self, path: str) -> File | None:
        try:
            holder, inside = self._space.holder_of(path)
            document = holder.documents.read(inside)
        except SpaceError as error:
            if error.code != "not_found":
                raise
            return _UNWRITTEN if _is_standing(path) else None
        return File(document.data, document.hash)

    def write(self, path: str, text: str, version: str) -> Outcome:
        holder, inside = self._space.holder_of(path)
        base = "" if version == _UNWRITTEN.version else version
        return holder.documents.write(inside, text, base=base)

    def add(self, contents: Mapping[str, bytes]) -> Outcome:
        outcomes = []
        for path, data in contents.items():
            holder, inside = self._space.holder_of(path)
            outcomes.append(holder.documents.write(inside, data, base=""))
        return outcomes[-1]

    def rename(self, path: str, new_path: str) -> Outcome:
        (holder, inside), (target, new_inside) = (
            self._space.holder_of(path),
            self._space.holder_of(new_path),
        )
        if target is not holder:
            raise SpaceError("invalid", "A file stays in its space or root.")
        return holder.documents.move(inside, new_inside)

    def delete(self, path: str) -> Outcome:
        holder, inside = self._space.holder_of(path)
        return holder.documents.delete(inside)

    def _below(self, top: str, names: Sequence[str]) -> Iterator[str]:
        with suppress(SpaceError):  # A space that cannot be opened says why when it is.
            holder, _ = self._space.holder_of(f"{top}/")
            holder.refresh([name.rstrip("/") for name in names])
            for name in names:
                yield f"{top}/{name}"
                if name.endswith("/"):
                    yield from (f"{top}/{file.path}" for file in holder.documents.list(name))

    def _holds(self, path: str, words: Sequence[str]) -> bool:
        """Memories are left to their index."""
        text = path.casefold()
        if not path.endswith("/") and "memory/" not in path and (file := self.read(path)):
            text += decode(file.data[:_LARGEST_SEARCHED]).casefold()
        return all(word in text for word in words)


def _is_standing(path: str) -> bool:
    top, _, name = path.rpartition("/")
    is_space = not top or (top.startswith("Spaces/") and top.count("/") == 1)
    return name in (_OF_A_SPACE if is_space else _OF_A_ROOT.get(top, ()))
