"""All the features of an image, as one encoder."""

from collections.abc import Sequence

import numpy as np
from PIL.Image import Image, Resampling

from relook.core.arrays import FloatArray
from relook.images.picsom import colour, edges, sift

DIMENSIONS = {
    "colour_layout": 12,
    "dominant_colours": 6,
    "edge_histogram": 80,
    "scalable_colour": 256,
    "colour_means": 15,
    "colour_moments": 45,
    "sobel_directions": 20,
    "sobel_cooccurrence": 80,
    "edge_spectrum": 128,
    "texture": 40,
    "sift": 256,
}
_SHORTEST_PX, _LONGEST_PX = 72, 300


def describe(rgb: np.ndarray) -> dict[str, FloatArray]:
    """Every feature of a (height, width, 3) uint8 image, in the order of Table 1."""
    lab, grey = colour.to_lab(rgb), edges.to_grey(rgb)
    moments = colour.colour_moments(lab)
    binary, strength = edges.sobel_edges(rgb)
    return {
        "colour_layout": colour.colour_layout(rgb),
        "dominant_colours": colour.dominant_colours(lab),
        "edge_histogram": edges.edge_histogram(grey),
        "scalable_colour": colour.scalable_colour(rgb),
        "colour_means": moments[:, 0].ravel(),
        "colour_moments": moments.ravel(),
        "sobel_directions": edges.sobel_directions(binary),
        "sobel_cooccurrence": edges.sobel_cooccurrence(binary),
        "edge_spectrum": edges.edge_spectrum(strength),
        "texture": edges.texture(grey),
        "sift": sift.sift_histogram(grey),
    }


class PicsomEncoder:
    version = "picsom-1"
    side = _LONGEST_PX
    batch = 8

    def prepare(self, image: Image) -> np.ndarray:
        """Edges and interest points depend on scale, so large images are all brought to one size."""
        scale = min(_LONGEST_PX / max(image.size), max(1, _SHORTEST_PX / min(image.size)))
        width, height = (max(_SHORTEST_PX, round(side * scale)) for side in image.size)
        return np.asarray(image.resize((width, height), Resampling.BILINEAR))

    def encode(self, prepared: Sequence[np.ndarray]) -> dict[str, FloatArray]:
        described = [describe(rgb) for rgb in prepared]
        return {name: np.array([each[name] for each in described], np.float32) for name in DIMENSIONS}
