"""Finding a space, and making one of a folder."""

import os
from dataclasses import dataclass
from pathlib import Path

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system.disk import write_atomically
from spacekeeper.base.text.lines import counted, one_line
from spacekeeper.store.core import settings
from spacekeeper.store.core.kinds import TRACKED_TOP_NAMES, Outside, kind_of
from spacekeeper.store.core.paths import EVENT_LOG, PRIVATE_FOLDER, SETTINGS_FILE, is_litter
from spacekeeper.store.core.survey import list_files, printable
from spacekeeper.store.secrets.detection import find_secrets, masked
from spacekeeper.store.secrets.gate import SecretError


@dataclass(frozen=True)
class Adoption:
    """What making a space of a folder would take in."""

    folder: Path
    adopted: tuple[str, ...]
    left_alone: tuple[str, ...]  # Names at the top of the folder.
    is_code_repository: bool

    @property
    def is_empty(self) -> bool:
        return not (self.adopted or self.left_alone or self.is_code_repository)

    def describe(self) -> str:
        memories = sum(kind_of(path).is_memory for path in self.adopted)
        lines = [
            f"The space would adopt {counted(memories, 'memory', 'memories')} and "
            f"{counted(len(self.adopted) - memories, 'other file')}, and leave the rest alone.",
            "No file changes, except that memory/MEMORY.md is rebuilt and a memory that holds a "
            "secret moves to the quarantine.",
        ]
        return "\n".join([*lines, self.advice]).strip()

    @property
    def advice(self) -> str:
        if self.is_code_repository:
            better = self.folder / "space"
            return f"This is a code repository, so a subfolder such as {better} is better."
        notes = sum(name.lower().endswith((".md", ".markdown")) for name in self.left_alone)
        if notes:
            return (
                f"Only notes in memory/ are memories, so this leaves out "
                f"{counted(notes, 'Markdown file')}. Move or import notes to give them to agents."
            )
        return ""


def is_space(folder: Path) -> bool:
    return (folder / SETTINGS_FILE).is_file() or (folder / PRIVATE_FOLDER / "history").is_dir()


def space_above(start: Path) -> Path | None:
    return next(filter(is_space, (start, *start.parents)), None)


def adoption(folder: Path) -> Adoption:
    if folder.exists() and not folder.is_dir():
        raise SpaceError("invalid_path", f"{folder} is a file, and a space is a folder.")
    names = {_shown(name) for name in os.listdir(folder)} if folder.exists() else set()
    found = list_files(folder).entries
    return Adoption(
        folder,
        tuple(sorted(_shown(p) for p in found if kind_of(p).outside is not Outside.IGNORE)),
        tuple(sorted(n for n in names - set(TRACKED_TOP_NAMES) if not is_litter(n))),
        is_code_repository=".git" in names,
    )


def found(folder: Path, name: str = "") -> None:
    """Write what makes a folder a space. Opening it then takes the first snapshot."""
    if is_space(folder):
        raise SpaceError("exists", f"{folder} is already a space.")
    if (folder / EVENT_LOG).exists():
        raise SpaceError("exists", f"A space keeps its own {EVENT_LOG}. Move that file away first.")
    name = one_line(name or folder.name)
    if findings := find_secrets(name):
        raise SecretError(findings, "The name")
    try:
        for subfolder in ("memory", "skills"):
            (folder / subfolder).mkdir(parents=True, exist_ok=True)
        write_atomically(folder / SETTINGS_FILE, settings.new_file(name))
    except OSError as error:
        raise SpaceError("disk", f"A space cannot be made there: {error}") from error


def _shown(path: str) -> str:
    name = printable(path)
    return masked(name)
