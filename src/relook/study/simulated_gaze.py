"""Simulated gaze on pages of cards: real people's looks at pictures, seen through an imperfect tracker.

Nothing here consults the relevance model or the rules for what counts as seen. The samples go through the
same `Watcher` as a real tracker's.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self, TypeAlias

import numpy as np

from relook.core.arrays import FloatArray
from relook.core.cards import Page
from relook.gaze.features import USUAL_FIXATION_MS
from relook.gaze.live import Check, Dot, Layout, SampleBuffer, Screen, Verdict, Watcher
from relook.gaze.relevance import RelevanceModel
from relook.gaze.samples import Samples
from relook.gaze.viewings import read_viewings

Fault: TypeAlias = Literal["lost", "frozen", "noise", "elsewhere", "shifted"]
"""No eyes found; a stuck position; random positions; lifelike gaze in the wrong places; a 6 degree offset."""

SCREEN = Screen(1920, 1080)
DEGREE = SCREEN.pixels_per_degree
CARD_AREA = (380.0, 60.0, 1140.0, 900.0)
"""24 cards are then about 4 by 5 degrees each, as on the real page."""
_GAP_PX = 12
_SAMPLE_MS = 1000 / 60
_SACCADE_MS = 40
# An ordinary remote tracker, and an ordinary hand. Each is a standard deviation on each axis, in degrees.
_OFFSET, _DRIFT_A_PAGE, _FIXATION_ERROR, _NOISE, _CLICK_AIM = 0.7, 0.05, 0.4, 0.15, 1.2
_BLINK_CHANCE, _BLINK_MS = 0.07, 150


@dataclass(frozen=True)
class Looks:
    """How people looked at pictures: for each, the length of every fixation on it, in ms."""

    passed: list[FloatArray]
    chosen: list[FloatArray]
    places: FloatArray
    """Where fixations fell, in fractions of the picture's size. Shape (fixations, 2)."""

    @classmethod
    def recorded(cls, folder: Path) -> Self:
        """From a study's `fixations.csv` and `items.csv`, as `relook gaze train` takes them."""
        passed: list[FloatArray] = []
        chosen: list[FloatArray] = []
        places = []
        for viewing in read_viewings(folder / "fixations.csv", folder / "items.csv", labelled=True):
            fixations, on = viewing.fixations, viewing.fixation_items
            lengths_ms = np.nan_to_num(fixations.duration_ms, nan=USUAL_FIXATION_MS)
            for item in np.unique(on[on >= 0]):
                was_chosen = viewing.relevant is not None and viewing.relevant[item]
                (chosen if was_chosen else passed).append(lengths_ms[on == item])
            rects = viewing.rects[on[on >= 0]]
            places.append(
                (np.column_stack([fixations.x, fixations.y])[on >= 0] - rects[:, :2]) / rects[:, 2:]
            )
        known = np.concatenate(places)
        known = known[np.isfinite(known).all(axis=1)]
        return cls(passed, chosen, known if len(known) else cls.typical().places)

    @classmethod
    def typical(cls) -> Self:
        """Made-up looks of ordinary lengths, for when no recording is at hand."""
        rng = np.random.default_rng(0)

        def looks(further: float) -> list[FloatArray]:
            return [rng.lognormal(math.log(230), 0.4, 1 + rng.poisson(further)) for _ in range(500)]

        return cls(looks(0.7), looks(2.5), rng.beta(3, 3, (2000, 2)))


def grid(cards: int) -> FloatArray:
    """Cards as the page lays them out. Shape (cards, 4)."""
    left, top, width, height = CARD_AREA
    rows = max(1, round(math.sqrt(cards * height / width)))
    columns = math.ceil(cards / rows)
    cell = np.array([width / columns, height / rows])
    corners = np.column_stack([np.arange(cards) % columns, np.arange(cards) // columns]) * cell + (left, top)
    return np.column_stack([corners, np.tile(cell - _GAP_PX, (cards, 1))])


class SimulatedEyes:
    """A simulated reviewer's gaze and clicks. Set `fault` at any time to break the tracker."""

    clicks = True
    """Otherwise they make their changes by key."""

    def __init__(
        self,
        looks: Looks,
        seed: int = 0,
        fault: Fault | None = None,
        relevance: RelevanceModel | None = None,
    ):
        """The reviewer begins with the dots check, as the page asks."""
        self.fault = fault
        self.watcher = Watcher(SampleBuffer(2**16), relevance)
        self.now_ms = 0.0
        self._looks = looks
        self._rng = np.random.default_rng(seed)
        self._offset = self._jitter(_OFFSET)
        self._last = np.zeros(2)
        self.check_dots()

    def check_dots(self) -> Check:
        dots = []
        for place in np.array([(x, y) for y in (0.12, 0.5, 0.88) for x in (0.08, 0.5, 0.92)]) * SCREEN:
            start_ms = self.now_ms
            self._fixate(place, 1100)
            dots.append(Dot(place[0], place[1], start_ms, self.now_ms))
        return self.watcher.check_dots(dots)

    def view(self, page: Page, changed: Collection[str] = (), overlooked: Collection[str] = ()) -> Verdict:
        """Look at each card in turn but those `overlooked`, and click on those `changed`."""
        items = [card.item for card in page.cards]
        rects = grid(len(items))
        self._offset += self._jitter(_DRIFT_A_PAGE)
        self.watcher.show(page.id, items, Layout(self.now_ms, rects, (0, 0, *SCREEN)))
        for item, rect in zip(items, rects, strict=True):
            if item in overlooked:
                continue
            pool = self._looks.chosen if item in changed else self._looks.passed
            for length_ms in pool[self._rng.integers(len(pool))]:
                place = rect[:2] + rect[2:] * self._rng.choice(self._looks.places)
                self._fixate(place, length_ms)
            if item in changed and self.clicks:
                x, y = np.clip(place + self._jitter(_CLICK_AIM), rect[:2], rect[:2] + rect[2:])
                self.watcher.click(self.now_ms, x, y)
        return self.watcher.verdict(page.id, self.now_ms, changed)

    def _jitter(self, deviation_deg: float, count: int | None = None) -> FloatArray:
        return self._rng.normal(0, deviation_deg * DEGREE, 2 if count is None else (count, 2))

    def _fixate(self, place: FloatArray, length_ms: float) -> None:
        """Move the eyes to `place`, hold them there, and record what the tracker makes of it."""
        if self.fault == "elsewhere":
            place = self._rng.uniform(0, SCREEN)
        elif self.fault == "shifted":
            place = place + np.array([4.8, 3.6]) * DEGREE
        place = place + self._offset + self._jitter(_FIXATION_ERROR)
        blink_ms = _BLINK_MS if self._rng.random() < _BLINK_CHANCE else 0
        since_ms = np.arange(_SAMPLE_MS, blink_ms + _SACCADE_MS + length_ms, _SAMPLE_MS)
        way = np.minimum(since_ms / _SACCADE_MS, 1)[:, None]
        points = self._last + way * (place - self._last) + self._jitter(_NOISE, len(since_ms))
        points[since_ms < blink_ms] = np.nan
        if self.fault == "noise":
            points = self._rng.uniform(0, SCREEN, points.shape)
        elif self.fault in ("frozen", "lost"):
            place = self._last
            points[:] = place if self.fault == "frozen" else np.nan
        self.watcher.buffer.add(Samples.of(self.now_ms + since_ms, *points.T))
        self._last = place
        self.now_ms += float(since_ms[-1])
