"""Samples and fixations, as parallel columns. Times are in ms, positions in pixels from the top left."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from relook.core.arrays import BoolArray, FloatArray, IntArray


@dataclass(frozen=True, eq=False)
class _Columns:
    def __len__(self) -> int:
        return len(next(iter(vars(self).values())))

    def __getitem__(self, rows: slice | BoolArray | IntArray) -> Self:
        return type(self)(*(column[rows] for column in vars(self).values()))

    @classmethod
    def join(cls, parts: Iterable[Self]) -> Self:
        """The parts, one after another."""
        parts = list(parts)
        names = cls.__dataclass_fields__
        return cls(*(np.concatenate([np.empty(0), *(vars(part)[name] for part in parts)]) for name in names))


def _floats(*columns: ArrayLike | None) -> list[FloatArray]:
    rows = np.size(np.asarray(columns[0]))
    return [np.full(rows, np.nan) if column is None else np.asarray(column, float) for column in columns]


@dataclass(frozen=True, eq=False)
class Samples(_Columns):
    """Gaze readings. `x` and `y` are NaN where the eyes were lost, and `pupil` where it is unknown."""

    t_ms: FloatArray
    x: FloatArray
    y: FloatArray
    pupil: FloatArray

    @classmethod
    def of(cls, t_ms: ArrayLike, x: ArrayLike, y: ArrayLike, pupil: ArrayLike | None = None) -> Self:
        return cls(*_floats(t_ms, x, y, pupil))

    @property
    def valid(self) -> BoolArray:
        return np.isfinite(self.x) & np.isfinite(self.y)

    @property
    def interval_ms(self) -> float:
        """The usual time between samples. Taken over several, since some trackers stamp them in bursts."""
        stride = min(8, len(self) // 4 + 1, len(self) - 1)
        if stride < 1:
            return 0.0
        t_ms = self.t_ms[::stride]
        return float(np.median(np.diff(t_ms))) / stride


@dataclass(frozen=True, eq=False)
class Fixations(_Columns):
    """Runs of samples at rest: the times of the first and last, their mean position and mean pupil size."""

    start_ms: FloatArray
    end_ms: FloatArray
    x: FloatArray
    y: FloatArray
    pupil: FloatArray

    @classmethod
    def of(
        cls,
        start_ms: ArrayLike,
        end_ms: ArrayLike,
        x: ArrayLike,
        y: ArrayLike,
        pupil: ArrayLike | None = None,
    ) -> Self:
        return cls(*_floats(start_ms, end_ms, x, y, pupil))

    @property
    def duration_ms(self) -> FloatArray:
        return self.end_ms - self.start_ms

    def cover(self, t_ms: FloatArray) -> BoolArray:
        """Whether each moment falls within a fixation."""
        return t_ms <= np.append(self.end_ms, -np.inf)[np.searchsorted(self.start_ms, t_ms, "right") - 1]
