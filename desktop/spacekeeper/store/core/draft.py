"""Building the edits of one Change, each step seeing the steps before it."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import PurePosixPath

from spacekeeper.base.text.names import first_free
from spacekeeper.store.core.change import Edit
from spacekeeper.store.core.paths import MEMORY_INDEX
from spacekeeper.store.core.storage import Storage

# Git rewrites a folder's whole listing at each commit, so large folders make every write slow.
FULL_FOLDER = 1000


class Draft:
    """The edits of one Change. Make it under the lock, so that its bases stay good."""

    def __init__(self, store: Storage) -> None:
        self._store = store
        self._edits: dict[str, Edit] = {}

    @property
    def edits(self) -> tuple[Edit, ...]:
        return tuple(self._edits.values())

    def read(self, path: str) -> bytes | None:
        return self._edits[path].content if path in self._edits else self._store.read(path)

    def is_executable(self, path: str) -> bool:
        file = self._edits.get(path) or self._store.cache.file(path)
        return bool(file and file.executable)

    def write(self, path: str, content: bytes | None, *, executable: bool | None = None) -> None:
        file = self._store.cache.file(path)
        edit = self._edits.get(path) or Edit(path, None, file.hash if file else None)
        bit = self.is_executable(path) if executable is None else executable
        self._edits[path] = replace(edit, content=content, executable=bit, appends=False)

    def append(self, path: str, content: bytes) -> None:
        only_appends = path not in self._edits or self._edits[path].appends
        self.write(path, (self.read(path) or b"") + content)
        self._edits[path] = replace(self._edits[path], appends=only_appends)

    def delete(self, path: str) -> None:
        self.write(path, None)

    def delete_folder(self, folder: str) -> None:
        for file in self._store.cache.files(folder):
            self.delete(file.path)

    def move(self, source: str, target: str, content: bytes | None = None) -> None:
        content = self.read(source) if content is None else content
        self.write(target, content, executable=self.is_executable(source))
        if source != target:
            self.delete(source)
            self._edits[target] = replace(self._edits[target], moved_from=source)

    def add(self, edits: Iterable[Edit]) -> None:
        self._edits |= {edit.path: edit for edit in edits}

    def drop_idle_edits(self) -> None:
        self._edits = {path: edit for path, edit in self._edits.items() if self._store.alters(edit)}

    def free_path(self, wanted: str) -> str:
        suffix = PurePosixPath(wanted).suffix
        return first_free(wanted.removesuffix(suffix), suffix, self._is_taken)

    def _is_taken(self, path: str) -> bool:
        # Letter case is ignored, as the space may be copied to a disk that ignores it.
        return (
            path in self._edits
            or path.lower() == MEMORY_INDEX.lower()
            or self._store.cache.has_in_any_case(path)
            or os.path.lexists(self._store.root / path)
        )


def folder_with_room(store: Storage, top: str, month: str) -> str:
    """`top` until it is full, then a subfolder named after the month."""

    def is_full(folder: str) -> bool:
        return store.cache.count(folder, most=FULL_FOLDER) >= FULL_FOLDER

    return first_free(f"{top}/{month}", "", is_full) if is_full(top) else top
