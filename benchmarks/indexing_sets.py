"""Large and new collections, made from the shared photos. Each is made once, and kept in the cache folder."""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
from PIL import Image

from benchmarks.common import DATA
from benchmarks.ranking_sets import read_tags
from relook.images.content import content_keys
from relook.images.encoders.table import Choice
from relook.images.features import Features
from relook.images.settings import DEFAULT_ENCODER, DEFAULT_TEXT_ENCODER
from relook.loading.files import cache_folder
from relook.loading.spreadsheet import write_csv

Tags = dict[str, list[str]]


def write_tags(path: Path, tags: Tags) -> None:
    write_csv(path, ["file", "tags"], ((file, ";".join(each)) for file, each in tags.items()))


@contextmanager
def using_cache(folder: Path | None = None) -> Iterator[None]:
    """Gives Relook, here and in commands, another cache: by default an empty one."""
    with TemporaryDirectory() as empty, patch.dict(os.environ, RELOOK_CACHE=str(folder or empty)):
        yield


def kept(make: Callable[[Path, int], Tags]) -> Callable[[int], Path]:
    """From a function that fills a folder with images, to one that gives the collection's tag file."""

    @wraps(make)
    def tag_file(count: int) -> Path:
        path = cache_folder("benchmarks", f"{make.__name__}-{count}") / "tags.csv"
        if not path.exists():
            write_tags(path, make(path.parent, count))
        return path

    return tag_file


@kept
def photos(folder: Path, count: int) -> Tags:
    """The first photos of VOC2007."""
    tags = list(read_tags(DATA / "voc2007" / "tags.csv").items())[:count]
    for file, _ in tags:
        (folder / Path(file).name).write_bytes((DATA / "voc2007" / file).read_bytes())
    return {Path(file).name: each for file, each in tags}


@kept
def large_photos(folder: Path, count: int) -> Tags:
    """4000 x 3000 JPEGs: enlarged photos, with a sensor's grain so that they weigh as much as a camera's."""
    grain = np.random.default_rng(0).normal(0, 4, (3000, 4000, 1)).astype(np.int16)
    jpegs = []
    for source in sorted((DATA / "voc2007" / "images").iterdir())[:8]:
        pixels = np.asarray(Image.open(source).convert("RGB").resize((4000, 3000))) + grain
        Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(file := io.BytesIO(), "JPEG", quality=92)
        jpegs.append(file.getvalue())
    return _copies(folder, jpegs, count, tags=2)


@kept
def many_dogs(folder: Path, count: int) -> Tags:
    """Random crops of the dogs with their tags, mistakes included. The right tags go in `truth.csv`."""
    given, right = (read_tags(DATA / "dogs" / name) for name in ("tags.csv", "truth.csv"))
    random, sources = np.random.default_rng(0), list(given)
    files = {f"{number}.jpg": sources[number % len(sources)] for number in range(count)}
    for file, source in files.items():
        left, top, across, down = random.integers(0, 24, 4).tolist()
        with Image.open(DATA / "dogs" / source) as image:
            image.crop((left, top, image.width - across, image.height - down)).save(folder / file, quality=90)
    write_tags(folder / "truth.csv", {file: right[source] for file, source in files.items()})
    return {file: given[source] for file, source in files.items()}


@kept
def indexed_icons(folder: Path, count: int) -> Tags:
    """Tiny files with 100 tags, a twentieth of them wrong. The right tags go in `truth.csv`.

    Their cache, `.cache`, holds both passes already, as synthetic vectors of the real sizes.
    """
    Image.new("RGB", (8, 8)).save(file := io.BytesIO(), "JPEG")
    right, random = _copies(folder, [file.getvalue()], count, 100), np.random.default_rng(0)
    vectors = random.standard_normal((count, 1920), np.float32)
    vectors += 0.6 * random.standard_normal((100, 1920), np.float32)[np.arange(count) % 100]
    looks, details, second = np.split(vectors, [384, 1152], axis=1)
    passes = {
        Choice(DEFAULT_ENCODER): {"looks": looks, "details": details},
        Choice(DEFAULT_TEXT_ENCODER, second=True): {"looks": second},
    }
    with using_cache(folder / ".cache"):
        order = random.permutation(count).tolist()  # As a real pass leaves them in the cache.
        hashes = content_keys([folder / f"{number}.jpg" for number in order])
        keys = dict(zip(order, map(bytes.fromhex, hashes), strict=True))
        for choice, parts in passes.items():
            features = Features(count)
            features.add(range(count), parts)
            features.keep(choice.open().version, keys)
    write_tags(folder / "truth.csv", right)
    return right | {f"{n}.jpg": [f"tag {(n + 1) % 100}"] for n in np.flatnonzero(random.random(count) < 0.05)}


def _copies(folder: Path, jpegs: list[bytes], count: int, tags: int) -> Tags:
    for number in range(count):
        # Decoders ignore what follows a JPEG's end, and it makes each file's content its own.
        (folder / f"{number}.jpg").write_bytes(jpegs[number % len(jpegs)] + b"%d" % number)
    return {f"{number}.jpg": [f"tag {number % tags}"] for number in range(count)}
