"""Reading memories. An agent gets none that is archived, and none while the switch is off."""

import builtins
from dataclasses import dataclass

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import is_utf8
from spacekeeper.records.memory import record, table
from spacekeeper.records.memory.record import Memory
from spacekeeper.records.memory.table import MemoryRow
from spacekeeper.store.core.change import Revision
from spacekeeper.store.core.store import Store
from spacekeeper.store.search.full_text import LEAST_SCORED

_NO_LIMIT = 2**31


@dataclass(frozen=True)
class MemoryVersion:
    revision: Revision
    memory: Memory | None  # None where the revision deleted it.
    content: str


class MemoryShelf:
    def __init__(self, store: Store) -> None:
        self._store = store

    def get(self, memory_id: str) -> Memory:
        """By id or by path."""
        self._require_access()
        memory = self.find(memory_id)
        if memory is None or (memory.archived and not self._store.actor.is_person):
            raise SpaceError("not_found", f"There is no memory {memory_id!r}.")
        return memory

    def find(self, memory_id: str) -> Memory | None:
        if not is_utf8(memory_id):
            return None
        ways = (("id", memory_id), ("path", memory_id), ("id", record.id_for_path(memory_id)))
        for column, value in ways:
            for memory in table.select(self._store.cache.db, f"WHERE {column} = ?", value):
                return memory
        return None

    def list(self, *, archived: bool = False) -> list[Memory]:
        """Pinned first, then the latest changed."""
        self._require_access(archived=archived)
        return table.select(
            self._store.cache.db, f"WHERE archived = ? {table.LIST_ORDER}", archived
        )

    def search(
        self, query: str, limit: int = 10, *, archived: bool = False
    ) -> builtins.list[Memory]:
        self._require_access(archived=archived)
        db = self._store.cache.db
        limit = max(0, min(limit, _NO_LIMIT))
        if archived:
            found = table.TEXT[True].search(db, query, limit)
        else:
            by_words = table.TEXT[False].scored(db, query, max(limit, LEAST_SCORED))
            found = self._store.wiring.rank(table.corpus(self._store.cache), query, by_words, limit)
        return table.select(db, *table.in_order(found))

    def rows(
        self, query: str = "", *, archived: bool = False, limit: int = _NO_LIMIT
    ) -> builtins.list[MemoryRow]:
        """For a list that is searched as the person types."""
        self._require_access(archived=archived)
        db = self._store.cache.db
        if not query.strip():
            return table.select_rows(db, f"WHERE archived = ? {table.LIST_ORDER}", archived)
        found = table.TEXT[archived].search_as_typed(db, query, limit)
        return table.select_rows(db, *table.in_order(found))

    def count(self, *, archived: bool = False) -> int:
        query = "SELECT count(*) FROM memories WHERE archived = ?"
        return int(self._store.cache.db.execute(query, (archived,)).fetchone()[0])

    def versions(self, memory_id: str) -> builtins.list[MemoryVersion]:
        """Newest first, through moves, deletions and returns."""
        self._store.actor.require_person("read earlier versions")
        memory = self.get(memory_id)
        found: builtins.list[MemoryVersion] = []
        for revision, touch in self._store.timeline.versions(memory.path):
            content = self._store.history.content(touch.after) if touch.after else b""
            then = record.parse(touch.path, content, touch.after or "", revision.time)
            was_vacant = bool(found) and found[-1].memory is None
            if was_vacant and memory.id not in (then.id, record.id_for_path(then.id)):
                break  # Another memory had this path before.
            found.append(MemoryVersion(revision, then if touch.after else None, content.decode()))
        while found and found[-1].memory is None:
            found.pop()
        return found

    def _require_access(self, *, archived: bool = False) -> None:
        if archived:
            self._store.actor.require_person("read archived memories")
        if not (self._store.actor.is_person or self._store.gives_memory):
            raise SpaceError("refused", "“Give memory to jobs” is switched off in this space.")
