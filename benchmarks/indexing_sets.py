"""Large and new collections, made from the shared photos. Each file's content is unique."""

import io
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.common import DATA
from benchmarks.ranking_sets import read_tags
from relook.images.content import content_keys
from relook.images.encoders.table import Choice
from relook.images.features import Features
from relook.images.settings import DEFAULT_ENCODER
from relook.loading.spreadsheet import write_csv


def write_tags(path: Path, tags: dict[str, list[str]]) -> Path:
    write_csv(path, ["file", "tags"], ((file, ";".join(each)) for file, each in tags.items()))
    return path


def photos(folder: Path, count: int) -> Path:
    """The first photos of VOC2007."""
    tags = list(read_tags(DATA / "voc2007" / "tags.csv").items())[:count]
    for file, _ in tags:
        (folder / Path(file).name).write_bytes((DATA / "voc2007" / file).read_bytes())
    return write_tags(folder / "tags.csv", {Path(file).name: each for file, each in tags})


def large_photos(folder: Path, count: int, distinct: int = 8) -> Path:
    """4000 x 3000 JPEGs: enlarged photos, with a sensor's grain so that they weigh as much as a camera's."""
    grain = np.random.default_rng(0).normal(0, 4, (3000, 4000, 1)).astype(np.int16)
    jpegs = []
    for source in sorted((DATA / "voc2007" / "images").iterdir())[:distinct]:
        pixels = np.asarray(Image.open(source).convert("RGB").resize((4000, 3000))) + grain
        Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(file := io.BytesIO(), "JPEG", quality=92)
        jpegs.append(file.getvalue())
    return _copies(folder, jpegs, count, tags=2)


def many_dogs(folder: Path, count: int) -> tuple[Path, dict[str, list[str]]]:
    """Random crops of the dogs with their tags, mistakes included; and the right tags."""
    given, right = (read_tags(DATA / "dogs" / name) for name in ("tags.csv", "truth.csv"))
    random, sources = np.random.default_rng(0), list(given)
    files = {f"{number}.jpg": sources[number % len(sources)] for number in range(count)}
    for file, source in files.items():
        left, top, across, down = random.integers(0, 24, 4).tolist()
        with Image.open(DATA / "dogs" / source) as image:
            image.crop((left, top, image.width - across, image.height - down)).save(folder / file, quality=90)
    tags = write_tags(folder / "tags.csv", {file: given[source] for file, source in files.items()})
    return tags, {file: right[source] for file, source in files.items()}


def indexed_icons(folder: Path, count: int, tags: int = 100) -> Path:
    """Tiny files whose first pass is in the cache already, as synthetic vectors of the real size."""
    Image.new("RGB", (8, 8)).save(file := io.BytesIO(), "JPEG")
    table = _copies(folder, [file.getvalue()], count, tags)
    random, features = np.random.default_rng(0), Features(count)
    vectors = random.standard_normal((count, 3 * 384), np.float32)
    vectors += random.standard_normal((tags, 3 * 384), np.float32)[np.arange(count) % tags]
    features.add(range(count), {"looks": vectors[:, :384], "details": vectors[:, 384:]})
    keys = content_keys([folder / f"{number}.jpg" for number in range(count)])
    features.keep(Choice(DEFAULT_ENCODER).open().version, dict(enumerate(map(bytes.fromhex, keys))))
    return table


def _copies(folder: Path, jpegs: list[bytes], count: int, tags: int) -> Path:
    for number in range(count):
        # Decoders ignore what follows a JPEG's end.
        (folder / f"{number}.jpg").write_bytes(jpegs[number % len(jpegs)] + b"%d" % number)
    return write_tags(folder / "tags.csv", {f"{n}.jpg": [f"tag {n % tags}"] for n in range(count)})
