"""When each memory was last fetched by a job, and how often. This machine keeps its own count."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from spacekeeper.base.system import clock
from spacekeeper.base.system.disk import read_if_there, write_atomically
from spacekeeper.base.text.codec import decode
from spacekeeper.store.core.store import Store

_FILE = "memory-use"
_LINES_FOR_EACH = 4


class UseCount(NamedTuple):
    day: str
    times: int


def note_use(store: Store, memory_ids: Iterable[str], times: int = 1) -> None:
    """One short append, so that a hook needs no lock."""
    if lines := "".join(f"{clock.now():%Y-%m-%d}\t{times}\t{key}\n" for key in memory_ids):
        with suppress(OSError), (store.private / _FILE).open("ab") as file:
            file.write(lines.encode())


def uses(store: Store) -> dict[str, UseCount]:
    """By id, in the order of their first use."""
    found: dict[str, UseCount] = {}
    lines = decode(read_if_there(store.private / _FILE)).splitlines()
    for line in lines:
        with suppress(ValueError):
            day, count, key = line.split("\t")
            found[key] = UseCount(day, int(count) + (found[key].times if key in found else 0))
    if len(lines) > _LINES_FOR_EACH * len(found) + 1000:
        with suppress(OSError):
            merged = "".join(f"{day}\t{count}\t{key}\n" for key, (day, count) in found.items())
            write_atomically(store.private / _FILE, merged.encode())
    return found
