"""One encoder's pass over a collection: from the cache where it can be, and back into it as it goes."""

import os
import struct
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from functools import cached_property

import numpy as np

from relook.core.arrays import BoolArray, IntArray
from relook.core.collection import Collection
from relook.core.errors import RelookError
from relook.core.progress import Progress
from relook.images.content import content_keys
from relook.images.encoders.protocol import Encoder
from relook.images.encoders.table import Choice
from relook.images.features import Features
from relook.images.work import Job, Result, encode_here

FILES_AHEAD = 32
KEEP_EVERY_S = 1.0


class Sources:
    """Where a collection's items come from, and which of them cannot be read."""

    def __init__(self, collection: Collection) -> None:
        self.collection = collection
        self.unreadable: dict[int, str] = {}

    @cached_property
    def paths(self) -> list[str]:
        # Strings, since making 100,000 Paths takes longer than asking the disk about them.
        root, elsewhere = str(self.collection.root.absolute()), self.collection.elsewhere
        files = self.collection.files
        # Each look-up may ask the disk, and boxes repeat their file.
        moved = {file: str(path.absolute()) for file in dict.fromkeys(files) if (path := elsewhere.get(file))}
        return [moved.get(file) or os.path.join(root, file) for file in files]  # noqa: PTH118

    def keys(self, items: Sequence[int], read: bool) -> dict[int, bytes]:
        """What items' vectors are cached under: their file's content, and their box."""
        paths = self.paths
        files = content_keys([paths[item] for item in items], read)
        keys = {item: bytes.fromhex(key) for item, key in zip(items, files, strict=True) if key}
        if boxes := self.collection.boxes:
            keys |= {
                item: key + struct.pack("<4d?", *box) for item, key in keys.items() if (box := boxes[item])
            }
        return keys


class Pass:
    def __init__(self, step: str, choice: Choice, sources: Sources, ray: str | None) -> None:
        self.choice = choice
        self.features = Features(len(sources.collection))
        self._step = step
        self._sources = sources
        self._ray = ray

    @property
    def done(self) -> int:
        return int(np.count_nonzero(self.features.ready))

    def waiting(self) -> BoolArray:
        """Which items have no vectors, and are not known to be unreadable."""
        waiting = ~self.features.ready
        waiting[list(self._sources.unreadable.copy())] = False
        return waiting

    def recall(self, keys: dict[int, bytes]) -> None:
        """Take what the cache has, unless that would need a download."""
        if keys and self.choice.at_hand():
            with suppress(RelookError):  # `run` will say what is wrong, if this model is ever needed.
                self.features.recall(self.choice.open().version, keys)

    def run(self, order: IntArray, progress: Progress) -> None:
        """Encode items in the order given. However it ends, what was finished is in the cache."""
        todo = order[self.waiting()[order]].tolist()
        if not todo:
            return
        encoder = self.choice.open(progress)
        tally = _Tally(self._step, len(order) - len(todo), len(order), progress)
        keys: dict[int, bytes] = {}
        fresh: dict[int, bytes | None] = {}
        due = time.monotonic() + KEEP_EVERY_S
        try:
            with closing(self._encode(encoder, self._jobs(todo, encoder, keys, tally))) as results:
                for items, vectors, unreadable in results:
                    if items:
                        self.features.add(items, vectors)
                    self._sources.unreadable.update(unreadable)
                    fresh |= {item: keys.pop(item, None) for item in items}
                    if time.monotonic() > due:
                        self._keep(encoder, fresh)
                        fresh, due = {}, time.monotonic() + KEEP_EVERY_S
                    tally.add(len(items) + len(unreadable))
        finally:
            self._keep(encoder, fresh)

    def _jobs(
        self, todo: list[int], encoder: Encoder, keys: dict[int, bytes], tally: "_Tally"
    ) -> Iterator[Job]:
        """The work left after a look in the cache, where a moved file is found by its content.

        Files are hashed only just ahead of their turn, so they leave the disk once. Their `keys` are noted.
        """
        by_path: dict[str, list[int]] = {}
        for item in dict.fromkeys(todo):
            by_path.setdefault(self._sources.paths[item], []).append(item)
        paths = list(by_path)
        for start in range(0, len(paths), FILES_AHEAD):
            some = paths[start : start + FILES_AHEAD]
            items = [item for path in some for item in by_path[path]]
            hashed = self._sources.keys(items, read=True)
            self.features.recall(encoder.version, hashed)
            ready = self.features.ready
            keys.update({item: key for item, key in hashed.items() if not ready[item]})
            tally.add(int(ready[items].sum()))
            for path in some:
                if left := [item for item in by_path[path] if not ready[item]]:
                    yield Job(path, left, [self._sources.collection.box(item) for item in left])

    def _encode(self, encoder: Encoder, jobs: Iterator[Job]) -> Generator[Result, None, None]:
        if self._ray is None:
            return encode_here(encoder, jobs)
        from relook.images.cluster import encode_on_cluster

        return encode_on_cluster(self._ray, self.choice, encoder.version, jobs)

    def _keep(self, encoder: Encoder, keys: dict[int, bytes | None]) -> None:
        # A file rewritten between hashing and decoding would leave its new vector under its old content.
        now = self._sources.keys(list(keys), read=False)
        self.features.keep(encoder.version, {item: key for item, key in now.items() if key == keys[item]})


class _Tally:
    def __init__(self, step: str, done: int, total: int, progress: Progress) -> None:
        self._step, self._done, self._total, self._progress = step, done, total, progress
        progress(step, done, total)

    def add(self, items: int) -> None:
        if items:
            self._done += items
            self._progress(self._step, self._done, self._total)
