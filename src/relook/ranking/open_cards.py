"""Which cards can still be asked, found without listing all (item, tag) pairs."""

import numpy as np
from scipy.sparse import csr_array

from relook.core.arrays import BoolArray, IntArray
from relook.core.evidence import Feedback

_TAG_BITS = 31


def keys_of(items: IntArray, tags: IntArray) -> IntArray:
    """One integer for each (item, tag), which sorts by item and then by tag."""
    return (np.asarray(items, np.int64) << _TAG_BITS) + tags


def places(keys: IntArray, wanted: IntArray) -> tuple[IntArray, BoolArray]:
    """Where the `wanted` that are among the sorted `keys` lie, and which of them those are."""
    at = np.searchsorted(keys, wanted)
    found = at < len(keys)
    found[found] = keys[at[found]] == wanted[found]
    return at[found], found


def _among(keys: IntArray, sorted_keys: IntArray) -> BoolArray:
    return places(sorted_keys, keys)[1]


class OpenCards:
    """The tags that the items came with, and what the verdicts have closed or changed since."""

    def __init__(self, given: csr_array) -> None:
        self.given = csr_array(given, dtype=bool, copy=True)
        self.given.sum_duplicates()
        self.given.eliminate_zeros()
        self.counts = np.diff(self.given.indptr)
        self.one_tag = bool(self.counts.max(initial=0) <= 1)
        self._given_keys = keys_of(np.repeat(np.arange(len(self.counts)), self.counts), self.given.indices)
        self.update(Feedback())

    def update(self, feedback: Feedback) -> None:
        keys = keys_of(feedback.items, feedback.tags)
        self._present = np.sort(keys[feedback.present])
        self._absent = np.sort(keys[~feedback.present])
        self._closed = np.sort(np.concatenate([keys, keys_of(*feedback.skipped.T)]))
        self.excluded = np.zeros(len(self.counts), bool)
        self.excluded[feedback.excluded] = True
        self.may_lack = np.ones(len(self.counts), bool)
        """Whether each item has "missing" cards."""
        if self.one_tag:
            self.may_lack = self.counts == 0
            self.may_lack[feedback.items[feedback.present]] = False

    def given_has(self, items: IntArray, tags: IntArray) -> BoolArray:
        return _among(keys_of(items, tags), self._given_keys)

    def has(self, items: IntArray, tags: IntArray) -> BoolArray:
        """Whether each item carries each tag now."""
        keys = keys_of(items, tags)
        return (_among(keys, self._given_keys) & ~_among(keys, self._absent)) | _among(keys, self._present)

    def denied(self, items: IntArray, tags: IntArray) -> BoolArray:
        """Whether a reviewer has said that each item should not carry each tag."""
        return _among(keys_of(items, tags), self._absent)

    def is_open(self, items: IntArray, tags: IntArray) -> BoolArray:
        keys = keys_of(items, tags)
        exists = self.may_lack[items] | _among(keys, self._given_keys)
        return exists & ~self.excluded[items] & ~_among(keys, self._closed)
