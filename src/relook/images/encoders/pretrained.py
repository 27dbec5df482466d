"""Encoders that run a transformers model, each with its own way to size an image."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from relook.core.arrays import FloatArray
from relook.images.encoders import towers
from relook.images.encoders.checkpoint import Checkpoint
from relook.images.encoders.grid import fitting_grid
from relook.images.encoders.int8 import Int8Model
from relook.loading.models import pick_device

if TYPE_CHECKING:
    from relook.images.encoders.pytorch import TorchModel


def load_model(
    checkpoint: Checkpoint, device: str, layers: Sequence[int] = (), threads: int | None = 1
) -> "Int8Model | TorchModel":
    """The quickest way to run a model on a device."""
    device = pick_device(device)
    if device == "cpu" and towers.convertible(checkpoint):
        return Int8Model(checkpoint, layers, threads)
    from relook.images.encoders.pytorch import TorchModel

    return TorchModel(checkpoint, device, layers)


class PretrainedEncoder:
    """Any image model. The whole image is squeezed to the model's own size, so that nothing is cropped away.

    It gives `looks`, and also `details` unless it serves as the second opinion.
    """

    def __init__(self, checkpoint: Checkpoint, device: str = "auto", details: bool = True) -> None:
        self.checkpoint = checkpoint
        self.version = f"{checkpoint.digest}-{'first' if details else 'second'}-1"
        self._device = device
        self._details = details
        self._loaded: Int8Model | TorchModel | None = None
        self._lock = threading.Lock()

    @property
    def side(self) -> int:
        settings = self.checkpoint.preprocessing
        size = settings.get("crop_size") if settings.get("do_center_crop") else settings.get("size")
        if isinstance(size, dict):
            size = size.get("height") or size.get("shortest_edge")
        return size or self.checkpoint.vision.get("image_size") or 224

    @cached_property
    def batch(self) -> int:
        if pick_device(self._device) != "cpu":
            return 64
        return 4 if towers.convertible(self.checkpoint) else 8

    def input_size(self, size: tuple[int, int]) -> tuple[int, int]:
        """The width and height at which the model sees an image of this size."""
        return self.side, self.side

    def prepare(self, image: Image.Image) -> np.ndarray:
        return np.asarray(image.resize(self.input_size(image.size), Image.Resampling.BICUBIC, reducing_gap=3))

    def encode(self, prepared: Sequence[np.ndarray]) -> dict[str, FloatArray]:
        by_shape = defaultdict(list)
        for place, pixels in enumerate(prepared):
            by_shape[pixels.shape].append(place)
        with self.checkpoint.blamed():
            runs = [
                self._model().images(np.stack([prepared[i] for i in group])) for group in by_shape.values()
            ]
        order = np.argsort(np.concatenate(list(by_shape.values())))
        looks, details = (np.concatenate(parts)[order] for parts in zip(*runs, strict=True))
        return {"looks": looks, "details": details} if self._details else {"looks": looks}

    def encode_texts(self, texts: Sequence[str]) -> Iterator[FloatArray]:
        """An image-text model's vector for each text, in the space of `looks`."""
        with self.checkpoint.blamed():
            yield from self._model().texts(texts)

    def _model(self) -> "Int8Model | TorchModel":
        with self._lock:
            self._loaded = self._loaded or load_model(self.checkpoint, self._device)
            return self._loaded


class Dinov2Encoder(PretrainedEncoder):
    """DINOv2 takes any grid of patches, so an image keeps its proportions."""

    TOKENS = 256
    ICON_TOKENS = 196
    """Even a 32-pixel image is recognised clearly better at 196 tokens than at 121."""
    ICON_PIXELS = 64 * 64

    @property
    def side(self) -> int:
        return 224

    def input_size(self, size: tuple[int, int]) -> tuple[int, int]:
        patch = self.checkpoint.patch
        tokens = self.ICON_TOKENS if size[0] * size[1] <= self.ICON_PIXELS else self.TOKENS
        columns, rows = fitting_grid(size, tokens)
        return columns * patch, rows * patch
