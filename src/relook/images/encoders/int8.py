"""DINOv2 and SigLIP on the CPU, through ONNX Runtime.

Images go through one at a time. Activations are scaled to 8 bits as they come, so in a batch each image's
vector would depend on the others.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from typing import Any

import numpy as np

from relook.core.arrays import FloatArray
from relook.images.encoders import towers
from relook.images.encoders.checkpoint import Checkpoint
from relook.images.encoders.grid import cut, resized_positions


class Int8Model:
    """With `layers`, a DINOv2 stops early and gives those layers. `threads` work on each image."""

    def __init__(self, checkpoint: Checkpoint, layers: Sequence[int] = (), threads: int | None = 1) -> None:
        self._checkpoint = checkpoint
        self._layers = list(layers)
        self._threads = threads
        self._vision: tuple[Any, Callable[[int, int], FloatArray]] | None = None
        self._opening = threading.Lock()

    def layers(self, pixels: np.ndarray) -> FloatArray:
        """For uint8 (images, height, width, 3), an array of (images, layers, 1 + patches, channels)."""
        with self._opening:
            session, positions = self._vision = self._vision or self._open_vision()
        patch = self._checkpoint.patch
        placed = positions(pixels.shape[1] // patch, pixels.shape[2] // patch)
        runs = (session.run(None, {"patches": cut(image, patch), "positions": placed}) for image in pixels)
        return np.stack([np.concatenate(outputs) for outputs in runs])

    def images(self, pixels: np.ndarray) -> tuple[FloatArray, FloatArray]:
        """Each image's vector, and the mean and maximum of its patch tokens, joined."""
        tokens = self.layers(pixels)[:, -1]
        return tokens[:, 0], np.hstack([tokens[:, 1:].mean(axis=1), tokens[:, 1:].max(axis=1)])

    def texts(self, texts: Sequence[str]) -> Iterator[FloatArray]:
        from tokenizers import Tokenizer

        checkpoint = self._checkpoint
        session = checkpoint.session("text", partial(towers.siglip_text, checkpoint), threads=None)
        tokenizer = Tokenizer.from_file(str(checkpoint.folder / "tokenizer.json"))
        # SigLIP reads its answer off the last position, so texts are padded just as they were in training.
        length = len(checkpoint.tensor("text_model.embeddings.position_embedding.weight"))
        pad = checkpoint.settings("tokenizer_config.json")["pad_token"]
        tokenizer.enable_truncation(length)
        tokenizer.enable_padding(length=length, pad_id=tokenizer.token_to_id(pad), pad_token=pad)
        table = "text_model.embeddings.token_embedding.weight"
        for text in texts:
            words = checkpoint.rows(table, tokenizer.encode(text).ids)
            yield session.run(None, {"words": words[None]})[0][0]

    def _open_vision(self) -> tuple[Any, Callable[[int, int], FloatArray]]:
        """The session, and the position embeddings for a number of rows and columns."""
        checkpoint = self._checkpoint
        if checkpoint.kind == "dinov2":
            layers = self._layers or [checkpoint.config["num_hidden_layers"]]
            part, convert = f"layers {layers}", partial(towers.dinov2, checkpoint, layers)
            table = checkpoint.tensor("embeddings.position_embeddings")[0, 1:]
        else:
            part, convert = "vision", partial(towers.siglip_vision, checkpoint)
            table = checkpoint.tensor("vision_model.embeddings.position_embedding.weight")
        return checkpoint.session(part, convert, self._threads), lru_cache(64)(
            partial(resized_positions, table)
        )
