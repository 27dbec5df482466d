"""The built-in collection: real handwritten digits, tagged by a classifier that has seen too few."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from relook.core.arrays import FloatArray, IntArray
from relook.loading.files import cache_folder
from relook.loading.spreadsheet import write_csv
from relook.review.opening import IN_MEMORY, open_project
from relook.review.project import Project

WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
EXAMPLES_A_DIGIT = 6
SIDE_PX = 224
INK, PAPER = np.array([30, 41, 82]), np.array([250, 248, 242])


@dataclass(frozen=True)
class Demo:
    project: Project
    truth: dict[str, list[str]]
    errors: int
    """How many of the classifier's tags are wrong."""


def open_demo(project: Path | None = None) -> Demo:
    """Without a project folder, each run starts afresh."""
    folder = cache_folder("demo")
    truth = write_digits(folder)
    opened = open_project(folder / "tags.csv", project or IN_MEMORY, encoder="pixels", text_encoder=None)
    given = zip(opened.collection.items, opened.collection.tags, strict=True)
    return Demo(opened, truth, sum(list(tags) != truth[item] for item, tags in given))


def write_digits(folder: Path, count: int | None = None) -> dict[str, list[str]]:
    """Write `images/`, `tags.csv` and `truth.csv`, and return the right tags.

    The digits are those that scikit-learn ships (Alpaydin and Kaynak, 1998).
    """
    from sklearn.datasets import load_digits

    pixels, digits = load_digits(return_X_y=True)
    guesses = _guess(pixels, digits)
    files = [f"images/{index:04d}.jpg" for index in range(len(digits))][:count]
    paths, receipt = [folder / file for file in files], folder / ".drawn"
    if _read(receipt) != _digest(paths):
        (folder / "images").mkdir(parents=True, exist_ok=True)
        for path, digit in zip(paths, pixels, strict=False):
            _draw(digit.reshape(8, 8)).save(path, quality=90)
        receipt.write_bytes(_digest(paths))
    for name, numbers in (("tags.csv", guesses), ("truth.csv", digits)):
        write_csv(folder / name, ["file", "tags"], zip(files, (WORDS[n] for n in numbers), strict=False))
    return {file: [WORDS[digit]] for file, digit in zip(files, digits, strict=False)}


def _guess(pixels: FloatArray, digits: IntArray) -> IntArray:
    """The digit whose few examples have the nearest mean."""
    rng = np.random.default_rng(0)
    means = np.stack(
        [rng.choice(pixels[digits == n], EXAMPLES_A_DIGIT, replace=False).mean(0) for n in range(10)]
    )
    return np.linalg.norm(pixels[:, None] - means, axis=2).argmin(axis=1)


def _draw(digit: FloatArray) -> Image.Image:
    """Enlarge 8x8 counts of ink (0 to 16) into a smooth stroke."""
    smooth = Image.fromarray(np.pad(digit * 255 / 16, 1).astype(np.uint8)).resize(
        (SIDE_PX, SIDE_PX), Image.Resampling.BICUBIC
    )
    ink = 1 / (1 + np.exp((105 - np.arange(256)) / 20))
    smooth.putpalette((PAPER + np.outer(ink, INK - PAPER)).astype(np.uint8).tobytes())
    return smooth.convert("RGB")


def _read(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""


def _digest(paths: list[Path]) -> bytes:
    """Shows whether the pictures that an earlier run drew are still whole."""
    return hashlib.sha256(b"".join(map(_read, paths))).digest()
