"""Pairs of memories that say the same thing, or that contradict each other."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from math import log

from spacekeeper.services.learning.similarity import is_revision, is_same, is_sibling
from spacekeeper.services.learning.words import Wording, wording

SAME, OPPOSED = "same", "opposed"
Pairs = Mapping[tuple[int, int], float | None]  # With their cosine, where there are vectors.
LEAST_COSINE = 0.55
_RAREST, _MOST_WITH_A_WORD = 4, 12
# Two texts say the same if they are close, and clearly closer than either is to any other: where
# many memories are about one matter, being close means little.
_CLOSE, _OVERLAP_WEIGHT, _RIVAL_WEIGHT, _LEAST_SCORE = 0.72, 0.2, 0.5, 0.6
_NO_RIVAL = 0.4
_LEAST_OVERLAP = 0.55  # Without vectors.
_COMPARED, _SHORT = 2000, 200
_NAME = r"`?(?!(?:the|an?|it|this|that|to|with|any|our|my|in|on|for|be)\b)([^\W\d][\w+-]*)"
_CHOSEN = re.compile(rf"\b(?:use|uses|using|with|prefer) {_NAME}")
_BANNED = re.compile(
    rf"(?:\b(?:never|not|n['’]t) use|n['’]t use|, (?:never|not)|\binstead of|\brather than) {_NAME}"
)
_CONDITION = re.compile(r"(?i)\b(?:unless|except|only|when|if)\b")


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

    def verdicts(self, pairs: Pairs) -> Iterator[tuple[int, int, str]]:
        """The closest first, and without those that are only about the same thing."""
        closest = sorted(pairs.items(), key=lambda pair: -(pair[1] or 0))
        nearest = defaultdict[int, list[tuple[int, float]]](list)
        for (one, other), cosine in closest:
            if cosine and not _differ_in_details(self._words[one], self._words[other]):
                nearest[one].append((other, cosine))
                nearest[other].append((one, cosine))

        def rival(of: int, besides: int) -> float:
            others = (cosine for number, cosine in nearest[of] if number != besides)
            return next(others, _NO_RIVAL)

        for (one, other), cosine in closest:
            rivals = (rival(one, other) + rival(other, one)) / 2
            if verdict := self._verdict(one, other, cosine, rivals):
                yield one, other, verdict

    def opposite_choices(self) -> Iterator[tuple[int, int, str]]:
        """Where one short text says to use what another bans, with no condition on either."""
        choosers = defaultdict[str, list[int]](list)
        short = [
            (n, text)
            for n, text in enumerate(self._texts)
            if len(text) <= _SHORT and not _CONDITION.search(text)
        ]
        for number, text in short:
            for word in {*_CHOSEN.findall(text.casefold())} - _banned(text):
                choosers[word].append(number)
        for number, text in short:
            for other in (
                other for word in _banned(text) for other in choosers[word][:_MOST_WITH_A_WORD]
            ):
                yield min(number, other), max(number, other), OPPOSED

    def _verdict(self, one: int, other: int, cosine: float | None, rivals: float) -> str:
        first, second = self._words[one], self._words[other]
        texts = self._texts[one], self._texts[other]
        if max(map(len, texts)) > _COMPARED:
            return SAME if texts[0].split() == texts[1].split() else ""
        if is_same(*texts):
            return SAME
        if _differ_in_details(first, second):
            is_replaced = is_revision(*texts) and is_revision(*texts[::-1])
            is_opposed = is_replaced and not is_sibling(*texts) and _is_one_matter(first, second)
            return OPPOSED if is_opposed else ""
        shared = self._weight(first.words & second.words)
        overlap = shared / max(self._weight(first.words | second.words), 1e-9)
        if cosine is None:
            return SAME if overlap >= _LEAST_OVERLAP else ""
        score = cosine + _OVERLAP_WEIGHT * overlap - _RIVAL_WEIGHT * rivals
        return SAME if cosine >= _CLOSE and score >= _LEAST_SCORE else ""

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


def _banned(text: str) -> set[str]:
    return set(_BANNED.findall(text.casefold()))
