"""Connections."""

from spacekeeper.store.store import Store


class Connections:
    def __init__(self, store: Store, *areas: object) -> None:
        self._store = store
