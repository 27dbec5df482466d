"""The five zones that several features are measured in."""

from functools import lru_cache

import numpy as np

from relook.core.arrays import FloatArray


@lru_cache(maxsize=16)
def zone_weights(height: int, width: int) -> FloatArray:
    """Weights that average over top, left, centre, right and bottom. Shape (5, pixels).

    The centre is a disc with a fifth of the area, and the image's diagonals cut the rest.
    """
    y, x = np.ogrid[0.5:height, 0.5:width]
    above_falling, above_rising = x * height > y * width, (width - x) * height > y * width
    zones = np.where(above_rising, np.where(above_falling, 0, 1), np.where(above_falling, 3, 4))
    zones[(x - width / 2) ** 2 + (y - height / 2) ** 2 < width * height / (5 * np.pi)] = 2
    inside = zones.ravel() == np.arange(5)[:, None]
    return (inside / inside.sum(axis=1, keepdims=True)).astype(np.float32)


def zone_means(planes: np.ndarray) -> FloatArray:
    """Each zone's mean of (planes, height, width). Shape (5, planes)."""
    return zone_weights(*planes.shape[1:]) @ planes.reshape(len(planes), -1).astype(np.float32).T
