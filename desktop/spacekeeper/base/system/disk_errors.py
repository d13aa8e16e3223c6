"""Telling a full or failing disk from a damaged cache, and saying so."""

import sqlite3

from spacekeeper.base.errors import SpaceError

_OF_THE_DISK = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)


def is_disk_failure(error: Exception) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF  # The rest says which call failed.
    return isinstance(error, OSError) or code in _OF_THE_DISK


def unwritten(error: Exception) -> SpaceError:
    return SpaceError("disk", f"Nothing was saved, as the disk is full or refuses it: {error}")


def cache_failure(error: sqlite3.Error) -> SpaceError:
    if is_disk_failure(error):
        return SpaceError("disk", f"The disk that holds the cache is full or failing: {error}")
    message = f"The cache could not be used ({error}). `spacekeeper index` rebuilds it."
    return SpaceError("cache", message)
