"""The five edge and texture features."""

import cv2
import numpy as np
from scipy.fft import rfft2

from relook.core.arrays import BoolArray, FloatArray
from relook.images.picsom.zones import zone_means

_UPRIGHT = np.array([[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]], np.float32)
_RISING = np.array([[0, 1, 2], [-1, 0, 1], [-2, -1, 0]], np.float32)
_SOBEL = (_UPRIGHT, _RISING, _UPRIGHT.T, _RISING[:, ::-1])
"""Gradients at 0, 45, 90 and 135 degrees. The first answers to a vertical edge."""
_ROOT_2 = np.sqrt(2)
_BLOCK_FILTERS = np.array(
    [[1, -1, 1, -1], [1, 1, -1, -1], [_ROOT_2, 0, 0, -_ROOT_2], [0, _ROOT_2, -_ROOT_2, 0], [2, -2, -2, 2]]
)
"""Vertical, horizontal, 45 degree, 135 degree and undirected edges, over a block's four quarters."""
_NEIGHBOURS = ((-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1))
_FLAT = 1e-4
"""A Sobel response below this is rounding, however it compares with the image's strongest."""


def to_grey(rgb: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)


def _neighbours(planes: np.ndarray, count: int) -> list[np.ndarray]:
    """The planes shifted so that each pixel holds a neighbour. At the rim, that may be the pixel itself."""
    height, width = planes.shape[-2:]
    padded = np.pad(planes, [(0, 0)] * (planes.ndim - 2) + [(1, 1)] * 2, mode="edge")
    return [padded[..., 1 + dy : 1 + dy + height, 1 + dx : 1 + dx + width] for dy, dx in _NEIGHBOURS[:count]]


def edge_histogram(grey: np.ndarray) -> FloatArray:
    """For each of 4×4 sub-images, the share of its 64 blocks with each of five kinds of edge."""
    quarters = cv2.resize(grey.astype(np.float32) / 255, (64, 64), interpolation=cv2.INTER_AREA)
    blocks = quarters.reshape(4, 8, 2, 4, 8, 2).transpose(0, 3, 1, 4, 2, 5).reshape(16, 64, 4)
    strengths = np.abs(blocks @ _BLOCK_FILTERS.T)
    votes = (strengths.argmax(axis=2, keepdims=True) == np.arange(5)) & (strengths > 0.1)
    return votes.mean(axis=1).ravel()


def sobel_edges(rgb: np.ndarray) -> tuple[BoolArray, FloatArray]:
    """Where there is an edge in each direction (4, height, width), and the strongest edge at each pixel."""
    red, green, blue = cv2.split(rgb.astype(np.float32) / 255)
    intensity = (red + green + blue) / 3
    saturation = (intensity - np.minimum(np.minimum(red, green), blue)) / np.maximum(intensity, 1e-3)
    responses = np.abs(
        [[cv2.filter2D(plane, -1, mask) for mask in _SOBEL] for plane in (intensity, saturation)]
    )
    responses[..., [0, -1], :] = responses[..., [0, -1]] = 0
    responses[responses < _FLAT] = 0
    peaks = np.maximum(responses.max(axis=(2, 3), keepdims=True), _FLAT)
    binary = (responses[0] >= 0.15 * peaks[0]) | (responses[1] >= 0.35 * peaks[1])
    return binary, (responses.sum(axis=0) / peaks.sum(axis=0)).max(axis=0)


def sobel_directions(binary: BoolArray) -> FloatArray:
    """For each zone and direction, the share of pixels on an edge."""
    return zone_means(binary).ravel()


def sobel_cooccurrence(binary: BoolArray) -> FloatArray:
    """For each zone, how often direction i at a pixel meets direction j at the four pixels before it."""
    before = np.sum(_neighbours(binary, 4), axis=0, dtype=np.uint8)
    return zone_means((binary[:, None] * before).reshape(16, *binary.shape[1:])).ravel()


def edge_spectrum(strength: FloatArray) -> FloatArray:
    """The edge image's log-magnitude spectrum, averaged down to 16×16, of which one half is kept.

    Rows are vertical frequencies, with zero in the middle. The 8 columns are horizontal ones, from zero up.
    """
    square = np.pad(strength, [(0, max(strength.shape) - side) for side in strength.shape])
    spectrum = np.log1p(np.abs(rfft2(cv2.resize(square, (256, 256), interpolation=cv2.INTER_AREA))))
    half = np.fft.fftshift(spectrum[:, :128], axes=0) / max(spectrum.max(), _FLAT)
    return cv2.resize(half, (8, 16), interpolation=cv2.INTER_AREA).ravel()


def texture(grey: np.ndarray) -> FloatArray:
    """For each zone and each of eight neighbours, the share of pixels brighter than that neighbour."""
    return zone_means(grey > np.array(_neighbours(grey, 8))).ravel()
