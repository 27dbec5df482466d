"""Follows one reviewer's gaze over pages of cards. The page, the study and the simulation all use this."""

import math
from collections import deque
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from relook.core.arrays import FloatArray
from relook.gaze.features import gaze_features
from relook.gaze.fixations import detect_fixations
from relook.gaze.live import attention
from relook.gaze.live.buffer import SampleBuffer
from relook.gaze.live.calibration import Check, Correction, Dot, check_dots
from relook.gaze.live.health import Health
from relook.gaze.live.layout import Layout, steady
from relook.gaze.live.screen import Screen
from relook.gaze.relevance import RelevanceModel
from relook.gaze.samples import Fixations, Samples

_PAGES_KEPT = 32
_LAYOUTS_KEPT = 3_000
"""Over two minutes of unbroken scrolling on one page."""
_MOST_SAMPLES = 60_000
"""A longer page is thinned, so that saving it is never slow."""
_BEFORE_CLICK_MS = 500
_ARRIVAL_MS = 300
"""A click is judged this much later, when the gaze before it has come in."""
_PARKED_DEG = 2.0


class Verdict(NamedTuple):
    """What gaze adds to a page's answers, named as `Review.submit` takes it."""

    unseen: list[Any]
    second_look: list[Any]
    gaze: dict[Any, float]


class Recording(NamedTuple):
    """A page's gaze, corrected, as if its cards had lain at `rects` throughout."""

    items: list[Any]
    rects: FloatArray
    samples: Samples
    fixations: Fixations
    watched: bool
    """The tracker saw the eyes for nearly all of the time."""


@dataclass(eq=False)
class _Viewing:
    page_id: str
    items: list[Any]
    layouts: deque[Layout] = field(default_factory=lambda: deque(maxlen=_LAYOUTS_KEPT))
    answered: set[Any] | None = None
    """Once the page is saved, the items that were not sent back."""


