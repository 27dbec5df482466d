"""Each item's nearest neighbours: exact in a small collection, and within cells of like items in a large one."""

from collections.abc import Iterator

import numpy as np

from relook.core.arrays import FloatArray, IntArray

EXACT_UP_TO = 12_000
CELL_SIZE = 1_500
_MOST_BRANCHES = 32


def pieces(count: int, size: int) -> Iterator[slice]:
    """Short stretches of rows keep memory small, and let other threads run between them."""
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def unit(vectors: np.ndarray) -> FloatArray:
    """Rows at unit length, as float32. A zero row stays zero."""
    vectors = np.asarray(vectors, np.float32)
    return vectors / np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), 1e-20)[:, None]


def _cells(vectors: np.ndarray, rows: IntArray, rng: np.random.Generator) -> Iterator[IntArray]:
    """Split `rows` by spherical k-means, again and again, until each part is small."""
    if len(rows) <= CELL_SIZE:
        yield rows
        return
    branches = min(_MOST_BRANCHES, 1 + 3 * len(rows) // (2 * CELL_SIZE))
    sample = unit(vectors[rng.choice(rows, min(len(rows), 200 * branches), replace=False)])
    centres = sample[:branches]
    for _ in range(6):
        members = (sample @ centres.T).argmax(axis=1) == np.arange(branches)[:, None]
        centres = unit(members @ sample)
    nearest = [
        (np.float32(vectors[rows[part]]) @ centres.T).argmax(axis=1) for part in pieces(len(rows), 8192)
    ]
    branch = np.concatenate(nearest)
    if np.bincount(branch).max() > 0.9 * len(rows):  # Copies of one image: any cut will do.
        branch = np.argsort(np.argsort(branch, kind="stable")) * branches // len(rows)
    for index in np.unique(branch):
        yield from _cells(vectors, rows[branch == index], rng)


def nearest_neighbours(vectors: np.ndarray, rows: IntArray, count: int) -> tuple[IntArray, FloatArray]:
    """For each item, the `count` nearest others among `rows`, nearest first, and their cosines.

    Both have shape (items, count). Where there are too few, the item fills in itself, with cosine -1.
    """
    found = np.repeat(np.arange(len(vectors), dtype=np.int32)[:, None], count, axis=1)
    cosines = np.full(found.shape, -1, np.float32)
    exact = len(rows) <= EXACT_UP_TO
    for cell in [rows] if exact else _cells(vectors, rows, np.random.default_rng(0)):
        members, width = unit(vectors[cell]), min(count, len(cell) - 1)
        for part in pieces(len(cell) if width > 0 else 0, 256):
            distance = -members[part] @ members.T
            np.fill_diagonal(distance[:, part], np.inf)
            best = np.argpartition(distance, width - 1, axis=1)[:, :width]
            best = np.take_along_axis(best, np.take_along_axis(distance, best, 1).argsort(axis=1), 1)
            found[cell[part], :width] = cell[best]
            cosines[cell[part], :width] = -np.take_along_axis(distance, best, 1)
    return found, cosines
