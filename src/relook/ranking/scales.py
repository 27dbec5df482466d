"""Puts an expert's scores on the scale of log-odds, by how well they predict the given tags.

An expert that knows nothing here, such as the name "c17", ends up flat, and so loses its say.
"""

import numpy as np
from scipy.special import expit, softmax

from relook.core.arrays import BoolArray, FloatArray, IntArray

FACTORS = np.array([0.01, *np.geomspace(0.1, 12, 29)], np.float32)
STRAY_SHARE = 0.05
"""Given tags that no expert could predict must not flatten the scale."""
TOLERATED_BIAS = 1.0


def sharpness(scores: FloatArray, given: BoolArray) -> float:
    """The factor on rival tags' `scores`, shape (rows, rivals). With few rows it stays near 1."""
    chances = np.array([softmax(factor * scores, axis=1)[given] for factor in FACTORS])
    fit = np.log((1 - STRAY_SHARE) * chances + STRAY_SHARE / scores.shape[1]).sum(axis=1)
    return float(FACTORS[np.argmax(fit - 2 * np.log(FACTORS + 0.1) ** 2)])


def gross_biases(scores: FloatArray, tags: IntArray, given: BoolArray, width: int) -> FloatArray:
    """What to add to each tag's score where it wins far more or less often than it is given.

    A small gap is left alone: it is what a tagger's habitual mistakes look like.
    """
    biases, counts = np.zeros(width, np.float32), np.bincount(tags[given], minlength=width)
    for _ in range(12):
        wins = np.bincount(tags.ravel(), softmax(scores + biases[tags], axis=1).ravel(), width)
        biases += np.log((counts + 2) / (wins + 2))
    biases -= np.median(biases)
    return biases - np.clip(biases, -TOLERATED_BIAS, TOLERATED_BIAS)


def lines(
    scores: FloatArray, tags: IntArray, given: BoolArray, weights: FloatArray, width: int
) -> tuple[FloatArray, FloatArray]:
    """A slope and an intercept for each tag, by logistic regression. Rare tags borrow the others' slope."""

    def sums(values: np.ndarray) -> np.ndarray:
        return np.bincount(tags, values, width)

    total, carriers = sums(weights) + 1e-9, sums(weights * given)
    mean = sums(weights * scores) / total
    x = scores - mean[tags]
    share = (carriers + 0.5) / (total + 1)
    slopes, intercepts, usual = np.zeros(width), np.log(share / (1 - share)), 1.0
    for step in range(14):
        chances = expit(slopes[tags] * x + intercepts[tags])
        misses, curves = weights * (given - chances), weights * chances * (1 - chances)
        g0, g1 = sums(misses) - intercepts / 25, sums(misses * x) - 4 * (slopes - usual)
        h0, h1, h2 = sums(curves) + 1 / 25, sums(curves * x), sums(curves * x * x) + 4
        moves = np.array([h0 * g1 - h1 * g0, h2 * g0 - h1 * g1]) / (h0 * h2 - h1**2)
        moves /= np.maximum(1, np.abs(moves[0]) / 0.3)
        slopes, intercepts = slopes + moves[0], intercepts + np.clip(moves[1], -2, 2)
        if step >= 7:
            usual = float(np.average([1, *slopes], weights=[5, *np.minimum(carriers, total - carriers)]))
    # A tag that every item carries has nothing to be compared with, so it is not taken for certain.
    intercepts[total - carriers < 3] = 2.5
    slopes = np.maximum(slopes, 0)
    return slopes.astype(np.float32), (intercepts - slopes * mean).astype(np.float32)
