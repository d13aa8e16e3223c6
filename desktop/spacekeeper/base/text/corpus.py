"""Texts that can be searched by meaning, as each index offers its own."""

from collections.abc import Callable, Iterable, Sequence, Set
from typing import NamedTuple

Scored = Sequence[tuple[int, float]]  # Numbers with their scores by words, best first.


class Corpus(NamedTuple):
    name: str
    version: str  # It differs whenever the entries do.
    entries: Callable[[], Iterable[tuple[int, str]]]  # Each one's number, and a key of its text.
    text: Callable[[int], tuple[str, str] | None]  # Its key and its text, unless it has gone.
    allowed: Set[int] | None = None  # The numbers that this search may find; None for all.


# Given a corpus, a query, what its words found and a limit: the best numbers, best first.
Ranker = Callable[[Corpus, str, Scored, int], list[int]]
