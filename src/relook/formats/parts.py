"""A folder with one tag file for each split, as a single collection."""

from bisect import bisect_right
from collections import ChainMap
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

from relook.core.collection import Box, Collection


@dataclass
class Source:
    path: Path
    names: list[str]
    parts: list[Collection]


class _Boxes(Sequence[Box | None]):
    def __init__(self, parts: list[Collection], kept: Sequence[int]) -> None:
        self.parts, self.kept = parts, kept
        self.starts = [0, *accumulate(map(len, parts))]

    def __len__(self) -> int:
        return len(self.kept)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[i] for i in range(len(self))[index]]
        part = bisect_right(self.starts, self.kept[index]) - 1
        return self.parts[part].box(self.kept[index] - self.starts[part])


def join(root: Path, names: list[str], parts: list[Collection]) -> Collection:
    """An item that two parts list is reviewed once, and a fix to it reaches both."""
    items = [item for part in parts for item in part.items]
    files = [file for part in parts for file in part.files]
    tags = [own for part in parts for own in part.tags]
    kept: Sequence[int] = range(len(items))
    if len(parts) > 1 and len(first := dict(zip(reversed(items), reversed(kept), strict=True))) < len(items):
        kept = sorted(first.values())
        items, files, tags = [items[i] for i in kept], [files[i] for i in kept], [tags[i] for i in kept]
    filled: list[Any] = [part.elsewhere for part in parts]
    return Collection(
        root,
        items,
        files,
        tags,
        None if all(part.boxes is None for part in parts) else _Boxes(parts, kept),
        list(dict.fromkeys(tag for part in parts for tag in part.declared_tags)),
        all(part.one_tag for part in parts),
        ChainMap(*filled),
        parts[0].format,
        Source(root, names, parts),
    )
