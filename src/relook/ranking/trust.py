"""Learns from the decisions how far to trust each sign of an error, and which tags are worse than they look.

It is one logistic regression with a Gaussian prior, fitted a block of weights at a time.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from relook.core.arrays import FloatArray, IntArray

SWEEPS = 8
SLIP = 0.03
MOST_EXCUSED = 0.7
"""A sure card that was passed is likely a slip, so one must not upset the weights. A run of them must."""
_DAMPING = 0.1
"""Keeps a step short where the model was sure and wrong."""


@dataclass(frozen=True)
class Effect:
    """One more weight for each group of cards, which starts at zero."""

    groups: IntArray
    spread: float
    sign: FloatArray | None = None
    """What the weight multiplies on each card, if not 1."""


@dataclass(frozen=True)
class Signs:
    values: FloatArray
    """Shape (signs, cards)."""
    weights: FloatArray
    spreads: FloatArray
    """The weights' prior means and standard deviations."""
    effects: Sequence[Effect]


def error_odds(signs: Signs, cards: IntArray, outcomes: FloatArray) -> FloatArray:
    """Every card's log-odds of an error, given that of `cards` those with outcome 1 were errors."""
    if not len(cards):
        return signs.weights @ signs.values
    x = signs.values[:, cards].astype(float)
    odds, shift, precision = signs.weights @ x, np.zeros(len(x)), signs.spreads**-2.0
    fitted = [_Fitted(effect, cards) for effect in signs.effects]
    for _ in range(SWEEPS):
        misses, curves = _slope_and_curve(odds, outcomes)
        step = np.linalg.solve((x * curves) @ x.T + np.diag(precision), x @ misses - precision * shift)
        shift, odds = shift + step, odds + step @ x
        for effect in fitted:
            odds += effect.improve(*_slope_and_curve(odds, outcomes))
    shared = (signs.weights + shift).astype(np.float32) @ signs.values
    return sum((effect.on_all() for effect in fitted), shared)


def _slope_and_curve(odds: FloatArray, outcomes: FloatArray) -> tuple[FloatArray, FloatArray]:
    chances = expit(odds)
    slipped = np.minimum(SLIP * chances / (SLIP * chances + 1 - chances), MOST_EXCUSED)
    misses = outcomes + (1 - outcomes) * slipped - chances
    return misses, chances * (1 - chances) + _DAMPING * np.abs(misses)


class _Fitted:
    def __init__(self, effect: Effect, cards: IntArray) -> None:
        self._effect = effect
        self._seen, self._groups = np.unique(effect.groups[cards], return_inverse=True)
        self._sign = 1.0 if effect.sign is None else effect.sign[cards]
        self._weights = np.zeros(len(self._seen))

    def improve(self, misses: FloatArray, curves: FloatArray) -> FloatArray:
        """Take a Newton step, and return what it adds to the cards' log-odds."""
        precision = self._effect.spread**-2
        slope = np.bincount(self._groups, misses * self._sign) - precision * self._weights
        step = slope / (np.bincount(self._groups, curves * self._sign**2) + precision)
        self._weights += step
        return step[self._groups] * self._sign

    def on_all(self) -> FloatArray:
        weights = np.zeros(self._seen[-1] + 2, np.float32)
        weights[self._seen] = self._weights
        added = weights.take(self._effect.groups, mode="clip")
        return added if self._effect.sign is None else added * self._effect.sign
