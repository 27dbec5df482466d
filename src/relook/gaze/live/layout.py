"""Where cards lay on the screen, and gaze with the page's own movement taken out."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from relook.core.arrays import BoolArray, FloatArray
from relook.gaze.features import locate
from relook.gaze.samples import Samples


@dataclass(frozen=True)
class Layout:
    """The page from `t_ms` on. A rectangle is left, top, width and height, in screen pixels."""

    t_ms: float
    rects: FloatArray
    """The cards, whether or not they are in view. Shape (cards, 4)."""
    view: Sequence[float] | None
    """The part of the screen in which cards can be seen. None while the page is hidden."""
    covers: Sequence[Sequence[float]] = field(default=())
    """Menus and the like that lie over the cards."""

    def shows(self, x: FloatArray, y: FloatArray) -> BoolArray:
        if self.view is None:
            return np.zeros(len(x), bool)
        return locate(x, y, [self.view, *self.covers]) == 0


def distances(x: FloatArray, y: FloatArray, rects: FloatArray) -> FloatArray:
    """From each point to each rectangle, 0 within it. Shape (points, rectangles)."""
    left, top, width, height = rects.T
    across = np.abs(x[:, None] - (left + width / 2)) - width / 2
    down = np.abs(y[:, None] - (top + height / 2)) - height / 2
    return np.sqrt(np.maximum(across, 0) ** 2 + np.maximum(down, 0) ** 2)


def steady(samples: Samples, layouts: Sequence[Layout], rects: FloatArray) -> Samples:
    """Where each sample would have fallen had the cards lain at `rects` throughout.

    A sample moves with the card nearest to it, which undoes scrolling, zoom and a new number of columns
    alike. One that fell where no card could be seen is lost.
    """
    points = np.full((len(samples), 2), np.nan)
    starts = np.searchsorted(samples.t_ms, [layout.t_ms for layout in layouts])
    for layout, first, last in zip(layouts, starts, [*starts[1:], len(samples)], strict=True):
        rows = first + np.flatnonzero(layout.shows(samples.x[first:last], samples.y[first:last]))
        points[rows, 0], points[rows, 1] = samples.x[rows], samples.y[rows]
        if len(rows) and not np.array_equal(layout.rects, rects):
            card = distances(samples.x[rows], samples.y[rows], layout.rects).argmin(axis=1)
            then, now = layout.rects[card], rects[card]
            points[rows] = now[:, :2] + (points[rows] - then[:, :2]) * now[:, 2:] / np.maximum(then[:, 2:], 1)
    return replace(samples, x=points[:, 0], y=points[:, 1])
