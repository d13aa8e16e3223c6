"""Which memories a prompt needs, by meaning and by words. Most prompts need none."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import log

from spacekeeper.context.brief.recipient import Recipient
from spacekeeper.context.recall.meaning import Meaning
from spacekeeper.records.memory import table
from spacekeeper.store.core.store import Store
from spacekeeper.store.search.words import STOP_WORDS, terms

_MOST = 3
_MOST_PARTS, _MOST_WORDS, _MOST_HOLDERS = 8, 1500, 2000
# A score is the closeness in meaning, plus these for the rare words that both have, and for their
# share of the request. `tests/benchmarks/prompts.py` measures them.
_RARE_WORDS, _SHARE = 0.03, 0.15
_LEAST, _NEAR_THE_BEST = 0.38, 0.1
# Among many sentences, one is more often close by chance.
_OF_MANY, _OF_PASTED = 0.03, 0.15
# Where there is no meaning to go by: two rare words, and a fair share of the request.
_WORDS_ALONE, _SHARE_ALONE, _LEAST_RARE = 0.12, 0.45, 1.2
_AS_IF_AT_LEAST = 40  # Among a handful of memories, every word would look common.


def needed(
    holders: Mapping[str, Store], recipient: Recipient, parts: tuple[list[str], list[str]]
) -> list[str]:
    """Their paths, best first. `parts` are the prompt's own sentences, and its pasted ones."""
    scored = []
    for prefix, store in holders.items():
        scores = Counter(_scores(store, recipient.project, *parts))
        best = {number: score for number, score in scores.most_common(_MOST * 3) if score >= _LEAST}
        memories = table.select(store.cache.db, *table.in_order([*best]))
        scored += [(score, prefix, m) for score, m in zip(best.values(), memories, strict=False)]
    scored.sort(key=lambda each: -each[0])
    return [
        prefix + memory.path
        for score, prefix, memory in scored
        if score >= scored[0][0] - _NEAR_THE_BEST and not (memory.pinned or recipient.loads(memory))
    ][:_MOST]


def _scores(store: Store, project: str, own: list[str], pasted: list[str]) -> dict[int, float]:
    scope = table.among(f"archived = 0 AND {table.IN_PROJECT}", project.casefold())
    if not (allowed := {number for (number,) in store.cache.db.execute(*scope)}):
        return {}
    words = _Words(store, allowed)
    rare = {part: words.shared_with(part) for part in (*own, *pasted)}
    # Only a few are worth the model's time: those at the ends, and those with telling words.
    telling = sorted(
        rare, key=lambda part: -max(rare[part].values(), default=0) * (1 + (part in own))
    )
    chosen = list(dict.fromkeys([*own[:1], *own[-1:], *telling]))[:_MOST_PARTS]
    corpus = table.corpus(store.cache)._replace(allowed=allowed)
    closeness = Meaning(store, ()).closeness(corpus, {part: _best(rare[part]) for part in chosen})
    scores: dict[int, float] = {}
    for part in chosen:
        close, length = closeness.get(part, {}), max(len(_telling(part)), 1)
        doubt = _OF_MANY * (len(rare) > 1) + _OF_PASTED * (part not in own)
        for number in {*close, *_best(rare[part])}:
            weight = rare[part].get(number, 0)
            if number in close:
                score = close[number] + weight * (_RARE_WORDS + _SHARE / length)
            else:
                score = weight * (_WORDS_ALONE + _SHARE_ALONE / length) * (weight >= _LEAST_RARE)
            scores[number] = max(scores.get(number, 0), score - doubt)
    return scores


class _Words:
    def __init__(self, store: Store, allowed: set[int]) -> None:
        self._db = store.cache.db
        self._allowed = allowed
        self._holders: dict[str, set[int]] = {}

    def shared_with(self, text: str) -> dict[int, float]:
        """For each memory, how rare the words are that it shares: 1 for one that it alone has."""
        total, shared = max(len(self._allowed), _AS_IF_AT_LEAST), dict[int, float]()
        for word in _telling(text):
            if word not in self._holders and len(self._holders) < _MOST_WORDS:
                found = table.TEXT[False].holders(self._db, word, _MOST_HOLDERS)
                self._holders[word] = (
                    self._allowed.intersection(found) if len(found) < _MOST_HOLDERS else set()
                )
            holders = self._holders.get(word, ())
            weight = log(1 + total / max(len(holders), 1)) / log(1 + total)
            for number in holders:
                shared[number] = shared.get(number, 0) + weight
        return shared


def _telling(text: str) -> Sequence[str]:
    return [word for word in dict.fromkeys(terms(text)) if word not in STOP_WORDS]


def _best(scores: Mapping[int, float], most: int = 10) -> list[int]:
    return sorted(scores, key=lambda number: -scores[number])[:most]
