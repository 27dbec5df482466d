"""A live source, kept connected, with its samples on our clock and in screen pixels."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, TypeAlias

import numpy as np

from relook.core.errors import RelookError
from relook.gaze.files.cleaning import real_pupil
from relook.gaze.live.buffer import SampleBuffer
from relook.gaze.live.clock import RemoteClock, now_ms
from relook.gaze.live.screen import Screen
from relook.gaze.live.sources import make_source
from relook.gaze.live.sources.protocol import Batch, Source, Stream
from relook.gaze.samples import Samples

MOST_SAMPLES_A_SECOND = 4_000
"""Twice what the fastest trackers send, so that one can catch up after a stall."""
BURST = 20_000
_RETRY_S = 0.5
_RECENT_MS = 1_000
_FARTHEST_SCREENS = 10

State: TypeAlias = Literal["waiting", "tracking", "no eyes", "ended"]


class TooFastError(RelookError):
    """Samples past the rate limit."""


class Tracker:
    """Fills `buffer` from a source. Nothing that the source does raises here or makes a reader wait."""

    def __init__(self, source: Source):
        self.source = source
        self.buffer = SampleBuffer()
        self.screen = Screen()
        """The page sets this. Sources that give fractions are scaled by it."""
        self.problem = ""
        """Why samples are not arriving, if that is known."""
        self._clock = RemoteClock()
        self._allowance, self._allowed_at_ms = float(BURST), now_ms()
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._thread: threading.Thread | None = None

    def start(self) -> None:
        """Begin to read the source, unless that is under way."""
        if self._thread is None and isinstance(self.source, Stream):
            self._thread = threading.Thread(target=self._read, args=(self.source,), daemon=True)
            self._thread.start()

    def close(self) -> None:
        self._closing.set()
        if self._thread:
            self._thread.join(timeout=3)

    def state(self) -> State:
        recent = self.buffer.between(now_ms() - _RECENT_MS, np.inf)
        if len(recent):
            return "tracking" if recent.valid.any() else "no eyes"
        return "ended" if self._thread and not self._thread.is_alive() else "waiting"

    def push(self, batch: Batch) -> None:
        """Take samples that have just arrived. Raises `TooFastError`, and keeps none, past the rate limit."""
        samples = _in_order(batch.samples)
        if not len(samples):
            return
        with self._lock:
            arrived_ms = now_ms()
            self._spend(len(samples), arrived_ms)
            t_ms = samples.t_ms + self._clock.offset_ms(samples.t_ms[-1], arrived_ms)
            size = np.array(self.screen)[:, None]
            points = np.stack([samples.x, samples.y])
            unit = 1 if batch.units == "fractions" else size
            near = (np.abs(points) < _FARTHEST_SCREENS * unit).all(axis=0)
            x, y = np.where(near, points, np.nan) * (size / unit)
            self.buffer.add(Samples(t_ms, x, y, real_pupil(samples.pupil)))
            self.problem = ""

    def _spend(self, count: int, arrived_ms: float) -> None:
        earned = (arrived_ms - self._allowed_at_ms) * MOST_SAMPLES_A_SECOND / 1000
        self._allowance, self._allowed_at_ms = min(self._allowance + earned, BURST), arrived_ms
        if count > self._allowance:
            raise TooFastError(
                f"Gaze is arriving at over {MOST_SAMPLES_A_SECOND:,} samples a second. Send fewer."
            )
        self._allowance -= count

    def _read(self, stream: Stream) -> None:
        while not self._closing.is_set():
            try:
                for batch in stream.batches():
                    if self._closing.is_set():
                        break
                    self.push(batch)
                return
            except RelookError as error:
                self.problem = str(error)
            except OSError as error:
                self.problem = f"The link to the tracker broke: {error.strerror or error}."
            self._closing.wait(_RETRY_S)


def _in_order(samples: Samples) -> Samples:
    """Sorted by time, without repeats, and without what came before a restart of the clock."""
    samples = samples[np.isfinite(samples.t_ms)]
    restarts = np.flatnonzero(np.diff(samples.t_ms) < -_RECENT_MS)
    if len(restarts):
        samples = samples[int(restarts[-1]) + 1 :]
    return samples[np.unique(samples.t_ms, return_index=True)[1]]


@contextmanager
def open_tracker(source: str) -> Iterator[Tracker]:
    """The tracker that `--gaze` names. It is read from when `start` is called until the block ends."""
    tracker = Tracker(make_source(source))
    try:
        yield tracker
    finally:
        tracker.close()
