"""How likely each item on a page is to be the one wanted, by logistic regression on the 19 gaze features."""

from collections import deque
from collections.abc import Iterable
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from relook.core.arrays import FloatArray
from relook.core.errors import RelookError
from relook.gaze.features import FEATURES
from relook.loading.files import replacing

_KIND = "relook-gaze-relevance"
_VERSION = 1
_PAGES_KEPT = 100
_PULL = 10.0
"""How firmly a refit holds to its starting weights: the precision of a prior on standardised weights."""

_DWELL = np.zeros(len(FEATURES) + 1)
# An average look gives 0.18, one three times as long 0.78, and none 0.01.
_DWELL[[0, -1]] = 4.0, -1.5


class RelevanceModel:
    """Starts from dwell time alone, or from saved weights, and moves away as far as the clicks support."""

    def __init__(self, weights: FloatArray = _DWELL):
        self.weights = weights.copy()
        """One for each feature, then the intercept."""
        self._start = weights.copy()
        self._pages: deque[tuple[FloatArray, FloatArray]] = deque(maxlen=_PAGES_KEPT)

    def predict(self, features: FloatArray) -> FloatArray:
        """The relevance of each item, in [0, 1], from one page's `gaze_features`."""
        return _sigmoid(_inputs(features) @ self.weights)

    def learn(self, features: FloatArray, clicked: ArrayLike) -> None:
        """Refit on one more page, and the latest before it. A page that was not looked at teaches nothing."""
        if features.any():
            self._pages.append((_inputs(features), np.asarray(clicked, float)))
            self.weights = _fit(self._pages, self._start, self.weights)

    @classmethod
    def train(cls, pages: Iterable[tuple[FloatArray, ArrayLike]]) -> Self:
        """A model fitted to each page's features and which of its items were relevant."""
        seen = [
            (_inputs(features), np.asarray(labels, float)) for features, labels in pages if features.any()
        ]
        if len({label for _, labels in seen for label in labels}) < 2:
            raise RelookError("Training needs gaze on trials with both relevant and other items.")
        return cls(_fit(seen, _DWELL, _DWELL))

    def save(self, path: Path | str) -> None:
        about = {"kind": _KIND, "version": str(_VERSION), "features": ",".join(FEATURES)}
        with replacing(Path(path)) as scratch:
            scratch.write_bytes(save({"weights": self.weights}, about))

    @classmethod
    def load(cls, path: Path | str) -> Self:
        refusal = RelookError(f"{path}: not a gaze relevance model. Make one with `relook gaze train`.")
        try:
            with safe_open(str(path), "numpy") as stored:
                about = stored.metadata() or {}
                if about.get("kind") != _KIND:
                    raise refusal
                if about.get("version") != str(_VERSION):
                    raise RelookError(f"{path}: made by a later Relook. Upgrade to open it.")
                weights = stored.get_tensor("weights")
        except (SafetensorError, OSError):
            raise refusal from None
        if weights.shape != _DWELL.shape or not np.isfinite(weights).all():
            raise refusal
        return cls(weights.astype(float))


def _inputs(features: FloatArray) -> FloatArray:
    """Each feature against its mean over the items looked at, so that units and pace drop out."""
    values = np.maximum(features, 0.0)
    values[:, 0] = np.expm1(values[:, 0])
    usual = values.sum(axis=0) / max(np.count_nonzero(values.any(axis=1)), 1)
    ratios = np.divide(values, usual, out=np.zeros_like(values), where=usual > 0)
    # A feature that no item has, such as an unrecorded pupil, is average for each that was looked at.
    ratios[np.ix_(values.any(axis=1), usual == 0)] = 1
    return np.column_stack([np.log((1 + ratios) / 2), np.ones(len(values))])


def _sigmoid(log_odds: FloatArray) -> FloatArray:
    return np.exp(-np.logaddexp(0, -log_odds))


def _fit(
    pages: Iterable[tuple[FloatArray, FloatArray]], prior: FloatArray, weights: FloatArray
) -> FloatArray:
    """The likeliest weights under a Gaussian prior, by damped Newton steps from `weights`."""
    inputs, labels = (np.concatenate(column) for column in zip(*pages, strict=True))
    precision = np.append(_PULL * np.maximum(inputs[:, :-1].var(axis=0), 0.02), 1.0)

    def loss(w: FloatArray) -> float:
        log_odds = inputs @ w
        return (np.logaddexp(0, log_odds) - labels * log_odds).sum() + precision @ (w - prior) ** 2 / 2

    for _ in range(50):
        chance = _sigmoid(inputs @ weights)
        gradient = inputs.T @ (chance - labels) + precision * (weights - prior)
        step = np.linalg.solve((inputs.T * (chance * (1 - chance))) @ inputs + np.diag(precision), gradient)
        if gradient @ step < 1e-8:
            break
        before = loss(weights)
        while loss(weights - step) > before:
            step /= 2
        weights = weights - step
    return weights
