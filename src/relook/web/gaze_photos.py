"""Checks a tracker without dots: its offset is the shift that makes gaze likeliest under saliency maps."""

from collections.abc import Sequence

import numpy as np

from relook import saliency
from relook.core.arrays import FloatArray
from relook.gaze.live import Check, Recording
from relook.saliency.pictures import ImageLike

LEAST_TRACKED = 0.7
LEAST_GAIN_BITS = 0.1
"""How much better each photo's own map must fit its fixations than the other photos' maps do."""
_PIXELS_PER_DEGREE = 8
"""Maps are compared at this scale, however many pixels the screen has."""


def check_on_photos(
    photos: Sequence[ImageLike], recordings: Sequence[Recording | None], degree: float
) -> tuple[Check, float, float]:
    """The check, and how far off gaze was across and down. That and `degree` are in screen pixels."""
    tracked = [
        (photo, seen)
        for photo, seen in zip(photos, recordings, strict=True)
        if seen and seen.watched and len(seen.fixations) > 1
    ]
    if len(tracked) < max(2, LEAST_TRACKED * len(photos)):
        return Check(False, len(tracked), len(photos), by="photos"), 0, 0
    scale = _PIXELS_PER_DEGREE / degree
    densities, points = [], []
    for photo, seen in tracked:
        left, top, width, height = seen.rects[0]
        densities.append(
            saliency.predict(photo, size=(max(1, round(width * scale)), max(1, round(height * scale))))
        )
        points.append(np.column_stack([seen.fixations.x - left, seen.fixations.y - top]) * scale)
    shift = saliency.find_shift(densities, points, _PIXELS_PER_DEGREE)
    gain_bits = own_gain_bits(densities, [xy - (shift.dx, shift.dy) for xy in points])
    offset_deg, error_deg = (
        float(px) / _PIXELS_PER_DEGREE for px in (np.hypot(shift.dx, shift.dy), shift.error)
    )
    check = Check(gain_bits >= LEAST_GAIN_BITS, len(tracked), len(photos), offset_deg, error_deg, "photos")
    return check, shift.dx / scale, shift.dy / scale


def own_gain_bits(densities: Sequence[FloatArray], points: Sequence[FloatArray]) -> float:
    """Bits a fixation that each photo's own map gains over the others. Blind gaze gains none."""
    gains = []
    for own, (density, xy) in enumerate(zip(densities, points, strict=True)):
        # The first fixation is on the cross, wherever the tracker puts it.
        places = xy[1:] / density.shape[::-1]
        inside = ((places >= 0) & (places < 1)).all(axis=1)
        heights = np.array([_heights(other, places[inside]) for other in densities])
        gain = np.zeros(len(places))
        gain[inside] = np.log2(heights[own] / np.delete(heights, own, axis=0).mean(axis=0))
        gains.append(gain)
    return float(np.concatenate(gains).mean())


def _heights(density: FloatArray, places: FloatArray) -> FloatArray:
    """At places in fractions of the map, relative to a flat one, with a floor for stray looks."""
    columns, rows = (places * density.shape[::-1]).astype(int).T
    return density[rows, columns] * density.size + 0.05
