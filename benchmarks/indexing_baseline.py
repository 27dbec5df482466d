"""The plain way to get DINOv2-small's vectors: transformers' own preprocessing and a float32 loop."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from relook.images.content import content_keys
from relook.images.settings import DEFAULT_ENCODER
from relook.loading.files import cache_folder, replacing
from relook.loading.models import model_folder

BATCH = 16


def plain_loop(side: int = 224) -> Callable[[Sequence[Path]], np.ndarray]:
    """Loads the model, and returns the loop from files to class tokens."""
    import torch
    import transformers

    transformers.logging.disable_progress_bar()
    folder = model_folder(DEFAULT_ENCODER)
    model = transformers.AutoModel.from_pretrained(folder).eval()
    sizes = {"size": {"shortest_edge": side * 256 // 224}, "crop_size": {"height": side, "width": side}}
    processor = transformers.BitImageProcessorPil.from_pretrained(folder, **sizes)

    @torch.inference_mode()
    def run(paths: Sequence[Path]) -> np.ndarray:
        vectors = []
        for start in range(0, len(paths), BATCH):
            images = [Image.open(path).convert("RGB") for path in paths[start : start + BATCH]]
            vectors.append(model(**processor(images, return_tensors="pt")).pooler_output.numpy())
        return np.concatenate(vectors)

    return run


def float32_vectors(paths: Sequence[Path], side: int = 224) -> np.ndarray:
    """The plain loop's class tokens, one row a file. They are kept in the cache, since they take minutes."""
    name = hashlib.sha256(repr((side, content_keys(paths))).encode()).hexdigest()[:16]
    kept = cache_folder("benchmarks") / f"float32-{name}.npy"
    if not kept.exists():
        with replacing(kept) as scratch:
            np.save(scratch, plain_loop(side)(paths))
    return np.load(kept)
