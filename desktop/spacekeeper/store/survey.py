"""Walking a space's folder to see which tracked files may have changed."""

import os
import stat
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from spacekeeper.store import disk
from spacekeeper.store.cache import Cache
from spacekeeper.store.paths import below, is_litter, link_on_the_way
from spacekeeper.store.roots import top_names
from spacekeeper.store.rules import TRACKED_TOP_NAMES, Outside, rule_for

# With more paths than this, walking the folder is quicker than visiting each.
_MOST_HINTS = 1000


@dataclass
class Listing:
    """Every file, link or unreadable folder found, by path."""

    entries: dict[str, os.stat_result] = field(default_factory=dict)
    unreadable: set[str] = field(default_factory=set)


def list_files(root: Path, places: Iterable[str] = TRACKED_TOP_NAMES) -> Listing:
    listing = Listing()
    for place in places:
        try:
            status = (root / place).lstat()
        except (FileNotFoundError, NotADirectoryError):
            continue
        except PermissionError:
            listing.unreadable.add(place)
            continue
        if not stat.S_ISDIR(status.st_mode):
            listing.entries[place] = status
        else:
            _walk(root, place, listing)
    return listing


def suspects(
    root: Path, cache: Cache, hints: Collection[str] | None
) -> dict[str, os.stat_result | None]:
    """The paths whose stat is not the one last seen; None for a file that is gone.

    `hints` narrows the search to some files or folders.
    """
    everywhere = hints is None or len(hints) > _MOST_HINTS
    places = top_names(root) if everywhere else _places(root, hints or ())
    listing = list_files(root, places)
    known: dict[str, str] = {}
    for table in ("files", "problems"):
        query = f"SELECT path, signature FROM {table} WHERE path = ? OR path > ? AND path < ?"
        for place in places:
            known.update(cache.db.execute(query, (printable(place), *below(printable(place)))))
    changed: dict[str, os.stat_result | None] = {
        path: status
        for path, status in listing.entries.items()
        if known.get(printable(path)) != disk.signature(status) and _matters(path, status)
    }
    # What cannot be seen has not been deleted.
    unseen = tuple(f"{folder}/" for folder in listing.unreadable)
    gone = known.keys() - map(printable, listing.entries)
    return changed | {path: None for path in gone if not f"{path}/".startswith(unseen)}


def printable(path: str) -> str:
    """A name that is not UTF-8, spelt so that it can be stored and shown."""
    return path if path.isascii() else os.fsencode(path).decode(errors="backslashreplace")


def _places(root: Path, hints: Collection[str]) -> set[str]:
    tracked = top_names(root)
    return {
        link_on_the_way(root, hint) or hint
        for hint in hints
        if hint.partition("/")[0] in tracked and not any(map(is_litter, hint.split("/")))
    }


def _matters(path: str, status: os.stat_result) -> bool:
    # A link or an unreadable folder may stand where a folder of tracked files would.
    as_folder = [] if stat.S_ISREG(status.st_mode) else [f"{path}/x"]
    return any(rule_for(name).outside is not Outside.IGNORE for name in (path, *as_folder))


def _walk(root: Path, top: str, listing: Listing) -> None:
    folders = [top]
    while folders:
        folder = folders.pop()
        try:
            folders += _list_folder(root, folder, listing)
        except FileNotFoundError:
            continue
        except PermissionError:
            listing.unreadable.add(folder)
            listing.entries[folder] = (root / folder).lstat()


def _list_folder(root: Path, folder: str, listing: Listing) -> list[str]:
    """Add the folder's files to the listing, and answer with its subfolders."""
    subfolders = []
    for entry in list(os.scandir(root / folder)):
        if is_litter(entry.name):
            continue
        try:
            status = entry.stat(follow_symlinks=False)
        except FileNotFoundError:
            continue
        if stat.S_ISDIR(status.st_mode):
            subfolders.append(f"{folder}/{entry.name}")
        else:
            listing.entries[f"{folder}/{entry.name}"] = status
    return subfolders
