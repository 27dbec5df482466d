"""The (row, tag) pairs worth weighing, as flat arrays: a thousand tags then cost little more than ten."""

from collections.abc import Callable, Iterator
from typing import Protocol

import numpy as np
from scipy.sparse import csr_array

from relook.core.arrays import FloatArray, IntArray
from relook.ranking.neighbours import pieces
from relook.ranking.open_cards import keys_of

CELLS_A_PIECE = 2**19

GATHER_ABOVE = 25
"""With this many times more tags than pairs a row, picking each pair's vectors beats one large product."""

Rows = slice | IntArray
Vectors = Callable[[Rows], FloatArray]


class Cells(Protocol):
    """Some (row, tag) cells. A score written with these methods works on whole rows and on `Pairs` alike."""

    def dots(self, rows: Vectors, tags: FloatArray) -> FloatArray:
        """The product of each cell's row vector with its tag's. `tags` has shape (tags, dimensions)."""

    def of(self, table: Callable[[Rows], np.ndarray | csr_array]) -> FloatArray:
        """Each cell's value in a table, which gives every tag's value for some rows."""

    def by_row(self, values: np.ndarray) -> np.ndarray: ...

    def by_tag(self, values: np.ndarray) -> np.ndarray: ...


Scores = Callable[[Cells], FloatArray]


class WholeRows:
    """Every tag on some rows. Scores have shape (rows, tags)."""

    def __init__(self, rows: Rows) -> None:
        self._rows = rows

    def dots(self, rows: Vectors, tags: FloatArray) -> FloatArray:
        return rows(self._rows) @ tags.T

    def of(self, table: Callable[[Rows], np.ndarray | csr_array]) -> FloatArray:
        values = table(self._rows)
        return values.toarray() if isinstance(values, csr_array) else values

    def by_row(self, values: np.ndarray) -> np.ndarray:
        return values[self._rows, None]

    def by_tag(self, values: np.ndarray) -> np.ndarray:
        return values


def stretches(rows: int, tags: int) -> Iterator[slice]:
    return pieces(rows, max(1, min(CELLS_A_PIECE // tags, 16_384)))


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
                best = np.argpartition(np.where(has, np.inf, -likely(WholeRows(part))), others, axis=1)[
                    :, :others
                ]
                np.put_along_axis(kept, best, True, axis=1)
            cells = np.flatnonzero(kept)
            tags.append((cells % width).astype(np.int32))
            is_given.append(has.ravel()[cells])
            lengths.append(np.bincount(cells // width))
        self.tags, self.given, self._lengths = map(np.concatenate, (tags, is_given, lengths))
        self.starts = np.concatenate([[0], np.cumsum(self._lengths)])
        self.rows = self.by_row(np.arange(count, dtype=np.int32))
        self.keys = keys_of(self.rows, self.tags)

    def __len__(self) -> int:
        return len(self.tags)

    def dots(self, rows: Vectors, tags: FloatArray) -> FloatArray:
        if self.shape[0] * self.shape[1] <= GATHER_ABOVE * len(self):
            return self.of(lambda part: rows(part) @ tags.T)
        out = np.empty(len(self), np.float32)
        for part in pieces(self.shape[0], 32):
            span = slice(self.starts[part.start], self.starts[part.stop])
            out[span] = np.vecdot(rows(part)[self.rows[span] - part.start], tags[self.tags[span]])
        return out

    def of(self, table: Callable[[Rows], np.ndarray | csr_array]) -> FloatArray:
        out = np.empty(len(self), np.float32)
        for part in stretches(*self.shape):
            span, dense = slice(self.starts[part.start], self.starts[part.stop]), WholeRows(part).of(table)
            whole = dense.size == span.stop - span.start
            out[span] = dense.ravel() if whole else dense[self.rows[span] - part.start, self.tags[span]]
        return out

    def by_row(self, values: np.ndarray) -> np.ndarray:
        return np.repeat(values, self._lengths)

    def by_tag(self, values: np.ndarray) -> np.ndarray:
        return values.take(self.tags)

    def matrix(self, values: FloatArray, least: float) -> csr_array:
        """Shape (rows, tags), without the values below `least`."""
        kept = np.flatnonzero(values >= least)
        return csr_array((values[kept], self.tags[kept], np.searchsorted(kept, self.starts)), self.shape)

    def sums(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self.starts[:-1])

    def best(self, values: FloatArray) -> IntArray:
        """The pair with the highest value in each row."""
        tops = np.flatnonzero(values == self.by_row(np.maximum.reduceat(values, self.starts[:-1])))
        return tops[np.searchsorted(tops, self.starts[:-1])]

    def softmax(self, values: FloatArray) -> FloatArray:
        powers = np.exp(values - self.by_row(np.maximum.reduceat(values, self.starts[:-1])))
        return powers / self.by_row(self.sums(powers))
