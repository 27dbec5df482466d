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
ROWS_A_STEP = 256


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
        owners = {key: item for item, key in keys.items()}
        found = cache.get(owners.keys())
        while some := dict(islice(found, ROWS_A_STEP)):
            rows = np.frombuffer(b"".join(some.values()), "<f2").reshape(len(some), ends[-1])
            parts = dict(zip(widths, np.split(rows, ends[:-1], axis=1), strict=True))
            self.add([owners[key] for key in some], parts)
        if len(owners) < len(keys):
            copies = {item: owners[key] for item, key in keys.items() if not self.ready[item]}
            if copies := {item: owner for item, owner in copies.items() if self.ready[owner]}:
                originals = list(copies.values())
                self.add(list(copies), {name: values[originals] for name, values in self._values.items()})

    def keep(self, version: str, keys: Mapping[int, bytes]) -> None:
        """Put some ready items in the cache, given each one's key."""
        if keys:
            layout = json.dumps({name: values.shape[1] for name, values in self._values.items()})
            rows = np.hstack([values[list(keys)] for values in self._values.values()], dtype="<f2")
            entries = zip(keys.values(), map(np.ndarray.tobytes, rows), strict=True)
            Cache("features", version).put([(LAYOUT, layout.encode()), *entries])
