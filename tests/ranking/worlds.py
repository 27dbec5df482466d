"""Synthetic collections with known right tags, and a reviewer that drives a ranker directly."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from relook.core.evidence import Evidence, Feedback, Vectors
from relook.ranking.default import DefaultRanker


def ready(values):
    return Vectors(np.float32(values), np.ones(len(values), bool))


@dataclass
class World:
    right: np.ndarray
    given: np.ndarray
    """Boolean, shape (items, tags)."""
    evidence: Evidence

    @property
    def errors(self):
        wrong = self.right != self.given
        return wrong & self.given if self.given.sum(axis=1).max() <= 1 else wrong

    def ranker(self):
        return DefaultRanker(csr_array(self.given), self.evidence)

    def answers(self, items, tags):
        items, tags = np.asarray(items), np.asarray(tags)
        asked = np.ones(len(items), bool)
        if self.given.sum(axis=1).max() <= 1:
            fixed = items[~self.right[items, tags] & self.right[items].any(axis=1)]
            items, tags = np.append(items, fixed), np.append(tags, self.right[fixed].argmax(axis=1))
            asked = np.append(asked, np.zeros(len(fixed), bool))
        return Feedback(
            items, tags, self.right[items, tags], asked, asked & False, np.full(len(items), np.nan)
        )

    def wasted_looks(self, page_size=12):
        ranker, items, tags = self.ranker(), [], []
        goal = np.ceil(0.9 * self.errors.sum())
        while self.errors[items, tags].sum() < goal:
            top = ranker.top(page_size)
            items, tags = [*items, *top.items], [*tags, *top.tags]
            ranker.learn(self.answers(items, tags))
        found = np.cumsum(self.errors[items, tags])
        return int(np.searchsorted(found, goal) + 1 - goal)

    def with_evidence(self, **parts):
        return replace(self, evidence=replace(self.evidence, **parts))


def world(items, tags, wrong=0.1, noise=1.0, named=False, several=False, seed=0):
    """Each tag is a direction. An image is the sum of its tags' directions, plus noise."""
    rng = np.random.default_rng(seed)
    right = np.eye(tags, dtype=bool)[np.arange(items) % tags]
    if several:
        right |= rng.random(right.shape) < 1 / tags
        given = right ^ (rng.random(right.shape) < wrong / tags)
    else:
        shifts = (rng.random(items) < wrong) * rng.integers(1, max(tags, 2), items)
        given = np.eye(tags, dtype=bool)[(np.arange(items) + shifts) % tags]
    looks = right @ rng.normal(size=(tags, 64)) + noise * rng.normal(size=(items, 64))
    if not named:
        return World(right, given, Evidence(ready(looks)))
    # As in a real image-text model, the match with a name is a small part of a vector.
    names = np.eye(tags, 64)
    second = 0.06 * right @ names + 0.01 * rng.normal(size=(items, 64)) + np.eye(64)[-1]
    return World(right, given, Evidence(ready(looks), second=ready(second), names=names))
