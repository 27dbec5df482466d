"""DINOv2's patch tokens, for predicting where people look."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from relook.core.arrays import FloatArray
from relook.core.errors import RelookError
from relook.images.encoders.checkpoint import Checkpoint
from relook.images.encoders.pretrained import load_model
from relook.loading.models import model_folder


class PatchTokens:
    """The tokens after some `layers`, counted from 1, each through the model's final layer norm."""

    def __init__(self, name: str, layers: Sequence[int], device: str = "auto") -> None:
        self._checkpoint = checkpoint = Checkpoint(model_folder(name))
        if checkpoint.kind != "dinov2" or checkpoint.config["num_hidden_layers"] < max(layers):
            raise RelookError(
                f'"{name}" is not a DINOv2 model of {max(layers)} layers or more. Choose one that is.'
            )
        self._layers = layers
        self._device = device
        self.patch = checkpoint.patch
        self.width: int = checkpoint.config["hidden_size"]
        self.version = "-".join(map(str, [checkpoint.digest, *layers]))

    def __call__(self, pixels: np.ndarray) -> FloatArray:
        """From uint8 (images, height, width, 3), in whole patches, to (images, layers, rows, columns, -1)."""
        with self._checkpoint.blamed():
            tokens = self._model.layers(pixels)[:, :, 1:]
        return tokens.reshape(*tokens.shape[:2], pixels.shape[1] // self.patch, -1, self.width)

    @cached_property
    def _model(self) -> Any:
        return load_model(self._checkpoint, self._device, self._layers, threads=None)
