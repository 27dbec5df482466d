"""Evidence that the user already has: their own vectors, and a classifier's probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike

import numpy as np

from relook.core.arrays import FloatArray
from relook.core.collection import Collection
from relook.core.errors import RelookError
from relook.core.evidence import Evidence, Vectors
from relook.formats.table.reading import by_item

MAX_DIMENSIONS = 65_536
ROWS_A_CHECK = 8192


@dataclass(frozen=True)
class Supplied:
    looks: Vectors | None = None
    probabilities: FloatArray | None = None
    """Shape (items, tags)."""
    tags: Sequence[str] = ()
    """The tags of the columns of `probabilities`."""

    def join(self, computed: Evidence, vocabulary: Sequence[str]) -> Evidence:
        return replace(computed, looks=self.looks or computed.looks, probabilities=self._columns(vocabulary))

    def subset(self, indices: Sequence[int]) -> "Supplied":
        rows = np.asarray(indices)
        looks = self.looks and Vectors(self.looks.values[rows], self.looks.ready[rows])
        return Supplied(looks, None if self.probabilities is None else self.probabilities[rows], self.tags)

    def _columns(self, vocabulary: Sequence[str]) -> FloatArray | None:
        if self.probabilities is None or list(vocabulary) == list(self.tags):
            return self.probabilities
        column_of = {tag: column for column, tag in enumerate(self.tags)}
        columns = np.array([column_of.get(tag, -1) for tag in vocabulary], int)
        return np.where(columns >= 0, self.probabilities[:, columns], np.float32(0))


def read_vectors(features: "np.ndarray | str | PathLike[str]", collection: Collection) -> Vectors:
    """One row for each item, in the source's order."""
    name, values = _array(features)
    if values.ndim != 2 or values.dtype.kind not in "fiub" or not 0 < values.shape[1] <= MAX_DIMENSIONS:
        raise RelookError(
            f"{name} must hold numbers, in one row an image and at most {MAX_DIMENSIONS:,} columns, "
            f"not {values.dtype} of shape {values.shape}."
        )
    values = by_item(values, collection)
    if len(values) != len(collection):
        raise RelookError(
            f"{name} has {len(values):,} rows, and the collection has {len(collection):,} "
            f"{'images' if collection.boxes is None else 'items, counting each box'}. "
            "Give one row for each, in the tag file's order."
        )
    if values.dtype not in (np.float16, np.float32):
        values = values.astype(np.float32)
    for start in range(0, len(values), ROWS_A_CHECK):
        finite = np.isfinite(values[start : start + ROWS_A_CHECK]).all(axis=1)
        if not finite.all():
            row = start + int(finite.argmin())
            raise RelookError(f'{name}, row {row} ("{collection.items[row]}"): a value is NaN or infinite.')
    return Vectors(values, np.ones(len(values), bool))


def _array(features: "np.ndarray | str | PathLike[str]") -> tuple[str, np.ndarray]:
    name = str(features) if isinstance(features, str | PathLike) else "features"
    try:
        if isinstance(features, str | PathLike):
            features = np.lib.format.open_memmap(features, mode="r")
        return name, np.asarray(features)
    except ValueError as error:
        raise RelookError(f"{name} is not an array of numbers. Save one with numpy.save.") from error
