"""Reading memories. An agent gets none that is archived, and none while the switch is off."""

import builtins
from dataclasses import dataclass
from typing import NamedTuple

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import is_utf8
from spacekeeper.records.memory import links, record, table
from spacekeeper.records.memory.projects import Projects
from spacekeeper.records.memory.record import Memory
from spacekeeper.records.memory.table import MemoryRow
from spacekeeper.store.core.change import Revision
from spacekeeper.store.core.store import Store
from spacekeeper.store.search.full_text import LEAST_SCORED, Among

_NO_LIMIT = 2**31


@dataclass(frozen=True)
class MemoryVersion:
    revision: Revision
    memory: Memory | None  # None where the revision deleted it.
    content: str


class Listing(NamedTuple):
    """Which memories a list shows, and in what order. The default is all, as a person sees them."""

    project: str | None = None  # Its own alone; empty for those that hold everywhere.
    type: str = ""
    tag: str = ""
    order: str = "changed"  # A key of `ORDERS`.

    def shows(self, memory: Memory) -> bool:
        is_of_project = self.project is None or self.project.casefold() == memory.project.casefold()
        return is_of_project and self.type in ("", memory.type) and self.tag in ("", *memory.tags)

    def among(self, archived: bool) -> tuple[str, list[object]]:
        project = None if self.project is None else self.project.casefold()
        tests = {
            "archived = ?": archived,
            "scope = ?": project,
            "type = ?": self.type or None,
            "instr(char(10) || tags || char(10), ?)": f"\n{self.tag}\n" if self.tag else None,
        }
        asked = {test: value for test, value in tests.items() if value is not None}
        return " AND ".join(asked), [*asked.values()]


ORDERS = {
    "changed": table.LIST_ORDER,
    "oldest": "ORDER BY updated, path",
    "title": "ORDER BY title COLLATE NOCASE, path",
    "project": "ORDER BY scope, updated DESC, path",
}
EVERYTHING = Listing()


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

    def list(self, *, archived: bool = False, project: str | None = None) -> list[Memory]:
        """Pinned first, then the latest changed. `project` is as `search` takes it."""
        self._require_access(archived=archived)
        condition, *values = self._scope(project)
        clause = f"WHERE archived = ? AND {condition} {table.LIST_ORDER}"
        return table.select(self._store.cache.db, clause, archived, *values)

    def search(
        self, query: str, limit: int = 10, *, archived: bool = False, project: str | None = None
    ) -> builtins.list[Memory]:
        """Of those that hold in `project`: by default an agent's own, and for a person any."""
        self._require_access(archived=archived)
        db, scope = self._store.cache.db, self._scope(project)
        limit = max(0, min(limit, _NO_LIMIT))
        among = table.among(*scope) if scope[1:] else Among()
        if archived:
            found = table.TEXT[True].search(db, query, limit, among)
        else:
            by_words = table.TEXT[False].scored(db, query, max(limit, LEAST_SCORED), among)
            corpus = table.corpus(self._store.cache)
            if among.query:
                corpus = corpus._replace(allowed={number for (number,) in db.execute(*among)})
            found = self._store.wiring.rank(corpus, query, by_words, limit)
        return table.select(db, *table.in_order(found))

    def rows(
        self, *, archived: bool = False, listing: Listing = EVERYTHING
    ) -> builtins.list[MemoryRow]:
        self._require_access(archived=archived)
        condition, values = listing.among(archived)
        clause = f"WHERE {condition} {ORDERS[listing.order]}"
        return table.select_rows(self._store.cache.db, clause, *values)

    def rows_as_typed(
        self, query: str, limit: int, *, archived: bool = False, listing: Listing = EVERYTHING
    ) -> tuple[builtins.list[MemoryRow], bool]:
        """For a list that is searched as the person types, with whether they have every word."""
        self._require_access(archived=archived)
        db, (condition, values) = self._store.cache.db, listing.among(archived)
        among = table.among(condition, *values) if values[1:] else Among()
        found, has_all = table.TEXT[archived].as_typed(db, query, limit, among)
        return table.select_rows(db, *table.in_order(found)), has_all

    def linked(self, name: str, project: str = "") -> Memory | None:
        """The memory that `[[name]]` leads to, from one in that project."""
        self._require_access()
        return links.target_of(self._store.cache.db, name, project)

    def backlinks(self, memory: Memory) -> builtins.list[Memory]:
        self._require_access()
        return links.backlinks(self._store.cache.db, memory)

    def tags(self) -> builtins.list[str]:
        return table.tags(self._store.cache.db)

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

    def _scope(self, project: str | None) -> tuple[str, *tuple[str, ...]]:
        projects = Projects(self._store)
        if project is not None:
            return table.IN_PROJECT, projects.named(project).casefold()
        own = "" if self._store.actor.is_person else projects.here()
        return (table.IN_PROJECT, own.casefold()) if own else ("1",)

    def _require_access(self, *, archived: bool = False) -> None:
        if archived:
            self._store.actor.require_person("read archived memories")
        if not (self._store.actor.is_person or self._store.gives_memory):
            raise SpaceError("refused", "“Give memory to jobs” is switched off in this space.")
