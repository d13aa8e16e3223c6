"""Finding the pairs of close vectors without comparing every pair."""

from collections.abc import Iterator
from math import isqrt

import numpy as np

from spacekeeper.store.search.vectors import Floats

_ALL_PAIRS_UP_TO = 2000
_CELLS_EACH, _ROUNDS, _BLOCK, _MOST_EACH = 2, 3, 2000, 3


def close_pairs(matrix: Floats, least: float) -> dict[tuple[int, int], float]:
    """Rows, the lower first, with their cosine. Each row has at most a few partners in a cell."""
    pairs = {}
    for cell in _cells(matrix):
        cosines = np.triu(matrix[cell] @ matrix[cell].T, 1)
        for row in np.flatnonzero(cosines.max(axis=1, initial=0) >= least):
            for other in np.argsort(-cosines[row])[:_MOST_EACH]:
                if cosines[row, other] >= least:
                    pairs[int(cell[row]), int(cell[other])] = float(cosines[row, other])
    return pairs


def _cells(matrix: Floats) -> Iterator[np.ndarray]:
    """Clusters, each row in its two nearest, so that a pair across a border is still met."""
    count = len(matrix)
    if count <= _ALL_PAIRS_UP_TO:
        yield np.arange(count)
        return
    centres = matrix[np.random.default_rng(0).choice(count, isqrt(count), replace=False)]
    for _ in range(_ROUNDS):
        blocks = (matrix[start : start + _BLOCK] @ centres.T for start in range(0, count, _BLOCK))
        nearest = np.concatenate([np.argsort(-block)[:, :_CELLS_EACH] for block in blocks])
        sums = np.array([matrix[nearest[:, 0] == n].sum(axis=0) for n in range(len(centres))])
        centres = sums / (np.linalg.norm(sums, axis=1, keepdims=True) + 1e-9)
    for number in range(len(centres)):
        cell = np.flatnonzero((nearest == number).any(axis=1))
        yield from (cell[start : start + _BLOCK] for start in range(0, len(cell), _BLOCK))
