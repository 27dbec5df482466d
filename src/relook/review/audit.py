"""A random sample of the tags that nobody has checked, and the bound that it gives."""

from dataclasses import dataclass

import numpy as np

from relook.core.arrays import IntArray
from relook.ranking.audit import audit_bound
from relook.review.queue import SECOND_LOOK, SKIPPED, Queue

CONFIDENCE = 0.95


@dataclass(frozen=True)
class AuditBound:
    """With this confidence, at most `wrong_at_most` of the collection's `tags` are still wrong."""

    sampled: int
    found: int
    wrong_at_most: int
    tags: int
    confidence: float = CONFIDENCE

    @property
    def rate(self) -> float:
        return self.wrong_at_most / max(self.tags, 1)

    def __str__(self) -> str:
        percent = np.floor(self.rate * 1000 + 1) / 10
        share = f"under {percent:g}% of tags are wrong" if self.wrong_at_most else "no tag is wrong"
        sample = f"{self.found:,} found in {self.sampled:,} sampled"
        return f"With {self.confidence:.0%} confidence, {share} ({sample})."


def unchecked(queue: Queue, seed: int) -> tuple[IntArray, IntArray]:
    """The item and tag of each open "wrong" card, in an order that the seed fixes."""
    feedback = queue.feedback()
    items, tags = queue.given.nonzero()
    order = np.random.default_rng(seed).permutation(len(items))
    items, tags = items[order].astype(np.int64), tags[order]
    width = len(queue.vocabulary)
    closed = np.concatenate([np.column_stack([feedback.items, feedback.tags]), feedback.skipped]) @ np.array(
        [width, 1]
    )
    is_open = ~np.isin(items * width + tags, closed) & ~np.isin(items, feedback.excluded)
    return items[is_open], tags[is_open]


def bound(queue: Queue, tags_now: int) -> AuditBound | None:
    """None before any audit. A card passed over as unsure counts as wrong, so the bound needs no luck."""
    audits = [
        action for action in queue.ledger.standing.values() if action.kind == "audit" and action.decisions
    ]
    if not audits:
        return None
    sample = [decision for action in audits for decision in action.decisions]
    found = sum(d.answer != "confirmed" and not (d.answer == "changed" and d.tag in d.after) for d in sample)
    # The pool only shrinks, unless images were added since: then the larger pool is the safe one.
    pool = max(max(action.open_cards or 0 for action in audits), len(unchecked(queue, 0)[0]) + len(sample))
    unsure = len(queue.rows_of_kind(SKIPPED, SECOND_LOOK))
    return AuditBound(
        len(sample), found, audit_bound(pool, len(sample), found, CONFIDENCE) + unsure, tags_now
    )
