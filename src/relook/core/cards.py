"""What a reviewer is shown."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from relook.core.collection import Box

Problem: TypeAlias = Literal["wrong", "missing"]


@dataclass(frozen=True)
class Card:
    """One question about one item: is this tag wrong, or is it missing?"""

    item: str
    file: str
    box: Box | None
    tag: str
    problem: Problem
    tags: list[str]
    """The item's tags now."""
    suggestions: list[str]
    """Likely right tags, best first."""
    probability: float
    """That this card needs a change."""
    index: int
    """The item's place in the collection."""
    machine_tagged: bool = False
    """The tag came from Relook's own tagger, and nobody has confirmed it."""
    second_look: bool = False
    """It was stared at and then passed, so it is asked once more."""
    bundle: int | None = None
    """Cards with the same number show nearly the same picture."""


@dataclass(frozen=True)
class Group:
    """Cards that share a question."""

    tag: str
    problem: Problem
    cards: list[Card]


@dataclass(frozen=True)
class Page:
    """The cards shown together. An item appears at most once."""

    id: str
    cards: list[Card]
    """In the queue's order."""
    as_of: int
    """The place in the log that the page was drawn at. Later decisions on its items make it stale."""
    audit: bool = False

    @property
    def groups(self) -> list[Group]:
        """In the order of their first cards."""
        groups: dict[tuple[str, Problem], Group] = {}
        for card in self.cards:
            groups.setdefault((card.tag, card.problem), Group(card.tag, card.problem, [])).cards.append(card)
        return list(groups.values())


@dataclass(frozen=True)
class ErrorsLeft:
    """How many errors remain: an estimate, and a 90% interval."""

    estimate: float
    low: int
    high: int
