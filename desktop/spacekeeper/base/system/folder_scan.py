"""Taking the stat of a whole folder, with no step in Python for each file."""

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from operator import attrgetter, methodcaller
from typing import NamedTuple

_NAME, _STAT = attrgetter("name"), methodcaller("stat", follow_symlinks=False)
_SIGNS = attrgetter("st_size", "st_mtime_ns", "st_ctime_ns", "st_ino")
_IS_FOLDER = methodcaller("is_dir", follow_symlinks=False)
# In SQL, a path's folder with its slash.
FOLDER_OF_PATH = "rtrim(path, replace(path, '/', ''))"


class Scan(NamedTuple):
    names: list[str]
    statuses: list[os.stat_result]
    subfolders: list[str]
    digest: str  # It changes with the name or the signature of anything directly inside.


def scan(folder: str) -> Scan:
    with _opened(folder) as place, os.scandir(place) as listing:
        entries = list(listing)
        try:
            statuses = list(map(_STAT, entries))
        except FileNotFoundError:
            entries = [entry for entry in entries if _is_there(entry)]
            statuses = list(map(_STAT, entries))
    names = list(map(_NAME, entries))
    named = zlib.crc32("/".join(names).encode(errors="surrogatepass"))
    # Numbers, unlike texts, hash alike in every process.
    digest = f"{named} {hash(tuple(map(_SIGNS, statuses)))}"
    return Scan(names, statuses, list(map(_NAME, filter(_IS_FOLDER, entries))), digest)


@contextmanager
def _opened(folder: str) -> Iterator[int | str]:
    """Through a descriptor, the system need not walk the whole path again for each file."""
    if os.scandir not in os.supports_fd:
        yield folder
        return
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _is_there(entry: os.DirEntry[str]) -> bool:
    with suppress(FileNotFoundError):
        return bool(_STAT(entry))
    return False
