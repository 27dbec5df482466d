"""One encoder's vectors for a collection: in memory by item, and in the cache by content."""

import json
import threading
from collections.abc import Mapping, Sequence
from itertools import islice

import numpy as np

from relook.core.arrays import FloatArray
from relook.core.evidence import Vectors
from relook.images.cache import Cache

LAYOUT = b"layout"
ROWS_A_STEP = 2048


class Features:
    """Rows are only ever added, and turn `ready` last, so that `vectors` needs neither a copy nor a lock."""

    def __init__(self, items: int) -> None:
        self.ready = np.zeros(items, bool)
        self._values: dict[str, FloatArray] = {}
        self._lock = threading.Lock()

    def vectors(self) -> dict[str, Vectors]:
        ready = self.ready.copy()
        return {name: Vectors(values, ready) for name, values in self._values.items()} if ready.any() else {}

    def add(self, items: Sequence[int], vectors: Mapping[str, FloatArray]) -> None:
        with self._lock:
            if not self._values:
                # Zeros take no memory until they are written to.
                self._values = {
                    name: np.zeros((len(self.ready), rows.shape[1]), np.float16)
                    for name, rows in vectors.items()
                }
            for name, rows in vectors.items():
                self._values[name][items] = rows
            self.ready[items] = True

    def recall(self, version: str, keys: Mapping[int, bytes]) -> None:
        """Add those items that the cache has, given each one's key."""
        cache = Cache("features", version)
        if not keys or (layout := cache.get_one(LAYOUT)) is None:
            return
        widths = json.loads(layout)
        ends = np.cumsum(list(widths.values()))
        wanted = iter(keys.items())
        while some := dict(islice(wanted, ROWS_A_STEP)):
            found = dict(cache.get(list(some.values())))
            if items := [item for item, key in some.items() if key in found]:
                rows = np.frombuffer(b"".join([found[some[item]] for item in items]), "<f2")
                parts = np.split(rows.reshape(len(items), ends[-1]), ends[:-1], axis=1)
                self.add(items, dict(zip(widths, parts, strict=True)))

    def keep(self, version: str, keys: Mapping[int, bytes]) -> None:
        """Put some ready items in the cache, given each one's key."""
        if keys:
            layout = json.dumps({name: values.shape[1] for name, values in self._values.items()})
            rows = np.hstack([values[list(keys)] for values in self._values.values()], dtype="<f2")
            entries = zip(keys.values(), map(np.ndarray.tobytes, rows), strict=True)
            Cache("features", version).put([(LAYOUT, layout.encode()), *entries])
