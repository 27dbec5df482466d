"""The tags that an item likely deserves: in the experts' opinion, and as reviewers fixed its look-alikes."""

import numpy as np
from scipy.special import expit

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
    lengths = pairs.starts[rows + 1] - pairs.starts[rows]
    owners = np.repeat(np.arange(len(rows)), lengths)
    at = np.arange(len(owners)) + (pairs.starts[rows + 1] - np.cumsum(lengths))[owners]
    owners, at = owners[~pairs.given[at]], at[~pairs.given[at]]
    odds = beliefs.trust @ judge.opinions[:, at]
    if isinstance(beliefs, OneTag):
        powers = np.exp(np.clip(odds, -500, 500), dtype=float)
        out[owners, pairs.tags[at]] = powers / np.bincount(owners, powers)[owners]
    else:
        out[owners, pairs.tags[at]] = expit(odds)
    fixed, added, vectors = fixed[-RECENT_FIXES:], added[-RECENT_FIXES:], beliefs.experts.vectors
    usual = beliefs.experts.neighbours.crowding[rows]
    votes = np.exp(SHARPNESS * np.minimum(vectors[fixed] @ vectors[rows].T - usual, 0.3))
    np.add.at(out.T, added, votes * np.where(added < pairs.shape[1], KNOWN_TAG_VOTE, NEW_TAG_VOTE)[:, None])
    return out
