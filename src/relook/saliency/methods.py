"""The ways to personalise a map, by name."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Protocol

import numpy as np
from scipy.special import stdtrit

from relook.core.arrays import FloatArray
from relook.core.errors import RelookError
from relook.saliency import grids, likelihood, metrics, tensor
from relook.saliency.panel import with_panel
from relook.saliency.prior import Prior
from relook.saliency.scene import Scene
from relook.saliency.storage import Arrays, prefixed, under

Seen = Sequence[tuple[Scene, FloatArray]]
"""The calibration images, each with the person's fixations in pixels."""

COMMON_CELLS = 36 * 64


class Personaliser(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def blurred(self) -> bool:
        """Its maps stand for fixations blurred by a degree, as the paper's do, not a sharp density."""

    def fit(self, seen: Seen, members: Sequence[str], prior: Prior) -> Arrays: ...

    def predict(self, scene: Scene, weights: Arrays, members: Sequence[str], prior: Prior) -> FloatArray:
        """A density on the scene's grid."""


@dataclass(frozen=True)
class Likelihood:
    """The default. With a panel it fits twice, so that the person can be predicted with one or without."""

    earlier: Arrays | None = None
    """The weights of a calibration to add to."""
    name = "likelihood"
    blurred = False

    def fit(self, seen: Seen, members: Sequence[str], prior: Prior) -> Arrays:
        weights = dict(self.earlier or {})
        cold = [likelihood.Viewing(scene.cold, xy) for scene, xy in seen]
        pooled = [likelihood.Viewing(scene, xy, members) for scene, xy in seen if scene.panel]
        for setting, viewings, count in (("cold", cold, 0), ("panel", pooled, len(members))):
            if viewings:
                priors, stored = prior.choices(count), under(setting, weights)
                earlier, images = likelihood.Evidence.none(len(priors[0])), len(viewings)
                if stored:
                    earlier = likelihood.Evidence(stored["score"], stored["information"])
                    images += stored["images"].item()
                trust = 1 - likelihood.doubt(images)
                best, evidence = likelihood.fit(viewings, [trust * choice for choice in priors], earlier)
                weights |= prefixed(
                    setting, {"weights": best, "images": np.array([images]), **vars(evidence)}
                )
        return weights

    def predict(self, scene: Scene, weights: Arrays, members: Sequence[str], prior: Prior) -> FloatArray:
        cold, pooled = under("cold", weights), under("panel", weights)
        if scene.panel and pooled:
            return likelihood.density(scene, pooled["weights"], pooled["images"].item(), members)
        personal = likelihood.density(scene.cold, cold["weights"], cold["images"].item())
        return with_panel(replace(scene.cold, universal=personal), scene.panel, prior.shares).universal


@dataclass(frozen=True)
class Similarity:
    """Members' maps, weighed by their mean correlation with the person's."""

    threshold: float = 0.75
    """Members below this share of the best correlation are left out."""
    name = "similarity"
    blurred = True

    def fit(self, seen: Seen, members: Sequence[str], prior: Prior) -> Arrays:
        truths = [(scene.member_maps(members), scene.frame.true_map(xy)) for scene, xy in seen]
        alike = np.mean([[metrics.cc(member, truth) for member in maps] for maps, truth in truths], axis=0)
        shares = np.where(alike >= self.threshold * alike.max(), alike, 0).clip(1e-9)
        return {"shares": shares / shares.sum()}

    def predict(self, scene: Scene, weights: Arrays, members: Sequence[str], prior: Prior) -> FloatArray:
        return grids.as_density(np.tensordot(weights["shares"], scene.member_maps(members), 1))


def _common_shape(seen: Seen, cells: int) -> grids.Shape:
    """The regression needs one grid. Every image is stretched to it."""
    return grids.grid_shape(float(np.median([np.divide(*scene.frame.size) for scene, _ in seen])), cells)


def _peaked(maps: FloatArray, shape: grids.Shape) -> FloatArray:
    return grids.peaked(grids.resize(maps, shape))


def _named(factors: tensor.Factors) -> Arrays:
    return {f"factor{mode}": factor for mode, factor in enumerate(factors)}


def _regressed(scene: Scene, weights: Arrays, members: Sequence[str]) -> FloatArray:
    factors = [weights[f"factor{mode}"] for mode in range(5)]
    inputs = _peaked(scene.member_maps(members), (len(factors[1]), len(factors[2])))
    return grids.resize(tensor.apply(inputs[None], factors)[0], scene.frame.shape)


@dataclass(frozen=True)
class Tensor:
    """The paper's method: regress the person's map on the members' maps."""

    rank: int = 50
    ridge: float = 1000
    max_sweeps: int = 200
    name = "tensor"
    blurred = True

    def fit(self, seen: Seen, members: Sequence[str], prior: Prior) -> Arrays:
        shape = _common_shape(seen, COMMON_CELLS)
        inputs = np.array([_peaked(scene.member_maps(members), shape) for scene, _ in seen])
        outputs = np.array([_peaked(scene.frame.true_map(xy), shape) for scene, xy in seen])
        return _named(tensor.fit(inputs, outputs, self.rank, self.ridge, self.max_sweeps))

    def predict(self, scene: Scene, weights: Arrays, members: Sequence[str], prior: Prior) -> FloatArray:
        return grids.as_density(_regressed(scene, weights, members))


@dataclass(frozen=True)
class TensorResidual:
    """Regress personal minus universal, and keep the result only if it wins on images held out."""

    ranks: Sequence[int] = (2, 8, 20)
    ridges: Sequence[float] = (0.5, 5, 50)
    """In units of one image's squared input, so that they suit any grid and any number of members."""
    folds: int = 3
    max_sweeps: int = 8
    name = "tensor-residual"
    blurred = False

    def fit(self, seen: Seen, members: Sequence[str], prior: Prior) -> Arrays:
        if len(seen) < 2 * self.folds:
            return {}
        # What is left after the universal map is smooth, so a coarser grid holds it.
        shape = _common_shape(seen, COMMON_CELLS // 4)
        inputs = np.array([_peaked(scene.member_maps(members), shape) for scene, _ in seen])
        left = [(s.frame.true_map(xy) - s.frame.blur(s.universal)) * s.universal.size for s, xy in seen]
        outputs = np.array([grids.resize(residual, shape) for residual in left])
        universal = np.array([_scores(scene, xy, scene.universal) for scene, xy in seen])
        fold = np.arange(len(seen)) % self.folds
        best, best_gain = None, 0.0
        for rank, ridge in product(self.ranks, np.multiply(self.ridges, (inputs**2).sum() / len(seen))):
            gains = -universal
            for held in (fold == number for number in range(self.folds)):
                factors = tensor.fit(inputs[~held], outputs[~held], rank, ridge, self.max_sweeps)
                for index, residual in zip(
                    np.flatnonzero(held).tolist(), tensor.apply(inputs[held], factors), strict=True
                ):
                    scene, xy = seen[index]
                    gains[index] += _scores(
                        scene, xy, _added(scene, grids.resize(residual, scene.frame.shape))
                    )
            margin = stdtrit(len(seen) - 1, 0.95) * gains.std(axis=0, ddof=1) / len(seen) ** 0.5
            sure = gains.mean(axis=0) - margin
            if (sure > 0).all() and sure[0] > best_gain:
                best, best_gain = (rank, ridge), sure[0]
        if best is None:
            return {}
        return _named(tensor.fit(inputs, outputs, *best, self.max_sweeps)) | {"ridge": np.array([best[1]])}

    def predict(self, scene: Scene, weights: Arrays, members: Sequence[str], prior: Prior) -> FloatArray:
        return _added(scene, _regressed(scene, weights, members)) if weights else scene.universal


def _added(scene: Scene, residual: FloatArray) -> FloatArray:
    """The blurred universal map plus a residual, made as sharp again as the universal density is."""
    smooth = scene.frame.blur(scene.universal) * scene.universal.size
    return grids.normalised(scene.universal * np.maximum(1 + residual / smooth, 0.5)).astype(np.float32)


def _scores(scene: Scene, xy: FloatArray, density: FloatArray) -> FloatArray:
    """KL, CC and information gain, each so that more is better."""
    smooth, truth = scene.frame.blur(density), scene.frame.true_map(xy)
    gain = metrics.information_gain(density, scene.universal, scene.frame.points(xy))
    return np.array([-metrics.kl(smooth, truth), metrics.cc(smooth, truth), gain])


_ALL: list[Personaliser] = [Likelihood(), Similarity(), Tensor(), TensorResidual()]
METHODS = {method.name: method for method in _ALL}


def personaliser(name: str) -> Personaliser:
    if name not in METHODS:
        raise RelookError(f'There is no method "{name}". Choose from {", ".join(METHODS)}.')
    return METHODS[name]
