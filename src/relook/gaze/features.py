"""The 19 eye movement features of Zhang et al.'s Table 2, for each item on one page."""

import numpy as np
from numpy.typing import ArrayLike

from relook.core.arrays import FloatArray, IntArray
from relook.gaze.samples import Fixations, Samples

FEATURES = (
    "numMeasurements",
    "numOutsideFix",
    "ratioInsideOutside",
    "speed",
    "coverage",
    "normCoverage",
    "pupil",
    "nJumps1",
    "nJumps2",
    "numFix",
    "meanFixLen",
    "totalFixLen",
    "fixPrct",
    "nJumpsFix",
    "maxAngle",
    "firstFixLen",
    "firstFixNum",
    "distPrev",
    "durPrev",
)

USUAL_FIXATION_MS = 250.0
"""Stands in for a duration that was not recorded."""


def locate(x: ArrayLike, y: ArrayLike, rects: ArrayLike) -> IntArray:
    """The item under each point, or -1. `rects` has shape (items, 4): left, top, width, height."""
    x, y = np.asarray(x, float), np.asarray(y, float)
    items = np.full(x.shape, -1)
    for item, (left, top, width, height) in enumerate(np.reshape(rects, (-1, 4)).tolist()):
        items[(x >= left) & (x < left + width) & (y >= top) & (y < top + height)] = item
    return items


def gaze_features(
    fixations: Fixations,
    rects: ArrayLike,
    samples: Samples | None = None,
    *,
    fixation_items: IntArray | None = None,
    sample_items: IntArray | None = None,
) -> FloatArray:
    """Shape (items, 19), in the order of `FEATURES`. What was not seen or not recorded is 0.

    Without samples, each fixation stands for one long measurement. `fixation_items` and `sample_items` say
    which item each is on, where the rectangles do not.
    """
    rects = np.asarray(rects, float).reshape(-1, 4)
    on = locate(fixations.x, fixations.y, rects) if fixation_items is None else np.asarray(fixation_items)
    length_ms = np.where(np.isfinite(fixations.duration_ms), fixations.duration_ms, USUAL_FIXATION_MS)
    if samples is None or len(samples) < 2:
        start_ms = fixations.start_ms
        if not (np.diff(start_ms) > 0).all():  # Only their order is known.
            start_ms = np.cumsum(length_ms) - length_ms
        samples = Samples(start_ms, fixations.x, fixations.y, fixations.pupil)
        sample_on, held_ms, fixed = on, length_ms, np.ones(len(on), bool)
    else:
        sample_on = locate(samples.x, samples.y, rects) if sample_items is None else np.asarray(sample_items)
        # A sample holds until the next, but not through a gap in the recording.
        usual_ms = samples.interval_ms
        held_ms = np.clip(np.diff(samples.t_ms, append=samples.t_ms[-1] + usual_ms), 0, 3 * usual_ms)
        fixed = fixations.cover(samples.t_ms)

    features = np.zeros((len(rects), len(FEATURES)))
    for item in np.unique(sample_on[sample_on >= 0]):
        rows = np.flatnonzero(sample_on == item)
        features[item, :9] = _of_samples(samples[rows], rows, held_ms[rows], fixed[rows], rects[item])
    for item in np.unique(on[on >= 0]):
        viewed_ms = held_ms[sample_on == item].sum()
        features[item, 9:] = _of_fixations(fixations, np.flatnonzero(on == item), length_ms, viewed_ms)
    return np.nan_to_num(features, nan=0, posinf=0, neginf=0)


def _of_samples(
    samples: Samples, rows: IntArray, held_ms: FloatArray, fixed: np.ndarray, rect: FloatArray
) -> list[float]:
    """Features 1 to 9, from the samples on one item. `rows` are their places among the page's samples."""
    log_time = np.log1p(held_ms.sum())
    stayed = np.diff(rows) == 1
    steps = np.hypot(np.diff(samples.x), np.diff(samples.y))[stayed]
    breaks_ms = (np.diff(samples.t_ms) - held_ms[:-1])[~stayed]
    with np.errstate(all="ignore"):
        within = (np.column_stack([samples.x, samples.y]) - rect[:2]) / rect[2:]
        cells = np.floor(4 * within).clip(0, 3) @ (1, 4)
    coverage = len(np.unique(cells[np.isfinite(cells)]))
    return [
        log_time,
        held_ms[~fixed].sum(),
        fixed.mean(),
        steps.mean() if len(steps) else 0,
        coverage,
        coverage / log_time if log_time > 1e-9 else 0,
        np.fmax.reduce(samples.pupil),
        (breaks_ms > 60).sum(),
        (breaks_ms > 600).sum(),
    ]


def _of_fixations(
    fixations: Fixations, rows: IntArray, length_ms: FloatArray, viewed_ms: float
) -> list[float]:
    """Features 10 to 19, from the places of one item's fixations among the page's."""
    total_ms = length_ms[rows].sum()
    returns = np.flatnonzero(np.diff(rows) > 1)
    points = fixations.x + 1j * fixations.y
    # An angle needs two saccades in a row that stay on the item.
    middles = rows[1:-1][rows[2:] - rows[:-2] == 2]
    turns = (points[middles + 1] - points[middles]) * np.conj(points[middles] - points[middles - 1])
    first = rows[0]
    return [
        len(rows),
        total_ms / len(rows),
        total_ms,
        total_ms / max(viewed_ms, total_ms) if total_ms else 0,
        len(returns),
        np.abs(np.angle(turns, deg=True)).max(initial=0),
        length_ms[first],
        returns[0] + 1 if len(returns) else len(rows),
        abs(points[first] - points[first - 1]) if first else 0,
        length_ms[first - 1] if first else 0,
    ]
