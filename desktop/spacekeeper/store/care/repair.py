"""Going on without the state files or the history that are damaged."""

from collections.abc import Callable
from contextlib import AbstractContextManager, closing
from typing import Protocol

from spacekeeper.base.errors import SpaceError
from spacekeeper.store.care.health import Health
from spacekeeper.store.core import recovery
from spacekeeper.store.core.store import Store


class _Opened(Protocol):
    health: Health


def repair(unopened: Store, opened: Callable[[], AbstractContextManager[_Opened]]) -> str:
    """Set them aside, and say what was done. Some damage is found only by opening the space."""
    with closing(unopened):
        files = Health(unopened).set_damaged_state_aside()
    try:
        with opened() as space:
            codes = {problem.code for problem in space.health.check().problems}
            files += space.health.set_damaged_state_aside()
    except SpaceError as error:
        if error.code not in recovery.UNREADABLE:
            raise
        codes = {error.code}
    done = [f"Set aside {file}." for file in files]
    if codes & recovery.UNREADABLE:
        recovery.set_history_aside(unopened.root)
        done.append("Started a new history. The damaged one is in .space/.")
    if not done:
        raise SpaceError("not_damaged", "This space's history is sound, so it is kept.")
    return " ".join(done)
