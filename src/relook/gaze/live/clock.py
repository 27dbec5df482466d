"""One clock for trackers, pages and the server."""

import math
import time

_MEMORY_MS = 2_000
_RESTART_MS = 500


def now_ms() -> float:
    return time.perf_counter() * 1000


class RemoteClock:
    """Finds the offset of another clock from ours, given when its messages arrive.

    A message can be late but never early, so the least lag is the truest. Only the last few seconds count,
    which follows a clock that runs fast or slow, pauses or restarts.
    """

    def __init__(self) -> None:
        self._least_lags_ms = [math.inf, math.inf]
        self._period = 0.0
        self._stamp_ms = -math.inf

    def offset_ms(self, stamp_ms: float, arrived_ms: float) -> float:
        """Note a message, and return what to add to the other clock's times."""
        period = arrived_ms // _MEMORY_MS
        if stamp_ms < self._stamp_ms - _RESTART_MS or period > self._period + 1:
            self._least_lags_ms = [math.inf, math.inf]
        elif period > self._period:
            self._least_lags_ms = [self._least_lags_ms[1], math.inf]
        self._period, self._stamp_ms = period, stamp_ms
        self._least_lags_ms[1] = min(self._least_lags_ms[1], arrived_ms - stamp_ms)
        return min(self._least_lags_ms)
