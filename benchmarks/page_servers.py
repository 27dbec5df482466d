"""What the page's benchmarks share: a real server, and a large collection to put in it."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from benchmarks.common import DATA
from relook.loading.spreadsheet import write_csv

DIMENSIONS = 384
WRONG_SHARE = 0.05


@contextmanager
def serving(*arguments: object, links: int = 1) -> Iterator[list[str]]:
    """Runs a command in a process of its own, and gives the links that it prints."""
    line = [sys.executable, "-m", "relook", *map(str, arguments), "--no-browser", "--port", "0"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            yield [process.stdout.readline().split()[-1] for _ in range(links)]
        finally:
            process.kill()


def synthetic(folder: Path, items: int, tags: int) -> tuple[list[object], list[str]]:
    """The arguments that review a collection of synthetic vectors, and each item's right tag.

    Its images are links to the dog photos, so that pages load real pictures.
    """
    random = np.random.default_rng(0)
    right = random.integers(tags, size=items)
    given = np.where(random.random(items) < WRONG_SHARE, (right + random.integers(1, 4, items)) % tags, right)
    vectors = random.standard_normal((items, DIMENSIONS), np.float32)
    vectors += 0.6 * random.standard_normal((tags, DIMENSIONS), np.float32)[right]
    (folder / "images").mkdir(parents=True)
    np.save(folder / "features.npy", vectors.astype(np.float16))
    photos = sorted(path for path in (DATA / "dogs" / "images").rglob("*") if path.is_file())
    files = [f"images/{item}.jpg" for item in range(items)]
    for item, file in enumerate(files):
        (folder / file).symlink_to(photos[item % len(photos)])
    write_csv(folder / "tags.csv", ["file", "tags"], zip(files, (f"tag {tag}" for tag in given), strict=True))
    return [folder / "tags.csv", "--features", folder / "features.npy"], [f"tag {tag}" for tag in right]
