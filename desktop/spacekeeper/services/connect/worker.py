"""The one process for a space that does what hooks have queued, and then exits."""

from collections.abc import Callable
from pathlib import Path

from spacekeeper.services.connect import registry
from spacekeeper.services.connect.failures import recorded
from spacekeeper.store.core.contact import last_contact

WORKER = "spacekeeper-worker"
# There while it works, so that a worker that was killed leaves a trace.
WORKING = "working"


def work_until_idle(root: Path, one_round: Callable[[], None]) -> None:
    """Returns at once if another worker is at it.

    The queue is looked at again after the lock is given up, as a rival may have just left.
    """
    tried: set[str] = set()
    while (queued := _queued(root)) - tried:
        try:
            with registry.lock(registry.name_for("worker", root), timeout=0.05):
                tried = queued
                if _queued(root):
                    _round(root, one_round)
        except TimeoutError:
            _fetch_meanwhile(root)
            return


def _fetch_meanwhile(root: Path) -> None:
    """The other worker may read for minutes before it comes to the job that has just started."""
    if (contact := last_contact(root)) and contact.is_old:
        from spacekeeper.services.sync import background

        background.start(root)


def _round(root: Path, one_round: Callable[[], None]) -> None:
    connections = registry.with_hooks(root)
    for connection in connections:
        connection.write(WORKING)
    with recorded("worker", connections):
        one_round()
    for connection in connections:
        connection.forget(WORKING)


def _queued(root: Path) -> set[str]:
    return {name for connection in registry.with_hooks(root) for name in connection.queued()}
