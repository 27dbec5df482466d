"""The log-odds that each card needs a change, from the experts' opinions and the decisions so far."""

from concurrent.futures import Future, ThreadPoolExecutor
from copy import copy

import numpy as np
from scipy.special import expit

from relook.core.arrays import BoolArray, FloatArray, IntArray
from relook.core.evidence import Feedback
from relook.ranking.beliefs import Beliefs, Lessons
from relook.ranking.one_tag import OneTag
from relook.ranking.open_cards import keys_of, places
from relook.ranking.trust import Effect, Signs, error_odds

MOST_CARDS = 1_200_000
"""Only the likeliest cards are ranked. The others follow in a random order."""
RELEARN_UP_TO = 12_000_000
"""The work, in numbers read, up to which the experts learn again after every page."""
RELEARN_ROUNDS = 2
RELEARN_EVERY = 0.015
"""Past that, one page hardly moves them: they wait for verdicts on this share of the items."""
HELD_BACK = 48
RIVAL_SPREAD = 0.7
TAG_TRUST_SPREAD = 0.2
ODDNESS = (0.1, 0.3)
TWIN_DISAGREES = (2.5, 1.0)
UNTAGGED = (0.0, 1.0)
STEEPNESS = (0.0, 1.5)
"""Weights of signs, as a mean and a standard deviation."""
PIVOT = 1.0
"""Steepness acts above these log-odds. A run of errors at the top then says little about the bottom."""
SPILL = 1.5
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
            doubt = np.abs(beliefs.guesses() - pairs.given)[cards]
            cards = np.sort(cards[np.argpartition(-doubt, MOST_CARDS)[:MOST_CARDS]])
        self._cards, self._keys = cards, pairs.keys[cards]
        self.rows, self.tags, self.given = pairs.rows[cards], pairs.tags[cards], pairs.given[cards]
        self.items = beliefs.experts.items[self.rows]
        self._side = np.where(self.given, np.float32(-1), np.float32(1))
        self._given_trust = beliefs.given_trust()
        self._plain = self._plain_signs()
        self.opinions, self._signs = self._first = beliefs.opinions, self._all_signs(beliefs.opinions)
        work = beliefs.experts.vectors.size * (1 + pairs.shape[1] / 150) + 30 * len(pairs)
        self._small = work <= RELEARN_UP_TO
        self._taught_on: int | None = None
        self._relearning: Future[tuple[FloatArray, Signs]] | None = None
        self._pages_to_wait = 0
        self.odds = error_odds(self._signs, np.empty(0, int), np.empty(0))

    def find(self, items: IntArray, tags: IntArray) -> tuple[IntArray, BoolArray]:
        """The places of these cards, and which of them are ranked at all."""
        return places(self._keys, keys_of(self.row_of[items], tags))

    def foresight(self, feedback: Feedback) -> tuple[FloatArray, FloatArray]:
        """The latest cards' log-odds as judged without their verdicts, and their outcomes.

        Once experts have learned a cluster's corrections, its errors look as if they had been plain.
        """
        asked = np.flatnonzero(feedback.asked)
        start = asked[-HELD_BACK:][0] if len(asked) else 0
        earlier = feedback.part(slice(start))
        at, outcomes = self._outcomes(feedback.part(slice(start, None)))
        if not self._small:  # Its experts seldom know the latest verdicts.
            return self._weigh(*self._outcomes(earlier))[at], outcomes
        blind = copy(self)
        blind.learn(earlier)
        return blind.odds[at], outcomes

    def _outcomes(self, feedback: Feedback) -> tuple[IntArray, FloatArray]:
        at, found = self.find(feedback.items, feedback.tags)
        changed = feedback.present[found] != self.given[at]
        # A tag that was changed unasked is an error that was sought out, so it says little about rates.
        asked = feedback.asked[found]
        return at[asked], np.where(changed, 1, GAZE_DOUBT * np.nan_to_num(feedback.gaze[found]))[asked]

    def learn(self, feedback: Feedback) -> None:
        at, outcomes = self._outcomes(feedback)
        if self._small:
            self.opinions, self._signs = self._first
            for _ in range(RELEARN_ROUNDS if len(feedback.items) or len(feedback.excluded) else 0):
                self.opinions, self._signs = self._relearned(self._weigh(at, outcomes), feedback)
        else:
            self._relearn_now_and_then(at, outcomes, feedback)
        self.odds = self._weigh(at, outcomes)

    def _relearn_now_and_then(self, at: IntArray, outcomes: FloatArray, feedback: Feedback) -> None:
        """In a thread, whose result counts from a set page on: a busy machine gives the same order."""
        verdicts, due = len(feedback.items), RELEARN_EVERY * self.beliefs.pairs.shape[0]
        self._pages_to_wait -= 1
        if self._taught_on is None:
            self._taught_on = verdicts if verdicts >= due else 0
            if self._taught_on:
                self.opinions, self._signs = self._relearned(self._weigh(at, outcomes), feedback)
        elif self._relearning and self._pages_to_wait <= 0:
            (self.opinions, self._signs), self._relearning = self._relearning.result(), None
        elif not self._relearning and abs(verdicts - self._taught_on) >= due:
            self._taught_on, self._pages_to_wait = verdicts, max(1, int(due / 100))
            worker = ThreadPoolExecutor(1)
            self._relearning = worker.submit(self._relearned, self.odds, feedback)
            worker.shutdown(wait=False)

    def _relearned(self, odds: FloatArray, feedback: Feedback) -> tuple[FloatArray, Signs]:
        guesses = self.beliefs.revised(self.opinions, self._cards, expit(self._side * odds))
        opinions = self.beliefs.hear(guesses, self._lessons(feedback))
        return opinions, self._all_signs(opinions)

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
        return [
            (self.given, (-self._given_trust, self.beliefs.KIND_SPREAD)),
            (~self.given, (-self.beliefs.ABSENT_TRUST, self.beliefs.KIND_SPREAD)),
            (~experts.tagged[self.rows], UNTAGGED),
            (-self._side * experts.neighbours.oddness[self.rows], ODDNESS),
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

    def _all_signs(self, opinions: FloatArray) -> Signs:
        support, rivals = self.beliefs.support(opinions, self._cards)
        support *= self._side
        trust = self.beliefs.trust
        effects = [Effect(2 * self.tags + self.given, self.beliefs.TAG_SPREAD)]
        if rivals is None:
            effects.append(Effect(self.tags, TAG_TRUST_SPREAD, trust @ support))
        else:
            confusions = np.unique(keys_of(self.tags, rivals), return_inverse=True)[1]
            effects.append(Effect(confusions, RIVAL_SPREAD))
        lean = np.where(self.given, np.float32(self._given_trust), np.float32(self.beliefs.ABSENT_TRUST))
        steepness = (np.maximum(trust @ support - lean - PIVOT, 0), STEEPNESS)
        values, priors = zip(*self._plain, steepness, strict=True)
        weights, spreads = np.array(
            [*((weight, self.beliefs.TRUST_SPREAD) for weight in trust), *priors], np.float32
        ).T
        return Signs(np.vstack([support, *values]), weights, spreads, effects)
