"""A collection as read from disk, and the corrections to write back."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple


class Box(NamedTuple):
    """A rectangle from the top left of the upright image: in pixels, or in fractions if `relative`."""

    x: float
    y: float
    width: float
    height: float
    relative: bool = False


@dataclass
class Collection:
    """Items and the tags they came with, as parallel columns in the source's order."""

    root: Path
    """The folder that `files` are relative to. It holds the default project folder."""
    items: Sequence[str]
    """Unique names: a whole image's file, or `file#id` for a box."""
    files: Sequence[str]
    tags: Sequence[tuple[str, ...]]
    boxes: Sequence[Box | None] | None = None
    """None if every item is a whole image."""
    declared_tags: Sequence[str] = ()
    """Tags that the source lists, whether or not an item carries them."""
    one_tag: bool = False
    """The format cannot hold several tags on one item."""
    elsewhere: Mapping[str, Path] = field(default_factory=dict)
    """Where a file lies, for those not at `root / file`."""
    format: str = "plain"
    source: Any = None
    """Whatever the format keeps in order to write the source back unchanged."""
    read_at_ns: int = field(default_factory=time.time_ns)
    """A source file that was changed after this time must not be written over."""

    def __len__(self) -> int:
        return len(self.items)

    def path(self, index: int) -> Path:
        file = self.files[index]
        return self.elsewhere.get(file) or self.root / file

    def box(self, index: int) -> Box | None:
        return None if self.boxes is None else self.boxes[index]


@dataclass(frozen=True)
class Corrections:
    """What a review changed, by item name."""

    tags: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The whole new list of tags, for changed items only."""
    excluded: frozenset[str] = frozenset()
    renamed: Mapping[str, str] = field(default_factory=dict)
    """Old tag to new, already applied in `tags`. For formats that keep a list of classes."""
