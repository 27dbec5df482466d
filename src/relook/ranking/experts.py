"""Several independent ways to score a tag on an item. None of them sees the tags of the item it scores."""

from enum import IntEnum

import numpy as np
from scipy.sparse import csr_array

from relook.core.arrays import BoolArray, FloatArray, IntArray
from relook.core.evidence import Evidence
from relook.ranking.neighbours import Neighbours, pieces, unit
from relook.ranking.pairs import Cells, Scores
from relook.ranking.space import joined

RIDGE = 0.6


class Expert(IntEnum):
    RIDGE = 0
    """Leave-one-out ridge regression on the other items' tags."""
    VOTES = 1
    """The nearest neighbours' tags."""
    CENTRE = 2
    """Closeness to the tag's mean. It is too stiff to be taken in by a cluster of like mistakes."""
    NAME = 3
    """The image-text model's match of the image with the tag's name."""
    CLASSIFIER = 4
    """The user's own probabilities."""


class Experts:
    """A row is an item that has its features. `items` says which."""

    def __init__(
        self, given: csr_array, evidence: Evidence, items: IntArray, one_tag: bool, untagged_teach: bool
    ) -> None:
        """With `untagged_teach`, an item with no tag is an example of what deserves none."""
        self.items, self._evidence = items, evidence
        self.given = given[items]
        self.tagged = np.diff(self.given.indptr) > 0
        self.teaches = self.tagged | untagged_teach
        self.vectors = x = joined(evidence, items, one_tag)
        self.neighbours = near = Neighbours(x)
        # Copies of one picture teach as one, and do not vouch for each other.
        teachers = self.teaches[near.rows]
        self._weights = self.teaches / (1 + (near.twins & teachers).sum(axis=1, dtype=np.float32))
        starts = np.arange(0, near.rows.size + 1, near.rows.shape[1], dtype=np.int32)
        votes = near.shares(slice(None), teachers & ~(near.twins & self.teaches[:, None])).ravel()
        self._graph = csr_array((votes, near.rows.ravel(), starts), (len(x), len(x)))
        gram = np.eye(x.shape[1]) * RIDGE
        for part in pieces(len(x), 8192):
            gram += (x[part].T * self._weights[part]) @ x[part]
        self._inverse = np.linalg.inv(gram).astype(np.float32)
        spans = [np.einsum("ij,ij->i", x[part] @ self._inverse, x[part]) for part in pieces(len(x), 8192)]
        self._leverage = np.concatenate(spans) * self._weights
        self._total = self._weights @ x
        second, names = evidence.second, evidence.names
        self.named: BoolArray = np.zeros(len(items), bool)
        """The rows that `NAME` has an opinion on."""
        if second is not None and names is not None:
            self.named = second.ready[items]

    def taught(self, targets: csr_array) -> dict[Expert, Scores]:
        """The experts that learn from `targets`: how likely each row is to deserve each tag."""
        x, weights = self.vectors, self._weights
        weighted = csr_array(targets * weights[:, None], dtype=np.float32)
        sums, totals = weighted.T @ x, weighted.sum(axis=0)
        mean = (totals / max(weights.sum(), 1)).astype(np.float32)
        coefficients = (sums - np.outer(mean, self._total)) @ self._inverse
        lengths = np.vecdot(sums, sums)

        def ridge(cells: Cells) -> FloatArray:
            leverage, own = cells.by_row(self._leverage), cells.of(targets.__getitem__)
            fitted = cells.dots(x.__getitem__, coefficients) + cells.by_tag(mean)
            return (fitted - leverage * own) / (1 - leverage)

        def votes(cells: Cells) -> FloatArray:
            return cells.of(lambda rows: self._graph[rows] @ targets)

        def centre(cells: Cells) -> FloatArray:
            own, dots = cells.of(weighted.__getitem__), cells.dots(x.__getitem__, sums)
            return (dots - own) / np.sqrt(np.maximum(cells.by_tag(lengths) - own * (2 * dots - own), 1e-2))

        return {Expert.RIDGE: ridge, Expert.VOTES: votes, Expert.CENTRE: centre}

    def fixed(self) -> dict[Expert, Scores]:
        """The experts that no decision changes."""
        second, names, chances = self._evidence.second, self._evidence.names, self._evidence.probabilities
        experts: dict[Expert, Scores] = {}
        if second is not None and names is not None and self.named.any():
            # Some images match every name well. What counts is how far a name stands out from the others.
            contrasts = (names - (names.sum(axis=0) - names) / (len(names) + 1)).astype(np.float32)
            experts[Expert.NAME] = lambda cells: cells.dots(
                lambda rows: unit(second.values[self.items[rows]]), contrasts
            )
        if chances is not None:
            experts[Expert.CLASSIFIER] = lambda cells: cells.of(lambda rows: chances[self.items[rows]])
        return experts
