"""Scores of maps against people's fixations, and their confidence intervals."""

from dataclasses import dataclass, field

import numpy as np

from relook.core.arrays import FloatArray
from relook.saliency import grids, metrics
from relook.saliency.scene import Frame

METRICS = ("KL", "CC", "SIM", "NSS", "AUC", "IG")
RESAMPLES = 500


class Truth:
    """One person's fixations on one image, ready to score maps against."""

    def __init__(self, frame: Frame, xy: FloatArray, centre_bias: FloatArray) -> None:
        self.points, self.map, self.centre_bias = frame.points(xy), frame.true_map(xy), centre_bias

    def scores(self, density: FloatArray, smooth: FloatArray) -> list[float]:
        """`METRICS`, for a density and for the same blurred as the truth is."""
        return [
            *(metric(smooth, self.map) for metric in (metrics.kl, metrics.cc, metrics.sim)),
            *(metric(density, self.points) for metric in (metrics.nss, metrics.auc)),
            metrics.information_gain(density, self.centre_bias, self.points),
        ]


@dataclass
class Row:
    """One method's scores."""

    setting: str
    method: str
    viewings: list[tuple[str, str]] = field(default_factory=list)
    """Each score's person and image."""
    fixations: list[int] = field(default_factory=list)
    scores: list[list[float]] = field(default_factory=list)

    def add(self, person: str, image: str, truth: Truth, density: FloatArray, smooth: FloatArray) -> None:
        self.viewings.append((person, image))
        self.fixations.append(len(truth.points))
        self.scores.append(truth.scores(density, smooth))

    def __add__(self, other: "Row") -> "Row":
        joined = (
            self.viewings + other.viewings,
            self.fixations + other.fixations,
            self.scores + other.scores,
        )
        return Row(self.setting, self.method, *joined)

    def __sub__(self, other: "Row") -> "Row":
        """The paired differences from a row of the same viewings."""
        return Row(
            self.setting,
            self.method,
            self.viewings,
            self.fixations,
            np.subtract(self.scores, other.scores).tolist(),
        )

    def _weights(self) -> FloatArray:
        """Information gain is a mean over fixations; the others are means over viewings."""
        weights = np.ones((len(self.scores), len(METRICS)))
        weights[:, -1] = self.fixations
        return weights

    def means(self) -> FloatArray:
        return np.average(self.scores, axis=0, weights=self._weights())

    def summary(self) -> dict[str, dict[str, float]]:
        figures = np.vstack([self.means(), self.intervals()]).T.tolist()
        return {
            name: {"mean": m, "low": low, "high": high}
            for name, (m, low, high) in zip(METRICS, figures, strict=True)
        }

    def intervals(self) -> FloatArray:
        """95% intervals, from resampling people and images at once. Shape (2, metrics)."""
        random = np.random.default_rng(0)
        repeats = np.ones((RESAMPLES, len(self.scores)))
        for names in zip(*self.viewings, strict=True):
            distinct, codes = np.unique(names, return_inverse=True)
            repeats *= random.multinomial(
                len(distinct), np.full(len(distinct), 1 / len(distinct)), RESAMPLES
            )[:, codes]
        repeats, weights = repeats[repeats.any(axis=1)], self._weights()
        return np.percentile(repeats @ (weights * self.scores) / (repeats @ weights), [2.5, 97.5], axis=0)


def centre_bias(relative_xy: FloatArray) -> FloatArray:
    """The density of fixations given in fractions of their images, whatever those images show."""
    counts = grids.splat(grids.to_cells(relative_xy, (1, 1), (64, 64)), (64, 64))
    # Scott's rule for the width, with a floor for the structure that single images leave behind.
    return grids.as_density(grids.blur(counts, max(2.0, 16 * len(relative_xy) ** (-1 / 6))))
