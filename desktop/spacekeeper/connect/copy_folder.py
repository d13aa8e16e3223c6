"""An agent's folder of skills, and the record of which files in it are our copies."""

import json
import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from spacekeeper.connect import registry
from spacekeeper.skills.shelf import Content
from spacekeeper.skills.soundness import MOST_BYTES, require_within_limits
from spacekeeper.skills.sources.folder import open_folder
from spacekeeper.store import disk
from spacekeeper.store.change import content_hash
from spacekeeper.store.paths import link_on_the_way
from spacekeeper.store.rules import SKILL_FILE
from spacekeeper.store.state_files import read_state


class Copied(NamedTuple):
    hash: str
    executable: bool


class Edited(NamedTuple):
    content: bytes | None
    executable: bool


def _copies(stored: dict[str, dict[str, list[Any]]]) -> dict[str, dict[str, Copied]]:
    return {
        name: {path: Copied(*facts) for path, facts in files.items()}
        for name, files in stored.items()
    }


class CopyFolder:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._record = registry.name_for("skills", folder).with_suffix(".json")
        self._saved = disk.read_if_there(self._record)
        self._written: list[Path] = []
        loss = f"It listed our copies of skills in {folder}. Delete those to get new ones."
        self.copies = read_state(self._record, _copies, loss) or {}

    def is_foreign(self, name: str) -> bool:
        place = self.folder / name
        return os.path.lexists(place) and (
            name not in self.copies or place.is_symlink() or not place.is_dir()
        )

    def is_whole(self, name: str) -> bool:
        return all((self.folder / name / path).is_file() for path in self.copies.get(name, ()))

    def edits(self, name: str) -> dict[str, Edited]:
        """A copy that has lost its SKILL.md has none: that is tidying up, not a change."""
        top, copied = self.folder / name, self.copies[name]
        if not (top / SKILL_FILE).exists():
            return {}
        members = open_folder(top, lambda: False).members
        files = {path: m for path, m in members.items() if not m.flaw and m.link is None}
        require_within_limits(len(files), sum(member.size for member in files.values()))
        edits = {path: Edited(None, False) for path in copied if not os.path.lexists(top / path)}
        for path, member in files.items():
            content, known = member.read(MOST_BYTES), copied.get(path)
            runs = member.executable if disk.HAS_RUN_BITS else bool(known and known.executable)
            if known != (content_hash(content), runs):
                edits[path] = Edited(content, runs)
        return edits

    def write(self, name: str, contents: Sequence[Content], edited: Sequence[str]) -> None:
        """Make the copy as the space has it, `edited` paths included."""
        top, copied = self.folder / name, self.copies[name]
        wanted = {file.path: Copied(file.hash, file.executable) for file in contents}
        for path in {*copied, *edited} - wanted.keys():
            if not link_on_the_way(top, path) and not (top / path).is_dir():
                (top / path).unlink(missing_ok=True)
                disk.remove_empty_folders((top / path).parent, self.folder)
        for file in contents:
            target = top / file.path
            if link := link_on_the_way(top, file.path):
                (top / link).unlink()
            is_there = target.is_file() and not target.is_symlink()
            if file.path in edited or copied.get(file.path) != wanted[file.path] or not is_there:
                target.parent.mkdir(parents=True, exist_ok=True)
                temporary = target.with_name(f".{os.urandom(8).hex()}.tmp")
                temporary.touch(0o777 if file.executable else 0o666)
                temporary.write_bytes(file.data)
                self._written.append(temporary.replace(target))
        self.copies[name] = wanted

    def remove(self, name: str) -> None:
        if (self.folder / name).is_dir() and not self.is_foreign(name):
            shutil.rmtree(self.folder / name)
        del self.copies[name]

    def save(self) -> None:
        # A file that a power cut had emptied would come back as an edit.
        disk.flush(self._written)
        self._written.clear()
        content = json.dumps(self.copies).encode() if self.copies else None
        if content is None:
            self._record.unlink(missing_ok=True)
        elif content != self._saved:
            disk.write_atomically(self._record, content)
        self._saved = content
