"""What a ranker is told. Items and tags are indices here; names stay in the review."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from relook.core.arrays import BoolArray, FloatArray, IntArray


@dataclass(frozen=True)
class Vectors:
    """One vector an item. Rows that are not `ready` are zero."""

    values: FloatArray
    """Shape (items, dimensions), float16 or float32, at any scale. May be a read-only memory map."""
    ready: BoolArray


@dataclass(frozen=True)
class Evidence:
    """All that is known about the items before any decision. Any part may be absent."""

    looks: Vectors | None = None
    """The first pass's summary of each image, or the user's own vectors."""
    details: Vectors | None = None
    """The mean and the maximum of the first pass's patch tokens, joined, so that small objects count."""
    second: Vectors | None = None
    """The image-text model's view of each image."""
    names: FloatArray | None = None
    """Each tag's name in the space of `second`, at unit length. Shape (tags, dimensions)."""
    probabilities: FloatArray | None = None
    """A classifier's own output. Shape (items, tags)."""
    descriptors: Mapping[str, Vectors] = field(default_factory=dict)
    """PicSOM's features, by name."""


def _none(dtype: type) -> np.ndarray:
    return np.empty(0, dtype)


@dataclass(frozen=True)
class Feedback:
    """Every verdict that stands, oldest first, one for each (item, tag) at most.

    A tag index may lie past the tags that the ranker was built with: reviewers can make new ones.
    """

    items: IntArray = field(default_factory=lambda: _none(np.int32))
    tags: IntArray = field(default_factory=lambda: _none(np.int32))
    present: BoolArray = field(default_factory=lambda: _none(bool))
    """The item should carry the tag."""
    asked: BoolArray = field(default_factory=lambda: _none(bool))
    """It answers a card. Otherwise the reviewer changed this tag while asked about another."""
    sampled: BoolArray = field(default_factory=lambda: _none(bool))
    """Its card was drawn at random, in an audit."""
    gaze: FloatArray = field(default_factory=lambda: _none(np.float32))
    """Relevance from gaze, in [0, 1]; NaN without a tracker."""
    skipped: IntArray = field(default_factory=lambda: np.empty((0, 2), np.int32))
    """The (item, tag) of cards set aside as unsure: closed, and no evidence. Shape (cards, 2)."""
    excluded: IntArray = field(default_factory=lambda: _none(np.int32))
    """Items that are junk or unreadable: they have no cards, and teach nothing."""

    def part(self, verdicts: slice) -> "Feedback":
        columns = ("items", "tags", "present", "asked", "sampled", "gaze")
        return replace(self, **{name: getattr(self, name)[verdicts] for name in columns})
