"""One short vector for each item, joined from every encoder's view of it."""

from collections.abc import Callable

import numpy as np

from relook.core.arrays import FloatArray, IntArray
from relook.core.evidence import Evidence, Vectors
from relook.ranking.neighbours import pieces, unit

SAMPLE = 3000
ONE_TAG_WEIGHTS = (1.0, 0.4, 0.4, 1.2)
SEVERAL_TAGS_WEIGHTS = (1.0, 1.3, 1.3, 2.2)
"""Of `looks`, the two halves of `details`, and `second`. A side object shows least in the first."""

View = Callable[[IntArray], FloatArray]


def joined(evidence: Evidence, rows: IntArray, one_tag: bool) -> FloatArray:
    """Shape (rows, dimensions), at unit length. Every one of `rows` must have its `looks`."""
    sample = np.sort(np.random.default_rng(0).permutation(rows)[:SAMPLE])
    weights = ONE_TAG_WEIGHTS if one_tag else SEVERAL_TAGS_WEIGHTS
    views: list[tuple[float, View]] = []
    details = evidence.details
    halves = (
        [Vectors(half, details.ready) for half in np.hsplit(details.values, 2)] if details else [None] * 2
    )
    for weight, vectors in zip(weights, (evidence.looks, *halves, evidence.second), strict=True):
        if vectors is not None and vectors.ready[sample].mean() >= 0.5:
            view = _centred(vectors, sample[vectors.ready[sample]])
            complete = vectors.ready[rows].all()
            views.append((weight, view if complete else _filled(view, vectors, views[0][1], sample)))

    def join(items: IntArray) -> FloatArray:
        return np.hstack([np.float32(weight) * view(items) for weight, view in views])

    axes = _main_axes(join(sample), _dimensions(len(rows)))
    width = join(sample[:1]).shape[1] if axes is None else axes.shape[1]
    out = np.empty((len(rows), width), np.float32)
    for part in pieces(len(rows), 2048):
        out[part] = unit(join(rows[part]) if axes is None else join(rows[part]) @ axes)
    return out


def _dimensions(items: int) -> int:
    return 512 if items <= 30_000 else 256 if items <= 300_000 else 128


def _centred(vectors: Vectors, sample: IntArray) -> View:
    # A few items say little about the mean, and two that are alike would end up opposite each other.
    mean = unit(vectors.values[sample]).sum(axis=0) / (len(sample) + 3)
    return lambda items: unit(unit(vectors.values[items]) - mean)


def _filled(view: View, vectors: Vectors, looks: View, sample: IntArray) -> View:
    """Where an item has no such vector yet, predict one from its looks."""
    known = sample[vectors.ready[sample]]
    x = looks(known)
    mapping = np.linalg.solve(x.T @ x + np.eye(x.shape[1], dtype=np.float32), x.T @ view(known))

    def filled(items: IntArray) -> FloatArray:
        values, lacking = view(items), ~vectors.ready[items]
        values[lacking] = looks(items[lacking]) @ mapping
        return values

    return filled


def _main_axes(sample: FloatArray, count: int) -> FloatArray | None:
    """Orthonormal columns that span most of the sample, by a randomised range finder. None if all fit."""
    if sample.shape[1] <= count:
        return None
    if len(sample) <= count:
        return np.linalg.qr(sample.T)[0]
    axes = np.linalg.qr(
        sample.T @ np.random.default_rng(0).standard_normal((len(sample), count), np.float32)
    )[0]
    return np.linalg.qr(sample.T @ (sample @ axes))[0]
