"""A transformers model's files, read without transformers."""

import hashlib
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open

from relook.core.arrays import FloatArray
from relook.core.errors import RelookError
from relook.images.cache import Cache
from relook.images.content import content_keys
from relook.loading.onnx import open_session

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_SPREAD = (0.229, 0.224, 0.225)
GRAPH_VERSION = 1
"""Raise it with any change to the ONNX graphs that are written from checkpoints."""


class Checkpoint:
    """A folder with `config.json` and weights as safetensors."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._weights = sorted(folder.glob("model*.safetensors"))
        if not self._weights:
            raise RelookError(
                f'"{folder}" holds no model.safetensors. Weights in other formats can run code as they '
                "load, so save the model again with transformers' save_pretrained."
            )
        self.config = self.settings("config.json")
        self.preprocessing = self.settings("preprocessor_config.json")
        self.kind: str = self.config.get("model_type", "")
        self.vision: dict[str, Any] = self.config.get("vision_config") or self.config
        self.patch: int = self.vision.get("patch_size", 14 if self.kind == "dinov2" else 16)

    def settings(self, file: str) -> dict[str, Any]:
        """One of the folder's JSON files; empty if it is absent."""
        path = self.folder / file
        with self.blamed():
            return dict(json.loads(path.read_bytes())) if path.exists() else {}

    @cached_property
    def digest(self) -> str:
        """The same for the same weights and settings, wherever they lie."""
        parts = [GRAPH_VERSION, content_keys(self._weights), self.config, self.preprocessing]
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]

    @property
    def colour_scale(self) -> tuple[FloatArray, FloatArray]:
        """The mean and the spread of each channel, for pixels from 0 to 255."""
        mean = self.preprocessing.get("image_mean", IMAGENET_MEAN)
        spread = self.preprocessing.get("image_std", IMAGENET_SPREAD)
        if not self.preprocessing.get("do_normalize", True):
            mean, spread = 0, 1
        return np.full(3, mean, np.float32) * 255, np.full(3, spread, np.float32) * 255

    def holds(self, tensor: str) -> bool:
        """Whether `tensor` is there, in a type that NumPy has."""
        with self.blamed(), safe_open(self._weights[0], "np") as file:
            names = file.keys()
            return (
                len(self._weights) == 1 and tensor in names and file.get_slice(tensor).get_dtype() != "BF16"
            )

    def tensor(self, name: str) -> FloatArray:
        with safe_open(self._weights[0], "np") as file:
            return file.get_tensor(name).astype(np.float32, copy=False)

    def rows(self, name: str, rows: list[int]) -> FloatArray:
        """Some rows of a tensor that is too large to read whole."""
        with safe_open(self._weights[0], "np") as file:
            table = file.get_slice(name)
            return np.concatenate([table[row : row + 1] for row in rows]).astype(np.float32)

    def session(self, part: str, convert: Callable[[], bytes], threads: int | None) -> Any:
        """An ONNX session for one part of the model, which is converted only once."""
        cache = Cache("models", f"{self.kind}-{self.digest}")
        with self.blamed():
            if (model := cache.get_one(part.encode())) is None:
                model = convert()
                cache.put([(part.encode(), model)])
            return open_session(model, threads)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Turns a failure to load or run the model into one line that names it."""
        try:
            yield
        except RelookError:
            raise
        except Exception as error:  # Each library has errors of its own, with no base class in common.
            cause = str(error).strip().partition("\n")[0][:200].rstrip(".") or type(error).__name__
            raise RelookError(
                f'Could not use the model in "{self.folder}": {cause}. '
                "Check that it is a complete image model for transformers, or choose another."
            ) from error
