"""What gaze says about a page of cards that keeps still. Positions are in pixels, and `degree` is too."""

from collections.abc import Sequence

import numpy as np
from scipy.special import ndtr

from relook.core.arrays import BoolArray, FloatArray
from relook.gaze.live.layout import Layout, distances
from relook.gaze.samples import Fixations, Samples

LEAST_LOOKS = 0.35
"""A card is seen if at least this many fixations are expected to have been on it."""
STARE_MS = 1_200
STARE_TIMES_USUAL = 3.0
SPEECH_WINDOW_MS = (-800, -250, 150)
"""Around the start of a word: when gaze begins to count, counts most, and stops counting."""
_EVEN_LOOKS = 1.0
"""Fixations credited to every card beforehand, so that only a large difference tips a border."""
_BLINK_MS = 400
_NEAR_DEG = 1.0


def card_shares(fixations: Fixations, rects: FloatArray, error: float) -> FloatArray:
    """The chance that each fixation was on each card, given the tracker's error. Shape (fixations, cards)."""
    left, top, width, height = rects.T
    x, y = fixations.x[:, None], fixations.y[:, None]
    inside = (ndtr((left + width - x) / error) - ndtr((left - x) / error)) * (
        ndtr((top + height - y) / error) - ndtr((top - y) / error)
    )
    # People look at cards, seldom at the gaps between them.
    on_cards = inside.sum(axis=1, keepdims=True)
    shares = inside / (on_cards + 0.05 * np.maximum(1 - on_cards, 0))
    # A fixation on a border more likely belongs to the card that holds many others.
    leaning = shares * (shares.sum(axis=0) + _EVEN_LOOKS)
    return leaning * (shares.sum(axis=1) / np.maximum(leaning.sum(axis=1), 1e-12))[:, None]


def unseen(shares: FloatArray) -> BoolArray:
    return shares.sum(axis=0) < LEAST_LOOKS


def stared_at(shares: FloatArray, fixations: Fixations) -> BoolArray:
    """Cards that were looked at for long, and for far longer than the page's others."""
    dwell_ms = fixations.duration_ms @ shares
    seen = ~unseen(shares)
    usual_ms = float(np.median(dwell_ms[seen])) if seen.sum() > 2 else 0.0
    return dwell_ms >= max(STARE_MS, STARE_TIMES_USUAL * usual_ms)


def spoken_to(samples: Samples, rects: FloatArray, onset_ms: float, degree: float) -> int | None:
    """The card that a word begun at `onset_ms` is about, or None if no card held the gaze.

    People look at a thing before they name it, and often move on as they begin to speak.
    """
    weights = np.interp(samples.t_ms - onset_ms, SPEECH_WINDOW_MS, (0, 1, 0))
    valid = samples.valid
    away = distances(samples.x[valid], samples.y[valid], rects)
    near = away.min(axis=1) <= _NEAR_DEG * degree
    votes = np.bincount(away.argmin(axis=1)[near], weights[valid][near], minlength=len(rects))
    return int(votes.argmax()) if votes.max() > weights.sum() / 3 else None


def was_watched(samples: Samples, layouts: Sequence[Layout], end_ms: float) -> bool:
    """Whether the tracker saw the eyes for enough of a page to say that a card was not looked at."""
    valid = samples[samples.valid]
    if len(valid) < 2 or np.ptp(valid.x) == np.ptp(valid.y) == 0:
        return False  # Living eyes never keep quite still: the tracker has frozen.
    changes_ms = np.append([layout.t_ms for layout in layouts], end_ms)
    shown = np.array([layout.view is not None for layout in layouts])
    shown_ms = np.append(0, np.cumsum(np.diff(changes_ms) * shown))
    # On this clock, time stands still while the page is hidden.
    gaps_ms = np.diff(np.interp(valid.t_ms, changes_ms, shown_ms), prepend=0, append=shown_ms[-1])
    lost_ms = gaps_ms[gaps_ms > _BLINK_MS].sum()
    patchy_ms = gaps_ms[gaps_ms > max(100, 3 * samples.interval_ms)].sum()
    return bool(lost_ms <= 0.1 * shown_ms[-1] and patchy_ms <= 0.3 * shown_ms[-1])
