"""The files that `predict` writes."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from relook.core.arrays import FloatArray
from relook.core.errors import RelookError
from relook.images.decode import upright_size
from relook.loading.files import replacing
from relook.saliency.drawing import overlay
from relook.saliency.pictures import list_images


def map_files(sources: Sequence[Path], folder: Path) -> dict[Path, Path]:
    """Each image's .npy file. It is an error if one map would replace another, or an overlay an image."""
    if folder.exists() and not folder.is_dir():
        raise RelookError(f"{folder} is a file. Pass a folder as --out.")
    targets: dict[Path, Path] = {}
    for source in sources:
        found = list_images(source) if source.is_dir() else {source.name: source}
        targets |= {path: (folder / name).with_suffix(".npy") for name, path in found.items()}
    inputs = {path.resolve() for path in targets}
    owners: dict[str, Path] = {}
    for path, target in targets.items():
        upright_size(path)  # A missing or broken image is reported before anything is written.
        if (other := owners.setdefault(str(target).casefold(), path)).resolve() != path.resolve():
            raise RelookError(
                f"The maps of {other} and {path} would both be {target}. Predict them into two folders."
            )
        drawing = target.with_suffix(".png")
        if drawing.exists() and (drawing.resolve() in inputs or not target.exists()):
            raise RelookError(f"An overlay would replace the image {drawing}. Pass another folder as --out.")
    return targets


def write_map(image: Path, density: FloatArray, target: Path) -> None:
    with replacing(target) as scratch:
        np.save(scratch, density)
    with replacing(target.with_suffix(".png")) as scratch:
        overlay(image, density).save(scratch, compress_level=1)
