"""Every space that this person has, wherever its folder is."""

import hashlib
import os
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import home
from spacekeeper.base.system.disk import read_if_there, write_atomically
from spacekeeper.base.text.names import first_free, slug
from spacekeeper.store.core import roots
from spacekeeper.store.core.history import History
from spacekeeper.store.core.paths import PRIVATE_FOLDER
from spacekeeper.store.core.settings import Settings, first_id


class KnownSpace(NamedTuple):
    id: str
    name: str
    folder: Path


def remember(folder: Path) -> None:
    # One file for each, so that two processes need no lock.
    if not roots.name_of(folder) and read_if_there(_file_for(folder)) != os.fsencode(folder):
        # After all the others, whatever the clock says.
        latest = max((file.stat().st_mtime for file in _oldest_first()), default=0)
        write_atomically(_file_for(folder), os.fsencode(folder))
        if _file_for(folder).stat().st_mtime <= latest:
            os.utime(_file_for(folder), (latest + 2,) * 2)


def forget(folder: Path) -> None:
    _file_for(folder).unlink(missing_ok=True)


def listed() -> list[KnownSpace]:
    """By name, and then the first known first, so that a copy never takes its original's place.

    One whose folder is gone or unmounted is left out until it is back.
    """
    folders = [Path(os.fsdecode(file.read_bytes())) for file in _oldest_first()]
    folders = [folder for folder in folders if folder.is_absolute()]  # Or its file is damaged.
    folders += sorted(folder.resolve() for folder in home.spaces_folder().glob("*"))
    found = filter(None, map(_describe, dict.fromkeys(folders)))
    return sorted(found, key=lambda space: space.name.casefold())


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
        settings = settings_of(folder)
        space_id = first_id(folder) or settings.id
    except (OSError, ValueError, SpaceError):
        return None
    return KnownSpace(space_id, settings.text("name") or folder.name, folder)


def settings_of(folder: Path) -> Settings:
    with closing(History(folder / PRIVATE_FOLDER / "history")) as history:
        return history.last_good_settings(folder)


def _oldest_first() -> list[Path]:
    return sorted(_folder().glob("*.path"), key=lambda file: file.stat().st_mtime)


def _folder() -> Path:
    return home.data_folder() / "known"


def _file_for(folder: Path) -> Path:
    return _folder() / f"{hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]}.path"
