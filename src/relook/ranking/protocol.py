"""What the review loop asks of a ranker."""

from dataclasses import dataclass
from typing import Protocol

from scipy.sparse import csr_array

from relook.core.arrays import FloatArray, IntArray
from relook.core.evidence import Evidence, Feedback


@dataclass(frozen=True)
class Ranked:
    """Cards in the order to show them. A card asks "wrong?" if the item has the tag, else "missing?"."""

    items: IntArray
    tags: IntArray
    probabilities: FloatArray
    bundles: IntArray | None = None
    """Cards with the same number are near-duplicates. They are adjacent here, and belong on one page."""


class Ranker(Protocol):
    """Orders the open cards: those with no verdict that are neither skipped nor on an excluded item.

    Where every item came with one tag at most, only untagged items have "missing" cards.
    """

    def __init__(self, given: csr_array, evidence: Evidence, seed: int = 0) -> None:
        """`given` holds the tags that the items came with: boolean, shape (items, tags)."""

    def learn(self, feedback: Feedback) -> None:
        """Take in all verdicts so far, in place of the last call's. After an undo there are fewer."""

    def top(self, count: int, tag: int | None = None) -> Ranked:
        """The first `count` open cards, of one tag or of all. Fewer only if no more are left."""

    def probabilities(self, items: IntArray, tags: IntArray) -> FloatArray:
        """That each of these cards needs a change. They need not be open, and their tags may be new."""

    def suggest(self, items: IntArray, count: int) -> list[list[int]]:
        """For each item, up to `count` likely tags that it lacks now, best first."""
