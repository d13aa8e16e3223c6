"""One folder's listing, as git stores it.

Every commit rewrites it whole. At 10,000 files libgit2 takes 17 ms over that, holding the GIL.
"""

import hashlib
import os
import re
import zlib
from pathlib import Path
from typing import NamedTuple

from spacekeeper.base.system import disk
from spacekeeper.base.text.codec import decode_exactly, encode_exactly

FILE, PROGRAM, FOLDER = 0o100644, 0o100755, 0o040000
_ENTRY = re.compile(rb"((\d+) ([^\0]+)\0.{20})", re.DOTALL)


class TreeFile(NamedTuple):
    """An entry that is no folder. Other programs also commit links and submodules."""

    hash: str
    mode: int = FILE


class GitTree:
    def __init__(self, raw: bytes = b"") -> None:
        # By the key that git sorts by, in which a folder's name ends in a slash.
        self._entries: dict[bytes, bytes] = {
            name + b"/" if mode in (b"40000", b"040000") else name: entry
            for entry, mode, name in _ENTRY.findall(raw)
        }

    def __len__(self) -> int:
        return len(self._entries)

    def copy(self) -> "GitTree":
        twin = GitTree()
        twin._entries = self._entries.copy()
        return twin

    def file(self, name: str) -> TreeFile | None:
        entry = self._entries.get(_key(name, FILE))
        return TreeFile(entry[-20:].hex(), int(entry[: entry.index(b" ")], 8)) if entry else None

    def names_that_differ(self, other: "GitTree") -> list[str]:
        """A folder's name ends in a slash."""
        keys = {key for key, _ in self._entries.items() ^ other._entries.items()}
        return [decode_exactly(key) for key in sorted(keys)]

    def subfolder(self, name: str) -> str | None:
        entry = self._entries.get(_key(name, FOLDER))
        return entry[-20:].hex() if entry else None

    def put(self, name: str, mode: int, object_id: str | None) -> None:
        """None removes the file or the folder. Anything else replaces either."""
        self._entries.pop(_key(name, mode), None)
        if object_id:
            self._entries.pop(_key(name, FILE if mode == FOLDER else FOLDER), None)
            entry = b"%o %s\0%s" % (mode, name.encode(), bytes.fromhex(object_id))
            self._entries[_key(name, mode)] = entry

    def write(self, objects: Path) -> str:
        """Store it as a loose object, which the caller flushes, and answer with its id."""
        listing = b"".join(map(self._entries.__getitem__, sorted(self._entries)))
        content = b"tree %d\0%s" % (len(listing), listing)
        object_id = hashlib.sha1(content, usedforsecurity=False).hexdigest()
        target = objects / object_id[:2] / object_id[2:]
        if not target.exists():
            target.parent.mkdir(exist_ok=True)
            # Git itself clears away files of this name that a crash leaves.
            temporary = objects / f"tmp_obj_{os.urandom(8).hex()}"
            try:
                # Not compressed: half of it is hashes, and packing later keeps only differences.
                temporary.write_bytes(zlib.compress(content, 0))
                disk.replace(temporary, target)
            finally:
                temporary.unlink(missing_ok=True)
        return object_id


def _key(name: str, mode: int) -> bytes:
    return encode_exactly(name) + (b"/" if mode == FOLDER else b"")
