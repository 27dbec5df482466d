"""Which tags each item deserves, in the experts' opinion: as rivals for one place, or each tag by itself."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, softmax

from relook.core.arrays import BoolArray, FloatArray, IntArray
from relook.ranking import scales
from relook.ranking.experts import Expert, Experts
from relook.ranking.pairs import Cells, Pairs, Scores, WholeRows, stretches

FLOOR = 0.02
NAME_UNIT = 100.0
"""Image-text models are trained to give log-odds at about this many times a cosine."""
ROUNDS = 2
USUAL_PLAIN_RATE = 0.05
USUAL_LEAD = 8.0
CONTEXT = 0.8
CONTEXT_UP_TO = 300
CONTEXT_RIDGE = 10.0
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

    TRUST: Mapping[Expert, float]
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

    def _testable(self, name: Expert) -> BoolArray:
        """For each tag. An expert that learns from examples cannot be tested on a tag's only one."""
        examples = np.bincount(self.experts.given.indices, minlength=self.pairs.shape[1])
        return (examples > 2) | (name in (Expert.NAME, Expert.CLASSIFIER))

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


class OneTag(Beliefs):
    TRUST = {  # noqa: RUF012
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
        rows = rows[self._testable(name)[given.indices[given.indptr[rows]]]][: max(2000, 10 * width)]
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
        return float(
            self.GIVEN_TRUST
            - np.clip(1.3 * np.log(rate / USUAL_PLAIN_RATE), -3, 1.8)
            + np.clip(clarity, 0, 3)
        )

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


class SeveralTags(Beliefs):
    TRUST = {Expert.RIDGE: 0.6, Expert.VOTES: 0.05, Expert.NAME: 0.5, Expert.CLASSIFIER: 0.3}  # noqa: RUF012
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
        """A surprise in one tag says something of others: a chair makes a table likelier, a cat a dog less so."""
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


def _promise(scores: Mapping[Expert, Scores], rows: Cells) -> FloatArray:
    """A rough first look, to choose the tags worth weighing."""
    total = scores[Expert.RIDGE](rows)
    for name in scores.keys() & _SHARES:
        total += scores[name](rows)
    if Expert.NAME in scores:
        total += 0.5 * softmax(scores[Expert.NAME](rows) * NAME_UNIT, axis=1)
    return total
