"""Tree-structured self-organising maps, and the low-pass filter that spreads feedback over them."""

import numpy as np
from scipy.ndimage import convolve1d
from scipy.sparse import csr_array

from relook.core.arrays import FloatArray, IntArray

BRANCHING = 4
"""Each level's side is this many times the side of the one above."""
_MOST_LEVELS = 4
_PASSES = 6


def levels_for(items: int) -> int:
    """Enough levels that the bottom one has a unit for every four items: 4×4 up to 256×256."""
    return next((n for n in range(1, _MOST_LEVELS) if 4 * BRANCHING ** (2 * n) >= items), _MOST_LEVELS)


def low_pass(surfaces: FloatArray, radius: int) -> FloatArray:
    """Filter (rows, columns, ...) along both grid axes with a triangular mask of 2 × radius − 1 taps."""
    mask = 1 - np.abs(np.arange(1 - radius, radius)) / radius
    for axis in (0, 1):
        # Dividing by the mask's overlap with the grid keeps units at the rim from scoring low.
        overlap = convolve1d(np.ones(surfaces.shape[axis], surfaces.dtype), mask, mode="constant")
        surfaces = convolve1d(surfaces, mask, axis, mode="constant")
        surfaces /= overlap.reshape(-1, *[1] * (surfaces.ndim - axis - 1))
    return surfaces


def train_tree(vectors: FloatArray, levels: int) -> list[FloatArray]:
    """Each level's model vectors, (side, side, dimensions), from the top. Each is frozen in turn."""
    tree: list[FloatArray] = []
    units: IntArray = np.zeros(len(vectors), np.int64)
    for _ in range(levels):
        level = _enlarged(tree[-1]) if tree else _principal_plane(vectors)
        for radius in np.linspace(min(len(level) // 2, 2 * BRANCHING) + 1, 2, _PASSES).round():
            level = _batch_pass(level, vectors, _best_below(level, vectors, units), int(radius))
        units = _best_below(level, vectors, units)
        tree.append(level)
    return tree


def best_units(tree: list[FloatArray], vectors: FloatArray) -> IntArray:
    """Each vector's best-matching unit on the bottom level, counted row by row."""
    units: IntArray = np.zeros(len(vectors), np.int64)
    for level in tree:
        units = _best_below(level, vectors, units)
    return units


def _principal_plane(vectors: FloatArray) -> FloatArray:
    """A top level spread over the two main axes of the data, so that it starts in order."""
    mean = vectors.mean(axis=0)
    variances, axes = np.linalg.eigh((vectors - mean).T @ (vectors - mean) / len(vectors))
    first, second = (axes[:, -2:] * np.sqrt(np.maximum(variances[-2:], 0))).T
    steps = np.linspace(-1, 1, BRANCHING, dtype=vectors.dtype)
    return mean + steps[:, None, None] * first + steps[:, None] * second


def _enlarged(level: FloatArray) -> FloatArray:
    """The next level's start: this one interpolated bilinearly, and extrapolated at the rim."""
    places = (np.arange(len(level) * BRANCHING) - (BRANCHING - 1) / 2) / BRANCHING
    before = np.clip(np.floor(places).astype(int), 0, len(level) - 2)
    share = (places - before).astype(level.dtype)[:, None, None]
    for _ in range(2):
        level = (level[before] * (1 - share) + level[before + 1] * share).swapaxes(0, 1)
    return np.ascontiguousarray(level)


def _best_below(level: FloatArray, vectors: FloatArray, parents: IntArray) -> IntArray:
    """The nearest unit among the 10×10 that lie under and around each vector's unit on the level above."""
    side = len(level)
    models = level.reshape(side * side, -1)
    halves = np.einsum("ud,ud->u", models, models) / 2
    numbers = np.arange(side * side).reshape(side, side)
    units = np.empty(len(vectors), np.int64)
    order = np.argsort(parents, kind="stable")
    for members in np.split(order, np.flatnonzero(np.diff(parents[order])) + 1):
        row, column = (BRANCHING * place for place in divmod(int(parents[members[0]]), side // BRANCHING))
        near = numbers[max(row - 3, 0) : row + 7, max(column - 3, 0) : column + 7].ravel()
        units[members] = near[(vectors[members] @ models[near].T - halves[near]).argmax(axis=1)]
    return units


def _batch_pass(level: FloatArray, vectors: FloatArray, units: IntArray, radius: int) -> FloatArray:
    """Move each unit to the mean of the vectors in its neighbourhood. One with none stays where it is."""
    side, count = len(level), len(vectors)
    wins = csr_array((np.ones(count, vectors.dtype), (units, np.arange(count))), shape=(side * side, count))
    sums = low_pass((wins @ vectors).reshape(level.shape), radius)
    weights = low_pass(wins.sum(axis=1).reshape(side, side, 1), radius)
    return np.divide(sums, weights, out=level.copy(), where=weights > 0)
