"""Keeps two reviewers from being shown the same item."""

import time

from relook.core.cards import Page

ABANDONED_AFTER_S = 600.0


class Leases:
    """Each reviewer holds the items of the last page they were given."""

    def __init__(self) -> None:
        self._held: dict[str, tuple[float, frozenset[int]]] = {}

    def hold(self, reviewer: str, page: Page) -> None:
        self._held[reviewer] = time.monotonic(), frozenset(card.index for card in page.cards)

    def release(self, reviewer: str) -> None:
        self._held.pop(reviewer, None)

    def held_by_others(self, reviewer: str) -> set[int]:
        oldest = time.monotonic() - ABANDONED_AFTER_S
        holds = (items for name, (since, items) in self._held.items() if name != reviewer and since > oldest)
        return set().union(*holds)
