"""What a file from the remote must pass before it is written here."""

import os
import unicodedata
from collections.abc import Iterator
from functools import cached_property

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import decode_exactly
from spacekeeper.services.sync.contents import ContentsByHash
from spacekeeper.store.core.content import (
    check_content,
    check_size,
    too_many_memories,
)
from spacekeeper.store.core.git_tree import FILE, PROGRAM, TreeFile
from spacekeeper.store.core.kinds import ROSTER, Outside, kind_of
from spacekeeper.store.core.merges import is_list
from spacekeeper.store.core.paths import SETTINGS_FILE, is_safe, link_on_the_way, way_to
from spacekeeper.store.core.roots import top_names
from spacekeeper.store.core.settings import Settings
from spacekeeper.store.core.store import Store
from spacekeeper.store.core.trees import Files
from spacekeeper.store.secrets.gate import Gate, SecretError

UNTRACKED = "untracked"
_LONGEST_PATH = 700  # Bytes. macOS allows 1,024 with the space's own folder.
_OLD_FILE = 0o100664


class Admission:
    def __init__(self, store: Store, contents: ContentsByHash) -> None:
        self._store = store
        self._contents = contents
        self._tops = top_names(store.root)
        self._admitted: dict[tuple[str, TreeFile], TreeFile] = {}
        self._clean_lines: set[bytes] = set()

    @cached_property
    def gate(self) -> Gate:
        return self._store.gate()

    def admit(self, path: str, file: TreeFile | None, *, is_past: bool = False) -> TreeFile | None:
        """The file as it may be written here. It raises if it may not be."""
        if file is None:
            if path == SETTINGS_FILE:
                raise SpaceError("bad_settings", "A space cannot be without it.")
            return None
        if (path, file) in self._admitted:
            return self._admitted[path, file]
        if file.mode not in (FILE, PROGRAM, _OLD_FILE):
            raise SpaceError("not_a_file", "It is a link or a submodule.")
        self._check_path(path)
        check_size(path, self._contents.size(file))
        content = self._contents.read(file) or b""
        # With no roster here, refusing it would open the team. Its history has the last good one.
        if path != ROSTER or self._store.cache.file(path):
            check_content(path, content)
            self._store.wiring.check_arrival(self._store, path, content)
        admitted = TreeFile(file.hash, PROGRAM if file.mode == PROGRAM else FILE)
        # Refusing a list for one secret would hold up everyone who writes in it.
        if is_list(path):
            if is_past and self._adds_only_clean_lines(content):
                return admitted
            admitted = self._contents.add(self.gate.mask_file(content), admitted.mode) or admitted
        elif findings := self.gate.findings_in_file(content):
            raise SecretError(findings, "It")
        if path == SETTINGS_FILE:
            Settings.parse(content)
        self._admitted[path, file] = admitted
        return admitted

    def obstacles(self, files: Files) -> Iterator[tuple[str, SpaceError]]:
        """What keeps some of these from being written to this folder as it is now."""
        store = self._store
        unrecorded = {problem.path for problem in store.file_problems()}
        # So is all that lies behind a link, or in a folder that cannot be read.
        unrecorded |= {path for path in files if unrecorded.intersection(way_to(path))}
        # After history was restored, files that an earlier sync brought are here unrecorded.
        present = {path for path in files.keys() & unrecorded if self._is_here(path, files[path])}
        for path in files.keys() & unrecorded - present:
            message = "The file here has an edit that is not recorded, and would be lost."
            yield path, SpaceError("in_the_way", message)
        gone = {path for path, file in files.items() if file is None} - unrecorded
        new = [path for path in files if files[path] and not store.cache.file(path)]
        tops = {path.partition("/")[0] for path in new}
        kept = (f.path for top in tops for f in store.cache.files(top) if f.path not in gone)
        names, leaving = _Names(kept), set(map(_folded, gone))
        room = store.cache.room_for_memories() if "memory" in tops else 0
        room += sum(kind_of(path).is_memory for path in gone)
        for path in sorted(set(new) - unrecorded):
            room -= (is_memory := kind_of(path).is_memory)
            if other := names.clash(path):
                message = f"Its name clashes with {other}, at least where letter case is ignored."
                yield path, SpaceError("name_clash", message)
            elif self._is_in_the_way(path, leaving):
                yield path, SpaceError("in_the_way", "Something else is in its place here.")
            elif is_memory and room < 0:
                yield path, too_many_memories()
            else:
                names.add(path)

    def _check_path(self, path: str) -> None:
        if not is_safe(path) or len(path.encode()) > _LONGEST_PATH or not _suits_this_system(path):
            raise SpaceError("invalid_path", "Its name is not one that a space can hold.")
        is_ignored = kind_of(path).outside is Outside.IGNORE
        if is_ignored or path.partition("/")[0] not in self._tops:
            raise SpaceError(UNTRACKED, "A space has no place for it.")
        self.gate.check(path, "Its name")

    def _adds_only_clean_lines(self, content: bytes) -> bool:
        """A list has a version for each of its lines, and scanning each whole would take hours."""
        lines = [line for line in content.split(b"\n") if line not in self._clean_lines]
        if self.gate.findings(decode_exactly(b"\n".join(lines))):
            return False
        self._clean_lines.update(lines)
        return True

    def _is_here(self, path: str, file: TreeFile | None) -> bool:
        place = self._store.root / path
        if file is None or link_on_the_way(self._store.root, path) or not place.is_file():
            return False
        return not place.is_symlink() and place.read_bytes() == self._contents.read(file)

    def _is_in_the_way(self, path: str, leaving: set[str]) -> bool:
        root = self._store.root
        if link_on_the_way(root, path):
            return True
        file = root / path
        if file.is_dir() and not file.is_symlink():
            inside = [f for f in file.rglob("*") if not f.is_dir() or not any(f.iterdir())]
            found = inside or [file]
        else:
            above = file.parents[: path.count("/")]
            found = [f for f in (file, *above) if not f.is_dir() and os.path.lexists(f)]
            found += [file] if file.is_symlink() else []
        return any(_folded(f.relative_to(root).as_posix()) not in leaving for f in found)


class _Names:
    """Paths as a disk that ignores letter case sees them. A folder's ends in a slash."""

    def __init__(self, paths: Iterator[str]) -> None:
        self._spelt: dict[str, str] = {}
        for path in paths:
            self.add(path)

    def add(self, path: str) -> None:
        self._spelt[_folded(path)] = path
        while (path := path.rpartition("/")[0]) and _folded(path) not in self._spelt:
            self._spelt[_folded(path)] = f"{path}/"

    def clash(self, path: str) -> str:
        parts = path.split("/")
        places = [*("/".join(parts[:depth]) + "/" for depth in range(1, len(parts))), path]
        spelt = ((place, self._spelt.get(_folded(place.rstrip("/")), place)) for place in places)
        return next((other for place, other in spelt if other != place), "")


def _folded(path: str) -> str:
    return path.lower() if path.isascii() else unicodedata.normalize("NFC", path).casefold()


def _suits_this_system(path: str) -> bool:
    if os.name != "nt":
        return all(len(part.encode()) <= 255 for part in path.split("/"))
    from pathvalidate import is_valid_filename

    return all(is_valid_filename(part, platform="windows") for part in path.split("/"))
