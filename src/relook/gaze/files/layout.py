"""How a tabular tracker format is described. `layouts` holds the descriptions, and `tabular` reads by them.

A column is given as its known names, joined by `|`. Case, spaces and punctuation do not count.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

MS, SECONDS, MICROSECONDS, NANOSECONDS = 1.0, 1e3, 1e-3, 1e-6
BY_RATE = 0.0
"""The export does not say which unit it was given, so the sampling rate must tell."""


class Check(NamedTuple):
    """What a cell must be: text that matches `pattern` in any case, or a number `at_least` so large."""

    column: str
    pattern: str = "1|1[.,]0+|true|valid|yes"
    at_least: float | None = None


class Point(NamedTuple):
    """One eye's position, or both eyes'. Without `y`, the cell holds the pair as text."""

    x: str
    y: str | None
    valid: tuple[Check, ...] = ()
    """Any one of these is enough."""


@dataclass(frozen=True)
class Layout:
    name: str
    time: Mapping[str, float]
    """Columns that may hold the time, best first, each with its unit in ms. For fixations, their start."""
    points: tuple[tuple[Point, ...], ...]
    """Ways to get the position, best first. The points of one way are averaged."""
    needs: str = ""
    """A further column that tells this format from a similar one."""
    unit: Literal["pixels", "fractions", "either"] = "pixels"
    from_bottom: bool = False
    picture: str = ""
    """What positions are measured in, if not a screen."""
    rows: tuple[Check, ...] = ()
    """Tells gaze from other rows. The first whose column is there decides."""
    valid: tuple[Check, ...] = ()
    """A row that fails any of these is lost."""
    pupils: tuple[tuple[str, Check | None], ...] = ()
    trial: str = ""
    observer: str = "participant name|participant|observer|subject"
    image: str = ""
    announced: bool = False
    """Message rows name the image shown from then on."""
    placement: tuple[str, ...] = ()
    """The image's left, top, width and height on the screen."""
    screen: tuple[str, ...] = ()
    """The screen's width and height, or one column that holds both."""

    end: Mapping[str, float] = field(default_factory=dict)
    duration: Mapping[str, float] = field(default_factory=dict)
    """A fixation report has one of `end` and `duration`."""
    number: str = ""
    """A fixation's number, where a report repeats each over several rows."""
    distinct: str = ""
    """A column that differs in every row of a report, and not in the samples that share its header."""
    eye: str = ""
    """Where a report lists each eye's fixations, the eye with more is kept."""
