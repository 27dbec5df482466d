"""One person's density, fitted to their fixations by Newton's method under a Gaussian prior.

The density is exp(log universal + weights . traits), moved by the first two weights, which are in degrees.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from relook.core.arrays import FloatArray
from relook.saliency import grids, traits
from relook.saliency.scene import Scene

CURVATURE_CELLS = 512
MAX_STEPS = 25


@dataclass(frozen=True)
class Evidence:
    """A log-likelihood as a quadratic in the weights w: score . w - w . information . w / 2."""

    score: FloatArray
    information: FloatArray

    @classmethod
    def none(cls, weights: int) -> "Evidence":
        return cls(np.zeros(weights), np.zeros((weights, weights)))

    def __add__(self, other: "Evidence") -> "Evidence":
        return Evidence(self.score + other.score, self.information + other.information)

    def posterior(self, covariance: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The weights' mean and covariance, given a prior with a mean of zero."""
        spread = np.linalg.inv(np.linalg.inv(covariance) + self.information)
        return spread @ self.score, spread

    def log_support(self, covariance: FloatArray) -> float:
        """The log marginal likelihood of a prior, up to a constant."""
        mean, spread = self.posterior(covariance)
        return (mean @ self.score + np.linalg.slogdet(spread)[1] - np.linalg.slogdet(covariance)[1]) / 2


def worth(fixations: int) -> float:
    """What each of so many fixations on one image counts for. They lean on each other, and on the image."""
    return 1 / (1.3 + 0.03 * fixations)


def doubt(images: int) -> float:
    """From 1 down to 0. On very few images, one odd viewing cannot be told from an odd person."""
    return 2 / (images + 2)


def _covariance(maps: FloatArray, density: FloatArray, first: FloatArray | None = None) -> FloatArray:
    """Of maps under a density, from cells drawn evenly along its mass. `first` replaces the first maps."""
    steps = (np.arange(CURVATURE_CELLS) + 0.5) / CURVATURE_CELLS
    cells, repeats = np.unique(np.searchsorted(density.cumsum(), steps * density.sum()), return_counts=True)
    drawn, shares = maps[:, cells], (repeats / CURVATURE_CELLS).astype(np.float32)
    if first is not None:
        drawn[: len(first)] = first[:, cells]
    drawn = (drawn - (drawn @ shares)[:, None]) * np.sqrt(shares)
    return (drawn @ drawn.T).astype(np.float64)


def information(scene: Scene, members: Sequence[str] = ()) -> FloatArray:
    """How much one fixation on this image tells about the weights: its Fisher information."""
    return _covariance(scene.traits_with(members), scene.universal.ravel())


def _unmoved(scene: Scene, maps: FloatArray, weights: FloatArray) -> FloatArray:
    return np.log(scene.universal) + (weights[2:].astype(np.float32) @ maps[2:]).reshape(scene.frame.shape)


def density(scene: Scene, weights: FloatArray, images: int, members: Sequence[str] = ()) -> FloatArray:
    """The density of a person whose weights were fitted on so many images."""
    logs = _unmoved(scene, scene.traits_with(members), weights)
    moved = grids.softmax(grids.move(logs, weights[:2] * scene.frame.cells_per_degree))
    # Nobody is so unlike the rest that the universal map says nothing of them.
    kept = 0.02 + 0.4 * doubt(images)
    return (1 - kept) * moved + kept * scene.universal


class Viewing:
    """One person's fixations on one image."""

    def __init__(self, scene: Scene, xy: FloatArray, members: Sequence[str] = ()) -> None:
        self.scene, self.points, self.maps = scene, scene.frame.points(xy), scene.traits_with(members)

    def _state(self, weights: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The density, and the fixations moved back onto it."""
        points = self.points - weights[:2] * self.scene.frame.cells_per_degree
        return grids.softmax(_unmoved(self.scene, self.maps, weights)), points

    def log_likelihood(self, weights: FloatArray) -> float:
        chances, points = self._state(weights)
        return worth(len(points)) * float(grids.sample(np.log(chances), points).sum())

    def evidence(self, weights: FloatArray) -> Evidence:
        """The quadratic that matches the log-likelihood near these weights."""
        chances, points = self._state(weights)
        surprise = (grids.splat(points, chances.shape) - len(points) * chances).ravel()
        slopes = traits.slopes(np.log(chances), self.scene.frame.cells_per_degree).reshape(2, -1)
        gradient = worth(len(points)) * np.r_[slopes @ surprise, self.maps[2:] @ surprise]
        curvature = worth(len(points)) * len(points) * _covariance(self.maps, chances.ravel(), slopes)
        return Evidence(gradient + curvature @ weights, curvature)


def fit(
    viewings: Sequence[Viewing], priors: Sequence[FloatArray], earlier: Evidence
) -> tuple[FloatArray, Evidence]:
    """The likeliest weights, and all the evidence so far.

    `priors` are covariances, from the cohort's own to one that allows for quite another study. Each has a
    say by how well it explains the fixations.
    """
    weights, evidence = _climb(viewings, priors[len(priors) // 2], earlier, np.zeros(len(earlier.score)))
    support = np.array([evidence.log_support(covariance) for covariance in priors])
    says = np.exp(support - support.max())
    return _climb(viewings, np.average(priors, axis=0, weights=says), earlier, weights)


def _climb(
    viewings: Sequence[Viewing], covariance: FloatArray, earlier: Evidence, weights: FloatArray
) -> tuple[FloatArray, Evidence]:
    precision = np.linalg.inv(covariance) + earlier.information

    def height(w: FloatArray) -> float:
        believed = float(w @ (earlier.score - precision @ w / 2))
        return believed + sum(viewing.log_likelihood(w) for viewing in viewings)

    best = height(weights)
    for _ in range(MAX_STEPS):
        evidence = sum((viewing.evidence(weights) for viewing in viewings), earlier)
        step = evidence.posterior(covariance)[0] - weights
        before = best
        for length in (1, 1 / 3, 1 / 10, 1 / 30):
            if (reached := height(weights + length * step)) > best:
                weights, best = weights + length * step, reached
                break
        if best - before < 0.02 + 0.002 * len(viewings):
            break
    return weights, evidence
