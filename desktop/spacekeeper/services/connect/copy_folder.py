"""An agent's folder of skills, and the record of which files in it are our copies."""

import glob
import json
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from spacekeeper.base.system import disk
from spacekeeper.base.system.state_files import read_state
from spacekeeper.base.text.codec import decode
from spacekeeper.records.skills.names import is_portable
from spacekeeper.records.skills.personal import OUR_COPIES
from spacekeeper.records.skills.shelf import Content
from spacekeeper.records.skills.soundness import require_within_limits
from spacekeeper.records.skills.sources.agent_folders import personal_folders
from spacekeeper.services.connect import git_exclude, registry
from spacekeeper.store.core.change import content_hash
from spacekeeper.store.core.kinds import SKILL_FILE
from spacekeeper.store.core.paths import link_on_the_way

_PATH = re.compile(r"[\w./-]{1,200}")


class CopiedFile(NamedTuple):
    hash: str
    executable: bool


class EditedFile(NamedTuple):
    content: bytes | None
    executable: bool


def _copies(stored: dict[str, dict[str, list[Any]]]) -> dict[str, dict[str, CopiedFile]]:
    return {
        name: {path: CopiedFile(*facts) for path, facts in files.items()}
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

    def is_left_over(self, name: str) -> bool:
        """Its skill has gone, and the folder stays for the other files in it."""
        return not self.copies[name]

    def edits(self, name: str) -> dict[str, EditedFile]:
        """Of the files that we copied. Losing SKILL.md is tidying up, and deletes nothing."""
        top, edits = self.folder / name, {}
        is_tidied = not (top / SKILL_FILE).exists()
        for path, known in self.copies[name].items():
            if found := self._read(name, path):
                if known != (content_hash(found.content or b""), found.executable):
                    edits[path] = found
            elif not is_tidied and not _is_taken(top, path):
                edits[path] = EditedFile(None, False)
        return edits

    def newly_named(self, name: str, before: bytes, after: bytes) -> dict[str, EditedFile]:
        """The new files that an edit refers to. Any other is the person's, or the skill's data."""
        named, found = _paths_in(after) - _paths_in(before), {}
        for path in named - self.copies[name].keys():
            is_private = any(part.startswith(".") for part in path.split("/"))
            if not is_private and is_portable(path) and (file := self._read(name, path)):
                found[path] = file
        return found

    def write(self, name: str, contents: Sequence[Content], edited: Sequence[str]) -> list[Path]:
        """Make the copy as the space has it, `edited` paths included.

        Answers with the places where something that we did not write is in the way.
        """
        top, copied, blocked = self.folder / name, self.copies[name], []
        if not copied:
            git_exclude.ignore_whole(top, on=False)
        self._delete(name, copied.keys() - {file.path for file in contents})
        for file in sorted(contents, key=lambda file: file.path != SKILL_FILE):
            target, wanted = top / file.path, CopiedFile(file.hash, file.executable)
            is_there = _is_plain_file(top, file.path)
            is_ours = is_there and (file.path in copied or _holds(target, file.data))
            if not is_ours and _is_taken(top, file.path):
                if file.path == SKILL_FILE and not copied:  # Someone's own skill has moved in.
                    del self.copies[name]
                    return []
                blocked.append(target)
                copied.pop(file.path, None)
            elif file.path in edited or copied.get(file.path) != wanted or not is_there:
                target.parent.mkdir(parents=True, exist_ok=True)
                temporary = target.with_name(f".{os.urandom(8).hex()}.tmp")
                temporary.touch(0o777 if file.executable else 0o666)
                temporary.write_bytes(file.data)
                disk.replace(temporary, target)
                self._written.append(target)
                copied[file.path] = wanted
        return blocked

    def remove(self, name: str) -> None:
        """Only what we copied. A folder that holds more stays on record, to be used again."""
        top = self.folder / name
        self._delete(name, set(self.copies[name]))
        if not top.is_dir() or (top / SKILL_FILE).exists():
            del self.copies[name]

    def _delete(self, name: str, paths: Iterable[str]) -> None:
        top = self.folder / name
        for path in paths:
            if _is_plain_file(top, path):
                (file := top / path).unlink()
                for compiled in file.parent.glob(f"__pycache__/{glob.escape(file.stem)}.*.pyc"):
                    compiled.unlink()
                    disk.remove_empty_folders(compiled.parent, self.folder.parent)
            disk.remove_empty_folders((top / path).parent, self.folder.parent)
            del self.copies[name][path]

    def _read(self, name: str, path: str) -> EditedFile | None:
        if not _is_plain_file(self.folder / name, path):
            return None
        file, known = self.folder / name / path, self.copies[name].get(path)
        status = file.stat()
        require_within_limits(0, status.st_size)
        runs = disk.is_executable(status) if disk.HAS_RUN_BITS else bool(known and known.executable)
        return EditedFile(file.read_bytes(), runs)

    def save(self) -> None:
        # A file that a power cut had emptied would come back as an edit.
        disk.flush(self._written)
        self._written.clear()
        content = json.dumps(self.copies).encode() if self.copies else None
        if content is None:
            self._record.unlink(missing_ok=True)
        elif content != self._saved:
            disk.write_atomically(self._record, content)
        if content != self._saved and self.folder in map(Path.resolve, personal_folders()):
            # The project is the person's home, and these are not to be taken for their own.
            if self.copies:
                disk.write_atomically(self.folder / OUR_COPIES, json.dumps([*self.copies]).encode())
            else:
                (self.folder / OUR_COPIES).unlink(missing_ok=True)
        self._saved = content


def _is_plain_file(top: Path, path: str) -> bool:
    file = top / path
    return os.path.isfile(file) and not file.is_symlink() and not link_on_the_way(top, path)


def _is_taken(top: Path, path: str) -> bool:
    """Whether anything stands there, or on the way where a folder should."""
    on_the_way = (top / folder for folder in Path(path).parents)
    return os.path.lexists(top / path) or any(f.is_symlink() or f.is_file() for f in on_the_way)


def _holds(file: Path, content: bytes) -> bool:
    return file.stat().st_size == len(content) and file.read_bytes() == content


def _paths_in(text: bytes) -> set[str]:
    """Each word that could be a path, also without what leads to the skill's folder."""
    words = (word.rstrip(".").split("/") for word in _PATH.findall(decode(text)))
    return {"/".join(parts[start:]) for parts in words for start in range(len(parts))}
