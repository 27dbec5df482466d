"""What the indexer asks of an encoder."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from PIL.Image import Image

from relook.core.arrays import FloatArray


class Encoder(Protocol):
    """Turns images into named vectors. Making one is cheap, and several threads may use it at once."""

    @property
    def version(self) -> str:
        """Names its cache, so it changes whenever the vectors would."""

    @property
    def side(self) -> int:
        """The shorter side, in pixels, below which an image should not be shrunk while decoding."""

    @property
    def batch(self) -> int:
        """How many images `encode` likes to have at once."""

    def prepare(self, image: Image) -> np.ndarray:
        """All that is done to one upright RGB image alone."""

    def encode(self, prepared: Sequence[np.ndarray]) -> dict[str, FloatArray]:
        """Vectors by name, each of shape (images, dimensions) and within float16's range."""
