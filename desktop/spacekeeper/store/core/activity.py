"""`space.activity`: the lines of `events.log`, picked by actor, kind and date."""

from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system.clock import timestamp
from spacekeeper.store.core.change import Revision
from spacekeeper.store.core.disclosure import as_seen
from spacekeeper.store.core.store import Store

_YEARS = range(1971, 9000)


class Filter(NamedTuple):
    """An empty field lets everything through."""

    actor: str = ""  # Such as "person:Ana", "Ana" or "agent".
    kind: str = ""  # An action such as "learning.revert", or its first word.
    since: date | None = None  # Days are this machine's, and both ends count.
    until: date | None = None


class Activity:
    def __init__(self, store: Store) -> None:
        self._store = store

    def list(self, wanted: Filter, limit: int | None = None) -> list[Revision]:
        """Newest first."""
        tests: dict[str, str] = {}
        if wanted.actor:
            colon = "instr(actor, ':')"
            names = f"actor, substr(actor, {colon} + 1), substr(actor, 1, {colon} - 1)"
            tests[f"? COLLATE NOCASE IN ({names})"] = wanted.actor
        if wanted.kind:
            tests["instr(action || '.', ? || '.') = 1"] = wanted.kind.lower()
        if wanted.since:
            tests["time >= ?"] = _start_of(wanted.since)
        if wanted.until:
            tests["time < ?"] = _start_of(wanted.until, days_on=1)
        return as_seen(self._store, self._store.timeline.matching(tests, limit))

    def before(self, revision: Revision) -> Revision | None:
        earlier = {"number < (SELECT number FROM revisions WHERE change = ?)": revision.change}
        return next(iter(self._store.timeline.matching(earlier, 1)), None)

    def choices(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Every actor and every kind that the log holds."""
        rows = self._store.cache.db.execute("SELECT DISTINCT actor, action FROM revisions")
        actors, kinds = set(), set()
        for actor, action in rows:
            actors.add(actor)
            kinds.add(action.partition(".")[0])
        return tuple(sorted(actors)), tuple(sorted(kinds))


def day_of(text: str) -> date | None:
    try:
        return date.fromisoformat(text.strip().replace("/", "-")) if text.strip() else None
    except ValueError:
        raise SpaceError("invalid", f"{text!r} is not a date such as 2026-03-02.") from None


def _start_of(day: date, days_on: int = 0) -> str:
    if day.year not in _YEARS:
        return "0" if day.year < _YEARS.start else "9"
    return timestamp(datetime.combine(day + timedelta(days_on), time()).astimezone())
