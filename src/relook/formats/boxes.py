"""What the formats with boxes share: names for boxes, and boxes on turned photos."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, overload

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from relook.core.arrays import FloatArray, IntArray
from relook.core.collection import Box, Collection
from relook.core.errors import UnreadableImageError
from relook.formats.locating import Locator, locate
from relook.formats.options import ReadOptions
from relook.images.decode import open_image, orientation, upright_size

WHOLE = (math.nan,) * 4
"""Stands for the box of an item that is a whole image."""

Rectangle = Sequence[float]


def around(xs: Sequence[float], ys: Sequence[float]) -> Rectangle:
    """The left, top, width and height of the smallest box that holds the points."""
    return min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)


def around_turned(box: Rectangle, degrees: float, pivot: tuple[float, float]) -> Rectangle:
    """The box around a rectangle that is turned clockwise about a point."""
    x, y, width, height = box
    centre, turn = complex(*pivot), np.exp(1j * math.radians(degrees))
    corners = [(complex(a, b) - centre) * turn + centre for a in (x, x + width) for b in (y, y + height)]
    return around([corner.real for corner in corners], [corner.imag for corner in corners])


def size_of(width: Any, height: Any) -> tuple[float, float]:
    """An image's size as an annotation states it; zeros if it does not."""
    try:
        return float(width), float(height)
    except (TypeError, ValueError, OverflowError):
        return 0, 0


@dataclass
class Regions:
    """Items as a reader finds them: images, and the boxes or whole-image labels in each."""

    files: list[str] = field(default_factory=list)
    sizes: list[tuple[float, float]] = field(default_factory=list)
    image_of: list[int] = field(default_factory=list)
    rectangles: list[Rectangle] = field(default_factory=list)
    tags: list[tuple[str, ...]] = field(default_factory=list)

    def add_image(self, file: str, size: tuple[float, float] = (0, 0)) -> None:
        self.files.append(file)
        self.sizes.append(size)

    def add(self, rectangle: Rectangle, tags: tuple[str, ...]) -> None:
        """Add an item to the latest image."""
        self.image_of.append(len(self.files) - 1)
        self.rectangles.append(rectangle)
        self.tags.append(tags)

    def collection(
        self, root: Path, options: ReadOptions, where: str | Path, relative: bool = False, **rest: Any
    ) -> Collection:
        image_of = np.array(self.image_of, np.int64)
        rectangles = np.array(self.rectangles, np.float64).reshape(len(image_of), 4)
        whole = np.isnan(rectangles).all(axis=1)
        rectangles[~np.isfinite(rectangles) & ~np.reshape(whole, (-1, 1))] = 0
        locator = locate(root, self.files, options, where)
        return Collection(
            root,
            _names(self.files, image_of, rectangles * (10_000 if relative else 1)),
            [self.files[image] for image in self.image_of],
            self.tags,
            None if whole.all() else Boxes(self.files, self.sizes, image_of, rectangles, relative, locator),
            one_tag=not whole.any(),
            elsewhere=locator,
            **rest,
        )


def _names(files: list[str], image_of: IntArray, rectangles: FloatArray) -> list[str]:
    """`file#x,y,width,height`. Ids will not do: tools number boxes afresh at each export."""
    rounded = np.rint(np.nan_to_num(rectangles).clip(-1e9, 1e9)).astype(np.int64)
    file = pa.array(files, pa.string()).take(image_of)
    place = pc.binary_join_element_wise(*(pa.array(side).cast(pa.string()) for side in rounded.T), ",")
    names = pc.if_else(np.isnan(rectangles[:, 0]), file, pc.binary_join_element_wise(file, place, "#"))
    names = names.to_pylist()
    if len(totals := Counter(names)) < len(names):
        # With the total in its name, a twin never inherits the decisions of one that was removed.
        seen: Counter[str] = Counter()
        for index in [index for index, name in enumerate(names) if totals[name] > 1]:
            seen[name := names[index]] += 1
            names[index] = f"{name}#{seen[name]}of{totals[name]}"
    return names


def overlap(name: str, other: str) -> float:
    """The intersection over union of the boxes that two items are named after. 0 for any other item."""
    places = [re.search(r"#(-?\d+),(-?\d+),(\d+),(\d+)$", item) for item in (name, other)]
    if not all(places):
        return 0
    boxes = np.array([place.groups() for place in places if place], float)
    starts, sides = boxes[:, :2], boxes[:, 2:]
    shared = ((starts + sides).min(axis=0) - starts.max(axis=0)).clip(0).prod()
    return float(shared / max(sides.prod(axis=1).sum() - shared, 1))


@lru_cache(maxsize=4096)
def _frame(path: Path, changed_ns: int) -> tuple[tuple[int, int], int]:
    with open_image(path) as image:
        turn = orientation(image)
    return upright_size(path), turn


@dataclass
class Boxes(Sequence[Box | None]):
    """Boxes on the upright image. An image's header is read only when one of its boxes is asked for."""

    files: list[str]
    sizes: list[tuple[float, float]]
    image_of: IntArray
    rectangles: FloatArray
    relative: bool
    locator: Locator

    def __len__(self) -> int:
        return len(self.image_of)

    @overload
    def __getitem__(self, index: int) -> Box | None: ...
    @overload
    def __getitem__(self, index: slice) -> list[Box | None]: ...
    def __getitem__(self, index: int | slice) -> Box | list[Box | None] | None:
        if isinstance(index, slice):
            return [self[i] for i in range(len(self))[index]]
        x, y, width, height = self.rectangles[index].tolist()
        if math.isnan(x):
            return None
        box = Box(x, y, width, height, self.relative)
        stated = self.sizes[self.image_of[index]]
        path = self.locator.find(self.files[self.image_of[index]]) if min(stated) > 0 else None
        try:
            return upright_box(box, stated, *_frame(path, path.stat().st_mtime_ns)) if path else box
        except UnreadableImageError:
            return box


def upright_box(box: Box, stated: tuple[float, float], upright: tuple[int, int], turn: int) -> Box:
    """A box that was drawn on an image of the `stated` size, on the upright image.

    Most tools show photos upright. One that ignored EXIF gives itself away by stating the sideways size.
    A size that is only in proportion means that the image was scaled after it was annotated.
    """
    sideways = turn >= 5 and (stated[0] - stated[1]) * (upright[0] - upright[1]) < 0
    across, down = (1, 1) if box.relative else stated
    x, y, width, height = box.x / across, box.y / down, box.width / across, box.height / down
    if sideways:
        x, y, width, height = y, x, height, width
        x = 1 - x - width if turn in (6, 7) else x
        y = 1 - y - height if turn in (7, 8) else y
    elif stated == upright or not math.isclose(stated[0] / stated[1], upright[0] / upright[1], rel_tol=0.02):
        return box
    across, down = (1, 1) if box.relative else upright
    return Box(x * across, y * down, width * across, height * down, box.relative)
