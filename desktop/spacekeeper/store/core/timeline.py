"""Questions about the past, answered from the cache."""

import sys
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from spacekeeper.base.errors import SpaceError
from spacekeeper.store.core.actors import Actor
from spacekeeper.store.core.cache import LATE_HALF, Cache
from spacekeeper.store.core.change import Revision, Touch
from spacekeeper.store.core.paths import below

_REVISION = ", ".join(Revision._fields)
_TOUCH = ", ".join(Touch._fields)
_SHORTEST_PREFIX = 4
# A file's past has the later half of a Change in its own place; the log has the Change once.
_WHOLE = f"change NOT LIKE '%{LATE_HALF}'"


class Version(NamedTuple):
    """One file as a revision left it."""

    revision: Revision
    touch: Touch


class Timeline:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache

    def newest_first(self, limit: int | None = None) -> list[Revision]:
        clause = f"WHERE {_WHOLE} ORDER BY number DESC LIMIT ?"
        return self._revisions(clause, -1 if limit is None else limit)

    def matching(self, tests: Mapping[str, str], limit: int | None = None) -> list[Revision]:
        """Newest first. Each test is a condition with one parameter, and its value."""
        clause = f"WHERE {' AND '.join((_WHOLE, *tests))} ORDER BY number DESC LIMIT ?"
        return self._revisions(clause, *tests.values(), -1 if limit is None else limit)

    def since(self, number: int) -> list[Revision]:
        return self._revisions(f"WHERE number > ? AND {_WHOLE} ORDER BY number", number)

    def paths_since(self, number: int) -> frozenset[str]:
        rows = self._cache.db.execute("SELECT path FROM touches WHERE number > ?", (number,))
        return frozenset(path for (path,) in rows)

    def all_hashes(self) -> list[str]:
        rows = self._cache.db.execute("SELECT DISTINCT after FROM touches WHERE after NOT NULL")
        return [content_hash for (content_hash,) in rows]

    def last_number(self) -> int:
        return int(self._cache.db.execute("SELECT max(number) FROM revisions").fetchone()[0] or 0)

    def find(self, name: str) -> Revision:
        """The revision whose commit or Change id starts with `name`."""
        starts = "substr(revision, 1, ?1) = ?2 OR substr(change, 1, ?1) = ?2"
        clause = f"WHERE ({starts}) AND {_WHOLE} LIMIT 2"
        found = self._revisions(clause, len(name), name.lower())
        if len(name) < _SHORTEST_PREFIX or not found:
            raise SpaceError("not_found", f"There is no revision {name!r}.")
        if len(found) > 1:
            raise SpaceError("ambiguous", f"More than one revision starts with {name!r}.")
        return found[0]

    def of_change(self, change: str) -> Revision | None:
        return next(iter(self._revisions("WHERE change = ?", change)), None)

    def by_person(self, person: Actor) -> list[Revision]:
        clause = f"WHERE (actor_id = ? OR actor = ?) AND {_WHOLE} ORDER BY number DESC"
        return self._revisions(clause, person.id, str(person))

    def standing(self, action: str) -> list[Revision]:
        """The revisions of one action that are not undone, oldest first."""
        found = self._revisions(f"WHERE action = ? AND {_WHOLE} ORDER BY number", action)
        return [revision for revision in found if not self.is_undone(revision)]

    def is_undone(self, revision: Revision) -> bool:
        undone = False
        # Each undo of an undo turns the answer round.
        clause = "WHERE undoes = ? AND undoes != '' ORDER BY number DESC LIMIT 1"
        while undos := self._revisions(clause, revision.change):
            undone, revision = not undone, undos[0]
        return undone

    def touches(self, revision: Revision) -> list[Touch]:
        query = f"SELECT {_TOUCH} FROM touches JOIN revisions USING (number) WHERE change IN (?, ?)"
        whole = revision.change.rstrip(LATE_HALF)
        return [Touch(*row) for row in self._cache.db.execute(query, (whole, whole + LATE_HALF))]

    def versions(self, path: str) -> Iterator[Version]:
        """A file's past, newest first, under its earlier names too."""
        query = (
            f"SELECT number, {_REVISION}, {_TOUCH} FROM touches JOIN revisions USING (number) "
            "WHERE path = ? AND number < ? ORDER BY number DESC LIMIT 1"
        )
        number, split = sys.maxsize, len(Revision._fields) + 1
        while row := self._cache.db.execute(query, (path, number)).fetchone():
            version = Version(Revision(*row[1:split]), Touch(*row[split:]))
            yield version
            number, path = row[0], version.touch.moved_from or path

    def versions_after(self, path: str, number: int) -> list[Version]:
        """Oldest first, under this name only."""
        query = (
            f"SELECT {_REVISION}, {_TOUCH} FROM touches JOIN revisions USING (number) "
            "WHERE path = ? AND number > ? ORDER BY number"
        )
        rows, split = self._cache.db.execute(query, (path, number)), len(Revision._fields)
        return [Version(Revision(*row[:split]), Touch(*row[split:])) for row in rows]

    def number_of(self, change: str) -> int:
        """Its place in this machine's log; 0 if it is not there."""
        query = "SELECT number FROM revisions WHERE change = ?"
        return next((int(number) for (number,) in self._cache.db.execute(query, (change,))), 0)

    def number_at(self, time: str) -> int:
        query = "SELECT max(number) FROM revisions WHERE time <= ?"
        return int(self._cache.db.execute(query, (time,)).fetchone()[0] or 0)

    def hash_at(self, path: str, number: int) -> str | None:
        query = "SELECT after FROM touches WHERE path = ? AND number <= ? ORDER BY number DESC"
        row = self._cache.db.execute(f"{query} LIMIT 1", (path, number)).fetchone()
        return row[0] if row else None

    def of_folder(self, folder: str) -> list[Revision]:
        clause = "WHERE number IN (SELECT number FROM touches WHERE path > ? AND path < ?)"
        return self._revisions(f"{clause} ORDER BY number DESC", *below(folder))

    def last_change_in(self, folder: str) -> str:
        """The id of the latest Change below the folder; empty if there is none."""
        clause = "WHERE number = (SELECT max(number) FROM touches WHERE path > ? AND path < ?)"
        return next((found.change for found in self._revisions(clause, *below(folder))), "")

    def path_today(self, path: str, revision: Revision) -> str:
        """Where the file that `revision` left at `path` has been moved since."""
        query = (
            "SELECT moved_from, path FROM touches WHERE moved_from IS NOT NULL "
            "AND number > (SELECT number FROM revisions WHERE change = ?) ORDER BY number"
        )
        for source, target in self._cache.db.execute(query, (revision.change,)):
            if source == path:
                path = target
        return path

    def _revisions(self, clause: str, *values: object) -> list[Revision]:
        rows = self._cache.db.execute(f"SELECT {_REVISION} FROM revisions {clause}", values)
        return [Revision(*row) for row in rows]
