"""A collection's features: what is cached, and the passes that compute the rest."""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from relook.core.arrays import FloatArray, IntArray
from relook.core.collection import Collection
from relook.core.evidence import Evidence
from relook.core.progress import Progress, silent
from relook.images import plan
from relook.images.content import content_keys
from relook.images.encoders.table import Choice
from relook.images.names import name_vectors
from relook.images.passes import Pass, Sources
from relook.images.settings import IndexSettings


class Indexer:
    """Making one touches no file. A pass may run in one thread while others ask for `evidence`.

    An exception from `progress` stops a pass. It can be taken up again, also by another process.
    """

    def __init__(self, collection: Collection, settings: IndexSettings) -> None:
        self._sources = sources = Sources(collection)
        self._items = len(collection)
        self._first = Pass(
            "Looking at images", Choice(settings.encoder, settings.device), sources, settings.ray
        )
        self._second = None
        if settings.text_encoder:
            choice = Choice(settings.text_encoder, settings.device, second=True)
            self._second = Pass("Second opinions", choice, sources, settings.ray)
        self._picsom = Pass("PicSOM's features", Choice("picsom", "cpu"), sources, settings.ray)
        self._names: dict[str, FloatArray] = {}
        self._loaded = False
        self._loading = threading.Lock()
        self._naming = threading.Lock()

    def load(self) -> None:
        """Take what is cached. This reads no image and downloads nothing."""
        with self._loading:
            if not self._loaded:
                keys = self._sources.keys(range(self._items), read=False)
                with ThreadPoolExecutor() as pool:
                    list(pool.map(lambda each: each.recall(keys), filter(None, (self._first, self._second))))
                self._loaded = True

    def first_pass(self, progress: Progress = silent) -> None:
        self.load()
        if not self.first_complete:
            self._first.run(plan.spread_over_tags(self._sources.collection.tags), progress)

    def second_pass(self, items: Sequence[int] | IntArray, progress: Progress = silent) -> None:
        """Get the image-text model's view of some items, in the order given."""
        if self._second:
            self.load()
            self._second.run(np.asarray(items, int), progress)

    def describe(self, progress: Progress = silent) -> None:
        """Compute PicSOM's descriptors."""
        self._picsom.run(np.arange(self._items), progress)

    def name_tags(self, vocabulary: Sequence[str], progress: Progress = silent) -> None:
        """Have the image-text model read the tags' names."""
        with self._naming:
            if self._second and (new := [tag for tag in vocabulary if tag not in self._names]):
                encoder = self._second.choice.open_pretrained(progress)
                self._names = self._names | name_vectors(encoder, new, progress)

    def evidence(self, vocabulary: Sequence[str]) -> Evidence:
        """All that is known so far. A tag that `name_tags` has not seen gets a name of zeros.

        The vectors are shared, not copied, so rows that are not `ready` may fill in later.
        """
        first, named, names = self._first.features.vectors(), self._names, None
        if named and vocabulary:
            unnamed = np.zeros_like(next(iter(named.values())))
            names = np.stack([named.get(tag, unnamed) for tag in vocabulary])
        return Evidence(
            looks=first.get("looks"),
            details=first.get("details"),
            second=self._second.features.vectors().get("looks") if self._second else None,
            names=names,
            descriptors=self._picsom.features.vectors(),
        )

    def content_keys(self, read: bool = False) -> list[str | None]:
        """The hash of each item's file; None if it is missing, or if it is new and not `read`."""
        return content_keys(self._sources.paths, read)

    @property
    def unreadable(self) -> dict[int, str]:
        """Why some items have no vectors, by their place in the collection."""
        return self._sources.unreadable.copy()

    @property
    def first_done(self) -> int:
        return self._first.done

    @property
    def second_done(self) -> int:
        return self._second.done if self._second else 0

    @property
    def first_complete(self) -> bool:
        return not self._first.waiting().any()

    @property
    def second_wanted(self) -> int:
        """How many more items may have a second opinion."""
        if self._second is None:
            return 0
        readable = self._items - len(self._sources.unreadable)
        affordable = plan.second_opinions(readable, self._second.choice.device)
        return max(0, affordable - self.second_done)

    @property
    def revision(self) -> int:
        """Rises whenever `evidence` or `unreadable` changes."""
        rows = self.first_done + self.second_done + self._picsom.done
        return rows + len(self._names) + len(self._sources.unreadable)
