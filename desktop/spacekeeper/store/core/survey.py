"""Walking a space's folder to see which tracked files may have changed."""

import json
import os
import stat
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from spacekeeper.base.system import disk
from spacekeeper.base.system.folder_scan import FOLDER_OF_PATH, scan
from spacekeeper.store.core.cache import Cache
from spacekeeper.store.core.copies import has_mark, is_named_after, original_of
from spacekeeper.store.core.kinds import TRACKED_TOP_NAMES, Outside, kind_of
from spacekeeper.store.core.paths import below, is_litter, link_on_the_way
from spacekeeper.store.core.roots import top_names

# With more paths than this, walking the folder is quicker than visiting each.
_MOST_HINTS = 1000


@dataclass
class Listing:
    """Every file, link or unreadable folder found, by path."""

    entries: dict[str, os.stat_result] = field(default_factory=dict)
    unreadable: set[str] = field(default_factory=set)
    # Folders, each with its slash. The files of an unchanged one are not among the entries.
    unchanged: set[str] = field(default_factory=set)
    digests: dict[str, str] = field(default_factory=dict)  # Of the others.


def list_files(
    root: Path, places: Iterable[str] = TRACKED_TOP_NAMES, digests: Mapping[str, str] | None = None
) -> Listing:
    listing = Listing()
    for place in places:
        try:
            status = os.lstat(f"{root}/{place}")
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            listing.unreadable.add(place)
            continue
        if not stat.S_ISDIR(status.st_mode):
            listing.entries[place] = status
        else:
            _walk(root, place, listing, digests or {})
    return listing


def suspects(
    root: Path, cache: Cache, hints: Collection[str] | None
) -> dict[str, os.stat_result | None]:
    """The paths whose stat is not the one last seen; None for a file that is gone.

    `hints` narrows the search to some files or folders.
    """
    everywhere = hints is None or len(hints) > _MOST_HINTS
    places = _all_places(root, cache) if everywhere else _places(root, hints or ())
    listing = list_files(root, places, cache.clean_folders(places))
    known = _signatures(cache, "files", places, listing)
    known |= (troubled := _signatures(cache, "problems", places, listing))
    changed: dict[str, os.stat_result | None] = {
        path: status
        for path, status in listing.entries.items()
        if known.get(printable(path)) != disk.signature(status)
        and (_matters(path, status) or _is_or_was_a_copy(root, path, troubled))
    }
    # What cannot be seen has not been deleted.
    links = (path for path, status in listing.entries.items() if stat.S_ISLNK(status.st_mode))
    unseen = tuple(f"{folder}/" for folder in (*listing.unreadable, *links))
    gone = known.keys() - map(printable, listing.entries)
    changed |= {path: None for path in gone if not f"{path}/".startswith(unseen)}
    if not changed:
        doubtful = {path[: path.rfind("/") + 1] for path in troubled}
        cache.note_clean({f: d for f, d in listing.digests.items() if f not in doubtful})
    return changed


def printable(path: str) -> str:
    """A name that is not UTF-8, spelt so that it can be stored and shown."""
    return path if path.isascii() else os.fsencode(path).decode(errors="backslashreplace")


def _signatures(
    cache: Cache, table: str, places: Iterable[str], listing: Listing
) -> dict[str, str]:
    """The recorded ones, but for those in folders that have not changed."""
    query = (
        f"SELECT path, signature FROM {table} WHERE (path = ? OR path > ? AND path < ?) "
        f"AND {FOLDER_OF_PATH} NOT IN (SELECT value FROM json_each(?))"
    )
    found: dict[str, str] = {}
    unchanged = json.dumps([*listing.unchanged])
    for place in places:
        folder, name = f"{place}/", printable(place)
        has_changed = folder not in listing.unchanged or any(
            below_it.startswith(folder) for below_it in listing.digests
        )
        # A folder that was a link for a while comes back unchanged, and that ends its problem.
        if has_changed or table == "problems":
            found.update(cache.db.execute(query, (name, *below(name), unchanged)))
    return found


def _all_places(root: Path, cache: Cache) -> set[str]:
    """The tracked names, and the conflict copies that are or were beside them."""
    tracked = top_names(root)
    query = "SELECT path FROM problems WHERE instr(path, '/') = 0"
    names = [path for (path,) in cache.db.execute(query)]
    with suppress(OSError):
        names += os.listdir(root)
    return {*tracked, *(name for name in names if is_named_after(name, tracked))}


def _places(root: Path, hints: Collection[str]) -> set[str]:
    tracked = top_names(root)
    return {
        link_on_the_way(root, hint) or hint
        for hint in hints
        if ((top := hint.partition("/")[0]) in tracked or is_named_after(top, tracked))
        and not any(map(is_litter, hint.split("/")))
    }


def _is_or_was_a_copy(root: Path, path: str, troubled: Collection[str]) -> bool:
    """Among the files that no rule tracks, such as those at the top."""
    return has_mark(path) and (printable(path) in troubled or bool(original_of(root, path)))


def _matters(path: str, status: os.stat_result) -> bool:
    # A link or an unreadable folder may stand where a folder of tracked files would.
    as_folder = [] if stat.S_ISREG(status.st_mode) else [f"{path}/x"]
    return any(kind_of(name).outside is not Outside.IGNORE for name in (path, *as_folder))


def _walk(root: Path, top: str, listing: Listing, digests: Mapping[str, str]) -> None:
    folders = [top]
    while folders:
        folder = folders.pop()
        try:
            found = scan(f"{root}/{folder}")
        except (FileNotFoundError, NotADirectoryError):
            listing.digests[f"{folder}/"] = ""
            continue
        except OSError:
            listing.unreadable.add(folder)
            with suppress(OSError):
                listing.entries[folder] = (root / folder).lstat()
            listing.digests[f"{folder}/"] = ""
            continue
        folders += (f"{folder}/{name}" for name in found.subfolders if not is_litter(name))
        if digests.get(f"{folder}/") == found.digest:
            listing.unchanged.add(f"{folder}/")
            continue
        listing.digests[f"{folder}/"] = found.digest
        for name, status in zip(found.names, found.statuses, strict=True):
            if not (stat.S_ISDIR(status.st_mode) or is_litter(name)):
                listing.entries[f"{folder}/{name}"] = status
