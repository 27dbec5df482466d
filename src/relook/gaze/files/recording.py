"""What a tracker's file holds, whatever its format."""

import math
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, TypeAlias

from relook.core.errors import RelookError
from relook.gaze.fixations import PIXELS_PER_DEGREE, detect_fixations
from relook.gaze.samples import Fixations, Samples

Size: TypeAlias = tuple[int, int]
"""Width and height in pixels."""
_WIDEST = 1e6


class Placement(NamedTuple):
    """Where an image lay on the screen: its top left corner or its centre, and its size if it was scaled."""

    x: float
    y: float
    width: float | None = None
    height: float | None = None
    centred: bool = False

    @property
    def is_real(self) -> bool:
        """Whether any screen could have shown an image there."""
        sizes = (size for size in (self.width, self.height) if size is not None)
        return abs(self.x) < _WIDEST and abs(self.y) < _WIDEST and all(1 <= size < _WIDEST for size in sizes)


class Stimulus(NamedTuple):
    """An image that the file says was shown."""

    name: str
    placement: Placement | None = None
    from_ms: float = -math.inf
    until_ms: float = math.inf


@dataclass(frozen=True)
class Trial:
    """A stretch of one person's gaze on one clock, in time order and in screen pixels."""

    name: str
    samples: Samples
    fixations: Fixations | None = None
    """The tracker's own, if the file is a fixation report. It then has no samples."""
    observer: str = ""
    stimuli: tuple[Stimulus, ...] = ()


@dataclass(frozen=True)
class Recording:
    format: str
    trials: list[Trial]
    screen: Size | None = None
    pixels_per_degree: float | None = None
    on_screen: bool = True
    """False if positions are in another picture, such as a head-worn camera's."""
    notes: list[str] = field(default_factory=list)
    """What the user should know of these positions."""

    @property
    def is_report(self) -> bool:
        return any(trial.fixations is not None for trial in self.trials)

    def fixations(self, trial: Trial, pixels_per_degree: float | None = None) -> Fixations:
        """A report's own fixations, or else those detected in the trial's samples."""
        if trial.fixations is not None:
            return trial.fixations
        return detect_fixations(
            trial.samples, pixels_per_degree or self.pixels_per_degree or PIXELS_PER_DEGREE
        )


def named_apart(trials: list[Trial]) -> list[Trial]:
    """Give each trial a name of its own: its number if it has none, and `name#2` for a repeat."""
    names = [trial.name or str(number) for number, trial in enumerate(trials, 1)]
    pairs = set(zip(names, (trial.observer for trial in trials), strict=True))
    if len(pairs) > len(set(names)):
        names = [f"{trial.observer}/{name}" for trial, name in zip(trials, names, strict=True)]
    seen: Counter[str] = Counter()
    renamed = []
    for trial, name in zip(trials, names, strict=True):
        seen[name] += 1
        renamed.append(replace(trial, name=name if seen[name] == 1 else f"{name}#{seen[name]}"))
    return renamed


def needed_screen(path: Path, screen: Size | None, why: str) -> Size:
    if screen is None:
        raise RelookError(f"{path}: {why}. Pass the screen's size in pixels, such as --screen 1920x1080.")
    return screen
