"""A histogram of SIFT descriptors over a fixed codebook."""

import threading
from functools import cache

import cv2
import numpy as np
from scipy.cluster.vq import kmeans2, vq

from relook.core.arrays import FloatArray

WORDS = 256
_learning = threading.Lock()


def _descriptors(grey: np.ndarray) -> FloatArray:
    found = cv2.SIFT_create().detectAndCompute(grey, None)[1]
    return np.empty((0, 128), np.float32) if found is None else found


def _dead_leaves(rng: np.random.Generator, side_px: int = 384, leaves: int = 4000) -> np.ndarray:
    """Overlapping discs and slabs with sizes on a power law, whose local statistics are like a photo's."""
    image = np.zeros((side_px, side_px), np.uint8)
    for size_px in np.minimum(4 / np.sqrt(rng.random(leaves)), side_px / 4):
        outline = (
            rng.uniform(0, side_px, 2).tolist(),
            (size_px * rng.uniform(1, 3, 2)).tolist(),
            rng.uniform(0, 180),
        )
        shade = int(rng.integers(256))
        if rng.random() < 0.5:
            cv2.ellipse(image, outline, shade, cv2.FILLED)
        else:
            cv2.fillConvexPoly(image, cv2.boxPoints(outline).astype(np.int32), shade)
    return image


@cache
def _codebook() -> FloatArray:
    """Learnt from seeded synthetic images, so that an image's vector never depends on its collection."""
    rng = np.random.default_rng(0)
    descriptors = np.concatenate([_descriptors(_dead_leaves(rng)) for _ in range(4)])
    return kmeans2(descriptors, rng.choice(descriptors, WORDS, replace=False), minit="matrix")[0]


def sift_histogram(grey: np.ndarray) -> FloatArray:
    """The share of interest points nearest to each code word. All zero if there are none."""
    with _learning:
        codebook = _codebook()
    words = vq(_descriptors(grey), codebook)[0]
    return np.bincount(words, minlength=WORDS) / max(len(words), 1)
