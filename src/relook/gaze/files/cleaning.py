"""Putting raw readings in order: lost samples, two eyes, and clocks that stutter or restart."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from relook.core.arrays import FloatArray, IntArray
from relook.gaze.samples import Samples

_FARTHEST = 32_000
"""Beyond any screen. Trackers mark a loss with values such as -32768 and 1e8."""
_LATE_MS = 500
"""A sample later than this is not merely out of order."""


def without_lost(x: FloatArray, y: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Positions with NaN for both coordinates wherever either holds a usual mark of a loss."""
    real = (np.abs(x) < _FARTHEST) & (np.abs(y) < _FARTHEST) & ~((x == y) & ((x == 0) | (x == -1)))
    return np.where(real, x, np.nan), np.where(real, y, np.nan)


def mean_of_eyes(values: Sequence[FloatArray]) -> FloatArray:
    """The mean of those that are not NaN."""
    if len(values) == 1:
        return values[0]
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis=0) / np.isfinite(values).sum(axis=0)


def real_pupil(sizes: FloatArray) -> FloatArray:
    return np.where((sizes > 0) & (sizes < 1e6), sizes, np.nan)


def guess_ms_per_unit(times: FloatArray) -> float:
    """Seconds, ms, µs or ns: only one of them puts a tracker's rate between 3 Hz and 3 kHz."""
    steps = np.diff(times)
    steps = steps[steps > 0]
    if not len(steps):
        return 1.0
    return float(1000.0 ** -np.clip(np.floor(np.log10(np.median(steps) * 3) / 3), -1, 2))


def restarts(t_ms: FloatArray) -> IntArray:
    """The rows at which the clock starts again, as against rows that are merely out of order."""
    back = np.flatnonzero(t_ms[1:] < t_ms[:-1]) + 1
    if not len(back) or len(back) > len(t_ms) / 3:  # Rows in no order at all are one trial, to be sorted.
        return back[:0]
    steps = np.diff(t_ms)
    usual_ms = np.median(steps[steps > 0]) if (steps > 0).any() else 0
    found, first = [], 0
    for row in back.tolist():
        # Looking one row further each way keeps a single stray row from counting.
        drop_ms = t_ms[max(row - 2, first) : row].min() - t_ms[row : row + 2].max()
        reruns = row - first >= 3 and t_ms[row : row + 3].max() <= t_ms[row - 1] + usual_ms / 2
        to_the_start = reruns and t_ms[row] <= t_ms[first] + usual_ms / 2
        if row + 1 < len(t_ms) and (drop_ms > _LATE_MS or to_the_start):
            found.append(first := row)
    return np.array(found, int)


def in_order(samples: Samples) -> Samples:
    """Samples whose times rise strictly, with no pupil where the eyes were lost."""
    samples = replace(samples, pupil=np.where(samples.valid, samples.pupil, np.nan))
    if (samples.t_ms[1:] > samples.t_ms[:-1]).all():
        return samples
    samples = samples[np.argsort(samples.t_ms, kind="stable")]
    repeats = np.diff(samples.t_ms, prepend=np.nan) == 0
    # If most times come in groups, the clock is coarser than the tracker, and equal rows are no duplicates.
    if repeats.mean() < 0.25:
        for values in (samples.x, samples.y):
            repeats &= np.diff(np.nan_to_num(values, nan=_FARTHEST), prepend=np.nan) == 0
        samples = samples[~repeats]
    return replace(samples, t_ms=_spread(samples.t_ms))


def _spread(t_ms: FloatArray) -> FloatArray:
    """Share one tick of the clock evenly among samples that carry the same time."""
    ticks, first, counts = np.unique(t_ms, return_index=True, return_counts=True)
    gaps = np.diff(ticks)
    room = np.minimum(np.append(gaps, np.inf), np.median(gaps) if len(gaps) else 1.0)
    return t_ms + (np.arange(len(t_ms)) - np.repeat(first, counts)) * np.repeat(room / counts, counts)
