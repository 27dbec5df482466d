"""The (row, tag) pairs worth weighing, as flat arrays: a thousand tags then cost little more than ten."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.sparse import csr_array

from relook.core.arrays import BoolArray, FloatArray, IntArray
from relook.ranking.neighbours import pieces
from relook.ranking.open_cards import keys_of

CELLS_A_PIECE = 2**19

Rows = slice | IntArray
Scores = Callable[[Rows], FloatArray]
"""Gives every tag's score for some rows. Shape (rows, tags)."""


def stretches(rows: int, tags: int) -> Iterator[slice]:
    return pieces(rows, max(1, min(CELLS_A_PIECE // tags, 16_384)))


def places(keys: IntArray, wanted: IntArray) -> tuple[IntArray, BoolArray]:
    """Where the `wanted` that are among the sorted `keys` lie, and which of them those are."""
    at = np.searchsorted(keys, wanted)
    found = at < len(keys)
    found[found] = keys[at[found]] == wanted[found]
    return at[found], found


class Pairs:
    """For each row, its given tags and the likeliest others, sorted by row and then by tag."""

    def __init__(self, given: csr_array, likely: Scores, others: int) -> None:
        self.shape = count, width = given.shape
        tags, is_given, lengths = [], [], []
        for part in stretches(count, width):
            has = given[part].toarray()
            kept = np.ones_like(has)
            if width > others + 1:
                kept = has.copy()
                best = np.argpartition(np.where(has, np.inf, -likely(part)), others, axis=1)[:, :others]
                np.put_along_axis(kept, best, True, axis=1)
            cells = np.flatnonzero(kept)
            tags.append((cells % width).astype(np.int32))
            is_given.append(has.ravel()[cells])
            lengths.append(np.bincount(cells // width))
        self.tags, self.given, self._lengths = map(np.concatenate, (tags, is_given, lengths))
        self.starts = np.concatenate([[0], np.cumsum(self._lengths)])
        self.rows = self.spread(np.arange(count, dtype=np.int32))
        self.keys = keys_of(self.rows, self.tags)

    def __len__(self) -> int:
        return len(self.tags)

    def take(self, scores: Scores) -> FloatArray:
        out = np.empty(len(self), np.float32)
        for part in stretches(*self.shape):
            span, dense = slice(self.starts[part.start], self.starts[part.stop]), scores(part)
            whole = dense.size == span.stop - span.start
            out[span] = dense.ravel() if whole else dense[self.rows[span] - part.start, self.tags[span]]
        return out

    def matrix(self, values: FloatArray, least: float) -> csr_array:
        """Shape (rows, tags), without the values below `least`."""
        kept = np.flatnonzero(values >= least)
        return csr_array((values[kept], self.tags[kept], np.searchsorted(kept, self.starts)), self.shape)

    def spread(self, by_row: np.ndarray) -> np.ndarray:
        return np.repeat(by_row, self._lengths)

    def sums(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self.starts[:-1])

    def best(self, values: FloatArray) -> IntArray:
        """The pair with the highest value in each row."""
        tops = np.flatnonzero(values == self.spread(np.maximum.reduceat(values, self.starts[:-1])))
        return tops[np.searchsorted(tops, self.starts[:-1])]

    def softmax(self, values: FloatArray) -> FloatArray:
        powers = np.exp(values - self.spread(np.maximum.reduceat(values, self.starts[:-1])))
        return powers / self.spread(self.sums(powers))
