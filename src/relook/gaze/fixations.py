"""Fixation detection, for live and stored samples alike.

The eye is at rest where the mean position just before a moment is near the mean just after it. The windows
and the limit widen with the tracker's noise, so one rule serves a 2 kHz tracker and a webcam.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from relook.core.arrays import FloatArray, IntArray
from relook.gaze.samples import Fixations, Samples

PIXELS_PER_DEGREE = 35.0
"""About right for a desktop screen at arm's length."""

_BATCH_MS = 60_000
"""Stored samples are taken this much at a time, to follow changes in the tracker's noise."""
_CONTEXT_MS = 2_000
"""Samples kept from before the first open fixation, to judge the noise by."""
_SETTLED_MS = 150
"""No later sample can extend a fixation that ended this long, and a few samples, ago."""
_LONGEST_MS = 30_000
"""A longer stare is cut, which bounds the memory."""
_MOST_SAMPLES = 100_000
"""The same bound, for a stream whose clock stands still."""
_RESTART_MS = 1_000
_SURELY_A_FIXATION_MS = 100
_SMALL_SACCADE_DEG_S = 40


@dataclass(frozen=True)
class Thresholds:
    """What counts as a fixation. `benchmarks.fixations` chooses the first six."""

    speed_deg_s: float = 20.0
    window_ms: float = 6.0
    merge_deg: float = 0.5
    """Neighbouring rests nearer than this are one fixation."""
    shortest_rest_ms: float = 12.0
    """Shorter rests are the turning points of the wobble that follows a saccade."""
    settle_ms: float = 4.0
    """The tail of that wobble is too slow to measure, so this much of each rest's start is left out."""
    shortest_ms: float = 40.0
    wobble_ms: float = 17.0
    """A slow or noisy tracker misses more of the wobble than its tail, up to this much."""
    gap_ms: float = 75.0
    """The longest loss of signal within a fixation. Blinks last longer."""
    step_deg: float = 0.5
    """A step this large is a saccade however slow the tracker, if noise allows it to be seen."""
    shift_deg: float = 1.0
    """A rest whose first and second parts lie this far apart is two."""
    widest_window_ms: float = 35.0
    noise_factor: float = 3.2
    """Times the median step. Gaussian noise passes it once in 2 ** (3.2 ** 2), or 1,200, samples."""


class FixationDetector:
    """Finds fixations in samples as they arrive, in bounded memory."""

    def __init__(self, pixels_per_degree: float = PIXELS_PER_DEGREE, thresholds: Thresholds | None = None):
        self._pixels_per_degree = pixels_per_degree
        self._thresholds = thresholds or Thresholds()
        self._reset()

    def _reset(self) -> None:
        self._held = Samples.join([])
        self._open = Fixations.join([])
        self._given_until_ms = -np.inf
        self._now_ms = -np.inf

    def feed(self, samples: Samples) -> Fixations:
        """Take the next samples, and return the fixations that they end.

        A sample that arrives late is dropped. If the clock restarts, so does the detector.
        """
        if not np.isfinite(samples.t_ms).all():
            samples = samples[np.isfinite(samples.t_ms)]
        steps_ms = np.diff(samples.t_ms, prepend=self._now_ms)
        restarts = np.flatnonzero(steps_ms < -_RESTART_MS).tolist()
        ended = []
        for part, (first, last) in enumerate(pairwise([0, *restarts, len(samples)])):
            if part:
                ended.append(self.flush())
            ended.extend(self._advance(batch) for batch in self._batches(samples[first:last]))
        return Fixations.join(ended)

    def pending(self) -> Fixations:
        """The fixations that later samples may still change, the one in progress among them."""
        return self._open

    def flush(self) -> Fixations:
        """End the stream, and return the fixations that were pending."""
        rest = self._open
        self._reset()
        return rest

    def _batches(self, samples: Samples) -> list[Samples]:
        if not len(samples):
            return []
        if samples.t_ms[0] < self._now_ms or (samples.t_ms[1:] < samples.t_ms[:-1]).any():
            samples = samples[samples.t_ms >= np.maximum(np.maximum.accumulate(samples.t_ms), self._now_ms)]
        batches, first = [], 0
        while first < len(samples):
            last = int(np.searchsorted(samples.t_ms, samples.t_ms[first] + _BATCH_MS, "right"))
            batches.append(samples[first:last])
            first = last
        return batches

    def _advance(self, batch: Samples) -> Fixations:
        self._now_ms = float(batch.t_ms[-1])
        valid = batch.valid
        held = Samples.join([self._held, batch if valid.all() else batch[valid]])
        interval_ms = held.interval_ms
        found = _find(held, interval_ms, self._given_until_ms, self._pixels_per_degree, self._thresholds)
        settled_ms = self._now_ms - _SETTLED_MS - 4 * interval_ms
        is_ended = (found.end_ms < settled_ms) | (found.duration_ms > _LONGEST_MS)
        ended, self._open = found[is_ended], found[~is_ended]
        self._given_until_ms = ended.end_ms.max(initial=self._given_until_ms)
        keep_from_ms = self._open.start_ms.min(initial=settled_ms) - _CONTEXT_MS
        self._held = held[int(np.searchsorted(held.t_ms, keep_from_ms)) :][-_MOST_SAMPLES:]
        return ended


