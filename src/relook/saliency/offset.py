"""A tracker's offset, found with no dots: the shift that makes the fixations likeliest."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from relook.core.arrays import FloatArray
from relook.core.errors import RelookError
from relook.saliency import grids
from relook.saliency.checks import inside
from relook.saliency.likelihood import worth
from relook.saliency.scene import Frame

REACH_DEGREES = 8
USUAL_DEGREES = 1.0
"""A well-calibrated tracker and a person's own habits put fixations this far from the predicted places."""
STRAY = 0.1
"""The share of fixations that may fall anywhere, off the image too."""
COARSE_IMAGES = 40


@dataclass(frozen=True)
class Drift:
    dx: float
    dy: float
    """The offset in pixels, to subtract."""
    error: float
    """Its standard error along each axis, in pixels."""
    gain: float
    """Bits a fixation that subtracting it wins."""
    fixations: int
    clear: bool
    """It is more than chance, and more than a well-calibrated tracker shows."""


def find_shift(
    densities: Sequence[FloatArray],
    points: Sequence[FloatArray],
    pixels_per_degree: float,
    sizes: Sequence[tuple[int, int]] | None = None,
) -> Drift:
    """From images' densities and the fixations (x, y) on each. Give `sizes` if a cell is not a pixel."""
    sizes = sizes or [(density.shape[1], density.shape[0]) for density in densities]
    views = [
        _View(density, np.asarray(xy, float), size, pixels_per_degree)
        for density, xy, size in zip(densities, points, sizes, strict=True)
        if len(xy)
    ]
    if not views:
        raise RelookError("There are no fixations to find an offset from.")
    coarse = _square(REACH_DEGREES, 0.5)
    coarse_belief = _belief(views[:: len(views) // COARSE_IMAGES + 1], coarse)
    fine = coarse[coarse_belief.argmax()] + _square(0.875, 0.125)
    fine_belief = _belief(views, fine)
    best = fine_belief @ fine
    # The coarse grid sees rival shifts far away; the fine one sees the width of this peak.
    rivals = np.linalg.norm(coarse - best, axis=1) > 1
    variance = fine_belief @ ((fine - best) ** 2).sum(axis=1) + coarse_belief @ (
        ((coarse - best) ** 2).sum(axis=1) * rivals
    )
    error = float(np.sqrt(variance / 2))
    before, after = np.sum([view.log_likelihoods(np.array([(0, 0), best])) for view in views], axis=0)
    count = sum(len(view.xy) for view in views)
    gain = float(after - before) / count / np.log(2)
    clear = bool(np.linalg.norm(best) > USUAL_DEGREES + 2 * error and gain > 0.2)
    dx, dy = (best * pixels_per_degree).tolist()
    return Drift(dx, dy, error * pixels_per_degree, gain, count, clear)


class _View:
    def __init__(
        self, density: FloatArray, xy: FloatArray, size: tuple[int, int], pixels_per_degree: float
    ) -> None:
        self.xy = xy
        self.frame = Frame(size, pixels_per_degree, grids.grid_shape(size[0] / size[1], 3072))
        smooth = grids.as_density(self.frame.blur(grids.resize(density, self.frame.shape), 0.3), floor=STRAY)
        self.logs = np.log(smooth * smooth.size)

    def log_likelihoods(self, shifts_degrees: FloatArray) -> FloatArray:
        moved = (self.xy - shifts_degrees[:, None] * self.frame.pixels_per_degree).reshape(-1, 2)
        logs = np.where(
            inside(moved, self.frame.size),
            grids.sample(self.logs, self.frame.points(moved)),
            np.log(STRAY / 2),
        )
        return logs.reshape(len(shifts_degrees), -1).sum(axis=1)


def _square(reach: float, step: float) -> FloatArray:
    steps = np.arange(-reach, reach + step / 2, step)
    return np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)


def _belief(views: Sequence[_View], shifts: FloatArray) -> FloatArray:
    """The posterior over these shifts. A wide prior settles what the fixations leave open."""
    logs = -((shifts / (REACH_DEGREES / 2)) ** 2).sum(axis=1) / 2
    logs += sum(worth(len(view.xy)) * view.log_likelihoods(shifts) for view in views)
    return grids.softmax(logs[None])[0]
