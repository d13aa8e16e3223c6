"""What lies between two revisions of a whole space."""

from dataclasses import dataclass

from spacekeeper.store.core.change import Revision
from spacekeeper.store.core.history import History
from spacekeeper.store.core.store import Store


@dataclass(frozen=True)
class Difference:
    path: str
    _hashes: tuple[str | None, str | None]
    _history: History

    def contents(self) -> tuple[bytes | None, bytes | None]:
        """Before and after, read only now, as a revision can touch thousands of files."""
        before, after = (self._history.content(h) if h else None for h in self._hashes)
        return before, after


def differences(store: Store, older: Revision | None, newer: Revision) -> list[Difference]:
    store.actor.require_person("compare revisions")
    number = "(SELECT number FROM revisions WHERE change = ?)"
    query = (
        "SELECT path, before, after FROM touches "
        f"WHERE number > coalesce({number}, 0) AND number <= {number} ORDER BY number"
    )
    ends: dict[str, tuple[str | None, str | None]] = {}
    for path, before, after in store.cache.db.execute(
        query, (older and older.change, newer.change)
    ):
        ends[path] = (ends[path][0] if path in ends else before, after)
    return [Difference(path, ends[path], store.history) for path in sorted(ends) if any(ends[path])]
