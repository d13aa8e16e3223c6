"""Every space that this person has, wherever its folder is."""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple

from spacekeeper.errors import SpaceError
from spacekeeper.store import home, roots
from spacekeeper.store.disk import read_if_there, write_atomically
from spacekeeper.store.paths import PRIVATE_FOLDER, SETTINGS_FILE
from spacekeeper.store.settings import Settings, as_uuid
from spacekeeper.text.names import first_free, slug


class KnownSpace(NamedTuple):
    id: str
    name: str
    folder: Path


def remember(folder: Path) -> None:
    # One file for each, so that two processes need no lock.
    if not roots.name_of(folder) and not _file_for(folder).exists():
        write_atomically(_file_for(folder), os.fsencode(folder))


def forget(folder: Path) -> None:
    _file_for(folder).unlink(missing_ok=True)


def listed() -> list[KnownSpace]:
    """By name. One whose folder is gone or unmounted is left out until it is back."""
    remembered = (Path(os.fsdecode(file.read_bytes())) for file in _folder().glob("*.path"))
    folders = {*remembered, *(folder.resolve() for folder in home.spaces_folder().glob("*"))}
    found = filter(None, map(_describe, folders))
    return sorted(found, key=lambda space: (space.name.casefold(), space.folder))


def by_short_name() -> dict[str, KnownSpace]:
    """By their folders' names under `Spaces/`."""
    found: dict[str, KnownSpace] = {}
    for space in listed():
        found[first_free(slug(space.name, "space"), "", found.__contains__)] = space
    return found


def named(wanted: str) -> KnownSpace | None:
    """By its name, id or folder."""
    spaces = by_short_name()
    if wanted in spaces:
        return spaces[wanted]
    for space in spaces.values():
        names = (space.name.casefold(), slug(space.name, "space"), space.id, str(space.folder))
        if wanted.casefold() in names or os.path.realpath(wanted.replace("\0", "")) in names:
            return space
    return None


def _describe(folder: Path) -> KnownSpace | None:
    try:
        settings = Settings.parse((folder / SETTINGS_FILE).read_bytes())
        first_id = (read_if_there(folder / PRIVATE_FOLDER / "id") or b"").decode(errors="replace")
    except (OSError, SpaceError):
        return None
    return KnownSpace(
        as_uuid(first_id) or settings.id, settings.text("name") or folder.name, folder
    )


def _folder() -> Path:
    return home.data_folder() / "known"


def _file_for(folder: Path) -> Path:
    return _folder() / f"{hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]}.path"
