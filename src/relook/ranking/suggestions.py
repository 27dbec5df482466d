"""The tags that an item likely deserves: in the experts' opinion, and as reviewers fixed its look-alikes."""

import numpy as np
from scipy.special import expit, softmax

from relook.core.arrays import FloatArray, IntArray
from relook.ranking.judge import Judge
from relook.ranking.one_tag import OneTag

RECENT_FIXES = 1000
SHARPNESS = 8.0
KNOWN_TAG_VOTE = 0.03
NEW_TAG_VOTE = 2.0
"""What a fix on a near neighbour counts for beside the experts, who cannot vote for a tag that is new."""


def merits(judge: Judge, rows: IntArray, fixed: IntArray, added: IntArray, width: int) -> FloatArray:
    """Shape (rows, width). The `fixed` rows were given the tags `added`, oldest first."""
    beliefs, pairs = judge.beliefs, judge.beliefs.pairs
    out = np.zeros((len(rows), width), np.float32)
    for merit, row in zip(out, rows, strict=True):
        others = pairs.starts[row] + np.flatnonzero(~pairs.given[pairs.starts[row] : pairs.starts[row + 1]])
        if len(others):
            odds = beliefs.trust @ judge.opinions[:, others]
            merit[pairs.tags[others]] = softmax(odds) if isinstance(beliefs, OneTag) else expit(odds)
    fixed, added, vectors = fixed[-RECENT_FIXES:], added[-RECENT_FIXES:], beliefs.experts.vectors
    usual = beliefs.experts.neighbours.crowding[rows]
    votes = np.exp(SHARPNESS * np.minimum(vectors[fixed] @ vectors[rows].T - usual, 0.3))
    np.add.at(out.T, added, votes * np.where(added < pairs.shape[1], KNOWN_TAG_VOTE, NEW_TAG_VOTE)[:, None])
    return out
