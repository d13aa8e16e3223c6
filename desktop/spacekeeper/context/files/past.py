"""Finding a file as it was at a revision or a time."""

from datetime import UTC, datetime

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system.clock import timestamp
from spacekeeper.store.core.store import Store

_NUMBER = "SELECT max(number) FROM revisions WHERE"
_THEN = "SELECT after FROM touches WHERE path = ? AND number <= ? ORDER BY number DESC LIMIT 1"


def hash_at(store: Store, path: str, revision: str, time: str) -> str:
    """Of the file that stood at this path then, or else of today's under its earlier name."""
    db = store.cache.db
    if revision:
        change = store.timeline.find(revision).change
        (number,) = db.execute(f"{_NUMBER} change = ?", (change,)).fetchone()
    else:
        (number,) = db.execute(f"{_NUMBER} time <= ?", (_moment(time),)).fetchone()
    earlier = (version.touch.moved_from for version in store.timeline.versions(path))
    for name in (path, *filter(None, earlier)):
        if (row := db.execute(_THEN, (name, number)).fetchone()) and row[0]:
            return str(row[0])
    raise SpaceError("not_found", f"There was no file {path!r} at {revision or time}.")


def _moment(time: str) -> str:
    """Without a zone, it is local time."""
    try:
        return timestamp(datetime.fromisoformat(time).astimezone(UTC))
    except (ValueError, OverflowError) as error:
        message = f"{time!r} is not a time such as 2026-03-02T14:30."
        raise SpaceError("invalid", message) from error
