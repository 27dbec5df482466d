"""Images as the saliency code meets them: files, PIL images or arrays, known by their content."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import TypeAlias

import numpy as np
from PIL import Image

from relook.core.errors import RelookError
from relook.gaze.stimuli import sizes_among
from relook.images.content import content_keys
from relook.images.decode import IMAGE_SUFFIXES, decode, upright_size
from relook.loading.files import cache_folder, replacing

Size: TypeAlias = tuple[int, int]
"""Width and height, in pixels."""
ImageLike: TypeAlias = "Path | str | Image.Image | np.ndarray | Picture"
Images: TypeAlias = "Path | str | Mapping[str, ImageLike]"


class Picture:
    """One image. A file is not opened until something about it is needed."""

    def __init__(self, source: Path | Image.Image) -> None:
        self.source = source

    @classmethod
    def of(cls, image: ImageLike) -> "Picture":
        if isinstance(image, Picture):
            return image
        if isinstance(image, str | Path):
            return cls(Path(image))
        if isinstance(image, np.ndarray):
            if image.dtype != np.uint8 or not image.size or image.ndim not in (2, 3) or image[0, 0].size > 4:
                raise RelookError(
                    f"An image must be a uint8 array of (height, width, 3), not {image.dtype} {image.shape}."
                )
            image = Image.fromarray(image[..., 0] if image.shape[2:] == (1,) else image)
        return cls(image.convert("RGB"))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Picture) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    @cached_property
    def size(self) -> Size:
        return upright_size(self.source) if isinstance(self.source, Path) else self.source.size

    @cached_property
    def key(self) -> str:
        if not isinstance(self.source, Path):
            return hashlib.sha256(repr(self.size).encode() + self.source.tobytes()).hexdigest()[:32]
        if (key := content_keys([self.source])[0]) is None:
            raise RelookError(f"{self.source}: there is no such file, or it cannot be read.")
        return key

    def pixels(self, size: Size) -> np.ndarray:
        """The image stretched to a size, as uint8 (height, width, 3)."""
        image = decode(self.source, at_least=min(size)) if isinstance(self.source, Path) else self.source
        return np.array(image.resize(size, Image.Resampling.BICUBIC, reducing_gap=3))

    def remembered(self, kind: str, compute: Callable[[], np.ndarray]) -> np.ndarray:
        """An array computed from this image, kept in the cache under its content and `kind`."""
        folder = cache_folder("saliency", hashlib.sha256(kind.encode()).hexdigest()[:16])
        path = folder / f"{self.key}.npz"
        # An .npz has a checksum, and a damaged one fails with errors of several types.
        with suppress(Exception), path.open("rb") as file:
            return np.load(file)["values"]
        values = compute()
        with suppress(OSError), replacing(path) as scratch:
            np.savez(scratch, values=values)
        return values


def list_images(folder: Path | str) -> dict[str, Path]:
    """Every image under a folder, by its path from there."""
    folder = Path(folder)
    if not folder.is_dir():
        raise RelookError(f"{folder} is not a folder. Pass the folder that holds the images as --images.")
    paths = sorted(path for path in folder.rglob("*") if path.suffix.lower() in IMAGE_SUFFIXES)
    names = {path.relative_to(folder).as_posix(): path for path in paths}
    if not (found := {name: path for name, path in names.items() if "/." not in f"/{name}"}):
        raise RelookError(f"There are no images in {folder}.")
    return found


def all_pictures(images: Images) -> dict[str, Picture]:
    sources = images if isinstance(images, Mapping) else list_images(images)
    return {name: Picture.of(source) for name, source in sources.items()}


def match_names(wanted: Iterable[str], present: Iterable[str]) -> dict[str, str]:
    """For each wanted image name, the present one that it means. Those with none are left out."""
    find = sizes_among({name: Path(name) for name in present}, lambda _: (0, 0))
    claims = defaultdict(list)
    for name in wanted:
        if found := find(name):
            claims[found[0]].append(name)
    return {name: found for found, names in claims.items() for name in _rightful(names, found)}


def _rightful(names: list[str], found: str) -> list[str]:
    """Of the names that seem to mean one image, those that do: "b/1.jpg" is not also "a/1.jpg"."""
    exact = [name for name in names if _is_tail(found, name)]
    fullest = max(exact or names, key=len)
    if rivals := [name for name in exact or names if not _is_tail(name, fullest)]:
        raise RelookError(
            f'"{fullest}" and "{rivals[0]}" could both mean "{found}". Name images alike in the fixations '
            "and in their folder."
        )
    return [name for name in names if _is_tail(name, fullest)]


def _is_tail(short: str, long: str) -> bool:
    ours, theirs = (PureWindowsPath(name.casefold()) for name in (short, long))
    return ours.name == theirs.stem or ours.parts == theirs.parts[-len(ours.parts) :]
