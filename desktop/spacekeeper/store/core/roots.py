"""The Agent and User roots: this person's two stores, which every space shares."""

import sqlite3
import threading
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import home
from spacekeeper.store.core.paths import SETTINGS_FILE
from spacekeeper.store.core.rules import TRACKED_TOP_NAMES

if TYPE_CHECKING:
    from spacekeeper.store.core.store import Store

AGENT, USER = "Agent", "User"
# The files at the top of each, in the order in which a job is given them.
STANDING_FILES = {
    AGENT: ("GUARDRAILS.md", "AGENTS.md", "CONTEXT.md", "TOOLS.md"),
    USER: ("USER.md",),
}
_FOLDERS = {AGENT: ("memory", "skills"), USER: ("memory",)}


def folder_of(name: str) -> Path:
    return _resolved(home.data_folder() / name)


def name_of(folder: Path) -> str:
    """Empty for a space. A root is known by its place, which no edit can claim."""
    return next((name for name in STANDING_FILES if folder == folder_of(name)), "")


def split(path: str) -> tuple[str, str]:
    """The root that a path such as `User/USER.md` names, if any, and the path inside it."""
    top, _, inside = path.partition("/")
    return (top, inside) if top in STANDING_FILES else ("", path)


def top_names(folder: Path) -> tuple[str, ...]:
    """The names at the top of a space or a root under which files are tracked."""
    if name := name_of(folder):
        return (SETTINGS_FILE, "proposals", *STANDING_FILES[name], *_FOLDERS[name])
    return TRACKED_TOP_NAMES


class Roots:
    """The roots as one store's actor reaches them. Each opens when it is first needed."""

    def __init__(self, owner: "Store", store_at: Callable[[Path], "Store"]) -> None:
        self.on_open: Callable[[str, Store], None] = lambda _name, _store: None
        self.reached_from: Store | None = None  # If the owner is a root: the space that opened it.
        self.failures: dict[str, SpaceError] = {}
        self._owner = owner
        self._store_at = store_at
        self._stores: dict[str, Store] = {}
        self._mutex = threading.RLock()

    def get(self, name: str) -> "Store":
        """It is made if it is not there yet."""
        from spacekeeper.store.core import foundation

        folder = folder_of(name)
        if folder == self._owner.root:
            return self._owner
        if self.reached_from:
            return self.reached_from.roots.get(name)
        with self._mutex:
            if name not in self._stores:
                if not foundation.is_space(folder):
                    foundation.found(folder, name)
                store = self._store_at(folder)
                store.roots.reached_from = self._owner
                store.own_secrets.inherited = self._owner.own_secrets
                # A hook reads its space without opening it, and must not wait here either.
                if self._owner.is_open:
                    _open(store)
                self._stores[name] = store
                self.on_open(name, store)
            return self._stores[name]

    def existing(self) -> dict[str, "Store"]:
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

    def for_jobs(self) -> dict[str, "Store"]:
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

    def fresh(self) -> dict[str, "Store"]:
        """The existing ones, caught up with other programs' edits."""
        if self._owner.is_open:
            for store in tuple(self._stores.values()):
                store.catch_up()
        return self.existing()

    def close(self) -> None:
        with self._mutex:
            while self._stores:
                self._stores.popitem()[1].close()


def _open(store: "Store") -> None:
    try:
        store.open()
    except BaseException:
        store.close()
        raise


@lru_cache(maxsize=16)
def _resolved(folder: Path) -> Path:
    return folder.resolve()
