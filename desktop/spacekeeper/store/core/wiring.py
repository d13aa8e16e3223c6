"""What a store is told, when it is made, of the records that it holds."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar

from spacekeeper.base.text.corpus import Ranker
from spacekeeper.store.core.cache import Projection
from spacekeeper.store.core.change import Change, Edit, Problem, Touch
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.core.storage import Storage

S = TypeVar("S", bound=Storage)  # The store that asks.
# Given an agent's own writes: their Change if it may land, None once it is a proposal.
Judge = Callable[[str, Sequence[Edit]], Change | None]


@dataclass(frozen=True, kw_only=True)
class RecordKind(Generic[S]):
    """One kind of record's part in a store's work. It gives only the parts that it has."""

    tables: Sequence[Projection] = ()
    # Raises for a Change that must not land.
    admit: Callable[[S, Change], None] = lambda _store, _change: None
    # What its author should know once a Change has landed.
    warnings: Callable[[S, Change], Iterable[str]] = lambda _store, _change: ()
    # Raises for another program's version of a file that would be misread.
    check_arrival: Callable[[S, str, bytes], None] = lambda _store, _path, _content: None
    # By path: given an outside edit once it is put back, in place of reporting it.
    on_put_back: Mapping[str, Callable[[S, bytes | None], None]] = field(default_factory=dict)
    # True if it has drafted the inverse itself, for a file that is undone entry by entry.
    take_back: Callable[[S, Touch, Draft], bool] = lambda _store, _touch, _draft: False
    problems: Callable[[S], Iterable[Problem]] = lambda _store: ()
    # What is no fault, but waits for a person. The window has the Inbox for that.
    reminders: Callable[[S], Iterable[Problem]] = lambda _store: ()
    # Brings what is generated from it up to date.
    tend: Callable[[S], None] = lambda _store: None


@dataclass(frozen=True)
class Wiring(Generic[S]):
    """The kinds of record in a store, and its answers to what the store cannot know."""

    kinds: Sequence[RecordKind[S]] = ()
    may_evolve: Callable[[str], bool] = lambda _skill: False
    rank: Ranker = lambda _corpus, _query, found, limit: [number for number, _ in found[:limit]]
    judge_claimed: Judge | None = None
    # Makes the store of the root in a folder. Without it, a root is wired as its space is.
    root_store: Callable[[Path], S] | None = None

    @property
    def tables(self) -> list[Projection]:
        return [table for kind in self.kinds for table in kind.tables]

    def check_arrival(self, store: S, path: str, content: bytes) -> None:
        for kind in self.kinds:
            kind.check_arrival(store, path, content)

    def on_put_back(self, path: str) -> Callable[[S, bytes | None], None] | None:
        return next((k.on_put_back[path] for k in self.kinds if path in k.on_put_back), None)
