"""How old things are, for whatever expires: no older than a wrong clock could have made them."""

import json
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import pairwise

from spacekeeper.base.system import clock
from spacekeeper.base.system.clock import timestamp
from spacekeeper.base.system.disk import write_atomically
from spacekeeper.base.system.state_files import read_derived, strings
from spacekeeper.store.core.store import Store

_LONGEST_STEP = timedelta(hours=36)
_DAYS_THAT_CONFIRM = 3
_MOST_READINGS = 10
_ONE_SITTING = timedelta(hours=1)
# Under a slow clock a Change is dated before an earlier one. It is as old as the next that is not.
_LAST_OLD = """
SELECT max(number) FROM (
    SELECT number, time, max(time) OVER (ORDER BY number) AS latest FROM revisions WHERE time <= ?
) WHERE time = latest AND time <= ?
"""
_DAYS_OF_USE = """
SELECT max(time) FROM revisions
WHERE time <= ? AND time >= (SELECT max(time) FROM revisions WHERE action = 'space.create')
GROUP BY substr(time, 1, 10) ORDER BY 1 DESC LIMIT ?
"""


def confirmed_now(store: Store, longest_step: timedelta = _LONGEST_STEP) -> datetime:
    """The time, less any leap of the clock that has not yet held on three days of use.

    A clock that is set a year ahead looks just like a year away from the desk, until it is put
    right. History and this machine's own readings tell on which days the space was used.
    """
    now = clock.now()
    used = store.cache.db.execute(_DAYS_OF_USE, (timestamp(now), _DAYS_THAT_CONFIRM))
    seen = [*(datetime.fromisoformat(time) for (time,) in used), *_readings(store, now)]
    last_of_day = {time.date(): time for time in sorted(seen) if time <= now}
    steps = (b - a for a, b in pairwise([*last_of_day.values()][-_DAYS_THAT_CONFIRM:]))
    return now - sum((step for step in steps if step > longest_step), timedelta())


class Cutoff:
    """What is older than `age`. A pause of up to `longest_step` is believed at once."""

    def __init__(
        self, store: Store, age: timedelta, longest_step: timedelta = _LONGEST_STEP
    ) -> None:
        self._db = store.cache.db
        now = confirmed_now(store, longest_step)
        self.time = now - min(age, now - now.replace(year=1000, day=1))
        bounds = (clock.timestamp_now(), timestamp(self.time))
        # Every revision up to this one is old, and no later one.
        self.last_number: int = self._db.execute(_LAST_OLD, bounds).fetchone()[0] or 0

    def is_old_file(self, path: str) -> bool:
        """By the place of its last Change in the log, whatever date that has."""
        query = "SELECT 1 FROM touches WHERE path = ? AND number > ?"
        return not self._db.execute(query, (path, self.last_number)).fetchone()

    def is_old(self, stamp: datetime) -> bool:
        """Not if a Change that is not old has that date too: both are from a slow clock."""
        if stamp >= self.time:
            return False
        query = "SELECT 1 FROM revisions WHERE number > ? AND time BETWEEN ? AND ?"
        around = (stamp - _ONE_SITTING, min(stamp + _ONE_SITTING, self.time))
        return not self._db.execute(query, (self.last_number, *map(timestamp, around))).fetchone()


def _readings(store: Store, now: datetime) -> list[datetime]:
    """The clock, as it was on the last days on which something could expire."""

    def times(stored: object) -> list[datetime]:
        return [datetime.fromisoformat(time).astimezone(now.tzinfo) for time in strings(stored)]

    file = store.private / "clock.json"
    earlier = read_derived(file, times) or []
    if not (store.read_only or any(time.date() == now.date() for time in earlier)):
        with suppress(OSError):
            kept = [*earlier, now][-_MOST_READINGS:]
            write_atomically(file, json.dumps([*map(timestamp, kept)]).encode())
    return [*earlier, now]
