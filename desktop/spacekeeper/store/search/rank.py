"""Ranking by words, by the whole text's meaning, and by each word's meaning, together."""

from collections.abc import Callable, Sequence, Set

import numpy as np

from spacekeeper.base.text.corpus import Scored
from spacekeeper.store.search.vectors import DIMENSIONS, Floats, Table, unit_mean

_WORDS, _WHOLE, _TOKENS = 0.2, 0.4, 0.4
_POOL = 30  # From each of the two searches.
# A text with no word of the query must be this close, or everything would match everything.
_LEAST_COSINE = 0.28
_OUT_OF_REACH = 1000
_COSINE, _EACH_TOKEN_SCORE, _USUAL = 0.6, 0.2, 0.3
_NEAREST, _TELLING_TOKENS, _AS_IF_AT_LEAST = 10, 3, 40


def rank(
    table: Table,
    query: Floats,
    by_words: Scored,
    signs_of: Callable[[str], bytes],
    allowed: Set[int] | None = None,
) -> list[int]:
    """`query` has a vector for each token."""
    word_scores, asked = dict(by_words), unit_mean(query)
    cosines = table.matrix @ asked
    # What all the texts have in common, such as a team's name, says nothing about any one.
    centred = (
        cosines - table.matrix @ table.centre - table.centre @ (asked - table.centre)
    ) / table.distances
    if allowed is not None:
        centred[[allowed.isdisjoint(numbers) for numbers in table.numbers]] -= _OUT_OF_REACH
    most = min(_POOL, len(centred))
    close = (
        row for row in np.argpartition(-centred, most - 1)[:most] if cosines[row] > _LEAST_COSINE
    )
    by_meaning = (
        number
        for row in close
        for number in table.numbers[row]
        if allowed is None or number in allowed
    )
    pool = list(dict.fromkeys([*(number for number, _ in by_words[:_POOL]), *by_meaning]))
    known = [number for number in pool if table.keys.get(number, "") in table.rows]
    scores = dict(zip(pool, _scaled([word_scores.get(n, 0.0) for n in pool]), strict=True))
    if known:
        keys = [table.keys[number] for number in known]
        whole = _scaled(centred[[table.rows[key] for key in keys]])
        tokens = _scaled(_token_scores(query[1:-1], [signs_of(key) for key in keys]))
        for number, meaning in zip(known, _WHOLE * whole + _TOKENS * tokens, strict=True):
            scores[number] = _WORDS * scores[number] + meaning
    best = sorted(pool, key=lambda number: -scores[number])
    return [*best, *(number for number, _ in by_words if number not in scores)]


def closeness(
    table: Table,
    query: Floats,
    also: Sequence[int],
    signs_of: Callable[[str], bytes],
    allowed: Set[int] | None,
) -> dict[int, float]:
    """Of the nearest entries and of `also`. Unlike a rank, it can say that none is close."""
    keys = {
        n: key
        for n, key in table.keys.items()
        if key in table.rows and (allowed is None or n in allowed)
    }
    if not keys or len(query) <= 2:
        return {}
    numbers = list(keys)
    cosines = (table.matrix @ unit_mean(query))[[table.rows[key] for key in keys.values()]]
    wanted = set(also)
    pool = sorted(
        {*np.argsort(-cosines)[:_NEAREST], *(i for i, n in enumerate(numbers) if n in wanted)}
    )
    bits = [signs_of(keys[numbers[place]]) for place in pool]
    best = _best_matches(query[1:-1], bits) / DIMENSIONS**0.5
    tokens = best.mean(axis=0) + np.sort(best, axis=0)[-_TELLING_TOKENS:].mean(axis=0)
    # A vague text is near to everything.
    usual = cosines.sum() / max(len(cosines), _AS_IF_AT_LEAST)
    scores = _COSINE * cosines[pool] + _EACH_TOKEN_SCORE * tokens - _USUAL * usual
    return {numbers[place]: float(score) for place, score in zip(pool, scores, strict=True)}


def _best_matches(query: Floats, texts: list[bytes]) -> Floats:
    """For each token of the query and each text, how like it the text's likest token is."""
    bits = np.unpackbits(np.frombuffer(b"".join(texts), np.uint8)).reshape(-1, DIMENSIONS)
    starts = np.cumsum([0, *(len(text) * 8 // DIMENSIONS for text in texts[:-1])])
    units = query / np.linalg.norm(query, axis=1, keepdims=True)
    return np.maximum.reduceat(units @ (2 * bits.T.astype(np.float32) - 1), starts, axis=1)


def _token_scores(query: Floats, texts: list[bytes]) -> Floats:
    """Each token of the query takes its best match in a text. Only a match that stands out from
    the other texts' counts, so a word that they all have weighs nothing."""
    if not len(query):
        return np.zeros(len(texts), np.float32)
    best = _best_matches(query, texts)
    lead = np.maximum(best - best.mean(axis=1, keepdims=True), 0)
    return np.asarray(np.sqrt((lead**2).mean(axis=0)), np.float32)


def _scaled(values: Floats | list[float]) -> Floats:
    found = np.asarray(values, np.float32)
    return (found - found.min()) / (np.ptp(found) + 1e-9) if len(found) else found
