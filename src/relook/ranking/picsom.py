"""The PicSOM ranker, as in Zhang et al., "Gaze- and Speech-Enhanced Content-Based Image Retrieval in Image
Tagging".

Feedback is placed on one self-organising map for each feature, smoothed, and summed over the maps.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, logit

from relook.core.arrays import BoolArray, FloatArray, IntArray
from relook.core.evidence import Evidence, Feedback, Vectors
from relook.ranking.open_cards import OpenCards
from relook.ranking.picsom_maps import BRANCHING, best_units, levels_for, low_pass, train_tree
from relook.ranking.protocol import Ranked

_RADIUS = {4: 2, 16: 8, 64: 24, 256: 48}
"""The low-pass mask's reach, by the side of the bottom level."""
_MOST_TRAINING_ITEMS = 50_000
_MOST_EXAMPLES = 5_000
_MIXED_UNITS = ("colour_layout", "colour_moments")
_PRIOR_ERROR_RATES = np.array([0.01, 0.2])
"""Of "missing" and "wrong" cards, before any answer."""


def impulses(changed: BoolArray, gaze: FloatArray) -> FloatArray:
    """+1 for a card that needed a change and −1 for one that did not, plus its relevance from gaze."""
    return np.where(changed, 1.0, -1.0) + np.nan_to_num(gaze)


