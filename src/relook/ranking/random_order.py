"""Cards in a random order: the baseline, and the sample that an audit rests on."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from relook.core.arrays import FloatArray, IntArray
from relook.core.evidence import Evidence, Feedback
from relook.ranking.open_cards import OpenCards
from relook.ranking.protocol import Ranked


def shuffled(size: int, seed: int) -> Iterator[IntArray]:
    """A seeded permutation of range(size), in growing pieces, without ever holding it whole.

    A Feistel network permutes the next power of four, and what lies past `size` is dropped.
    """
    half_bits = max(5, (size.bit_length() + 1) // 2)
    half, end = np.uint64(half_bits), 4**half_bits
    round_keys = np.random.default_rng(seed).integers(2**64, size=6, dtype=np.uint64)
    start, length = 0, 1024
    while start < end:
        places = np.arange(start, min(start + length, end), dtype=np.uint64)
        left, right = np.divmod(places, np.uint64(2**half_bits))
        for key in round_keys:
            mixed = (right + key) * np.uint64(0xBF58476D1CE4E5B9)
            mixed = (mixed ^ (mixed >> np.uint64(29))) * np.uint64(0x94D049BB133111EB)
            left, right = right, left ^ (mixed >> (np.uint64(64) - half))
        values = ((left << half) | right).astype(np.int64)
        yield values[values < size]
        start, length = start + length, min(2 * length, 2**20)


def random_cards(cards: OpenCards, tag: int | None, seed: int) -> Iterator[tuple[IntArray, IntArray]]:
    """All open cards, of one tag or of all, as pieces of (items, tags) in a stable, uniform order."""
    items_count, tags_count = cards.given.shape
    sparse = cards.one_tag and tag is None
    # Listing only the cards that can exist keeps a collection with a thousand tags as quick as any.
    tagged = np.flatnonzero(cards.counts) if sparse else np.empty(0, np.int64)
    others = np.flatnonzero(cards.counts == 0) if sparse else np.arange(items_count)
    width = tags_count if tag is None else 1
    for places in shuffled(len(tagged) + len(others) * width, seed):
        items, tags = np.empty_like(places), np.empty_like(places)
        is_tagged = places < len(tagged)
        items[is_tagged], tags[is_tagged] = tagged[places[is_tagged]], cards.given.indices[places[is_tagged]]
        rows, columns = np.divmod(places[~is_tagged] - len(tagged), max(width, 1))
        items[~is_tagged], tags[~is_tagged] = others[rows], columns + (tag or 0)
        is_open = cards.is_open(items, tags)
        yield items[is_open], tags[is_open]


class RandomRanker:
    """Every open card is as likely as any other to come next."""

    def __init__(self, given: csr_array, evidence: Evidence, seed: int = 0) -> None:
        self._cards = OpenCards(given)
        self._seed = seed
        self._commonest = np.argsort(-self._cards.given.sum(axis=0), kind="stable")
        self.learn(Feedback())

    def learn(self, feedback: Feedback) -> None:
        self._cards.update(feedback)
        changed = feedback.present != self._cards.given_has(feedback.items, feedback.tags)
        self._error_rate = (changed[feedback.asked].sum() + 0.1) / (feedback.asked.sum() + 1)

    def top(self, count: int, tag: int | None = None) -> Ranked:
        found = np.empty((2, 0), np.int64)
        for piece in random_cards(self._cards, tag, self._seed):
            found = np.hstack([found, piece])
            if found.shape[1] >= count:
                break
        items, tags = found[:, :count]
        return Ranked(items, tags, self.probabilities(items, tags))

    def probabilities(self, items: IntArray, tags: IntArray) -> FloatArray:
        return np.full(len(items), self._error_rate)

    def suggest(self, items: IntArray, count: int) -> list[list[int]]:
        """The commonest tags: this ranker never looks at an image."""
        lacks = ~self._cards.has(np.asarray(items)[:, None], self._commonest)
        return [self._commonest[row][:count].tolist() for row in lacks]
