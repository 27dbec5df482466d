"""The MIT/Tuebingen benchmark's metrics. Maps are (rows, columns); points are (column, row) on their grid."""

import numpy as np

from relook.core.arrays import FloatArray
from relook.saliency.grids import sample

EPSILON = 2.2204e-16


def _distribution(values: FloatArray) -> FloatArray:
    values = values.astype(np.float64)
    values -= min(values.min(), 0)
    total = values.sum()
    return values / total if total else np.full_like(values, 1 / values.size)


def kl(predicted: FloatArray, truth: FloatArray) -> float:
    """Kullback-Leibler divergence of the prediction from the truth, in nats. Lower is better."""
    p, t = _distribution(predicted), _distribution(truth)
    return float(np.vdot(t, np.log(EPSILON + t / (p + EPSILON))))


def sim(predicted: FloatArray, truth: FloatArray) -> float:
    """The mass that two distributions share."""
    return float(np.minimum(_distribution(predicted), _distribution(truth)).sum())


def _standardised(values: FloatArray) -> FloatArray:
    if values.min() == values.max():
        return np.zeros(values.shape)
    centred = values - values.mean(dtype=np.float64)
    return centred / np.sqrt(np.vdot(centred, centred) / centred.size)


def cc(predicted: FloatArray, truth: FloatArray) -> float:
    """Pearson's correlation, and 0 if either map is constant."""
    return float(np.vdot(_standardised(predicted), _standardised(truth)) / truth.size)


def nss(predicted: FloatArray, points: FloatArray) -> float:
    """The mean standard score of the map at the fixations."""
    return float(sample(_standardised(predicted), points).mean())


def auc(predicted: FloatArray, points: FloatArray) -> float:
    """The chance that a fixation outscores a random cell. Ties count half."""
    ordered, hits = np.sort(predicted, axis=None), sample(predicted, points).astype(predicted.dtype)
    ranks = np.searchsorted(ordered, hits, "left") + np.searchsorted(ordered, hits, "right")
    return float(ranks.mean() / (2 * ordered.size))


def information_gain(predicted: FloatArray, baseline: FloatArray, points: FloatArray) -> float:
    """Bits a fixation by which one density beats another on the same grid."""
    ours, theirs = (sample(density, points) / density.sum(dtype=float) for density in (predicted, baseline))
    return float(np.mean(np.log2(ours + EPSILON) - np.log2(theirs + EPSILON)))