def detect_fixations(
    samples: Samples, pixels_per_degree: float = PIXELS_PER_DEGREE, thresholds: Thresholds | None = None
) -> Fixations:
    """Every fixation in one trial's samples."""
    detector = FixationDetector(pixels_per_degree, thresholds)
    return Fixations.join([detector.feed(samples), detector.flush()])


def _find(
    samples: Samples, interval_ms: float, after_ms: float, degree: float, rule: Thresholds
) -> Fixations:
    """The fixations that begin after `after_ms`, in valid samples in time order. `degree` is in pixels."""
    if interval_ms <= 0:
        return Fixations.join([])
    t_ms = samples.t_ms
    sums = _running_sums(samples.x), _running_sums(samples.y)
    thin = len(samples) // 1024 + 1
    noise = float(np.median(np.hypot(*(v[1::thin] - v[:-1:thin] for v in (samples.x, samples.y)))))
    gap_ms = max(rule.gap_ms, 2.5 * interval_ms)

    window = _window(interval_ms, noise / degree, rule)
    jumps = _jumps(sums[0], window) ** 2 + _jumps(sums[1], window) ** 2
    limit = degree * min(rule.speed_deg_s * window * interval_ms / 1000, rule.step_deg)
    limit = max(limit, rule.noise_factor * float(np.sqrt(np.median(jumps[::thin]))))
    still = (jumps <= limit**2) & (np.diff(t_ms) <= gap_ms)
    still[: np.searchsorted(t_ms, after_ms, "right")] = False

    near = max(rule.merge_deg * degree, 2 * noise)
    edges = np.flatnonzero(np.diff(still, prepend=False, append=False))
    first, last = _cut_shifts(samples, edges[::2], edges[1::2], max(rule.shift_deg * degree, near), noise)
    lasting = t_ms[last] - t_ms[first] + interval_ms >= rule.shortest_rest_ms
    # The coarser the limit, the more of the wobble passes under it.
    coarseness = limit / (degree * rule.speed_deg_s * rule.window_ms / 1000)
    settling = min(round(rule.settle_ms * coarseness / interval_ms), int(rule.wobble_ms / interval_ms))
    first = np.where(first > 0, np.minimum(first + settling, last), first)
    merged = _merge(samples, sums, first[lasting], last[lasting], gap_ms, near)
    # A slow or noisy tracker cannot show that the eye rested in less than three windows.
    shortest_ms = max(rule.shortest_ms, min(3 * window * interval_ms, _SURELY_A_FIXATION_MS) - 1)
    return merged[merged.duration_ms + (1 + settling) * interval_ms >= shortest_ms]


def _running_sums(values: FloatArray) -> FloatArray:
    sums = np.zeros(len(values) + 1)
    np.cumsum(values, out=sums[1:])
    return sums


