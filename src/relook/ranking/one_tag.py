"""Beliefs where an item has one tag, so that the tags are rivals for its one place."""

from typing import ClassVar

import numpy as np

from relook.core.arrays import FloatArray, IntArray
from relook.ranking import scales
from relook.ranking.beliefs import FLOOR, Beliefs
from relook.ranking.experts import Expert
from relook.ranking.pairs import Scores

USUAL_PLAIN_RATE = 0.05
USUAL_LEAD = 8.0
"""Where `GIVEN_TRUST` fits: the share of plainly wrong tags, and the median tag's lead in log-odds."""


class OneTag(Beliefs):
    TRUST: ClassVar = {
        Expert.RIDGE: 0.5,
        Expert.VOTES: 0.25,
        Expert.CENTRE: 0.05,
        Expert.NAME: 0.6,
        Expert.CLASSIFIER: 0.4,
    }
    TRUST_SPREAD = 0.12
    KIND_SPREAD = 0.9
    TAG_SPREAD = 0.4
    GIVEN_TRUST = 2.5
    ABSENT_TRUST = 0.0
    OTHERS = 9

    def _from_share(self, shares: FloatArray) -> FloatArray:
        return np.log(shares + np.float32(FLOOR))

    def _fit(self, name: Expert, score: Scores, values: FloatArray) -> tuple[FloatArray, FloatArray]:
        pairs, rows = self.pairs, self._heard_on(name)
        width = pairs.shape[1]
        given = self.experts.given
        if name not in (Expert.NAME, Expert.CLASSIFIER):
            # An expert that learns from examples cannot be tested on a tag that has next to none.
            rows = rows[np.bincount(given.indices, minlength=width)[given.indices[given.indptr[rows]]] > 2]
        rows = rows[: max(2000, 10 * width)]
        at = pairs.starts[rows, None] + np.arange(min(width, self.OTHERS + 1))
        slope, biases = scales.sharpness(values[at], pairs.given[at]), np.zeros(width, np.float32)
        if name == Expert.NAME:
            biases = scales.gross_biases(slope * values[at], pairs.tags[at], pairs.given[at], width)
        return np.full(width, slope, np.float32), biases

    def given_trust(self) -> float:
        """Few of the doubtful tags are wrong where few are plainly so, or where most are beyond all doubt."""
        leads = self.trust @ self.support(self.opinions, np.flatnonzero(self.pairs.given))[0]
        rate = ((leads < -self.GIVEN_TRUST).sum() + 1) / (len(leads) + 10)
        clarity = np.median(leads) - USUAL_LEAD if len(leads) else 0
        faultiness = np.clip(1.3 * np.log(rate / USUAL_PLAIN_RATE), -3, 1.8)
        return float(self.GIVEN_TRUST - faultiness + np.clip(clarity, 0, 3))

    def chances(self, odds: FloatArray) -> FloatArray:
        return self.pairs.softmax(odds)

    def askable(self) -> IntArray:
        return np.flatnonzero(self.pairs.given | ~self.pairs.by_row(self.experts.tagged))

    def support(self, opinions: FloatArray, cards: IntArray) -> tuple[FloatArray, IntArray]:
        odds = self.trust @ opinions
        first = self.pairs.best(odds)
        odds[first] = -np.inf
        rows = self.pairs.rows[cards]
        rivals = np.where(first[rows] == cards, self.pairs.best(odds)[rows], first[rows])
        return opinions[:, cards] - opinions[:, rivals], self.pairs.tags[rivals]

    def revised(self, opinions: FloatArray, cards: IntArray, right: FloatArray) -> FloatArray:
        pairs, given = self.pairs, self.pairs.given[cards]
        kept = self.experts.tagged.astype(np.float32)
        kept[pairs.rows[cards[given]]] = right[given]
        chances = pairs.softmax(np.where(pairs.given, -np.inf, self.trust @ opinions))
        return np.where(pairs.given, pairs.by_row(kept), chances * pairs.by_row(1 - kept))
