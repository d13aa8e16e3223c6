"""Importer."""

from spacekeeper.store.store import Store


class Importer:
    def __init__(self, store: Store, *areas: object) -> None:
        self._store = store
