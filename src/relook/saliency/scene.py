"""All that is known of one image before a new person looks at it, as maps on one grid."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from relook.core.arrays import FloatArray
from relook.saliency import grids
from relook.saliency.fixations import Looks
from relook.saliency.traits import mixed_in, trait_maps

DIAGONAL_DEGREES = 1000 / 24
"""What an image is taken to span when nobody says: OSIE's, and about a full screen at arm's length."""


@dataclass(frozen=True)
class Frame:
    """An image's size in pixels, its size to the eye, and the grid laid over it."""

    size: tuple[int, int]
    pixels_per_degree: float
    shape: grids.Shape

    @property
    def cells_per_degree(self) -> FloatArray:
        """Across and down."""
        return np.array(self.shape[::-1]) / self.size * self.pixels_per_degree

    @property
    def diagonal_degrees(self) -> float:
        return float(np.hypot(*self.size) / self.pixels_per_degree)

    def points(self, xy: FloatArray) -> FloatArray:
        return grids.to_cells(xy, self.size, self.shape)

    def counts(self, xy: FloatArray) -> FloatArray:
        return grids.splat(self.points(xy), self.shape)

    def blur(self, maps: FloatArray, degrees: float | FloatArray = 1.0) -> FloatArray:
        return grids.blur(maps, self.cells_per_degree * degrees)

    def true_map(self, xy: FloatArray) -> FloatArray:
        """Fixations blurred by one degree, summing to 1: what the paper calls a saliency map."""
        sigma = np.sqrt(np.maximum(self.cells_per_degree**2 - grids.SPLAT_VARIANCE, 0))
        return grids.blur(self.counts(xy) / len(xy), sigma)


@dataclass(frozen=True, eq=False)
class Scene:
    frame: Frame
    universal: FloatArray
    """The density of anyone's fixations."""
    content: FloatArray = field(default_factory=lambda: np.zeros((0, 1, 1), np.float32))
    """The image's features, on a grid of their own. Shape (features, rows, columns)."""
    differences: Callable[[], Mapping[str, FloatArray]] = dict
    """Runs the multi-task network: each cohort member's map, less the universal one."""
    panel: Looks = field(default_factory=dict)
    without_panel: "Scene | None" = None

    @property
    def cold(self) -> "Scene":
        return self.without_panel or self

    def fresh(self) -> "Scene":
        """A copy to work on once, so that the maps worked out from it are not kept."""
        return replace(self)

    @cached_property
    def traits(self) -> FloatArray:
        """The ways in which a person's log-density may differ. Shape (traits, cells)."""
        return trait_maps(self.universal, self.content, self.frame.cells_per_degree)

    def traits_with(self, members: Sequence[str]) -> FloatArray:
        """The traits, then one for each of these panel members: looking where that member looked."""
        if not members:
            return self.traits
        liking = mixed_in(self.member_maps(members), self.frame.blur(self.universal), 0.1)
        liking = (liking - liking.mean(axis=0)).reshape(len(members), -1)
        return np.concatenate([self.traits, liking - (liking @ self.universal.ravel())[:, None]])

    @cached_property
    def members(self) -> dict[str, FloatArray]:
        """Each member's map, blurred by a degree: the true ones if there is a panel, else predicted."""
        if self.panel:
            return {name: self.frame.true_map(xy) for name, xy in self.panel.items()}
        smooth = self.frame.blur(self.universal)
        return {name: grids.as_density(smooth + delta, 0) for name, delta in self.differences().items()}

    @cached_property
    def mean_member(self) -> FloatArray:
        return np.mean(list(self.members.values()), axis=0)

    def member_maps(self, names: Sequence[str]) -> FloatArray:
        """These members' maps, in order. The mean stands in for one who missed the image."""
        return np.array([self.members.get(name, self.mean_member) for name in names])
