"""The log-odds that each card needs a change, from the experts' opinions and the decisions so far."""

import numpy as np
from scipy.special import expit

from relook.core.arrays import BoolArray, FloatArray, IntArray
from relook.core.evidence import Feedback
from relook.ranking.beliefs import Beliefs, Lessons, OneTag
from relook.ranking.open_cards import keys_of
from relook.ranking.pairs import places
from relook.ranking.trust import Effect, Signs, error_odds

MOST_CARDS = 1_200_000
"""Only the likeliest cards are ranked. The others follow in a random order."""
RELEARN_UP_TO = 12_000_000
"""The work, in numbers read, up to which the experts learn again after every page."""
RELEARN_ROUNDS = 2
TRUST_SPREAD = 0.25
KIND_SPREAD = 2.0
TAG_SPREAD = 0.7
RIVAL_SPREAD = 0.7
TAG_TRUST_SPREAD = 0.2
ODDNESS = (0.1, 0.3)
TWIN_DISAGREES = (2.5, 1.0)
UNTAGGED = (0.0, 1.0)
"""Weights of signs, as a mean and a standard deviation."""
SPILL = 2.0
"""How far a surprising verdict carries over to look-alikes with the same question."""
GAZE_DOUBT = 0.15
"""A card that was confirmed, but looked at as errors are, counts as this much of an error."""


class Judge:
    """Its cards are sorted by row and then by tag."""

    def __init__(self, beliefs: Beliefs, item_count: int) -> None:
        self.beliefs, pairs = beliefs, beliefs.pairs
        self.row_of = np.full(item_count, -1, np.int32)
        """Each item's row, or -1 if it has no features."""
        self.row_of[beliefs.experts.items] = np.arange(pairs.shape[0])
        cards = beliefs.askable()
        if len(cards) > MOST_CARDS:
            doubt = np.abs(beliefs.first_guesses - pairs.given)[cards]
            cards = np.sort(cards[np.argpartition(-doubt, MOST_CARDS)[:MOST_CARDS]])
        self._cards, self._keys = cards, pairs.keys[cards]
        self.rows, self.tags, self.given = pairs.rows[cards], pairs.tags[cards], pairs.given[cards]
        self.items = beliefs.experts.items[self.rows]
        self._side = np.where(self.given, np.float32(-1), np.float32(1))
        self._plain = self._plain_signs()
        self._first_signs = self._signs = self._all_signs()
        work = beliefs.experts.vectors.size * (1 + pairs.shape[1] / 150) + 30 * len(pairs)
        self._relearns, self._first_opinions = work <= RELEARN_UP_TO, beliefs.opinions
        self._fresh = True
        self.odds = error_odds(self._signs, np.empty(0, int), np.empty(0))

    def find(self, items: IntArray, tags: IntArray) -> tuple[IntArray, BoolArray]:
        """The places of these cards, and which of them are ranked at all."""
        return places(self._keys, keys_of(self.row_of[items], tags))

    def learn(self, feedback: Feedback) -> None:
        """A large collection's experts learn only from the first feedback: one page hardly moves them."""
        at, found = self.find(feedback.items, feedback.tags)
        changed = feedback.present[found] != self.given[at]
        # A tag that was changed unasked is an error that was sought out, so it says little about rates.
        asked = feedback.asked[found]
        at, outcomes = (
            at[asked],
            np.where(changed, 1, GAZE_DOUBT * np.nan_to_num(feedback.gaze[found]))[asked],
        )
        if self._relearns:
            self._signs, self.beliefs.opinions = self._first_signs, self._first_opinions
        if (self._relearns or self._fresh) and (len(feedback.items) or len(feedback.excluded)):
            lessons, guesses = self._lessons(feedback), self.beliefs.first_guesses
            for later in range(RELEARN_ROUNDS if self._relearns else 1):
                if later:
                    right = expit(self._side * self._weigh(at, outcomes))
                    guesses = self.beliefs.revised(self._cards, right)
                self.beliefs.hear(guesses, lessons)
                self._signs = self._all_signs()
        self._fresh = False
        self.odds = self._weigh(at, outcomes)

    def _weigh(self, at: IntArray, outcomes: FloatArray) -> FloatArray:
        odds = error_odds(self._signs, at, outcomes)
        near, recent = self.beliefs.experts.neighbours, slice(-2000, None)
        at, surprises = at[recent], (outcomes - expit(odds[at]))[recent]
        rows = self.rows[at]
        alike, found = places(self._keys, keys_of(near.rows[rows], self.tags[at, None]).ravel())
        spill = (near.shares(rows) * (surprises * self._side[at])[:, None]).ravel()[found]
        np.add.at(odds, alike, (SPILL * spill * self._side[alike]).astype(np.float32))
        return odds

    def _lessons(self, feedback: Feedback) -> Lessons:
        pairs, rows = self.beliefs.pairs, self.row_of[feedback.items]
        excluded = self.row_of[feedback.excluded]
        denied, found = places(pairs.keys, keys_of(rows, feedback.tags))
        settled = [excluded]
        if isinstance(self.beliefs, OneTag):
            settled += [rows[feedback.present], rows[found][pairs.given[denied]]]
        right = feedback.present & (rows >= 0) & (feedback.tags < pairs.shape[1]) & ~np.isin(rows, excluded)
        every = np.concatenate(settled)
        return Lessons(rows[right], feedback.tags[right], denied, every[every >= 0])

    def _plain_signs(self) -> list[tuple[np.ndarray, tuple[float, float]]]:
        """The signs that no decision changes, each with its weight."""
        experts = self.beliefs.experts
        alone = experts.given.shape[1] == 1
        return [
            (self.given, (-self.beliefs.GIVEN_TRUST, KIND_SPREAD)),
            (~self.given, (-self.beliefs.ABSENT_TRUST, KIND_SPREAD)),
            (~experts.tagged[self.rows], UNTAGGED),
            (-self._side * experts.neighbours.oddness[self.rows], (0.5, ODDNESS[1]) if alone else ODDNESS),
            (self._twin_disagrees(), TWIN_DISAGREES),
        ]

    def _twin_disagrees(self) -> BoolArray:
        experts = self.beliefs.experts
        disagrees = np.zeros(len(self.rows), bool)
        for place in range(3):
            cards = np.flatnonzero(experts.neighbours.twins[self.rows, place])
            twins = experts.neighbours.rows[self.rows[cards], place]
            at, has = places(self.beliefs.pairs.keys, keys_of(twins, self.tags[cards]))
            has[has] = self.beliefs.pairs.given[at]
            disagrees[cards] |= experts.tagged[twins] & (has != self.given[cards])
        return disagrees

    def _all_signs(self) -> Signs:
        support, rivals = self.beliefs.support(self._cards)
        support *= self._side
        trust = self.beliefs.trust
        effects = [Effect(2 * self.tags + self.given, TAG_SPREAD)]
        if rivals is None:
            effects.append(Effect(self.tags, TAG_TRUST_SPREAD, trust @ support))
        else:
            confusions = np.unique(keys_of(self.tags, rivals), return_inverse=True)[1]
            effects.append(Effect(confusions, RIVAL_SPREAD))
        values, priors = zip(*self._plain, strict=True)
        weights, spreads = np.array([*((weight, TRUST_SPREAD) for weight in trust), *priors], np.float32).T
        return Signs(np.vstack([support, *values]), weights, spreads, effects)
