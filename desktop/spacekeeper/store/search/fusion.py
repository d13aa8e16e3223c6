"""Joining the results of several indexes, whose own scores cannot be compared."""

import heapq
from collections.abc import Callable, Iterable
from typing import TypeVar

from spacekeeper.store.search.words import indexable, telling, terms

Found = TypeVar("Found")
_SHORTEST_STEM, _LONGEST_ENDING = 4, 3


def coverage(query: str, text: str) -> float:
    """The share of the query's telling words that the text has, in any form."""
    words, folded = telling(terms(query)), indexable(text)
    spaced = " " + " ".join("".join(c if c.isalnum() else " " for c in folded).split())
    stems = (
        word if " " in word else word[: max(_SHORTEST_STEM, len(word) - _LONGEST_ENDING)]
        for word in words
    )
    return sum(f" {stem}" in spaced for stem in stems) / max(len(words), 1)


def merged(
    query: str, rankings: Iterable[list[Found]], text_of: Callable[[Found], str]
) -> list[Found]:
    """Each ranking keeps its order. Of their next results, the one with most of the query leads."""
    return list(heapq.merge(*rankings, key=lambda found: -coverage(query, text_of(found))))
