"""Maps on a grid of cells that covers an image. A point is (column, row), with cell centres at integers."""

from functools import lru_cache
from typing import TypeAlias

import numpy as np
from PIL import Image

from relook.core.arrays import FloatArray, IntArray

Shape: TypeAlias = tuple[int, int]
"""Rows and columns."""

SPLAT_VARIANCE = 1 / 6
"""How far sharing a point among four cells spreads it, in cells squared."""


def grid_shape(aspect: float, cells: int) -> Shape:
    """About `cells` square cells over an image whose width is `aspect` times its height."""
    aspect = min(max(aspect, 1 / 16), 16)
    return round((cells / aspect) ** 0.5), round((cells * aspect) ** 0.5)


def coordinates(shape: Shape) -> tuple[FloatArray, FloatArray]:
    """Each cell's x and y, from -1 at the left or top edge to 1 at the other."""
    y, x = ((np.arange(n, dtype=np.float32) * 2 + 1) / n - 1 for n in shape)
    across, down = np.meshgrid(x, y)
    return across, down


def to_cells(xy: FloatArray, size: tuple[float, float], shape: Shape) -> FloatArray:
    """Points in the pixels of an image of `size` (width, height), as points on its grid."""
    return xy * (shape[1] / size[0], shape[0] / size[1]) - 0.5


def _corners(points: FloatArray, shape: Shape) -> tuple[IntArray, FloatArray]:
    """The flat indices of the four cells around each point, and their bilinear weights."""
    rows, columns = shape
    x, y = points[..., 0].clip(0, columns - 1), points[..., 1].clip(0, rows - 1)
    left, top = x.astype(int), y.astype(int)
    right, bottom = np.minimum(left + 1, columns - 1), np.minimum(top + 1, rows - 1)
    u, v = x - left, y - top
    cells = [top * columns + left, top * columns + right, bottom * columns + left, bottom * columns + right]
    return np.array(cells), np.array([(1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v])


def splat(points: FloatArray, shape: Shape) -> FloatArray:
    """Counts of points, each shared among the cells around it."""
    cells, weights = _corners(points, shape)
    return np.bincount(cells.ravel(), weights.ravel(), shape[0] * shape[1]).reshape(shape).astype(np.float32)


def sample(values: FloatArray, points: FloatArray) -> FloatArray:
    """The values of a map, or of each in a stack, at points (count, 2), by bilinear interpolation."""
    cells, weights = _corners(points, values.shape[-2:])
    return (values.reshape(*values.shape[:-2], -1)[..., cells] * weights).sum(axis=-2)


@lru_cache(maxsize=512)
def blur_matrix(length: int, sigma: float) -> FloatArray:
    """A Gaussian blur along one axis. It reflects at the edges, so it loses no mass and is symmetric."""
    reach = int(4 * sigma + 0.5)
    steps = np.arange(-reach, reach + 1)
    kernel = np.exp(-0.5 * (steps / max(sigma, 1e-6)) ** 2)
    cells = np.arange(length)[:, None]
    folded = (cells + steps) % (2 * length)
    matrix = np.zeros((length, length), np.float32)
    np.add.at(matrix, (cells, np.minimum(folded, 2 * length - 1 - folded)), kernel / kernel.sum())
    return matrix


def blur(maps: FloatArray, sigma_cells: float | FloatArray) -> FloatArray:
    """Blur the last two axes. The deviation is one number, or (across, down)."""
    across, down = np.broadcast_to(sigma_cells, 2).tolist()
    return blur_matrix(maps.shape[-2], down) @ maps @ blur_matrix(maps.shape[-1], across)


@lru_cache(maxsize=64)
def _resize_matrix(old: int, new: int) -> FloatArray:
    identity = Image.fromarray(np.eye(old, dtype=np.float32))
    return np.asarray(identity.resize((old, new), Image.Resampling.BILINEAR))


def resize(maps: FloatArray, shape: Shape) -> FloatArray:
    """Stretch the last two axes: bilinear, and averaging where they shrink."""
    if maps.shape[-2:] == shape:
        return maps
    return _resize_matrix(maps.shape[-2], shape[0]) @ maps @ _resize_matrix(maps.shape[-1], shape[1]).T


def _move_matrix(length: int, cells: float) -> FloatArray:
    source = (np.arange(length) - cells).clip(0, length - 1)
    d = abs(source[:, None] - np.arange(length))
    # Keys's cubic: linear interpolation would flatten the peaks.
    matrix = np.where(d < 1, (1.5 * d - 2.5) * d * d + 1, ((2.5 - 0.5 * d) * d - 4) * d + 2) * (d < 2)
    return (matrix / matrix.sum(axis=1, keepdims=True)).astype(np.float32)


def move(values: FloatArray, cells: FloatArray) -> FloatArray:
    """A map moved by (across, down) cells. Its edge fills what is uncovered."""
    return _move_matrix(values.shape[0], cells[1]) @ values @ _move_matrix(values.shape[1], cells[0]).T


def normalised(maps: FloatArray) -> FloatArray:
    return maps / maps.sum(axis=(-2, -1), keepdims=True)


def peaked(maps: FloatArray) -> FloatArray:
    """Maps from 0 to 1, as the paper has them."""
    return maps / maps.max(axis=(-2, -1), keepdims=True)


def softmax(logs: FloatArray) -> FloatArray:
    """The density whose logarithm is `logs`, up to a constant. It is nowhere zero."""
    return normalised(np.exp(np.maximum(logs - logs.max(axis=(-2, -1), keepdims=True), -30)))


def as_density(values: FloatArray, floor: float = 0.01) -> FloatArray:
    """Any map as a density: what is negative is dropped, and a share `floor` is spread evenly."""
    positive = np.maximum(values, 0).astype(np.float32) + 1e-30
    return (1 - floor) * normalised(positive) + floor / values.size
