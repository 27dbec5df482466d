"""People look where they click. That corrects a tracker's drift, and says whether to believe it."""

from collections import deque
from typing import Literal, TypeAlias

import numpy as np

from relook.core.arrays import BoolArray, FloatArray

HIT_DEG = 3.0
"""Gaze this near a click agrees with it."""
_HITS_IF_WORKING, _HITS_IF_BROKEN = 0.85, 0.1
_SEEN_IF_CHANGED = 0.97
_BREAKS, _MENDS = 0.03, 0.02
"""The chances that a tracker's state has changed since the last click."""
_UNCHECKED, _TRUSTED_FROM, _TRUSTED_DOWN_TO, _FAILED_BELOW = 0.3, 0.95, 0.5, 0.05
_CLICK_SPREAD_DEG = 1.5
"""How far from the pointer people look as they click."""
_DRIFT_A_CLICK_DEG = 0.08
_LEAST_ERROR_DEG = 0.4
_AGREEING_MISSES = 4

Standing: TypeAlias = Literal["unchecked", "trusted", "doubtful", "failed"]


class Health:
    """The chance that the tracker works, and its drift. Distances are in degrees."""

    def __init__(self, passed: bool | None = None, error_deg: float = 0.7):
        """`passed` is the result of a check, if one has been made."""
        self.trust = _UNCHECKED if passed is None else 0.99 if passed else 0.01
        self.standing: Standing = "unchecked" if passed is None else "trusted" if passed else "failed"
        self.drift_deg = np.zeros(2)
        """What to subtract from gaze."""
        self._error_deg = max(error_deg, _LEAST_ERROR_DEG)
        self._drift_variance = 0.1 if passed else 1.0
        self._misses: deque[FloatArray] = deque(maxlen=_AGREEING_MISSES)

    @property
    def error_deg(self) -> float:
        """The standard deviation of corrected gaze, on each axis."""
        return float(np.sqrt(self._error_deg**2 + self._drift_variance))

    def click(self, offsets_deg: FloatArray) -> None:
        """Take the fixations just before a click, corrected, less its position. Shape (fixations, 2)."""
        self._drift_variance += _DRIFT_A_CLICK_DEG**2
        if not len(offsets_deg):
            self.observe(False)
            return
        nearest = offsets_deg[np.hypot(*offsets_deg.T).argmin()]
        hit = bool(np.hypot(*nearest) <= HIT_DEG)
        self.observe(hit)
        if hit:
            # A Kalman filter's step: one click moves a well-known drift only a little.
            gain = self._drift_variance / (self._drift_variance + _CLICK_SPREAD_DEG**2)
            self.drift_deg = self.drift_deg + gain * nearest
            self._drift_variance *= 1 - gain
            self._misses.clear()
        else:
            self._follow_jump(offsets_deg[-1])

    def observe(self, agrees: bool) -> None:
        """Weigh one sign that the tracker works, or does not."""
        before = self.trust * (1 - _BREAKS) + (1 - self.trust) * _MENDS
        working, broken = (rate if agrees else 1 - rate for rate in (_HITS_IF_WORKING, _HITS_IF_BROKEN))
        self._update(before, working / broken)

    def page(self, seen: BoolArray, changed: BoolArray) -> None:
        """People look at what they change, also by key. A broken tracker sees those no more than the rest."""
        by_chance = np.clip(seen.mean(), 1 - _SEEN_IF_CHANGED, _SEEN_IF_CHANGED)
        odds = np.where(seen[changed], _SEEN_IF_CHANGED / by_chance, (1 - _SEEN_IF_CHANGED) / (1 - by_chance))
        self._update(min(self.trust, 1 - _BREAKS), float(np.exp(np.log(odds).sum().clip(-20, 20))))

    def _update(self, before: float, odds: float) -> None:
        self.trust = before * odds / (before * odds + 1 - before)
        # Trust takes more to earn than to keep, so that neither one lucky hit nor one stray click decides.
        if self.trust >= _TRUSTED_FROM:
            self.standing = "trusted"
        elif self.trust < _FAILED_BELOW:
            self.standing = "failed"
        elif self.standing == "trusted" and self.trust < _TRUSTED_DOWN_TO:
            self.standing = "doubtful"

    def _follow_jump(self, offset_deg: FloatArray) -> None:
        """If several clicks in a row miss in the same way, the head or the tracker has been moved."""
        self._misses.append(offset_deg)
        shift = np.median(self._misses, axis=0)
        if len(self._misses) == _AGREEING_MISSES and (np.hypot(*(self._misses - shift).T) <= HIT_DEG).all():
            self.drift_deg = self.drift_deg + shift
            self._drift_variance = _CLICK_SPREAD_DEG**2 / _AGREEING_MISSES
            self._misses.clear()
