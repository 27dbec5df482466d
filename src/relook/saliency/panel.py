"""The universal map of an image that a panel has viewed: their fixations, pooled with the predicted map."""

from dataclasses import replace

import numpy as np

from relook.core.arrays import FloatArray
from relook.saliency import grids
from relook.saliency.fixations import Looks
from relook.saliency.scene import Frame, Scene

PARTS = 8
PREDICTION_WORTH = 3
"""In fixations. It keeps the maps of a panel of one or two from having holes."""
SHARES_WORTH = 100
"""In fixations: how much the cohort's usual shares count against those that suit this image."""


def _parts(frame: Frame, counts: FloatArray, predicted: FloatArray) -> FloatArray:
    """The densities to mix, for each of a stack of counts. Shape (parts, stack, rows, columns)."""
    narrow, middle, wide, widest = (
        frame.blur(counts, d) + PREDICTION_WORTH * predicted for d in (0.5, 1, 2, 4)
    )
    products = [np.sqrt(narrow * predicted), middle * np.sqrt(predicted), np.sqrt(wide) * predicted]
    alone = np.broadcast_to(predicted, counts.shape)
    return grids.normalised(np.array([narrow, middle, wide, widest, *products, alone]))


def _counts(scene: Scene, panel: Looks) -> FloatArray:
    return np.array([scene.frame.counts(xy) for xy in panel.values()])


def held_out_chances(scene: Scene, panel: Looks) -> FloatArray:
    """Each part's density at each member's fixations, when made without that member. (parts, fixations)."""
    counts = _counts(scene, panel)
    parts = _parts(scene.frame, np.maximum(counts.sum(axis=0) - counts, 0), scene.universal)
    at = (grids.sample(parts[:, m], scene.frame.points(xy)) for m, xy in enumerate(panel.values()))
    return np.concatenate(list(at), axis=1)


def mixing_shares(chances: FloatArray, usual: FloatArray, worth: float, rounds: int) -> FloatArray:
    """The likeliest shares of the parts, by expectation-maximisation under a Dirichlet prior."""
    shares = usual
    for _ in range(rounds):
        shares = shares * (chances @ (1 / (shares @ chances))) + worth * usual
        shares = shares / shares.sum()
    return shares


def with_panel(scene: Scene, panel: Looks, usual_shares: FloatArray) -> Scene:
    """The scene once these members' fixations on it are known."""
    if not panel:
        return scene
    shares = mixing_shares(held_out_chances(scene, panel), usual_shares, SHARES_WORTH, rounds=20)
    parts = _parts(scene.frame, _counts(scene, panel).sum(axis=0), scene.universal)
    pooled = grids.as_density(np.tensordot(shares, parts, 1), floor=0.002)
    return replace(scene, universal=pooled, panel=panel, without_panel=scene)
