"""The latest samples, in memory of a fixed size."""

import threading
from bisect import bisect_left, bisect_right

import numpy as np

from relook.gaze.samples import Samples

CAPACITY = 2**19
"""Nearly nine minutes at 1 kHz, in 16 MB."""


class SampleBuffer:
    """A ring of samples in time order, which one thread may fill while others read."""

    def __init__(self, capacity: int = CAPACITY):
        # Filling it now claims the memory once, so that the process does not grow as samples come.
        self._ring = np.full((4, capacity), np.nan)
        self._capacity = capacity
        self._count = 0
        self._lock = threading.Lock()
        self.newest_ms = -np.inf

    def add(self, samples: Samples) -> None:
        """Append samples that are in time order. Those no newer than the newest held are dropped."""
        with self._lock:
            fresh = samples[samples.t_ms > self.newest_ms][-self._capacity :]
            if len(fresh):
                slots = np.arange(self._count, self._count + len(fresh)) % self._capacity
                self._ring[:, slots] = fresh.t_ms, fresh.x, fresh.y, fresh.pupil
                self._count += len(fresh)
                self.newest_ms = float(fresh.t_ms[-1])

    def between(self, start_ms: float, end_ms: float, most: int = CAPACITY) -> Samples:
        """A copy of the samples from `start_ms` to `end_ms`, thinned evenly if there are over `most`."""
        with self._lock:
            held = range(max(0, self._count - self._capacity), self._count)
            first = bisect_left(held, start_ms, key=self._time_ms)
            last = bisect_right(held, end_ms, key=self._time_ms)
            stride = max(1, -((first - last) // most))
            return Samples(*self._ring[:, (held.start + np.arange(first, last, stride)) % self._capacity])

    def _time_ms(self, number: int) -> float:
        return self._ring[0, number % self._capacity]
