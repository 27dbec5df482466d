"""Fixations on named images, by named observers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from relook.core.arrays import FloatArray
from relook.core.errors import RelookError

Looks: TypeAlias = dict[str, FloatArray]
"""Fixations as (count, 2) arrays of pixels: one person's by image, or one image's by observer."""


@dataclass(init=False, eq=False)
class Fixations:
    """Parallel columns, one row a fixation. `xy` is in the image's pixels from its top left."""

    image: np.ndarray
    observer: np.ndarray
    xy: FloatArray
    duration_ms: FloatArray
    """NaN where it is not known."""

    def __init__(
        self, image: ArrayLike, observer: ArrayLike, xy: ArrayLike, duration_ms: ArrayLike | None = None
    ) -> None:
        """One image name, observer or duration stands for all rows."""
        self.xy = np.asarray(xy, np.float64) if np.size(xy) else np.empty((0, 2))
        if self.xy.ndim != 2 or self.xy.shape[1] != 2 or not np.isfinite(self.xy).all():
            raise RelookError("Fixations need finite positions, in an array of shape (fixations, 2).")
        durations = np.asarray(np.nan if duration_ms is None else duration_ms, np.float64)
        columns = [_names(image), _names(observer), durations]
        if any(column.shape not in ((), (len(self),)) for column in columns):
            raise RelookError(f"Each column of fixations needs {len(self)} values, one for each position.")
        self.image, self.observer, self.duration_ms = (np.broadcast_to(c, len(self)) for c in columns)

    @classmethod
    def joined(cls, parts: Sequence["Fixations"]) -> "Fixations":
        columns = ((p.image, p.observer, p.xy, p.duration_ms) for p in (cls([], [], []), *parts))
        return cls(*map(np.concatenate, zip(*columns, strict=True)))

    def __len__(self) -> int:
        return len(self.xy)

    def __getitem__(self, rows: np.ndarray | slice) -> "Fixations":
        return Fixations(self.image[rows], self.observer[rows], self.xy[rows], self.duration_ms[rows])

    @property
    def images(self) -> list[str]:
        return list(dict.fromkeys(self.image))

    @property
    def observers(self) -> list[str]:
        return list(dict.fromkeys(self.observer))

    def of(self, observer: str | None = None, image: str | None = None) -> "Fixations":
        """The rows of one observer, one image, or both."""
        found = self if observer is None else self[self.observer == observer]
        return found if image is None else found[found.image == image]

    def among(self, observers: Sequence[str], images: Sequence[str]) -> "Fixations":
        return self[_within(self.observer, observers) & _within(self.image, images)]

    def shifted(self, dx: float, dy: float) -> "Fixations":
        return Fixations(self.image, self.observer, self.xy + np.array([dx, dy]), self.duration_ms)

    def by_image(self) -> dict[str, Looks]:
        """Positions by image, then observer."""
        return self._grouped(self.image, self.observer)

    def by_observer(self) -> dict[str, Looks]:
        """Positions by observer, then image."""
        return self._grouped(self.observer, self.image)

    def _grouped(self, outer: np.ndarray, inner: np.ndarray) -> dict[str, Looks]:
        if not len(self):
            return {}
        starts = np.flatnonzero(np.r_[True, (outer[1:] != outer[:-1]) | (inner[1:] != inner[:-1])])
        runs: dict[str, dict[str, list[FloatArray]]] = {}
        for start, end in zip(starts.tolist(), [*starts[1:].tolist(), len(self)], strict=True):
            runs.setdefault(outer[start], {}).setdefault(inner[start], []).append(self.xy[start:end])
        return {a: {b: np.concatenate(parts) for b, parts in group.items()} for a, group in runs.items()}


def _names(values: ArrayLike) -> np.ndarray:
    """Text as objects, so that a million rows share a few strings."""
    names = np.asarray(values)
    if names.dtype == object and (not names.size or isinstance(names.flat[0], str)):
        return names
    return names.astype(str).astype(object)


def _within(names: np.ndarray, wanted: Sequence[str]) -> np.ndarray:
    return np.fromiter(map(set(wanted).__contains__, names), bool, len(names))
