"""A file's past: its revisions, and what it held at one of them or at a time."""

from datetime import UTC, datetime
from pathlib import Path

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system.clock import timestamp
from spacekeeper.records.memory.shelf import MemoryShelf
from spacekeeper.store.core.change import Revision
from spacekeeper.store.core.disclosure import as_seen
from spacekeeper.store.core.store import Store


def revisions_of(store: Store, path: str) -> list[Revision]:
    """Of a file, a folder or a memory's id, newest first."""
    if Path(path).is_absolute() and Path(path).resolve().is_relative_to(store.root):
        path = Path(path).resolve().relative_to(store.root).as_posix()
    path = Path(path).as_posix()
    memory = MemoryShelf(store).find(path)
    versions = store.timeline.versions(memory.path if memory else path)
    if found := [version.revision for version in versions] or store.timeline.of_folder(path):
        return as_seen(store, found)
    raise SpaceError("not_found", f"History has no file {path!r}.")


def hash_at(store: Store, path: str, revision: str, time: str) -> str:
    """Of the file that stood at this path then, or else of today's under its earlier name."""
    timeline = store.timeline
    if revision:
        number = timeline.number_of(timeline.find(revision).change)
    else:
        number = timeline.number_at(_moment(time))
    earlier = (version.touch.moved_from for version in timeline.versions(path))
    for name in (path, *filter(None, earlier)):
        if found := timeline.hash_at(name, number):
            return found
    raise SpaceError("not_found", f"There was no file {path!r} at {revision or time}.")


def _moment(time: str) -> str:
    """Without a zone, it is local time."""
    try:
        return timestamp(datetime.fromisoformat(time).astimezone(UTC))
    except (ValueError, OverflowError) as error:
        message = f"{time!r} is not a time such as 2026-03-02T14:30."
        raise SpaceError("invalid", message) from error
