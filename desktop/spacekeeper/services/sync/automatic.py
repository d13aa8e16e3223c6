"""`space.sync.automatic`: the syncs that nobody asks for, of a space and of this person's roots."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from spacekeeper.base.errors import SpaceError
from spacekeeper.services.sync import pace
from spacekeeper.services.sync.progress import Progress
from spacekeeper.services.sync.remote import trusted_remote
from spacekeeper.services.sync.state import State
from spacekeeper.services.sync.status import SyncStatus, status_of
from spacekeeper.store.core.contact import age_warning, last_contact
from spacekeeper.store.core.store import Store

_PATIENCE_BEFORE_A_JOB, _PATIENCE = 10, 60
_SHORTEST_PAUSE = 5


class _Standing(NamedTuple):
    store: Store
    status: SyncStatus

    @property
    def back_off(self) -> float:
        state = State.load(self.store, self.status.url)
        return pace.seconds_of_back_off(state.failures, state.failed)


class Automatic:
    """A failure is no error here. The status has it, and the next attempt waits longer."""

    def __init__(self, store: Store, tend: Callable[[], object]) -> None:
        self._store = store
        self._tend = tend
        self._hung_at = float("-inf")

    def fetch(self) -> str:
        """Before a job, whatever has failed before. Answers with a warning, or with ""."""
        warnings: list[str] = []
        for store, _ in self._standings():
            # A task asks twice in a row, and would wait out a silent remote twice.
            if time.monotonic() - self._hung_at < _PATIENCE_BEFORE_A_JOB:
                break
            try:
                warnings += self._exchange(store, Progress(patience=_PATIENCE_BEFORE_A_JOB), bool)
            except (SpaceError, OSError, sqlite3.Error) as error:
                whose = f"{store.root_name}: " if store.root_name else ""
                warnings.append(whose + self._store.own_secrets.mask(str(error)))
                if isinstance(error, SpaceError) and error.code == "timeout":
                    self._hung_at = time.monotonic()
        self.start_background()
        return " ".join(filter(None, (age_warning(self._store.root), *warnings)))

    def keep_up(self, is_closing: Callable[[], bool] = bool) -> None:
        """Take in what is new, and send what has waited long enough."""
        for standing in self._standings():
            if not standing.back_off:
                self._attempt(standing.store, Progress(None, is_closing, _PATIENCE))

    def start_background(self, *, to_fetch: bool = False) -> None:
        """If something waits to be sent; `to_fetch`, also if the remote was not asked lately."""
        for standing in self._standings():
            if (to_fetch or standing.status.unsent) and _due_in(standing) is not None:
                from spacekeeper.services.sync import background

                background.start(standing.store.root)

    def turn(self, is_overdue: bool) -> float | None:
        """One `background.Turn`."""
        store = self._store
        if (wait := _due_in(_Standing(store, status_of(store)), is_overdue)) != 0:
            return wait
        self._attempt(store, Progress(patience=_PATIENCE), is_overdue)
        wait = _due_in(_Standing(store, status_of(store)), is_overdue)
        return None if wait is None else max(wait, _SHORTEST_PAUSE)

    def _standings(self) -> Iterator[_Standing]:
        for store in (self._store, *self._store.roots.existing().values()):
            if (status := status_of(store)).is_automatic:
                yield _Standing(store, status)

    def _attempt(self, store: Store, progress: Progress, is_overdue: bool = False) -> None:
        def is_quiet() -> bool:
            return not pace.seconds_until_quiet(store, only_own=is_overdue)

        with suppress(SpaceError):
            self._exchange(store, progress, is_quiet)

    def _exchange(self, store: Store, progress: Progress, sends: Callable[[], bool]) -> list[str]:
        from spacekeeper.services.sync.exchange import Exchange, one_at_a_time

        with one_at_a_time(store, progress):
            exchange = Exchange(store, trusted_remote(store), progress)
            # While this waited, a person may have chosen another address or switched to manual.
            if status_of(store).is_automatic:
                exchange.keep_up(sends)
        if not exchange.pulled.changes:
            return exchange.pulled.notices
        self._tend()
        refused = (p for p in status_of(store).refused if p.code != "untracked")
        return [*(f"{p.path}: Not synced. {p.message}" for p in refused), *exchange.pulled.notices]


def _due_in(standing: _Standing, is_overdue: bool = False) -> float | None:
    """The seconds until the background process should sync. None if it has no cause to."""
    store, status = standing
    if not status.is_automatic:
        return None
    back_off = standing.back_off
    if status.unsent and not (back_off and status.needs_a_person):
        return max(back_off, pace.seconds_until_quiet(store, only_own=is_overdue))
    contact = last_contact(store.root)
    return None if back_off or (contact and contact.age < pace.FETCH_EVERY) else 0
