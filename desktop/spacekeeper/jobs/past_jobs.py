"""PastJobs."""

from spacekeeper.store.store import Store


class PastJobs:
    def __init__(self, store: Store, *areas: object) -> None:
        self._store = store
