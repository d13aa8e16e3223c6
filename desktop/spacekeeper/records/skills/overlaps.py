"""Skills whose descriptions are so alike that an agent may pick the wrong one. Pure."""

import math
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from itertools import islice

from spacekeeper.store.search.words import telling, terms

# The share of two descriptions' words that both have.
_ALIKE = 0.4
_MOST_NAMED = 5
_FEWEST_SHARED = 2
_ENDINGS = ("ing", "es", "ed", "s", "e")
_OF_ANY_SKILL = frozenset(
    """use using used user users skill skills asks ask asked wants want need needs trigger triggers
    task tasks help helps work working including says say""".split()  # noqa: SIM905
)


def overlaps(descriptions: Mapping[str, str]) -> Mapping[str, tuple[str, ...]]:
    """For each skill that has any, the few that are most like it."""
    return _overlaps(tuple(descriptions.items()))


def overlapping(description: str, others: Mapping[str, str]) -> list[str]:
    words = _words(description)
    scored = ((-_likeness(words, _words(other)), name) for name, other in others.items())
    return [name for score, name in sorted(scored) if -score >= _ALIKE]


@lru_cache(maxsize=2)
def _overlaps(descriptions: tuple[tuple[str, str], ...]) -> dict[str, tuple[str, ...]]:
    groups: dict[frozenset[str], list[str]] = {}
    for name, description in descriptions:
        groups.setdefault(_words(description), []).append(name)
    counts = Counter(word for words in groups for word in words)
    holders: dict[str, list[frozenset[str]]] = {}
    alike = {words: [(1.0, words)] for words in groups if words}
    for words in alike:
        # Two that are alike must share one of their rarer words, so only those are looked up.
        rare = sorted(words, key=lambda word: (counts[word], word))
        rare = rare[: len(words) - math.ceil(_ALIKE * len(words)) + 1]
        for other in dict.fromkeys(other for word in rare for other in holders.get(word, ())):
            if (score := _likeness(words, other)) >= _ALIKE:
                alike[words].append((score, other))
                alike[other].append((score, words))
        for word in rare:
            holders.setdefault(word, []).append(words)
    found = {}
    for words, scored in alike.items():
        scored.sort(key=lambda pair: -pair[0])
        best = list(islice((n for _, other in scored for n in groups[other]), _MOST_NAMED + 1))
        for name in groups[words] if len(best) > 1 else ():
            found[name] = tuple(other for other in best if other != name)[:_MOST_NAMED]
    return found


def _likeness(one: frozenset[str], other: frozenset[str]) -> float:
    shared = len(one & other)
    if not shared or (shared < _FEWEST_SHARED and one != other):
        return 0
    return shared / (len(one) + len(other) - shared)


@lru_cache(maxsize=8192)
def _words(description: str) -> frozenset[str]:
    return frozenset(_stem(w) for w in telling(terms(description)) if w not in _OF_ANY_SKILL)


def _stem(word: str) -> str:
    ending = next((end for end in _ENDINGS if word.endswith(end) and len(word) > len(end) + 2), "")
    return word.removesuffix(ending)