class Watcher:
    """Is told where cards lay and where clicks fell, and answers from the samples in `buffer`.

    Times are on the buffer's clock, and positions are screen pixels. Any thread may ask for a `recording`;
    the rest is for one thread at a time.
    """

    def __init__(self, buffer: SampleBuffer, relevance: RelevanceModel | None = None, stand_in: bool = False):
        """A `stand_in` is the pointer, which needs no check and cannot drift."""
        self.buffer = buffer
        self.relevance = relevance or RelevanceModel()
        self.stand_in = stand_in
        self.screen = Screen()
        self.health = Health(True, 0) if stand_in else Health()
        self.check: Check | None = None
        self._correction = Correction()
        self._viewings: deque[_Viewing] = deque(maxlen=_PAGES_KEPT)
        self._clicks: deque[tuple[float, float, float]] = deque(maxlen=100)
        self._last_click = (math.inf, math.inf)

    def show(self, page_id: str, items: Sequence[Hashable], layout: Layout) -> None:
        """Note that a page has appeared or moved. One that returns, as after a reload, is resumed."""
        viewing = self._find(page_id)
        if viewing is None or viewing.items != list(items):
            viewing = _Viewing(page_id, list(items))
        if not self._viewings or self._viewings[-1] is not viewing:
            self.hide(layout.t_ms)
            if viewing in self._viewings:
                self._viewings.remove(viewing)
            self._viewings.append(viewing)
        self._add_layout(layout)

    def hide(self, t_ms: float) -> None:
        """Note that no page can be seen any more."""
        if self._viewings and (last := self._viewings[-1].layouts[-1]).view is not None:
            self._add_layout(Layout(t_ms, last.rects, None))

    def click(self, t_ms: float, x: float, y: float) -> None:
        # Nobody needs to look at a button that the pointer is already on.
        if not self.stand_in and math.dist((x, y), self._last_click) > _PARKED_DEG * self._degree:
            self._clicks.append((t_ms, x, y))
        self._last_click = x, y

    def judge_clicks(self, now_ms: float = math.inf) -> None:
        """Learn from the clicks whose gaze has arrived by now."""
        while self._clicks and self._clicks[0][0] + _ARRIVAL_MS <= now_ms:
            t_ms, x, y = self._clicks.popleft()
            samples = self._corrected(t_ms - _BEFORE_CLICK_MS, t_ms)
            if len(samples) > 2 and samples.valid.mean() > 0.5:
                fixations = detect_fixations(samples, self._degree)
                self.health.click(np.column_stack([fixations.x - x, fixations.y - y]) / self._degree)

    def point(self, now_ms: float) -> tuple[float, float] | None:
        """Where the reviewer is looking."""
        if self.buffer.newest_ms < now_ms - _ARRIVAL_MS:
            return None
        samples = self._corrected(self.buffer.newest_ms - 60, math.inf)
        samples = samples[samples.valid]
        return (float(np.median(samples.x)), float(np.median(samples.y))) if len(samples) else None

    def looked_at(self, onset_ms: float) -> Any:
        """The item on this page that speech begun at `onset_ms` is about, or None."""
        if not self._viewings or self.health.standing in ("doubtful", "failed"):
            return None
        viewing = self._viewings[-1]
        first_ms, _, last_ms = attention.SPEECH_WINDOW_MS
        rects = viewing.layouts[-1].rects
        samples = self._corrected(onset_ms + first_ms, onset_ms + last_ms)
        card = attention.spoken_to(
            steady(samples, list(viewing.layouts), rects), rects, onset_ms, self._degree
        )
        return None if card is None else viewing.items[card]

    def recording(self, page_id: str, now_ms: float | None = None) -> Recording | None:
        """The gaze on one of the last few pages, up to `now_ms` or the newest sample."""
        viewing = self._find(page_id)
        if viewing is None or not viewing.layouts:
            return None
        layouts, last = list(viewing.layouts), viewing.layouts[-1]
        end_ms = last.t_ms if last.view is None else max(last.t_ms, now_ms or self.buffer.newest_ms)
        samples = self._corrected(layouts[0].t_ms, end_ms)
        watched = len(layouts) < _LAYOUTS_KEPT and attention.was_watched(samples, layouts, end_ms)
        samples = steady(samples, layouts, last.rects)
        return Recording(viewing.items, last.rects, samples, detect_fixations(samples, self._degree), watched)

    def verdict(
        self, page_id: str, now_ms: float, changed: Collection[Any] = (), set_aside: Collection[Any] = ()
    ) -> Verdict:
        """What gaze says of the page being saved. It says nothing unless the tracker is trusted."""
        self.judge_clicks()
        viewing, verdict = self._find(page_id), Verdict([], [], {})
        seen = self.recording(page_id, now_ms) if self.health.standing == "trusted" else None
        if viewing and seen and seen.watched:
            verdict = self._judge(viewing, seen, changed, set_aside)
        if viewing:
            viewing.answered = set(viewing.items) - set(verdict.unseen)
        return verdict

    def _judge(
        self, viewing: _Viewing, seen: Recording, changed: Collection[Any], set_aside: Collection[Any]
    ) -> Verdict:
        shares = attention.card_shares(seen.fixations, seen.rects, self.health.error_deg * self._degree)
        is_changed = np.array([item in changed for item in seen.items])
        is_passed = ~is_changed & np.array([item not in set_aside for item in seen.items])
        # An undo shows cards again that were looked at the first time.
        undone = any(
            one is not viewing and one.answered and one.answered.issuperset(seen.items)
            for one in self._viewings
        )
        is_unseen = attention.unseen(shares) & is_passed & (not undone)
        features = gaze_features(seen.fixations, seen.rects, seen.samples)
        relevance = self.health.trust * self.relevance.predict(features)
        if viewing.answered is None and not undone:
            self.relevance.learn(features, is_changed)
            if not self.stand_in:
                self.health.page(~attention.unseen(shares), is_changed)
                # Without this, a tracker that failed where nothing is changed would send cards back for ever.
                if is_unseen.mean() > 0.5:
                    self.health.observe(False)
        if self.health.standing != "trusted":
            return Verdict([], [], {})
        is_stared_at = attention.stared_at(shares, seen.fixations) & is_passed
        return Verdict(
            [seen.items[card] for card in np.flatnonzero(is_unseen)],
            [seen.items[card] for card in np.flatnonzero(is_stared_at)],
            {seen.items[card]: float(relevance[card]) for card in np.flatnonzero(~is_unseen)},
        )

    def check_dots(self, dots: Sequence[Dot]) -> Check:
        """Judge the tracker afresh, and correct it if it passes."""
        samples = self.buffer.between(dots[0].start_ms, dots[-1].end_ms)
        return self._checked(*check_dots(dots, samples, self._degree))

    def check_shift(self, check: Check, dx: float, dy: float) -> Check:
        """Take the result of another kind of check, which found corrected gaze to be off by (dx, dy)."""
        return self._checked(check, self._full_correction().moved(-dx, -dy) if check.passed else None)

    def _checked(self, check: Check, correction: Correction | None) -> Check:
        self.check = check
        if not self.stand_in:
            self._correction = correction or self._correction
            # The median distance of a round Gaussian error is 1.18 standard deviations.
            error_deg = (check.error_deg or 0) / 1.18
            # Photos show how far off a tracker is, but not how widely it scatters.
            self.health = (
                Health(True, error_deg) if check.passed and check.by == "dots" else Health(check.passed)
            )
            self._clicks.clear()
        return check

    @property
    def _degree(self) -> float:
        return self.screen.pixels_per_degree

    def _find(self, page_id: str) -> _Viewing | None:
        return next((one for one in list(self._viewings)[::-1] if one.page_id == page_id), None)

    def _add_layout(self, layout: Layout) -> None:
        layouts = self._viewings[-1].layouts
        t_ms = max(layout.t_ms, layouts[-1].t_ms) if layouts else layout.t_ms
        layouts.append(Layout(t_ms, layout.rects, layout.view, layout.covers))

    def _full_correction(self) -> Correction:
        return self._correction.moved(*(-self.health.drift_deg * self._degree))

    def _corrected(self, start_ms: float, end_ms: float) -> Samples:
        return self._full_correction().apply(self.buffer.between(start_ms, end_ms, _MOST_SAMPLES))
