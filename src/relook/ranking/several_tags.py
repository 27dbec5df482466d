"""Beliefs where an item may have any number of tags, so that each is a question of its own."""

from typing import ClassVar

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from relook.core.arrays import FloatArray, IntArray
from relook.ranking import scales
from relook.ranking.beliefs import FLOOR, Beliefs
from relook.ranking.experts import Expert
from relook.ranking.pairs import Scores, WholeRows, stretches

CONTEXT = 0.8
"""How much of what an item's other tags say is taken."""
CONTEXT_UP_TO = 300
"""With more tags than this, too few pairs of them are seen together to learn from."""
CONTEXT_RIDGE = 10.0


class SeveralTags(Beliefs):
    TRUST: ClassVar = {Expert.RIDGE: 0.6, Expert.VOTES: 0.05, Expert.NAME: 0.5, Expert.CLASSIFIER: 0.3}
    TRUST_SPREAD = 0.25
    KIND_SPREAD = 1.5
    TAG_SPREAD = 0.35
    GIVEN_TRUST = 1.5
    ABSENT_TRUST = 0.6
    OTHERS = 19

    def _from_share(self, shares: FloatArray) -> FloatArray:
        return np.log((shares + np.float32(FLOOR)) / (np.float32(1 + FLOOR) - shares))

    def _fit(self, name: Expert, score: Scores, values: FloatArray) -> tuple[FloatArray, FloatArray]:
        """All the given pairs, against a sample of the others: a rare tag then keeps its few examples."""
        pairs, rows = self.pairs, self._heard_on(name)
        width = pairs.shape[1]
        sample = np.sort(rows[: int(np.clip(300_000 // width, 200, 4000))])
        lacks = ~self.experts.given[sample].toarray()
        has = np.flatnonzero(pairs.given & pairs.by_row(self.experts.named | (name != Expert.NAME)))
        step = 1 + len(has) // 100_000
        scores = np.concatenate([values[has[::step]], self._natural(name, score(WholeRows(sample)))[lacks]])
        tags = np.concatenate([pairs.tags[has[::step]], np.nonzero(lacks)[1]])
        given = np.arange(len(tags)) < len(has[::step])
        return scales.lines(
            scores, tags, given, np.where(given, step, len(rows) / max(len(sample), 1)), width
        )

    def _in_context(self, predicted: FloatArray, targets: csr_array) -> FloatArray:
        """A surprise in one tag bears on others: a chair makes a table likelier, a cat a dog less so."""
        pairs = self.pairs
        if pairs.shape[1] > CONTEXT_UP_TO:
            return predicted
        surprises = (pairs.of(targets.__getitem__) - predicted) * pairs.by_row(self.experts.teaches)
        table = csr_array((surprises, pairs.tags, pairs.starts), pairs.shape)
        moments = CONTEXT_RIDGE * np.eye(pairs.shape[1])
        for part in stretches(*pairs.shape):
            dense = table[part].toarray()
            moments += dense.T @ dense
        precision = np.linalg.inv(moments)
        weights = (np.eye(len(precision)) - precision / np.diag(precision)).astype(np.float32)
        return predicted + CONTEXT * pairs.of(lambda rows: table[rows] @ weights)

    def chances(self, odds: FloatArray) -> FloatArray:
        return expit(odds)

    def askable(self) -> IntArray:
        return np.arange(len(self.pairs))

    def support(self, opinions: FloatArray, cards: IntArray) -> tuple[FloatArray, None]:
        return opinions[:, cards], None

    def revised(self, opinions: FloatArray, cards: IntArray, right: FloatArray) -> FloatArray:
        chances = self.chances(self.trust @ opinions - self.ABSENT_TRUST)
        chances[cards] = right
        return chances
