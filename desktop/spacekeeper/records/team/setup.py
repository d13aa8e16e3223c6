"""Giving the store and the Inbox the team's part in their work."""

from contextlib import suppress
from functools import partial

from spacekeeper.base.errors import SpaceError
from spacekeeper.records.team import (
    access,
    corrections,
    decisions,
    generated,
    offers,
    smriti,
    soundness,
    team,
    team_memory,
)
from spacekeeper.records.team.pending import Pending
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.inbox import Inbox


def connect(store: Store, inbox: Inbox) -> None:
    store.guards.append(partial(access.admit, store))
    store.check_arrival = partial(soundness.check, store)
    store.take_back = partial(corrections.take_back, store)
    store.on_put_back[smriti.PATH] = partial(team_memory.take_outside_edit, store)
    inbox.on_decision[offers.LEARNING] = partial(team_memory.settle, store)
    inbox.on_decision[offers.DECISION] = partial(decisions.settle, store)
    inbox.on_decision[offers.MEMBER] = partial(team.settle, store)


def tend(store: Store) -> None:
    with suppress(SpaceError):  # It is tried again at the next tending, and stays in the list.
        Pending(store).raise_overdue()
    generated.refresh(store)
