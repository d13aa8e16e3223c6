"""Which memories matter most to a job, where not all can be named."""

import json
from collections.abc import Sequence
from datetime import date
from math import log2

from spacekeeper.base.system import clock
from spacekeeper.context.brief.recipient import Recipient
from spacekeeper.records.memory import table
from spacekeeper.records.memory.record import Memory
from spacekeeper.records.memory.use import UseCount, uses
from spacekeeper.store.core.store import Store

_MOST_MATCHES = 20
_HALF_LIFE = 30  # Days.
_OF_ITS_PROJECT, _OF_A_GUARD, _OF_A_MATCH = 100, 200, 1000


def weighed(
    store: Store, recipient: Recipient, types: Sequence[str], request: str, most: int
) -> tuple[list[tuple[float, Memory]], int]:
    """The weightiest of these types, each with its weight, and how many there are in all."""
    db, used, today = store.cache.db, uses(store), clock.now().date()
    in_reach, project = recipient.reach
    wanted = f"archived = 0 AND pinned = 0 AND {in_reach}"
    wanted += " AND type IN (SELECT value FROM json_each(?))"
    values = (project, json.dumps(types))
    (count,) = db.execute(f"SELECT count(*) FROM memories WHERE {wanted}", values).fetchone()
    if not count:
        return [], 0
    first = "ORDER BY guard DESC, paths != '', scope DESC, updated DESC, path LIMIT ?"
    numbers = f"SELECT number FROM memories WHERE {wanted} {first}"
    found = table.select(db, f"WHERE number IN ({numbers}) ORDER BY path", *values, most)
    favourites = sorted(used, key=lambda key: -_of_use(used[key], today))[:most]
    # As one test, so that SQLite goes by the ids and not through all that are wanted.
    clause = f"WHERE id IN (SELECT value FROM json_each(?)) AND ({wanted}) = 1"
    found += table.select(db, clause, json.dumps(favourites), *values)
    hits = table.TEXT[False].search(db, request, _MOST_MATCHES, table.among(wanted, *values))
    matches = table.select(db, *table.in_order(hits))
    bonus = {memory.id: _OF_A_MATCH - place for place, memory in enumerate(matches)}

    def weight(memory: Memory) -> float:
        of_use = _of_use(used[memory.id], today) if memory.id in used else 0
        # One for certain files is given when they are touched.
        standing = _OF_ITS_PROJECT * (bool(memory.project) - 2 * bool(memory.paths))
        standing += _OF_A_GUARD * memory.guard
        return bonus.get(memory.id) or standing + of_use + _freshness(memory.updated, today)

    return [(weight(memory), memory) for memory in dict.fromkeys((*found, *matches))], count


def _of_use(use: UseCount, today: date) -> float:
    return log2(1 + use.times) * _freshness(use.day, today)


def _freshness(time: str, today: date) -> float:
    return float(0.5 ** (max((today - date.fromisoformat(time[:10])).days, 0) / _HALF_LIFE))
