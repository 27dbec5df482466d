"""Any transformers image model through PyTorch: in half precision on a GPU, and float32 on the CPU."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
import transformers

from relook.core.arrays import FloatArray
from relook.images.encoders.checkpoint import Checkpoint

TEXTS_A_BATCH = 64


class TorchModel:
    """`layers` are for a DINOv2, and count from 1."""

    def __init__(self, checkpoint: Checkpoint, device: str, layers: Sequence[int] = ()) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self._checkpoint = checkpoint
        self._device = device
        self._layers = layers
        self._dtype = torch.float32 if device == "cpu" else torch.float16
        model = transformers.AutoModel.from_pretrained(
            checkpoint.folder, dtype=self._dtype, use_safetensors=True, trust_remote_code=False
        )
        self._model = model.to(device).eval()
        self._has_class_token = any("cls_token" in name for name, _ in model.named_parameters())
        self._lock = threading.Lock()

    def layers(self, pixels: np.ndarray) -> FloatArray:
        """For uint8 (images, height, width, 3), an array of (images, layers, 1 + patches, channels)."""
        with self._running():
            states = self._model(pixel_values=self._scaled(pixels), output_hidden_states=True).hidden_states
            return _array(torch.stack([self._model.layernorm(states[layer]) for layer in self._layers], 1))

    def images(self, pixels: np.ndarray) -> tuple[FloatArray, FloatArray]:
        """Each image's vector, and the mean and maximum of its patch tokens, joined."""
        with self._running():
            forward = getattr(self._model, "get_image_features", self._model)
            output = forward(pixel_values=self._scaled(pixels))
            tokens = output.last_hidden_state.float()
            if tokens.ndim == 4:  # A convolutional model's (images, channels, rows, columns).
                tokens = tokens.flatten(2).transpose(1, 2)
            patches = tokens[:, 1:] if self._has_class_token else tokens
            if forward is not self._model:
                vectors = output.pooler_output
            else:  # Not the pooler: classifiers are saved without one, and would get random weights.
                vectors = tokens[:, 0] if self._has_class_token else tokens.mean(1)
            return _array(vectors), _array(torch.cat([patches.mean(1), patches.amax(1)], 1))

    def texts(self, texts: Sequence[str]) -> Iterator[FloatArray]:
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            self._checkpoint.folder, trust_remote_code=False
        )
        length = self._model.config.text_config.max_position_embeddings
        for start in range(0, len(texts), TEXTS_A_BATCH):
            some = list(texts[start : start + TEXTS_A_BATCH])
            words = tokenizer(
                some, padding="max_length", max_length=length, truncation=True, return_tensors="pt"
            )
            with self._running():
                vectors = _array(self._model.get_text_features(**words.to(self._device)).pooler_output)
            yield from vectors

    @contextmanager
    def _running(self) -> Iterator[None]:
        # PyTorch spreads one batch over the whole device, while the other threads go on decoding.
        with self._lock, torch.inference_mode():
            yield

    def _scaled(self, pixels: np.ndarray) -> Any:
        mean, spread = (torch.tensor(each, device=self._device) for each in self._checkpoint.colour_scale)
        scaled = (torch.tensor(pixels, device=self._device) - mean) / spread
        return scaled.permute(0, 3, 1, 2).to(self._dtype)


def _array(tensor: Any) -> FloatArray:
    return tensor.float().cpu().numpy()
