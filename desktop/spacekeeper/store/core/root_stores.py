"""The stores of the Agent and User roots, as a space reaches them."""

import sqlite3
import threading
from collections.abc import Callable
from typing import Generic

from spacekeeper.base.errors import SpaceError
from spacekeeper.store.core.roots import STANDING_FILES, folder_of
from spacekeeper.store.core.wiring import S


class RootStores(Generic[S]):
    """One store's way to the roots. Each opens when it is first needed."""

    def __init__(
        self, owner: S, open_root: Callable[[str], S], of_space: "RootStores[S] | None"
    ) -> None:
        """If the owner is itself a root, it goes by `of_space`: those of the space."""
        self.reached_from: S | None = of_space._owner if of_space else None
        self.failures: dict[str, SpaceError] = {}
        self._owner: S = owner
        self._open_root = open_root
        self._of_space = of_space
        self._stores: dict[str, S] = {}
        self._mutex = threading.RLock()

    def get(self, name: str) -> S:
        """It is made if it is not there yet."""
        if name == self._owner.root_name:
            return self._owner
        if self._of_space:
            return self._of_space.get(name)
        with self._mutex:
            if name not in self._stores:
                self._stores[name] = self._open_root(name)
            return self._stores[name]

    def existing(self) -> dict[str, S]:
        """A space's roots; a root has none. A broken one is in `failures`, and stops no space."""
        found, failures = {}, {}
        for name in () if self._owner.root_name else STANDING_FILES:
            try:
                if folder_of(name).is_dir():
                    found[name] = self.get(name)
            except SpaceError as error:
                failures[name] = error
            except (OSError, sqlite3.Error) as error:
                failures[name] = SpaceError("disk", f"It could not be opened: {error}")
        self.failures = failures
        return found

    def for_jobs(self) -> dict[str, S]:
        withheld = self.withheld()
        return {name: store for name, store in self.existing().items() if name not in withheld}

    def withheld(self) -> dict[str, SpaceError]:
        """Those that a job cannot be given, with the cause."""
        existing = self.existing()
        try:
            if existing:
                self._owner.own_secrets.values()
        except SpaceError as error:  # Their text could not be checked for the space's secrets.
            return dict.fromkeys(existing, error) | self.failures
        return self.failures

    def close(self) -> None:
        with self._mutex:
            while self._stores:
                self._stores.popitem()[1].close()
