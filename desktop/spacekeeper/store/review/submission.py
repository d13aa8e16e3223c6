"""The one way in: take the lock, draft, and then apply, propose or refuse as the rules say."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from spacekeeper.store.core.actors import Actor
from spacekeeper.store.core.change import Change, Outcome
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.proposal import Summary
from spacekeeper.store.review.submit import submit


class Submission(Draft):
    """A draft that can be handed in. `changing` makes one."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.store = store

    def submit(
        self,
        action: str,
        reason: str,
        about: Summary | str = "",
        *,
        by: Actor | None = None,
        wait: bool = False,
    ) -> Outcome:
        """`about` is the record's id, or all that a person needs to review it."""
        change = Change(by or self.store.actor, action, reason, self.edits)
        return submit(self.store, change, about, wait=wait)


@contextmanager
def changing(store: Store, *paths: str) -> Iterator[Submission]:
    """Hold the lock, with a draft against these files and folders as they are on disk now."""
    with store.writing():
        if paths:
            store.catch_up(paths)
        yield Submission(store)


@contextmanager
def locking(*stores: Store) -> Iterator[None]:
    """Hold several stores' locks. All take them in one order, so no two wait for each other."""
    with ExitStack() as locks:
        for store in sorted(stores, key=lambda store: store.root):
            locks.enter_context(store.writing())
        yield
