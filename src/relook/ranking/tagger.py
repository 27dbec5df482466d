"""The automatic tagger: tags for untagged items, from the tags' names and from the items already tagged."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from relook.core.arrays import FloatArray, IntArray
from relook.core.errors import RelookError
from relook.core.evidence import Evidence
from relook.ranking.beliefs import NAME_UNIT, Beliefs
from relook.ranking.experts import Expert, Experts
from relook.ranking.one_tag import OneTag
from relook.ranking.several_tags import SeveralTags

STANDS_OUT = 3.5
"""With no example to go by, a name that leads the others by this many log-odds is as likely right as not."""
ENOUGH_EXAMPLES = 3


def tag_chances(given: csr_array, evidence: Evidence, several: bool) -> csr_array:
    """For the untagged items that have features, each likely tag's chance. Shape (items, tags)."""
    items = np.flatnonzero(evidence.looks.ready) if evidence.looks else np.empty(0, int)
    if not len(items):
        return csr_array(given.shape, dtype=np.float32)
    several = several or given.shape[1] == 1
    experts = Experts(given, evidence, items, not several, untagged_teach=False)
    if not experts.tagged.any() and not experts.named.any():
        raise RelookError(
            "With no tagged image to learn from, tags need an image-text model to read their names."
        )
    beliefs = (SeveralTags if several else OneTag)(experts)
    chances, pairs = beliefs.guesses(), beliefs.pairs
    if Expert.NAME in beliefs.names:
        chances = _with_bare_names(beliefs, chances, several)
    asked = ~pairs.by_row(experts.tagged)
    return csr_array((chances[asked], (items[pairs.rows[asked]], pairs.tags[asked])), given.shape)


def _with_bare_names(beliefs: Beliefs, chances: FloatArray, several: bool) -> FloatArray:
    """Tags with too few examples go by their names."""
    pairs, experts = beliefs.pairs, beliefs.experts
    bare = np.bincount(experts.given.indices, minlength=pairs.shape[1]) < (ENOUGH_EXAMPLES if several else 1)
    if not bare.any():
        return chances
    odds = NAME_UNIT * experts.fixed()[Expert.NAME](pairs)
    by_name = expit(odds - STANDS_OUT) if several else pairs.softmax(odds)
    is_bare = bare[pairs.tags]
    if not several:
        left = 1 - pairs.sums(by_name * is_bare)
        chances = chances * pairs.by_row(left / np.maximum(pairs.sums(chances * ~is_bare), 1e-20))
    return np.where(is_bare, by_name, chances)


def tag_items(given: csr_array, evidence: Evidence, several: bool | None = None) -> csr_array:
    """Boolean, shape (items, tags). By default an item may get `several` tags only if some item has."""
    if several is None:
        several = bool(np.diff(given.indptr).max(initial=0) > 1)
    chances = tag_chances(given, evidence, several)
    if several:
        return csr_array(chances >= 0.5)
    items: IntArray = np.flatnonzero(np.diff(chances.indptr))
    return csr_array((np.ones(len(items), bool), (items, chances.argmax(axis=1)[items])), given.shape)
