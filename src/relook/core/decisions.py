"""What the log holds. Its stored form is fixed by the format version: see `relook.store`."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

Answer: TypeAlias = Literal[
    "confirmed",
    "changed",
    "skipped",
    "excluded",
    "second look",  # Stared at and then passed: the card is asked once more.
    "renamed",
    "machine",  # Relook's own tagger gave the tags.
    "restored",  # An undo, where the source already holds the change that it takes back.
]
Kind: TypeAlias = Literal["page", "audit", "edit", "rename", "tagging", "undo"]


class Content(NamedTuple):
    """How a decision finds its image again after a move."""

    file: str
    key: str
    size_bytes: int
    twins: tuple[str, ...] | None
    """Other files with the same bytes, which are copies and not this image. None if not looked for."""


class Decision(NamedTuple):
    """What happened to one item."""

    item: str
    answer: Answer
    tag: str | None
    """The tag that the card asked about, if there was a card."""
    before: tuple[str, ...]
    after: tuple[str, ...]
    source: tuple[str, ...]
    """The item's tags in the user's own files at the time. A later difference shows a conflict."""
    content: Content | None = None
    gaze: float | None = None

    @property
    def changes_tags(self) -> bool:
        return set(self.before) != set(self.after)


@dataclass(frozen=True)
class Action:
    """Decisions that are saved, and undone, together."""

    kind: Kind
    reviewer: str
    decisions: tuple[Decision, ...] = ()
    page: str | None = None
    undoes: int | None = None
    renamed: dict[str, str] = field(default_factory=dict)
    open_cards: int | None = None
    """In an audit, how many cards the page was drawn from."""
    id: int = 0
    """The place in the log, from 1."""
    at: str = ""
    """When it was saved, in ISO 8601."""
