"""The five colour features."""

import cv2
import numpy as np
import pywt

from relook.core.arrays import FloatArray, IntArray
from relook.images.picsom.zones import zone_weights

_ZIGZAG = ([0, 0, 1, 2, 1, 0], [0, 1, 0, 0, 1, 2])
_BIN_STEPS = (1, 3, 10, 22, 41, 67, 102, 145, 198, 262, 336, 422, 520, 630, 753)
_MOST_CLUSTERS = 8
_SAME_COLOUR = 16.0
"""Clusters nearer than this in L*a*b* are one colour."""


def to_lab(rgb: np.ndarray) -> FloatArray:
    return cv2.cvtColor(rgb.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)


def colour_layout(rgb: np.ndarray) -> FloatArray:
    """The lowest DCT terms of an 8×8 grid of mean colours, in zigzag order: 6 of Y, 3 of Cb, 3 of Cr."""
    grid = cv2.resize(
        cv2.cvtColor(rgb, cv2.COLOR_RGB2YCrCb).astype(np.float32), (8, 8), interpolation=cv2.INTER_AREA
    )
    luma, red, blue = (cv2.dct(plane)[_ZIGZAG] for plane in cv2.split(grid))
    return np.concatenate([luma, blue[:3], red[:3]])


def dominant_colours(lab: FloatArray) -> FloatArray:
    """The centres of the two largest colour clusters, the larger first. A plain image repeats one."""
    step = max(1, round(np.sqrt(lab[..., 0].size / 3000)))
    centres, sizes = _clusters(lab[::step, ::step].reshape(-1, 3))
    while len(centres) > 1:
        gaps = np.linalg.norm(centres[:, None] - centres, axis=2) + np.diag(np.full(len(centres), np.inf))
        if gaps.min() >= _SAME_COLOUR:
            break
        pair = list(np.unravel_index(gaps.argmin(), gaps.shape))
        centres[pair[0]], sizes[pair[0]] = np.average(centres[pair], 0, sizes[pair]), sizes[pair].sum()
        centres, sizes = np.delete(centres, pair[1], axis=0), np.delete(sizes, pair[1])
    return centres[np.resize(np.argsort(-sizes, kind="stable"), 2)].ravel()


def _clusters(colours: FloatArray) -> tuple[FloatArray, IntArray]:
    """Lloyd's algorithm, splitting the cluster with the most error across its widest channel each time."""
    labels = np.zeros(len(colours), np.int32)
    centres = colours.mean(axis=0, keepdims=True)
    for count in range(2, _MOST_CLUSTERS + 1):
        offsets = colours - centres[labels]
        errors = np.array([np.bincount(labels, channel**2) for channel in offsets.T])
        if errors.max() < len(colours):
            break
        channel, worst = np.unravel_index(errors.argmax(), errors.shape)
        labels[(labels == worst) & (offsets[:, channel] > 0)] = count - 1
        rounds = (cv2.TERM_CRITERIA_MAX_ITER, 6, 0)
        _, found, centres = cv2.kmeans(
            colours, count, labels[:, None], rounds, 1, cv2.KMEANS_USE_INITIAL_LABELS
        )
        labels = found.ravel()
    return centres, np.bincount(labels, minlength=len(centres))


def scalable_colour(rgb: np.ndarray) -> FloatArray:
    """The Haar transform of a 16×4×4 HSV histogram, each bin quantised to four bits."""
    hsv = cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV_FULL)
    histogram = cv2.calcHist([hsv], [0, 1, 2], None, [16, 4, 4], [0, 256] * 3).ravel()
    levels = np.digitize(histogram / histogram.max() * 2047, _BIN_STEPS)
    return np.concatenate(pywt.wavedec(levels.astype(np.float32), "haar"))


def colour_moments(lab: FloatArray) -> FloatArray:
    """Mean, standard deviation and cube root of the third central moment: (zones, moments, channels)."""
    weights, colours = zone_weights(*lab.shape[:2]).astype(np.float64), lab.reshape(-1, 3).astype(np.float64)
    squares = colours * colours
    mean, second, third = weights @ colours, weights @ squares, weights @ (squares * colours)
    # The weights add up to 1 only to single precision, which would show in the cube root.
    mean, second, third = (moment / weights.sum(axis=1, keepdims=True) for moment in (mean, second, third))
    spread = np.sqrt(np.maximum(second - mean**2, 0))
    return np.stack([mean, spread, np.cbrt(third - 3 * mean * second + 2 * mean**3)], axis=1)
