"""How many errors remain.

The cards' probabilities share one model, so their errors do not average out. The interval therefore shifts
every card's log-odds together, down and then up. The shifts were fitted on simulated reviews.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from relook.core.arrays import FloatArray
from relook.core.cards import ErrorsLeft


class Shifts(NamedTuple):
    low: float
    estimate: float
    high: float


ONE_TAG = Shifts(-1.3, 0.2, 2.0), Shifts(-0.5, 0.2, 1.1)
SEVERAL_TAGS = Shifts(-1.2, 0.4, 1.6), Shifts(-0.2, 0.6, 1.5)
"""Before any decision, and after many. With several tags an item, habitual mistakes hide better."""
HALF_LEARNED = 12.0
"""The variance, summed over the decided cards, at which the shifts are half way between the two."""
UNFORESEEN_GROWTH = 4.0, 6.0
"""Each error on the latest pages that was not foreseen stands for this many more: likely, and at most."""
CHANCE_SPREADS = 1.3
UNSEEN_RANGE = 4.0
"""Errors on images with no features yet are a guess, good to this factor."""


def _shifts(one_tag: bool, decided_odds: FloatArray) -> Shifts:
    """Only cards that could have gone either way say how good the model is."""
    chances = expit(decided_odds)
    unlearned = 1 / math.sqrt(1 + 3 * float(chances @ (1 - chances)) / HALF_LEARNED)
    first, last = ONE_TAG if one_tag else SEVERAL_TAGS
    return Shifts(*(late + (early - late) * unlearned for early, late in zip(first, last, strict=True)))


def unforeseen(odds: FloatArray, outcomes: FloatArray) -> float:
    """How many more errors there were than these log-odds foretold, beyond what chance explains."""
    chances = expit(odds)
    return max(0.0, float((outcomes - chances).sum()) - math.sqrt(chances @ (1 - chances)))


def errors_left(
    odds: FloatArray, decided: FloatArray, one_tag: bool, missed: float, unseen: float
) -> ErrorsLeft:
    """From the open and the decided cards' log-odds, the errors lately `unforeseen`, and those expected on
    images that have no features yet."""

    def bound(shift: float, side: int) -> float:
        chances = expit(odds + np.float32(shift))
        return float(chances.sum()) + side * CHANCE_SPREADS * math.sqrt(chances @ (1 - chances))

    shifted, open_cards = _shifts(one_tag, decided), int(np.isfinite(odds).sum())
    low = max(bound(shifted.low, -1), 0) + unseen / UNSEEN_RANGE
    estimate = min(bound(shifted.estimate, 0) + UNFORESEEN_GROWTH[0] * missed, open_cards) + unseen
    high = min(bound(shifted.high, 1) + UNFORESEEN_GROWTH[1] * missed, open_cards) + unseen * UNSEEN_RANGE
    return ErrorsLeft(estimate, math.floor(low), math.ceil(high))
