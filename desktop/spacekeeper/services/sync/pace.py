"""When a sync that nobody asked for may ask the remote, and when it may send."""

from datetime import datetime

from spacekeeper.base.system import clock
from spacekeeper.store.core.actors import is_of_this_account
from spacekeeper.store.core.store import Store

QUIET = 10  # Seconds in which a change can still be undone without anybody having seen it.
FETCH_EVERY = 30
BACK_OFF = (15, 30, 60, 120, 300)  # After one failure, two in a row, and so on.
_RECENT = 200


def seconds_until_quiet(store: Store, *, only_own: bool = False) -> float:
    """`only_own` waits for this person alone, as agents may write for hours without a pause."""
    now, waits = clock.seconds(), [0.0]
    for revision in store.timeline.newest_first(_RECENT):
        age = now - datetime.fromisoformat(revision.time).timestamp()
        # One from a clock that is ahead would hold everything back until its time came.
        if abs(age) >= QUIET or revision.action.startswith("sync."):
            continue
        if not only_own or is_of_this_account(revision.actor, revision.actor_id):
            waits.append(min(QUIET - age, QUIET))
    return max(waits)


def seconds_of_back_off(failures: int, failed: float) -> float:
    """What is left of the pause after the last of so many failures."""
    if not failures or (since := clock.seconds() - failed) < 0:
        return 0
    return max(BACK_OFF[min(failures, len(BACK_OFF)) - 1] - since, 0)
