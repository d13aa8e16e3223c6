"""Which memories matter most to a job, where not all can be named."""

import json
from datetime import date
from math import log2

from spacekeeper.base.system import clock
from spacekeeper.records.memory import table
from spacekeeper.records.memory.record import Memory
from spacekeeper.records.memory.table import MemoryRow
from spacekeeper.records.memory.use import UseCount, uses
from spacekeeper.store.core.store import Store
from spacekeeper.store.search.fusion import coverage
from spacekeeper.store.search.words import telling, terms

UNPINNED = "archived = 0 AND pinned = 0"
_MOST_MATCHES = 20
_HALF_LIFE = 30  # Days.
_MOST_FOR_A_PROMPT, _LEAST_SHARED_WORDS = 3, 2
_SHARE_OF_THE_PROMPT, _SHARE_OF_THE_MEMORY = 0.5, 0.3
_COMPARED = 2000


def weighed(store: Store, request: str, most: int) -> list[tuple[float, MemoryRow]]:
    """Those that match the request, the most used and the latest, each with its weight."""
    db, used, today = store.cache.db, uses(store), clock.now().date()
    rows = table.select_rows(db, f"WHERE {UNPINNED} {table.LIST_ORDER} LIMIT ?", most)
    favourites = sorted(used, key=lambda key: -_of_use(used[key], today))[:most]
    among = "id IN (SELECT value FROM json_each(?))"
    rows += table.select_rows(db, f"WHERE {UNPINNED} AND {among}", json.dumps(favourites))
    numbers = table.TEXT[False].search(db, request, _MOST_MATCHES) if request.strip() else []
    matches = [row for row in table.select_rows(db, *table.in_order(numbers)) if not row.pinned]
    bonus = {row.id: 1000 - place for place, row in enumerate(matches)}

    def weight(row: MemoryRow) -> float:
        of_use = _of_use(used[row.id], today) if row.id in used else 0
        return bonus.get(row.id, 0) + of_use + _freshness(row.updated, today)

    return [(weight(row), row) for row in dict.fromkeys((*rows, *matches))]


def clear_matches(store: Store, prompt: str) -> list[Memory]:
    """The few that plainly speak of what a prompt does. Most prompts have none."""
    prompt, db = prompt[:_COMPARED], store.cache.db
    words = len(telling(terms(prompt)))
    numbers = table.TEXT[False].search(db, prompt, _MOST_FOR_A_PROMPT * 2)

    def is_clear(memory: Memory) -> bool:
        text = f"{memory.name} {memory.text[:_COMPARED]}"
        share = coverage(prompt, text)
        is_much = share >= _SHARE_OF_THE_PROMPT or coverage(text, prompt) >= _SHARE_OF_THE_MEMORY
        return round(share * words) >= _LEAST_SHARED_WORDS and is_much

    found = table.select(db, *table.in_order(numbers))
    return [memory for memory in found if not memory.pinned and is_clear(memory)][
        :_MOST_FOR_A_PROMPT
    ]


def _of_use(use: UseCount, today: date) -> float:
    return log2(1 + use.times) * _freshness(use.day, today)


def _freshness(time: str, today: date) -> float:
    return float(0.5 ** (max((today - date.fromisoformat(time[:10])).days, 0) / _HALF_LIFE))
