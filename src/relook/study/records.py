"""What is kept of each participant. The report needs nothing else, not even the images."""

from dataclasses import dataclass, field
from typing import Literal

from relook.study.design import Variant


@dataclass
class Mark:
    """One thing that a participant did to an image."""

    item: str
    how: Literal["click", "clear", "menu", "speech"]
    tag: str | None = None
    """The tag chosen or heard. None for speech that was not understood."""
    at_ms: float = 0.0
    """Time spent on the page until then."""


@dataclass
class PageRecord:
    items: list[str]
    marks: list[Mark] = field(default_factory=list)
    duration_ms: float | None = None
    """None until the page is finished."""
    gaze: dict[str, float] = field(default_factory=dict)
    """The relevance from gaze that the ranker was given."""
    rects: dict[str, list[float]] = field(default_factory=dict)
    """Where each image lay on the screen, if gaze was recorded: left, top, width, height."""

    def changes(self, given: str) -> dict[str, str | None]:
        """Each image that ended up marked as wrong, with its new tag if it got one."""
        changed: dict[str, str | None] = {}
        for mark in self.marks:
            if mark.how == "clear" or mark.tag == given:
                changed.pop(mark.item, None)
            else:
                changed[mark.item] = mark.tag or changed.get(mark.item)
        return changed


@dataclass
class Task:
    variant: Variant
    tag: str
    pool: dict[str, list[str]]
    """Each image's right tags. All are shown as `tag`."""
    pages: list[PageRecord] = field(default_factory=list)
    answers: dict[str, bool] | None = None

    @property
    def pages_done(self) -> int:
        return sum(page.duration_ms is not None for page in self.pages)


@dataclass
class Participant:
    number: int
    """From 1, in the order of enrolment, which sets the order of tasks."""
    name: str
    simulated: bool
    tasks: list[Task]
    trackers: list[str] = field(default_factory=list)
    """Each source of gaze that was used."""