def _window(interval_ms: float, noise_deg: float, rule: Thresholds) -> int:
    """How many samples to average: enough to see a small saccade through the noise, if time allows."""
    # Averaging n samples divides the noise by √n, and multiplies a saccade's jump by n until it is all in.
    noise_deg *= rule.noise_factor
    for_size = (noise_deg / rule.step_deg) ** 2
    for_speed = (noise_deg / (_SMALL_SACCADE_DEG_S * interval_ms / 1000)) ** (2 / 3)
    wanted = max(rule.window_ms / interval_ms, for_size, for_speed)
    return max(1, round(min(wanted, rule.widest_window_ms / interval_ms, 200)))


def _jumps(sums: FloatArray, window: int) -> FloatArray:
    """For each step between two samples, the mean of the window after it less the mean of that before it."""
    count = len(sums) - 1
    window = min(window, count // 2)
    jumps = np.zeros(count - 1)
    totals = sums[window:] - sums[:-window]
    np.subtract(totals[window:], totals[:-window], out=jumps[window - 1 : count - window])
    jumps /= window
    # At either end the windows are cut short.
    steps = np.concatenate([np.arange(1, window), np.arange(count - window + 1, count)])
    before, after = np.maximum(steps - window, 0), np.minimum(steps + window, count)
    jumps[steps - 1] = (sums[after] - sums[steps]) / (after - steps) - (sums[steps] - sums[before]) / (
        steps - before
    )
    return jumps


def _cut_shifts(
    samples: Samples, first: IntArray, last: IntArray, shift: float, noise: float
) -> tuple[IntArray, IntArray]:
    """Cut runs whose two parts lie apart: a slow glide, or a saccade too small to stand out of the noise."""
    if not len(first):
        return first, last
    bounds = np.column_stack([first, last]).ravel()
    spans = (np.maximum.reduceat(v, bounds) - np.minimum.reduceat(v, bounds) for v in (samples.x, samples.y))
    wide = np.hypot(*spans)[::2] > shift
    runs, cuts = list(zip(first[wide].tolist(), (last[wide] + 1).tolist(), strict=True)), []
    while runs:
        start, end = runs.pop()
        if (count := end - start) < 2:
            continue
        points = samples.x[start:end] + 1j * samples.y[start:end]
        before = np.arange(1, count)
        weights = before * (count - before) / count
        apart = np.abs(np.cumsum(points - points.mean())[:-1]) / weights
        best = int(np.argmax(apart**2 * weights))
        # The median step is 1.67 standard deviations, so the second limit is four standard errors.
        if apart[best] > max(shift, 2.4 * noise / np.sqrt(weights[best])):
            cuts.append(start + best + 1)
            runs += [(start, cuts[-1]), (cuts[-1], end)]
    at = np.array(cuts, int)
    return np.sort(np.append(first, at)), np.sort(np.append(last, at - 1))


def _merge(
    samples: Samples,
    sums: tuple[FloatArray, FloatArray],
    first: IntArray,
    last: IntArray,
    gap_ms: float,
    near: float,
) -> Fixations:
    """Join runs that only noise or a short loss keeps apart. Samples between them count for nothing."""
    if not len(first):
        return Fixations.join([])
    counts = last + 1 - first
    x, y = (total[last + 1] - total[first] for total in sums)
    start_ms, end_ms = samples.t_ms[first], samples.t_ms[last]
    apart = (start_ms[1:] - end_ms[:-1] > gap_ms) | (
        np.hypot(np.diff(x / counts), np.diff(y / counts)) > near
    )
    heads = np.flatnonzero(np.append(True, apart))
    tails = np.append(heads[1:], len(first)) - 1
    counts, x, y = (np.add.reduceat(values, heads) for values in (counts, x, y))
    pupil = _mean_pupil(samples.pupil, first[heads], last[tails])
    return Fixations(start_ms[heads], end_ms[tails], x / counts, y / counts, pupil)


def _mean_pupil(pupil: FloatArray, first: IntArray, last: IntArray) -> FloatArray:
    known = np.isfinite(pupil)
    bounds = np.column_stack([first, last]).ravel()
    # reduceat stops one short of each run's last sample.
    total, count = (
        np.add.reduceat(values, bounds, dtype=float)[::2] + values[last] * (last > first)
        for values in (pupil if known.all() else np.where(known, pupil, 0), known)
    )
    return np.divide(total, count, out=np.full(len(first), np.nan), where=count > 0)
