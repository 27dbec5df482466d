"""Saliency from the image alone, with no training. Each takes uint8 (height, width, 3) and gives a map.

They follow their papers' outlines, and are not ports of the authors' programs.
"""

from collections.abc import Callable
from functools import lru_cache

import cv2
import numpy as np
from scipy import fft, ndimage

from relook.core.arrays import FloatArray
from relook.saliency.grids import Shape, blur, coordinates, grid_shape, resize


def _planes(pixels: np.ndarray) -> FloatArray:
    return np.moveaxis(pixels, 2, 0).astype(np.float32) / 255


def _shape(pixels: np.ndarray, cells: int) -> Shape:
    return grid_shape(pixels.shape[1] / pixels.shape[0], cells)


def signature(pixels: np.ndarray) -> FloatArray:
    """Hou, Harel and Koch 2012: the energy of the image rebuilt from the signs of its cosine transform."""
    lab = cv2.cvtColor(pixels.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
    small = resize(np.moveaxis(lab, 2, 0), _shape(pixels, 64 * 48))
    rebuilt = fft.idctn(np.sign(fft.dctn(small, axes=(1, 2), norm="ortho")), axes=(1, 2), norm="ortho")
    return blur((rebuilt**2).sum(axis=0), 0.045 * max(small.shape[1:]))


def _opponents(pixels: np.ndarray) -> tuple[FloatArray, list[FloatArray]]:
    """Intensity; then red against green and blue against yellow, where it is bright enough to see hue."""
    red, green, blue = planes = _planes(pixels)
    brightest = planes.max(axis=0)
    gain = (brightest > 0.1) / np.maximum(brightest, 0.1)
    return planes.mean(axis=0), [(red - green) * gain, (blue - np.minimum(red, green)) * gain]


def _pyramid(plane: FloatArray, levels: int) -> list[FloatArray]:
    pyramid = [plane]
    while len(pyramid) < levels:
        pyramid.append(cv2.pyrDown(pyramid[-1]))
    return pyramid


def _oriented(plane: FloatArray, degrees: float) -> FloatArray:
    """Gabor energy at one orientation."""
    pair = (cv2.getGaborKernel((9, 9), 2.33, np.radians(degrees), 7, 1, phase) for phase in (0, np.pi / 2))
    even, odd = (cv2.filter2D(plane, -1, kernel - kernel.mean()) for kernel in pair)
    return np.hypot(even, odd)


def _channels(pixels: np.ndarray, levels: int) -> list[list[list[FloatArray]]]:
    """For intensity, colour and orientation: a pyramid of each feature, from a quarter of the size down."""
    intensity, colours = _opponents(pixels)
    grey = _pyramid(intensity, levels + 2)[2:]
    orientations = [[_oriented(level, degrees) for level in grey] for degrees in (0, 45, 90, 135)]
    return [[grey], [_pyramid(colour, levels + 2)[2:] for colour in colours], orientations]


def _promote_lone_peaks(values: FloatArray) -> FloatArray:
    """Itti's operator N: a map with one strong peak counts for more than one with many alike."""
    if (span := np.ptp(values)) < 1e-4:
        return np.zeros_like(values)
    values = (values - values.min()) / span
    others = np.sort(values[(values == ndimage.maximum_filter(values, 3)) & (values > 0.1)])[:-1]
    return values * (1 - (others.mean() if others.size else 0)) ** 2


def itti(pixels: np.ndarray) -> FloatArray:
    """Itti, Koch and Niebur 1998: centre-surround contrast in intensity, colour and orientation."""
    channels = _channels(pixels, 7)
    shape = channels[0][0][2].shape

    def contrast(pyramid: list[FloatArray]) -> FloatArray:
        pairs = ((pyramid[centre], pyramid[centre + step]) for centre in range(3) for step in (3, 4))
        maps = (_promote_lone_peaks(abs(fine - resize(coarse, fine.shape))) for fine, coarse in pairs)
        return np.sum([resize(values, shape) for values in maps], axis=0)

    intensity, colour, orientation = ([contrast(pyramid) for pyramid in channel] for channel in channels)
    parts = (intensity, colour, [_promote_lone_peaks(values) for values in orientation])
    return blur(np.sum([_promote_lone_peaks(np.sum(part, axis=0)) for part in parts], axis=0), 1)


@lru_cache(maxsize=4)
def _closeness(shape: Shape, share_of_width: float) -> FloatArray:
    x, y = coordinates(shape)
    places = (x * shape[1] + 1j * y * shape[0]).ravel() / 2
    distances = abs(places[:, None] - places) / (share_of_width * max(shape))
    return np.exp(-np.minimum(distances**2 / 2, 30)).astype(np.float32)


def gbvs(pixels: np.ndarray) -> FloatArray:
    """Harel, Koch and Perona 2007: where two random walks over each feature map spend their time.

    The first is drawn to unlike places nearby, the second to the first one's favourites. Both are
    reversible, so their equilibria have closed forms.
    """
    shape = _shape(pixels, 32 * 24)
    total = np.zeros(shape[0] * shape[1])
    for channel in _channels(pixels, 3):
        for level in (level for pyramid in channel for level in pyramid):
            feature = resize(level, shape).ravel()
            if np.ptp(feature) > 1e-4:
                activation = np.einsum("ij,ij->i", abs(feature[:, None] - feature), _closeness(shape, 0.15))
                gathered = activation * (_closeness(shape, 0.06) @ activation)
                total += gathered / gathered.sum() / len(channel)
    return blur(total.reshape(shape), 0.02 * max(shape))


MODELS: dict[str, Callable[[np.ndarray], FloatArray]] = {"signature": signature, "itti": itti, "gbvs": gbvs}
