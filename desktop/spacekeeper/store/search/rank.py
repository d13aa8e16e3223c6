"""Ranking by words, by the whole text's meaning, and by each word's meaning, together."""

from collections.abc import Callable

import numpy as np

from spacekeeper.base.text.corpus import Scored
from spacekeeper.store.search.vectors import DIMENSIONS, Floats, Table, unit_mean

_WORDS, _WHOLE, _TOKENS = 0.2, 0.4, 0.4
_POOL = 30  # From each of the two searches.
# A text with no word of the query must be this close, or everything would match everything.
_LEAST_COSINE = 0.28


def rank(
    table: Table, query: Floats, by_words: Scored, signs_of: Callable[[str], bytes]
) -> list[int]:
    """`query` has a vector for each token."""
    word_scores, asked = dict(by_words), unit_mean(query)
    cosines = table.matrix @ asked
    # What all the texts have in common, such as a team's name, says nothing about any one.
    centred = (
        cosines - table.matrix @ table.centre - table.centre @ (asked - table.centre)
    ) / table.distances
    most = min(_POOL, len(centred))
    close = (
        row for row in np.argpartition(-centred, most - 1)[:most] if cosines[row] > _LEAST_COSINE
    )
    by_meaning = (number for row in close for number in table.numbers[row])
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


def _token_scores(query: Floats, texts: list[bytes]) -> Floats:
    """Each token of the query takes its best match in a text. Only a match that stands out from
    the other texts' counts, so a word that they all have weighs nothing."""
    if not len(query):
        return np.zeros(len(texts), np.float32)
    bits = np.unpackbits(np.frombuffer(b"".join(texts), np.uint8)).reshape(-1, DIMENSIONS)
    starts = np.cumsum([0, *(len(text) * 8 // DIMENSIONS for text in texts[:-1])])
    units = query / np.linalg.norm(query, axis=1, keepdims=True)
    best = np.maximum.reduceat(units @ bits.T.astype(np.float32), starts, axis=1)
    lead = np.maximum(best - best.mean(axis=1, keepdims=True), 0)
    return np.asarray(np.sqrt((lead**2).mean(axis=0)), np.float32)


def _scaled(values: Floats | list[float]) -> Floats:
    found = np.asarray(values, np.float32)
    return (found - found.min()) / (np.ptp(found) + 1e-9) if len(found) else found
