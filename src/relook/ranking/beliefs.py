"""Which tags each item deserves, in the experts' opinion."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import ClassVar, NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from relook.core.arrays import FloatArray, IntArray
from relook.ranking.experts import Expert, Experts
from relook.ranking.pairs import Cells, Pairs, Scores

FLOOR = 0.02
"""Added to a share before its logarithm is taken."""
NAME_UNIT = 100.0
"""Image-text models are trained to give log-odds at about this many times a cosine."""
ROUNDS = 2
_SHARES = (Expert.VOTES, Expert.CLASSIFIER)
_UNITS = {Expert.RIDGE: 8.0, Expert.CENTRE: 15.0, Expert.NAME: NAME_UNIT}


class Lessons(NamedTuple):
    """What the decisions say of some rows."""

    rows: IntArray
    tags: IntArray
    """The (row, tag) pairs that are known to be right."""
    denied: IntArray
    """The pairs, by their place, that have a verdict."""
    settled: IntArray
    """Rows that deserve no tag but those known to be right."""


class Beliefs(ABC):
    """Opinions have shape (experts, pairs), and are on the scale of log-odds."""

    TRUST: ClassVar[Mapping[Expert, float]]
    """How far each expert is trusted before the first decision."""
    TRUST_SPREAD: float
    KIND_SPREAD: float
    TAG_SPREAD: float
    """How far decisions may move that trust, all wrong or missing cards, and those of one tag."""
    GIVEN_TRUST: float
    ABSENT_TRUST: float
    """The log-odds that a tag gains by being given, and loses by not being given."""
    OTHERS: int
    """How many tags are weighed for each item, beside the given ones."""

    def __init__(self, experts: Experts) -> None:
        """Doubted tags teach less, and the experts then learn again."""
        self.experts = experts
        given = csr_array(experts.given, dtype=np.float32)
        fixed = experts.fixed()
        scores = {name: s for name, s in (experts.taught(given) | fixed).items() if name in self.TRUST}
        self.names = list(scores)
        self.trust = np.array([self.TRUST[name] for name in scores], np.float32)
        self.pairs = Pairs(experts.given, lambda rows: _promise(scores, rows), self.OTHERS)
        self._scales: dict[Expert, tuple[FloatArray, FloatArray]] = {}
        self._fixed: dict[Expert, FloatArray] = {}
        for name, score in scores.items():
            values = self._natural(name, score(self.pairs))
            self._scales[name] = self._fit(name, score, values)
            self._fixed[name] = self._scaled(name, values)
        self.opinions = self._stacked(self._fixed)
        """Those before any decision."""
        self._fixed = {name: values for name, values in self._fixed.items() if name in fixed}
        for _ in range(ROUNDS):
            self.opinions = self.hear(self.guesses())

    def hear(self, guesses: FloatArray, lessons: Lessons | None = None) -> FloatArray:
        """The experts' opinions once they have learned from each pair's chance of being right."""
        if lessons is not None:
            settled = np.zeros(self.pairs.shape[0], bool)
            settled[lessons.settled] = True
            guesses = guesses * ~self.pairs.by_row(settled)
            guesses[lessons.denied] = 0
        targets = self.pairs.matrix(guesses, 0.01)
        if lessons is not None:
            ones = np.ones(len(lessons.rows), np.float32)
            targets = targets + csr_array((ones, (lessons.rows, lessons.tags)), targets.shape)
        taught = {
            name: score(self.pairs)
            for name, score in self.experts.taught(targets).items()
            if name in self.TRUST
        }
        taught[Expert.RIDGE] = self._in_context(taught[Expert.RIDGE], targets)
        taught = {name: self._scaled(name, self._natural(name, values)) for name, values in taught.items()}
        return self._stacked(taught | self._fixed)

    def guesses(self) -> FloatArray:
        """Each pair's chance of being right, before any decision is weighed."""
        lean = np.where(self.pairs.given, np.float32(self.GIVEN_TRUST), np.float32(-self.ABSENT_TRUST))
        return self.chances(self.trust @ self.opinions + lean * self.pairs.by_row(self.experts.teaches))

    def given_trust(self) -> float:
        """`GIVEN_TRUST`, for this collection."""
        return self.GIVEN_TRUST

    def _in_context(self, predicted: FloatArray, targets: csr_array) -> FloatArray:
        return predicted

    def _stacked(self, opinions: Mapping[Expert, FloatArray]) -> FloatArray:
        stacked = np.stack([opinions[name] for name in self.names])
        if Expert.NAME in self.names and not self.experts.named.all():
            unnamed = ~self.pairs.by_row(self.experts.named)
            stacked[self.names.index(Expert.NAME), unnamed] = opinions[Expert.RIDGE][unnamed]
        return stacked

    def _scaled(self, name: Expert, values: FloatArray) -> FloatArray:
        slopes, intercepts = self._scales[name]
        return values * self.pairs.by_tag(slopes) + self.pairs.by_tag(intercepts)

    def _natural(self, name: Expert, values: FloatArray) -> FloatArray:
        """On a scale that is about right for most collections."""
        return self._from_share(np.clip(values, 0, 1)) if name in _SHARES else values * _UNITS[name]

    def _heard_on(self, name: Expert) -> IntArray:
        """The rows that an expert can be tested on, shuffled."""
        rows = np.flatnonzero(self.experts.teaches & (self.experts.named | (name != Expert.NAME)))
        return np.random.default_rng(0).permutation(rows)

    @abstractmethod
    def _from_share(self, shares: FloatArray) -> FloatArray: ...

    @abstractmethod
    def _fit(self, name: Expert, score: Scores, values: FloatArray) -> tuple[FloatArray, FloatArray]:
        """A slope and an intercept for each tag."""

    @abstractmethod
    def chances(self, odds: FloatArray) -> FloatArray:
        """From the pairs' weighed opinions to their chances of being right."""

    @abstractmethod
    def askable(self) -> IntArray:
        """The pairs that are cards."""

    @abstractmethod
    def support(self, opinions: FloatArray, cards: IntArray) -> tuple[FloatArray, IntArray | None]:
        """Each expert's log-odds that these pairs are right, and the tag that rivals each, if tags do."""

    @abstractmethod
    def revised(self, opinions: FloatArray, cards: IntArray, right: FloatArray) -> FloatArray:
        """All pairs' chances, given those of the cards."""


def _promise(scores: Mapping[Expert, Scores], rows: Cells) -> FloatArray:
    """A rough first look, to choose the tags worth weighing."""
    total = scores[Expert.RIDGE](rows)
    for name in scores.keys() & _SHARES:
        total += scores[name](rows)
    if Expert.NAME in scores:
        total += 0.5 * softmax(scores[Expert.NAME](rows) * NAME_UNIT, axis=1)
    return total
