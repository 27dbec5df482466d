"""The look-at-the-dots check: a correction for the tracker, and how accurate it then is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from relook.core.arrays import FloatArray
from relook.gaze.samples import Samples

FOUND_DEG = 2.5
"""Gaze this near a dot has found it. That is half a card."""
LEAST_FOUND = 0.75
SETTLE_MS = 400
"""The time that eyes need to reach a dot."""


class Dot(NamedTuple):
    """Where on the screen a dot was shown, and when."""

    x: float
    y: float
    start_ms: float
    end_ms: float


class Check(NamedTuple):
    """How a check went. Errors are medians, and None if gaze was missing or fitted nothing."""

    passed: bool
    found: int
    """The dots that gaze found, or the photos that were tracked."""
    shown: int
    offset_deg: float | None = None
    """The error before the correction."""
    error_deg: float | None = None
    """And after it, each dot judged by a correction fitted without it. For photos, the offset's own error."""
    by: Literal["dots", "photos"] = "dots"


@dataclass(frozen=True)
class Correction:
    """A scale and then a shift on each axis, from the tracker's pixels to the screen's."""

    scale: tuple[float, float] = (1.0, 1.0)
    shift: tuple[float, float] = (0.0, 0.0)

    def apply(self, samples: Samples) -> Samples:
        x, y = (samples.x * self.scale[0] + self.shift[0], samples.y * self.scale[1] + self.shift[1])
        return replace(samples, x=x, y=y)

    def moved(self, dx: float, dy: float) -> "Correction":
        return replace(self, shift=(self.shift[0] + float(dx), self.shift[1] + float(dy)))


def check_dots(dots: Sequence[Dot], samples: Samples, degree: float) -> tuple[Check, Correction | None]:
    """Judges uncorrected samples against the dots. There is a correction only if the check passed."""
    pairs = []
    for dot in dots:
        during = samples[
            samples.valid & (samples.t_ms >= dot.start_ms + SETTLE_MS) & (samples.t_ms <= dot.end_ms)
        ]
        if len(during):
            pairs.append(((dot.x, dot.y), (np.median(during.x), np.median(during.y))))
    if len(pairs) < 4:
        return Check(False, 0, len(dots)), None
    targets, gaze = np.array(pairs, float).transpose(1, 0, 2)
    errors_deg = np.empty(len(pairs))
    for row in range(len(pairs)):
        scale, shift = _fit(np.delete(targets, row, axis=0), np.delete(gaze, row, axis=0))
        errors_deg[row] = np.hypot(*(gaze[row] * scale + shift - targets[row])) / degree
    found = int(np.count_nonzero(errors_deg <= FOUND_DEG))
    passed = found >= LEAST_FOUND * len(dots)
    offset_deg = float(np.median(np.hypot(*(gaze - targets).T))) / degree
    error_deg = float(np.median(errors_deg)) if np.isfinite(errors_deg).all() else None
    scale, shift = _fit(targets, gaze)
    correction = Correction(tuple(scale.tolist()), tuple(shift.tolist())) if passed else None
    return Check(passed, found, len(dots), offset_deg, error_deg), correction


def _fit(targets: FloatArray, gaze: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Scale and shift by the median of slopes, which a dot or two that were missed do not sway."""
    scale = np.full(2, np.nan)
    for axis in (0, 1):
        run, rise = (points[:, axis, None] - points[:, axis] for points in (targets, gaze))
        slope = np.median(rise[run > 1] / run[run > 1]) if (run > 1).any() else 0
        if slope:
            scale[axis] = 1 / slope
    return scale, np.median(targets - gaze * scale, axis=0)
