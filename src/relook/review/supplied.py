"""Evidence that the user already has: their own vectors, and a classifier's probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import numpy as np

from relook.core.arrays import FloatArray
from relook.core.collection import Collection
from relook.core.errors import RelookError
from relook.core.evidence import Evidence, Vectors
from relook.formats.table.reading import by_item
from relook.ranking.neighbours import pieces

MAX_DIMENSIONS = 65_536
ROWS_A_CHECK = 8192
SAFE_SIZES = (1e-12, 1e12)
"""Numbers whose squares can be summed in float32."""
FEW_DIMENSIONS = 3
"""With so few columns, as in a map from UMAP, a vector is a place and not a direction."""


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
    if values.dtype.kind != "f":
        values = values.astype(np.float32)
    sizes = _sizes(values)
    if not (finite := np.isfinite(sizes)).all():
        row = int(finite.argmin())
        raise RelookError(f'{name}, row {row} ("{collection.items[row]}"): a value is NaN or infinite.')
    if values.shape[1] <= FEW_DIMENSIONS:
        values = _on_a_sphere(values / (sizes.max() or 1))
    elif ((sizes > SAFE_SIZES[1]) | ((sizes > 0) & (sizes < SAFE_SIZES[0]))).any():
        values = values / np.where(sizes > 0, sizes, 1)[:, None]
    if values.dtype not in (np.float16, np.float32):
        values = values.astype(np.float32)
    return Vectors(values, np.ones(len(values), bool))


def _sizes(values: FloatArray) -> FloatArray:
    """Each row's largest magnitude. It is not finite if any of the row's values is not."""
    parts = pieces(len(values), ROWS_A_CHECK)
    # NumPy compares float16 numbers slowly.
    kind = np.promote_types(values.dtype, np.float32)
    return np.concatenate([np.abs(values[part], dtype=kind).max(axis=1) for part in parts], dtype=float)


def _on_a_sphere(points: FloatArray) -> FloatArray:
    """Rankers compare directions. Stereographic projection gives near points near directions."""
    points = points - points.mean(axis=0)
    squares = np.vecdot(points, points)[:, None]
    radius = np.sqrt(squares.mean()) or 1
    return np.hstack([2 * radius * points, radius**2 - squares]) / (radius**2 + squares)


def _array(features: "np.ndarray | str | PathLike[str]") -> tuple[str, np.ndarray]:
    name = str(features) if isinstance(features, str | PathLike) else "features"
    try:
        if isinstance(features, str | PathLike):
            features = np.lib.format.open_memmap(Path(features).expanduser(), mode="r")
        return name, np.asarray(features)
    except ValueError as error:
        raise RelookError(f"{name} is not an array of numbers. Save one with numpy.save.") from error
    except OSError as error:
        raise RelookError(f"{name}: {error.strerror}.") from error