def _units_on_map(name: str, feature: Vectors, levels: int, rng: np.random.Generator) -> IntArray:
    """Train one feature's tree, and find each item's unit on its bottom level: −1 if it has no vector."""
    ready = np.flatnonzero(feature.ready)
    sample = feature.values[np.sort(rng.permutation(ready)[:_MOST_TRAINING_ITEMS])].astype(np.float32)
    mean, scale = sample.mean(axis=0), np.maximum(sample.std(axis=0), 1e-6) if name in _MIXED_UNITS else 1
    tree = train_tree((sample - mean) / scale, levels)
    units = np.full(len(feature.ready), -1)
    for part in np.array_split(ready, len(ready) // _MOST_TRAINING_ITEMS + 1):
        units[part] = best_units(tree, (feature.values[part].astype(np.float32) - mean) / scale)
    return units


class PicsomRanker:
    """Each tag is a query of its own. Until a tag has feedback, its cards come in a random order."""

    def __init__(self, given: csr_array, evidence: Evidence, seed: int = 0) -> None:
        self._cards = OpenCards(given)
        self._by_tag = self._cards.given.tocsc()
        items = given.shape[0]
        rng = np.random.default_rng(seed)
        self._lots = rng.permutation(items)
        levels = levels_for(items)
        self._side = BRANCHING**levels
        features = {name: feature for name, feature in evidence.descriptors.items() if feature.ready.any()}
        units = [_units_on_map(name, feature, levels, rng) for name, feature in features.items()]
        self._units = np.array(units, np.int32).reshape(len(units), items).T
        """Shape (items, maps)."""
        self._described = np.asarray((self._units >= 0).all(axis=1) & bool(units))
        self.learn(Feedback())

    def learn(self, feedback: Feedback) -> None:
        self._cards.update(feedback)
        self._feedback = feedback
        had = self._cards.given_has(feedback.items, feedback.tags)
        changed = feedback.present != had
        # What makes a "missing" card relevant makes a "wrong" card less so.
        self._wrongness = impulses(changed, feedback.gaze) * np.where(had, 1, -1)
        asked, errors = (
            np.bincount(had[rows], minlength=2) for rows in (feedback.asked, feedback.asked & changed)
        )
        self._base_log_odds = logit((errors + 10 * _PRIOR_ERROR_RATES) / (asked + 10))

    def _surfaces(self, tag: int) -> FloatArray | None:
        """How wrong the tag looks at each unit of each map. Shape (units, maps); None without feedback."""
        rows = (self._feedback.tags == tag) & self._described[self._feedback.items]
        if not rows.any():
            return None
        absent, maps = ~self._feedback.present[rows], self._units.shape[1]
        # Each kind of verdict shares one unit of weight, so that without gaze a map sums to zero.
        values = self._wrongness[rows] / np.where(absent, absent.sum(), (~absent).sum())
        placed = np.zeros((self._side**2, maps), np.float32)
        np.add.at(placed, (self._units[self._feedback.items[rows]], np.arange(maps)), values[:, None])
        surfaces = low_pass(placed.reshape(self._side, self._side, maps), _RADIUS[self._side]).reshape(
            -1, maps
        )
        # One scale for all of a tag's maps keeps their order, and lets tags be compared.
        return surfaces / max(np.sqrt(surfaces.var(axis=0).sum()), 1e-12)

    def _log_odds(self, items: IntArray, tag: int) -> FloatArray:
        had = self._cards.given_has(items, np.full(len(items), tag))
        log_odds = self._base_log_odds[had.astype(int)]
        if (surfaces := self._surfaces(tag)) is not None:
            wrongness = np.take_along_axis(surfaces, self._units[items], axis=0).sum(axis=1)
            log_odds += np.where(had, wrongness, -wrongness) * self._described[items] / 2
        return log_odds

    def probabilities(self, items: IntArray, tags: IntArray) -> FloatArray:
        """Rises with PicSOM's score, from the share of errors seen so far. It is not calibrated."""
        log_odds = np.empty(len(items))
        for tag in np.unique(tags):
            log_odds[tags == tag] = self._log_odds(items[tags == tag], tag)
        return expit(log_odds)

    def top(self, count: int, tag: int | None = None) -> Ranked:
        tags = range(self._by_tag.shape[1]) if tag is None else range(self._by_tag.shape[1])[tag : tag + 1]
        judged = set(self._feedback.tags.tolist())
        lacking = np.flatnonzero(self._cards.may_lack)
        found: list[FloatArray] = [np.empty((4, 0))]
        for each in tags:
            carrying = self._by_tag.indices[self._by_tag.indptr[each] : self._by_tag.indptr[each + 1]]
            found.append(
                self._best(np.union1d(carrying, lacking) if each in judged else carrying, each, count)
            )
        # With nothing to go on, a tag's many "missing" cards only fill up what is left.
        for each in (each for each in tags if each not in judged):
            if (short := count - sum(part.shape[1] for part in found)) > 0:
                others = lacking[~self._cards.given_has(lacking, np.full(len(lacking), each))]
                found.append(self._best(others, each, short))
        items, card_tags, log_odds, lots = np.hstack(found)
        order = np.lexsort((lots, -log_odds))[:count]
        return Ranked(items[order].astype(int), card_tags[order].astype(int), expit(log_odds[order]))

    def _best(self, items: IntArray, tag: int, count: int) -> FloatArray:
        """The best open cards of a tag among `items`, as four rows: item, tag, log-odds, and lot for ties."""
        items = items[self._cards.is_open(items, np.full(len(items), tag))]
        log_odds, lots = self._log_odds(items, tag), self._lots[items]
        best = np.lexsort((lots, -log_odds))[:count]
        return np.array([items[best], np.full(len(best), tag), log_odds[best], lots[best]])

    def suggest(self, items: IntArray, count: int) -> list[list[int]]:
        """The tags whose images lie nearest to each item on the maps."""
        examples = self._lots[(self._described & (self._cards.counts > 0))[self._lots]][:_MOST_EXAMPLES]
        tags = self._cards.given[examples].astype(np.float32)
        sizes = tags.sum(axis=0) + 1
        places = np.array(np.divmod(self._units[examples], self._side), np.float32)
        suggestions = []
        for item in items:
            gaps = np.abs(places - np.array(np.divmod(self._units[item], self._side), np.float32)[:, None])
            nearness = np.maximum(1 - gaps / _RADIUS[self._side], 0).prod(axis=0).sum(axis=1)
            order = np.argsort(-(nearness @ tags) / sizes, kind="stable")
            suggestions.append(order[~self._cards.has(np.full(len(order), item), order)][:count].tolist())
        return suggestions
