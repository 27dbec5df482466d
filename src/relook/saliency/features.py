"""An image's features: the frozen encoder's patch tokens, reduced by principal components."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from relook.core.arrays import FloatArray
from relook.core.errors import RelookError
from relook.images.encoders.patches import PatchTokens
from relook.saliency.grids import Shape, grid_shape
from relook.saliency.pictures import Picture

DEFAULT_ENCODER = "facebook/dinov2-small"
LAYERS = (6, 8, 12)
TOKENS = 768
"""Every image is cut into about this many patches, in its own shape."""
COMPONENTS = 256
TOKENS_TO_FIT = 24_000


class Encoder:
    """Tokens by way of the cache, where they take a byte a value."""

    def __init__(self, name: str, layers: Sequence[int], tokens: int, device: str = "auto") -> None:
        self.name, self.layers, self.tokens, self.device = name, tuple(layers), tokens, device
        self._lock = threading.Lock()

    @cached_property
    def _model(self) -> PatchTokens:
        return PatchTokens(self.name, self.layers, self.device)

    @property
    def version(self) -> str:
        return f"tokens {self._model.version} {self.tokens}"

    def shape(self, picture: Picture) -> Shape:
        return grid_shape(picture.size[0] / picture.size[1], self.tokens)

    def map_shape(self, picture: Picture) -> Shape:
        """The grid that an image's maps are drawn on: four cells to a token."""
        rows, columns = self.shape(picture)
        return 2 * rows, 2 * columns

    def __call__(self, picture: Picture) -> FloatArray:
        """Shape (rows, columns, layers times width)."""
        shape = self.shape(picture)
        packed = picture.remembered(self.version, lambda: self._packed(picture, shape))
        scales = np.exp2(packed[-1] / np.float32(8))
        return (packed[:-1] * scales).reshape(*shape, -1)

    def _packed(self, picture: Picture, shape: Shape) -> np.ndarray:
        """One row a token, then a row with the logarithm of each channel's scale."""
        with self._lock:
            patch = self._model.patch
            tokens = self._model(picture.pixels((shape[1] * patch, shape[0] * patch))[None])[0]
        flat = np.moveaxis(tokens, 0, 2).reshape(shape[0] * shape[1], -1)
        logs = np.ceil(8 * np.log2(abs(flat).max(axis=0) / 127 + 1e-4))
        return np.vstack([np.rint(flat / np.exp2(logs / 8)), logs]).astype(np.int8)


@dataclass(frozen=True)
class Reduction:
    mean: FloatArray
    axes: FloatArray
    """Shape (token width, components)."""

    @classmethod
    def fit(cls, encoder: Encoder, pictures: Sequence[Picture]) -> "Reduction":
        random = np.random.default_rng(0)
        some = pictures[:: len(pictures) // 250 + 1]
        grids = (encoder(picture) for picture in some)
        rows = (random.permutation(grid.reshape(-1, grid.shape[2])) for grid in grids)
        sample = np.concatenate([tokens[: TOKENS_TO_FIT // len(some)].copy() for tokens in rows])
        mean, spread = sample.mean(axis=0), sample.std(axis=0) + 1e-3
        sample = (sample - mean) / spread
        variances, axes = np.linalg.eigh(sample.T @ sample / len(sample))
        variances, axes = variances[::-1][:COMPONENTS].clip(1e-3), axes[:, ::-1][:, :COMPONENTS]
        # Halfway to white: weak components are heard, and their noise is not raised as far as the rest.
        scales = variances**-0.25 / np.sqrt(np.sqrt(variances).mean())
        # Rounded now to the precision they are stored in.
        return cls(mean, (axes / spread[:, None] * scales).astype(np.float16).astype(np.float32))

    def __call__(self, tokens: FloatArray) -> FloatArray:
        if tokens.shape[2] != len(self.axes):
            raise RelookError("The cohort was trained with another encoder. Check --encoder.")
        flat = tokens.reshape(-1, tokens.shape[2]) @ self.axes - self.mean @ self.axes
        return flat.reshape(*tokens.shape[:2], -1)
