"""Nearest neighbours: exact in a small collection, and within cells of like items in a large one."""

from collections.abc import Iterator

import numpy as np

from relook.core.arrays import BoolArray, FloatArray, IntArray

COUNT = 20
SHARPNESS = 20.0
TWIN_GAP = 0.08
"""Near-duplicates have a cosine within this of 1, and are far closer than neighbours usually are."""
EXACT_UP_TO = 12_000
CELL_SIZE = 800
CUTS = 2
_MOST_BRANCHES = 32


def pieces(count: int, size: int) -> Iterator[slice]:
    """Short stretches of rows keep memory small, and let other threads run between them."""
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def unit(vectors: np.ndarray) -> FloatArray:
    """Rows at unit length, as float32. A zero row stays zero."""
    vectors = np.asarray(vectors, np.float32)
    return vectors / np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), 1e-20)[:, None]


def _cells(vectors: FloatArray, rows: IntArray, rng: np.random.Generator) -> Iterator[IntArray]:
    """Split `rows` by spherical k-means, again and again, until each part is small."""
    if len(rows) <= CELL_SIZE:
        yield rows
        return
    branches = min(_MOST_BRANCHES, 1 + 3 * len(rows) // (2 * CELL_SIZE))
    sample = vectors[rng.choice(rows, min(len(rows), 200 * branches), replace=False)]
    centres = sample[:branches]
    for _ in range(6):
        members = (sample @ centres.T).argmax(axis=1) == np.arange(branches)[:, None]
        centres = unit(members @ sample)
    nearest = [(vectors[rows[part]] @ centres.T).argmax(axis=1) for part in pieces(len(rows), 8192)]
    branch = np.concatenate(nearest)
    if np.bincount(branch).max() > 0.9 * len(rows):  # Copies of one image: any cut will do.
        branch = np.argsort(np.argsort(branch, kind="stable")) * branches // len(rows)
    for index in np.unique(branch):
        yield from _cells(vectors, rows[branch == index], rng)


class Neighbours:
    """Each row's nearest others, nearest first. Where there are too few, the row fills in itself."""

    def __init__(self, vectors: FloatArray) -> None:
        """`vectors` are at unit length."""
        self.rows, self._cosines = _nearest(vectors)
        """Shape (rows, COUNT)."""
        cosines = self._cosines
        self.twins = 1 - cosines <= _twin_gap(cosines)
        """Which of them are near-duplicates."""
        self.crowding = crowding = cosines[:, : max(1, min(COUNT // 2, len(vectors) - 1))].mean(axis=1)
        """Each row's mean cosine with its nearest few."""
        self.oddness = np.clip((crowding.mean() - crowding) / max(crowding.std(), 1e-3), -3, 3)
        """How far each row lies from the others, in standard deviations."""

    def shares(self, rows: IntArray | slice, counted: BoolArray | bool = True) -> FloatArray:
        """A weight for each of these rows' neighbours, by closeness. Those `counted` sum to 1, if any are."""
        cosines = self._cosines[rows]
        weights = np.exp(np.float32(SHARPNESS) * cosines) * (counted & (cosines > -1))
        return weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-30)


def _twin_gap(cosines: FloatArray) -> float:
    """A gap so small that chance alone would give it to under one item in a thousand.

    Gaps grow with a neighbour's rank by a power that the vectors' own number of dimensions sets.
    """
    gaps = np.maximum(1 - cosines[:: 1 + len(cosines) // 10_000], 1e-6)
    tenth, twentieth = np.median(gaps[:, [9, 19]], axis=0)
    by_chance = tenth * 1e-4 ** np.log2(twentieth / tenth)
    return float(np.clip(min(by_chance, tenth / 4), 1e-4, TWIN_GAP))


def _nearest(vectors: FloatArray) -> tuple[IntArray, FloatArray]:
    rows = np.arange(len(vectors), dtype=np.int32)
    found = np.repeat(rows[:, None], COUNT, axis=1)
    cosines = np.full(found.shape, -1, np.float32)
    if len(rows) <= EXACT_UP_TO:
        _improve(vectors, rows, found, cosines)
        return found, cosines
    # Doubtful items lie on the cells' borders, so the collection is cut up more than once.
    for seed in range(CUTS):
        for cell in _cells(vectors, rows, np.random.default_rng(seed)):
            _improve(vectors, cell, found, cosines)
    return found, cosines


def _improve(vectors: FloatArray, cell: IntArray, found: IntArray, cosines: FloatArray) -> None:
    """Merge into `found` and `cosines` what a search within one cell, whose rows are sorted, finds."""
    members, width = vectors[cell], min(COUNT, len(cell) - 1)
    for part in pieces(len(cell) if width > 0 else 0, 256):
        distance, rows = -members[part] @ members.T, cell[part]
        np.fill_diagonal(distance[:, part], np.inf)
        best = np.argpartition(distance, width - 1, axis=1)[:, :width]
        # An old neighbour that lies in this cell has just been weighed again.
        again = cell.take(np.searchsorted(cell, found[rows]), mode="clip") == found[rows]
        near = np.hstack([-np.take_along_axis(distance, best, 1), np.where(again, -1, cosines[rows])])
        order = np.argsort(-near, axis=1)[:, :COUNT]
        found[rows] = np.take_along_axis(np.hstack([cell[best], found[rows]]), order, 1)
        cosines[rows] = np.take_along_axis(near, order, 1)
