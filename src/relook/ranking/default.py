"""The default ranker. It joins looks, tag names and decisions, and learns how far to trust each."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from relook.core.arrays import BoolArray, FloatArray, IntArray
from relook.core.cards import ErrorsLeft
from relook.core.evidence import Evidence, Feedback
from relook.ranking import remaining, suggestions
from relook.ranking.experts import Experts
from relook.ranking.judge import Judge
from relook.ranking.one_tag import OneTag
from relook.ranking.open_cards import OpenCards
from relook.ranking.protocol import Ranked
from relook.ranking.random_order import random_cards
from relook.ranking.several_tags import SeveralTags

TWINS_SHOWN = 5
USUAL_ERROR_RATE = 0.1


class DefaultRanker:
    """Cards with no features yet, and the least likely of a very large collection, come last, at random."""

    def __init__(self, given: csr_array, evidence: Evidence, seed: int = 0) -> None:
        self._cards, self._evidence, self._seed = OpenCards(given), evidence, seed
        ready = np.flatnonzero(evidence.looks.ready) if evidence.looks else np.empty(0, int)
        self._judge = None
        if len(ready) and given.shape[1]:
            rivalry = self._cards.one_tag and given.shape[1] > 1
            experts = Experts(self._cards.given, evidence, ready, rivalry, untagged_teach=not rivalry)
            self._judge = Judge((OneTag if rivalry else SeveralTags)(experts), given.shape[0])
        self._close(Feedback())

    def learn(self, feedback: Feedback) -> None:
        self._cards.update(feedback)
        if self._judge:
            self._judge.learn(feedback)
        self._close(feedback)

    def _close(self, feedback: Feedback) -> None:
        self._feedback, self._odds = feedback, np.empty(0, np.float32)
        """The log-odds of the judge's cards, and minus infinity for those that are closed."""
        self._decided = np.empty(0, np.float32)
        self._left: ErrorsLeft | None = None
        if judge := self._judge:
            closed = ~(judge.given | self._cards.may_lack[judge.items])
            if len(feedback.excluded):
                closed |= self._cards.excluded[judge.items]
            decided = judge.find(feedback.items, feedback.tags)[0]
            closed[decided], self._decided = True, judge.odds[decided]
            closed[judge.find(*feedback.skipped.T)[0]] = True
            self._odds = np.where(closed, -np.inf, judge.odds)

    def top(self, count: int, tag: int | None = None, with_twins: bool = True) -> Ranked:
        """`with_twins` puts a card's near-duplicates right after it, ahead of likelier cards."""
        items, tags, bundles = self._ranked(count, tag, with_twins)
        if len(items) < count:
            for more_items, more_tags in random_cards(self._cards, tag, self._seed):
                left = ~self._judge.find(more_items, more_tags)[1] if self._judge else slice(None)
                items, tags = np.append(items, more_items[left]), np.append(tags, more_tags[left])
                if len(items) >= count:
                    break
        items, tags = items[:count], tags[:count]
        bundles = np.append(bundles, np.arange(len(bundles), len(items)))[:count]
        return Ranked(items, tags, self.probabilities(items, tags), bundles)

    def _ranked(self, count: int, tag: int | None, with_twins: bool) -> tuple[IntArray, IntArray, IntArray]:
        """The items, tags and bundles of the likeliest open cards."""
        if not (judge := self._judge):
            return np.empty(0, int), np.empty(0, int), np.empty(0, int)
        if tag is None:
            best = _highest(self._odds, count)
        else:
            of_tag = np.flatnonzero(judge.tags == tag)
            best = of_tag[_highest(self._odds[of_tag], count)]
        has_twins = judge.beliefs.experts.neighbours.twins[judge.rows[best], 0] & with_twins
        bundles: dict[int, int] = {}
        for card, twinned in zip(best.tolist(), has_twins.tolist(), strict=True):
            if card not in bundles and len(bundles) < count:
                members = [card, *self._twin_cards(judge, card, tag)] if twinned else [card]
                bundles |= dict.fromkeys(
                    (member for member in members if member not in bundles), len(bundles)
                )
        cards = np.fromiter(bundles, int)
        return judge.items[cards], judge.tags[cards], np.fromiter(bundles.values(), int)

    def _twin_cards(self, judge: Judge, card: int, tag: int | None) -> list[int]:
        """Open cards that put the same question to near-duplicates, or ask about their one tag."""
        near, row, found = judge.beliefs.experts.neighbours, judge.rows[card], []
        for twin in near.rows[row][near.twins[row]][:TWINS_SHOWN]:
            cards = np.arange(*np.searchsorted(judge.rows, np.array([twin, twin + 1], judge.rows.dtype)))
            same = judge.tags[cards] == judge.tags[card]
            if tag is None and self._cards.one_tag:
                same |= judge.given[cards]
            else:
                same &= judge.given[cards] == judge.given[card]
            found += cards[same & (self._odds[cards] > -np.inf)][:1].tolist()
        return found

    def probabilities(self, items: IntArray, tags: IntArray) -> FloatArray:
        has = self._cards.given_has(items, tags)
        chances = np.where(has, USUAL_ERROR_RATE, USUAL_ERROR_RATE / max(self._cards.given.shape[1], 1))
        if judge := self._judge:
            chances[judge.row_of[items] >= 0] = 0
            at, found = judge.find(items, tags)
            chances[found] = expit(judge.odds[at])
        return chances

    def suggest(self, items: IntArray, count: int) -> list[list[int]]:
        feedback, given = self._feedback, self._cards.given
        width = max(given.shape[1], feedback.tags.max(initial=-1) + 1)
        # The commonest tags fill up a short list.
        merits = np.tile(np.pad(self._shares, (0, width - given.shape[1])) * 1e-30, (len(items), 1))
        if judge := self._judge:
            rows, fixed = judge.row_of[items], judge.row_of[feedback.items]
            added = feedback.present & (fixed >= 0)
            added[added] = ~self._cards.given_has(feedback.items[added], feedback.tags[added])
            merits[rows >= 0] += suggestions.merits(
                judge, rows[rows >= 0], fixed[added], feedback.tags[added], width
            )
        orders = np.argsort(-merits, axis=1, kind="stable")[:, : count + 50]
        items = np.asarray(items)[:, None]
        wanted = ~self._cards.has(items, orders) & ~self._cards.denied(items, orders)
        # A tag that a reviewer made and then took back was likely a slip of the keys.
        wanted &= (orders < given.shape[1]) | np.isin(orders, feedback.tags[feedback.present])
        return [order[row][:count].tolist() for order, row in zip(orders, wanted, strict=True)]

    @cached_property
    def _shares(self) -> FloatArray:
        given = self._cards.given
        return np.bincount(given.indices, minlength=given.shape[1]) / max(given.nnz, 1)

    def expected_errors(self) -> FloatArray:
        """For each tag, among its open cards."""
        expected = self._shares * self._unseen_errors()
        if judge := self._judge:
            expected = expected + np.bincount(judge.tags, expit(self._odds), len(expected))
        return expected * (self.errors_left().estimate / max(expected.sum(), 1e-30))

    def errors_left(self) -> ErrorsLeft:
        if self._left is None:
            missed = remaining.unforeseen(*self._judge.foresight(self._feedback)) if self._judge else 0.0
            self._left = remaining.errors_left(
                self._odds, self._decided, self._cards.one_tag, missed, self._unseen_errors()
            )
        return self._left

    def _unseen_errors(self) -> float:
        """On the items that have no features yet."""
        unseen: BoolArray = ~self._cards.excluded
        if self._judge:
            unseen &= self._judge.row_of < 0
        unseen[self._feedback.items] = False
        return USUAL_ERROR_RATE * float(self._cards.counts[unseen].sum())

    def examples(self, tag: int, count: int) -> IntArray:
        """Typical items that carry the tag: the nearest to its centre, of those that are surely right."""
        if not (judge := self._judge):
            return np.empty(0, int)
        feedback, experts = self._feedback, judge.beliefs.experts
        cards = np.flatnonzero(judge.tags == tag) if tag < len(self._shares) else np.empty(0, int)
        cards = cards[judge.given[cards]]
        sure = judge.items[cards[_highest(-judge.odds[cards], min(max(count, len(cards) // 2), 300))]]
        items = np.union1d(sure, feedback.items[feedback.present & (feedback.tags == tag)][-100:])
        items = items[
            self._cards.has(items, np.array(tag)) & ~self._cards.excluded[items] & (judge.row_of[items] >= 0)
        ]
        vectors = experts.vectors[judge.row_of[items]]
        return items[_highest(vectors @ vectors.sum(axis=0), count)]

    def doubtful(self, count: int) -> IntArray:
        """Items with no second opinion yet, starting with those whose place it is likeliest to change."""
        doubt = np.full(len(self._cards.counts), -np.inf, np.float32)
        if judge := self._judge:
            np.maximum.at(doubt, judge.items, self._odds)
        order, second = np.argsort(-doubt, kind="stable"), self._evidence.second
        return (order if second is None else order[~second.ready[order]])[:count]


def _highest(values: FloatArray, count: int) -> IntArray:
    """The places of the `count` highest finite values, highest first."""
    best = np.arange(len(values))
    if count < len(values):
        best = np.sort(np.argpartition(values, len(values) - count - 1)[len(values) - count :])
    best = best[np.argsort(-values[best], kind="stable")]
    return best[values[best] > -np.inf]
