"""The rows of a memory list. After a small change only the changed rows are read again."""

import threading
from bisect import bisect_left, insort
from collections.abc import Collection, Sequence
from typing import NamedTuple

from spacekeeper.base.text.lines import counted
from spacekeeper.records.memory.record import Memory
from spacekeeper.records.memory.shelf import EVERYTHING, Listing
from spacekeeper.records.memory.table import MemoryRow
from spacekeeper.space import Space
from spacekeeper.ui.widgets import wording
from spacekeeper.ui.widgets.rows import RowIndex

_MOST_RESULTS = 500
_MOST_PATCHED = 200
_PERSONAL = "Yours, in every space"


class MemoryRows(NamedTuple):
    query: str
    rows: list[MemoryRow]
    lookup: RowIndex
    matches: int  # The rows after these are only close in meaning.


class Listings:
    def __init__(self, space: Space, *, archived: bool) -> None:
        self._space, self._shelf = space, space.memory
        self._archived = archived
        self._everything: list[MemoryRow] | None = None
        self._changed: list[Collection[str]] = []
        self._reading = threading.Lock()

    def note(self, paths: Collection[str]) -> None:
        self._changed.append(paths)

    def read(self, query: str, listing: Listing, similar: Sequence[str], note: str) -> MemoryRows:
        """Off the window's thread. With a `note`, meaning was not searched, or not all of it."""
        archived, close = self._archived, []
        personal = self._space.workspace.root_memories(
            query, _MOST_RESULTS, archived=archived, listing=listing
        )
        if query:
            rows, has_all = self._shelf.rows_as_typed(
                query, _MOST_RESULTS, archived=archived, listing=listing
            )
            rows += personal
            found = (
                counted(len(rows), "match", "matches")
                if has_all
                else f"{len(rows):,} with some of the words"
            )
            found = f"Best {found}" if len(rows) >= _MOST_RESULTS else found
            groups = {0: found + (", by words only" if note else ""), len(rows): "Close in meaning"}
            shown = {row.id for row in rows}
            others = (self._shelf.find(key) for key in similar if key not in shown)
            close = [_row_of(m) for m in others if m and not m.archived and listing.shows(m)]
        elif listing == EVERYTHING:
            rows = self._all_rows()
            pinned = bisect_left(rows, True, key=lambda row: not row.pinned)
            groups = {} if archived else {0: "Pinned", pinned: "Recent"}
            groups, rows = groups | {len(rows): _PERSONAL}, rows + personal
        else:
            rows = self._shelf.rows(archived=archived, listing=listing)
            groups = {0: counted(len(rows), "memory", "memories"), len(rows): _PERSONAL}
            rows += personal
        matches, rows = len(rows), rows + close
        groups = {start: name for start, name in groups.items() if start < len(rows)}
        return MemoryRows(query, rows, RowIndex.of([row.id for row in rows], groups), matches)

    def _all_rows(self) -> list[MemoryRow]:
        with self._reading:
            old, self._everything = self._everything, None
            paths = {path for _ in range(len(self._changed)) for path in self._changed.pop(0)}
            rows = None if old is None or len(paths) > _MOST_PATCHED else self._patched(old, paths)
            # A rebuilt cache, say, changes rows without naming them.
            if rows is None or len(rows) != self._shelf.count(archived=self._archived):
                rows = self._shelf.rows(archived=self._archived)
            self._everything = rows
            return rows

    def _patched(self, old: list[MemoryRow], paths: set[str]) -> list[MemoryRow]:
        found = (self._shelf.find(path) for path in paths if path.startswith("memory/"))
        fresh = {memory.id: memory for memory in found if memory}
        rows = [row for row in old if row.path not in paths and row.id not in fresh]
        for memory in fresh.values():
            if memory.archived == self._archived:
                insort(rows, _row_of(memory), key=_place)
        return rows


def _place(row: MemoryRow) -> tuple[bool, float, str]:
    return not row.pinned, -(wording.seconds(row.updated) or 0), row.path


def _row_of(memory: Memory) -> MemoryRow:
    return MemoryRow._make(getattr(memory, name) for name in MemoryRow._fields)
