"""A simulated reviewer, who knows the right tags and works through the same loop as a person."""

import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from relook import formats
from relook.core.cards import Card, Page
from relook.core.errors import RelookError
from relook.review.loop import Review
from relook.review.project import Project

GOAL = 0.9
"""Wasted looks are counted until this share of the errors is fixed."""


@dataclass(frozen=True)
class Truth:
    tags: Mapping[str, Sequence[str]]
    difficult: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Tags that count as neither right nor wrong on an item."""


def read_truth(path: Path) -> Truth:
    """Read right tags in any format. A table may also have a column `difficult`."""
    right = formats.read(path, formats.ReadOptions(need_images=False))
    tags = dict(zip(right.items, right.tags, strict=True))
    try:
        hard = formats.read(
            path, formats.ReadOptions(need_images=False, tags_column="difficult", tag_separator=";")
        )
    except RelookError:  # The file has just been read, so it is only that column that it lacks.
        return Truth(tags)
    return Truth(tags, dict(zip(hard.items, hard.tags, strict=True)) if hard.tags != right.tags else {})


@dataclass
class Outcome:
    errors: int
    """How many there were at the start."""
    cards_seen: int = 0
    errors_fixed: int = 0
    errors_made: int = 0
    """Right tags that the reviewer's slips made wrong."""
    wasted_looks: int | None = None
    """Cards that needed no change, before 90% of the errors were fixed. None if that was never reached."""
    curve: list[int] = field(default_factory=list)
    """Errors fixed after each card."""


class SimulatedReviewer:
    """Answers only what a card asks. Where each item has one tag, they also supply the right one."""

    def __init__(self, project: Project, truth: Truth, slip: float = 0.0, seed: int = 0) -> None:
        """On a share `slip` of the cards, they pass an error or change a tag that was right."""
        given = project.tags()
        if unknown := [item for item in given if item not in truth.tags]:
            raise RelookError(f'The right tags do not cover "{unknown[0]}" ({len(unknown):,} items in all).')
        self._truth, self._slip, self._random = truth, slip, random.Random(seed)
        self.one_tag = all(len(tags) <= 1 and len(truth.tags[item]) <= 1 for item, tags in given.items())
        self.outcome = Outcome(sum(self.errors(item, tags) for item, tags in given.items()))
        self._wasted = 0
        if not self.outcome.errors:
            self.outcome.wasted_looks = 0

    def errors(self, item: str, tags: Sequence[str]) -> int:
        off = (
            set(tags)
            .symmetric_difference(self._truth.tags[item])
            .difference(self._truth.difficult.get(item, ()))
        )
        return min(len(off), 1) if self.one_tag else len(off)

    def answer(self, page: Page) -> tuple[dict[str, list[str]], list[str]]:
        """The changes and the skipped items for a page. Adds the page to `outcome`."""
        changes, skipped, outcome = {}, [], self.outcome
        for card in page.cards:
            if card.tag in self._truth.difficult.get(card.item, ()):
                skipped.append(card.item)
            else:
                right = self.corrected(card)
                self._wasted += right == card.tags
                tags = self._slipped(card, right) if self._random.random() < self._slip else right
                gain = self.errors(card.item, card.tags) - self.errors(card.item, tags)
                outcome.errors_fixed += max(gain, 0)
                outcome.errors_made += max(-gain, 0)
                if tags != card.tags:
                    changes[card.item] = tags
            outcome.cards_seen += 1
            outcome.curve.append(outcome.errors_fixed)
            if outcome.wasted_looks is None and outcome.errors_fixed >= math.ceil(
                GOAL * outcome.errors - 1e-9
            ):
                outcome.wasted_looks = self._wasted
        return changes, skipped

    def corrected(self, card: Card) -> list[str]:
        """The item's tags once the card is rightly answered."""
        right = self._truth.tags[card.item]
        if (card.tag in right) == (card.problem == "wrong") and not (self.one_tag and not card.tags):
            return card.tags
        return list(right) if self.one_tag else _toggled(card)

    def _slipped(self, card: Card, right: list[str]) -> list[str]:
        if right != card.tags:
            return card.tags
        return card.suggestions[:1] if self.one_tag else _toggled(card)


def _toggled(card: Card) -> list[str]:
    return (
        [tag for tag in card.tags if tag != card.tag] if card.problem == "wrong" else [*card.tags, card.tag]
    )


def simulate(review: Review, reviewer: SimulatedReviewer, pages: int | None = None) -> Outcome:
    """Review until 90% of the errors are fixed or, if given, for that many `pages`."""
    turned = 0
    while turned != pages and (pages is not None or reviewer.outcome.wasted_looks is None):
        page = review.next_page()
        if page is None:
            break
        review.submit(page, *reviewer.answer(page))
        turned += 1
    return reviewer.outcome
