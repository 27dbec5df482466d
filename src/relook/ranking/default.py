"""The default ranker: leave-one-out ridge regression, taught by the tags as corrected so far."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, softmax

from relook.core.arrays import FloatArray, IntArray
from relook.core.cards import ErrorsLeft
from relook.core.evidence import Evidence, Feedback
from relook.ranking.open_cards import OpenCards
from relook.ranking.protocol import Ranked


class DefaultRanker:
    def __init__(self, given: csr_array, evidence: Evidence, seed: int = 0) -> None:
        self._cards = OpenCards(given)
        self._evidence = evidence
        x = np.ones((given.shape[0], 1), np.float32)
        if evidence.looks is not None:
            v = np.asarray(evidence.looks.values, np.float32)
            x = np.hstack([x, v / np.maximum(np.linalg.norm(v, axis=1, keepdims=True), 1e-12)])
        values, vectors = np.linalg.eigh(x.T @ x)
        self._z = x @ (vectors / np.sqrt(np.maximum(values, 0) + 1))
        self.learn(Feedback())

    def learn(self, feedback: Feedback) -> None:
        self._cards.update(feedback)
        y = self._cards.given.toarray().astype(np.float32)
        known = feedback.tags < y.shape[1]
        y[feedback.items[known], feedback.tags[known]] = feedback.present[known]
        leverage = (self._z**2).sum(axis=1, keepdims=True)
        score = (self._z @ (self._z.T @ y) - leverage * y) / (1 - leverage)
        one_tag = self._cards.one_tag and y.shape[1] > 1
        self._belief = softmax(7 * score + 2 * y, axis=1) if one_tag else expit(9 * score + 2 * y - 5.5)
        self._now = y > 0
        self._error = np.abs(self._belief - y)
        self._error[~self._cards.is_open(*np.indices(y.shape))] = -1

    def top(self, count: int, tag: int | None = None) -> Ranked:
        items, tags = np.nonzero(self._error >= 0)
        if tag is not None:
            items, tags = items[tags == tag], tags[tags == tag]
        order = np.argsort(-self._error[items, tags], kind="stable")[:count]
        return Ranked(items[order], tags[order], self._error[items, tags][order])

    def probabilities(self, items: IntArray, tags: IntArray) -> FloatArray:
        return np.maximum(self._error[items, np.minimum(tags, self._error.shape[1] - 1)], 0)

    def suggest(self, items: IntArray, count: int) -> list[list[int]]:
        orders = np.argsort(-self._belief[items], axis=1)
        return [o[~self._now[i, o]][:count].tolist() for i, o in zip(items, orders, strict=True)]

    def expected_errors(self) -> np.ndarray:
        return np.maximum(self._error, 0).sum(axis=0)

    def errors_left(self) -> ErrorsLeft:
        estimate = float(self.expected_errors().sum())
        return ErrorsLeft(estimate, int(estimate / 2), int(np.ceil(estimate * 2)))

    def examples(self, tag: int, count: int) -> IntArray:
        if tag >= self._now.shape[1]:
            return np.empty(0, np.int64)
        items = np.flatnonzero(self._now[:, tag])
        return items[np.argsort(-self._belief[items, tag])[:count]]

    def doubtful(self, count: int) -> IntArray:
        order = np.argsort(-self._error.max(axis=1, initial=-1))
        second = self._evidence.second
        return (order if second is None else order[~second.ready[order]])[:count]
