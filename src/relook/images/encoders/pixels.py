"""An encoder with no model to download. It tells simple shapes and colours apart, such as digits."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from relook.core.arrays import FloatArray

CELLS = 4
DIRECTIONS = 8
COARSE = 8


class PixelEncoder:
    """A tiny copy of the image, joined with how much edge of each direction lies in each part of it."""

    version = "pixels-1"
    side = 32
    batch = 64

    def prepare(self, image: Image.Image) -> np.ndarray:
        return np.asarray(image.resize((self.side, self.side), Image.Resampling.BILINEAR))

    def encode(self, prepared: Sequence[np.ndarray]) -> dict[str, FloatArray]:
        pixels = np.stack(prepared).astype(np.float32) / 255
        tiny = _pooled(pixels, COARSE)
        shape = _unit(tiny - tiny.mean(axis=(1, 2), keepdims=True))
        edges = _unit(np.sqrt(_pooled(_edges(pixels.mean(axis=3)), CELLS)))
        colour = tiny.mean(axis=(1, 2)) - 0.5
        return {"looks": np.hstack([shape, edges, colour])}


def _edges(grey: FloatArray) -> FloatArray:
    """Each pixel's gradient, shared between the two nearest directions. Shape (images, rows, columns, 8)."""
    down, across = np.gradient(grey, axis=(1, 2))
    turns = np.arctan2(down, across)[..., None] * (DIRECTIONS / (2 * np.pi)) - np.arange(
        DIRECTIONS, dtype="f"
    )
    apart = np.abs(turns - DIRECTIONS * np.rint(turns / DIRECTIONS))
    return np.hypot(down, across)[..., None] * np.maximum(1 - apart, 0)


def _pooled(maps: FloatArray, cells: int) -> FloatArray:
    step = maps.shape[1] // cells
    return maps.reshape(len(maps), cells, step, cells, step, -1).mean(axis=2).mean(axis=3)


def _unit(maps: FloatArray) -> FloatArray:
    rows = maps.reshape(len(maps), -1)
    # The floor keeps a flat image's rounding errors from being blown up into a pattern.
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-3)
