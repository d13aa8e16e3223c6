"""Pairs of memories that say the same thing, or that contradict each other."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from math import log

from spacekeeper.learning.similarity import is_revision, is_same, is_sibling
from spacekeeper.learning.wording import Wording, wording

SAME, OPPOSED = "same", "opposed"
LEAST_COSINE = 0.72
_RAREST, _MOST_WITH_A_WORD = 4, 12
_ALIKE = 0.8
_COMPARED = 2000


class Judge:
    def __init__(self, texts: Sequence[str]) -> None:
        self._texts = texts
        self._words = [wording(text[:_COMPARED]) for text in texts]
        counts = Counter(word for said in self._words for word in said.words)
        self._weights = {word: log(1 + len(texts) / count) for word, count in counts.items()}

    def sharing_rare_words(self) -> Iterator[tuple[int, int]]:
        """For where there are no vectors. Each text meets only a few others."""
        holders, copies = defaultdict(list), dict[Wording, int]()
        for number, said in enumerate(self._words):
            if (first := copies.setdefault(said, number)) != number:
                yield first, number
                continue
            for word in sorted(said.words, key=lambda w: (-self._weights[w], w))[:_RAREST]:
                holders[word].append(number)
        few = (numbers for numbers in holders.values() if len(numbers) <= _MOST_WITH_A_WORD)
        yield from {pair for numbers in few for pair in combinations(numbers, 2)}

    def verdict(self, one: int, other: int, cosine: float | None) -> str:
        """Empty for two memories that are only about the same thing."""
        first, second = self._words[one], self._words[other]
        texts = self._texts[one], self._texts[other]
        if max(map(len, texts)) > _COMPARED:
            return SAME if texts[0].split() == texts[1].split() else ""
        if is_same(*texts):
            return SAME
        shared = self._weight(first.words & second.words)
        overlap = shared / max(self._weight(first.words | second.words), 1e-9)
        if _differ_in_details(first, second):
            is_replaced = is_revision(*texts) and is_revision(*texts[::-1])
            return (
                OPPOSED
                if is_replaced and not is_sibling(*texts) and _is_one_matter(first, second)
                else ""
            )
        if cosine is None:
            return SAME if overlap >= 0.5 else ""
        return SAME if cosine + overlap * 0.25 >= 0.93 and cosine >= _ALIKE else ""

    def _weight(self, words: frozenset[str]) -> float:
        return sum(self._weights[word] for word in words)


def _differ_in_details(one: Wording, other: Wording) -> bool:
    """Close vectors cannot tell two numbers, two names, or yes and no, apart."""
    names = (set(one.capitalised[1:]) - other.words, set(other.capitalised[1:]) - one.words)
    subjects = {*one.capitalised[:1]} - other.words and {*other.capitalised[:1]} - one.words
    figures = set(one.figures) - set(other.figures) and set(other.figures) - set(one.figures)
    denials = bool(one.denied & other.words) != bool(other.denied & one.words)
    return bool(
        all(names) or figures or denials or (subjects and len(one.words ^ other.words) <= 4)
    )


def _is_one_matter(one: Wording, other: Wording) -> bool:
    """Two people who each like tea do not contradict each other, nor do two dated events."""
    has_other_subject = (
        one.capitalised[:1] != other.capitalised[:1] and one.figures == other.figures
    )
    return not (has_other_subject and one.denied == other.denied and len(one.words) < 4)
