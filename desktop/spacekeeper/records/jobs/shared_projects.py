"""The projects whose jobs a person shares, those still to come included."""

import json
from collections.abc import Iterable

from spacekeeper.base.system.disk import write_atomically
from spacekeeper.base.system.state_files import read_state, strings
from spacekeeper.store.core.store import Store

_FILE = "jobs/shared.json"


def load(store: Store) -> list[str]:
    """Folders, each with all that lies below it."""
    loss = "New jobs stay private until you share their projects again."
    return read_state(store.private / _FILE, strings, loss) or []


def save(store: Store, folders: Iterable[str]) -> None:
    write_atomically(store.private / _FILE, json.dumps(sorted(folders), indent=1).encode())
