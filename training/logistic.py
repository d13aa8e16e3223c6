"""Logistic regression by Newton's method, with a threshold from cross-validation."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

FOLDS = 5
_STEPS = 12
_BIAS_SCALE = 10.0  # A large constant column leaves the bias nearly unpenalised.


def fit(inputs: Array, labels: Array, penalty: float) -> tuple[Array, float]:
    """The weights and the bias. The loss is convex, so there is one answer and no seed."""
    design = np.column_stack([inputs, np.full(len(inputs), _BIAS_SCALE)])
    ridge = penalty * np.eye(design.shape[1])
    weights = np.zeros(design.shape[1])
    for _ in range(_STEPS):
        chance = 1 / (1 + np.exp(-design @ weights))
        gradient = design.T @ (chance - labels) + penalty * weights
        scaled = design * np.sqrt(chance * (1 - chance))[:, None]
        step = np.linalg.solve(scaled.T @ scaled + ridge, gradient)
        weights -= step
        if np.abs(step).max() < 1e-5:
            break
    return weights[:-1], float(weights[-1] * _BIAS_SCALE)


def held_out_scores(inputs: Array, labels: Array, penalty: float) -> Array:
    """Each row's log-odds from a model that did not see it."""
    scores = np.zeros(len(labels))
    for fold in range(FOLDS):
        held = np.arange(len(labels)) % FOLDS == fold
        weights, bias = fit(inputs[~held], labels[~held], penalty)
        scores[held] = inputs[held] @ weights + bias
    return scores


def threshold_for(scores: Array, labels: Array, false_alarms: float) -> float:
    """The score that only this share of the negative rows exceeds."""
    return float(np.quantile(scores[labels == 0], 1 - false_alarms))
