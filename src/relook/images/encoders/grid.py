"""How an image is cut into a vision transformer's patches."""

import math

import numpy as np

from relook.core.arrays import FloatArray
from relook.images.encoders.graph import Affine

LONGEST_ASPECT = 4


def fitting_grid(size: tuple[int, int], tokens: int) -> tuple[int, int]:
    """Columns and rows that come to about `tokens`, in about the proportions of a (width, height)."""
    aspect = min(max(size) / min(size), LONGEST_ASPECT)
    short = round(math.sqrt(tokens / aspect))
    long = round(tokens / short)
    return (long, short) if size[0] >= size[1] else (short, long)


def cut(pixels: np.ndarray, patch: int) -> FloatArray:
    """A (height, width, 3) image as its patches, row by row. Shape (1, patches, patch * patch * 3)."""
    rows, columns = pixels.shape[0] // patch, pixels.shape[1] // patch
    whole = pixels[: rows * patch, : columns * patch]  # SigLIP's 384 pixels are not whole patches of 14.
    patches = whole.reshape(rows, patch, columns, patch * 3).swapaxes(1, 2)
    return patches.astype(np.float32, order="C").reshape(1, rows * columns, -1)


def patch_layer(convolution: Affine, mean: FloatArray, spread: FloatArray) -> Affine:
    """The patch embedding as a linear layer on the output of `cut`, with the colours' scaling folded in."""
    weight = convolution.weight.transpose(0, 2, 3, 1) / spread
    return Affine(weight.reshape(len(weight), -1), convolution.bias - (weight * mean).sum(axis=(1, 2, 3)))


def resized_positions(table: FloatArray, rows: int, columns: int) -> FloatArray:
    """A square grid's position embeddings, (tokens, width), stretched to another grid as PyTorch would."""
    side = math.isqrt(len(table))
    by_row = _bicubic(side, rows) @ table.reshape(side, -1)
    stretched = _bicubic(side, columns) @ by_row.reshape(rows, side, -1)
    return stretched.reshape(rows * columns, -1).astype(np.float32)


def _bicubic(old: int, new: int) -> FloatArray:
    """The (new, old) matrix of Keys' kernel with a = -0.75, repeating the edges."""
    centres = (np.arange(new) + 0.5) * old / new - 0.5
    taps = np.floor(centres).astype(int)[:, None] + np.arange(-1, 3)
    gap = np.abs(taps - centres[:, None])
    weights = np.where(gap <= 1, (1.25 * gap - 2.25) * gap**2 + 1, -0.75 * (gap - 1) * (gap - 2) ** 2)
    matrix = np.zeros((new, old))  # In float32 the last bits of a product vary with the thread count.
    np.add.at(matrix, (np.arange(new)[:, None], taps.clip(0, old - 1)), weights)
    return matrix
