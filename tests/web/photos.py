"""A small collection of plain colours, with known mistakes and vectors that need no model."""

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

COLOURS = {"red": (200, 40, 40), "green": (40, 170, 70), "blue": (40, 80, 210)}


@dataclass
class Photos:
    tags_file: Path
    features: Path
    given: dict[str, str]
    truth: dict[str, str]

    @property
    def wrong(self):
        return [file for file, tag in self.given.items() if tag != self.truth[file]]


def make_photos(folder, count=90):
    """Every tenth image carries the next colour's name."""
    names = list(COLOURS)
    random = np.random.default_rng(0)
    (folder / "images").mkdir(parents=True)
    photos = Photos(folder / "tags.csv", folder / "features.npy", {}, {})
    for number in range(count):
        file, colour = f"images/{number}.png", names[number % 3]
        shade = np.array(COLOURS[colour]) + random.integers(-30, 30, 3)
        Image.new("RGB", (64 + number, 100), tuple(shade.tolist())).save(folder / file)
        photos.truth[file] = colour
        photos.given[file] = names[(number + 1) % 3] if number % 10 == 0 else colour
    vectors = np.eye(3, 16)[np.arange(count) % 3] + random.normal(0, 0.08, (count, 16))
    np.save(photos.features, vectors.astype(np.float32))
    write_tags(photos.tags_file, photos.given)
    return photos


def write_tags(path, tags):
    with path.open("w", newline="", encoding="utf-8") as table:
        csv.writer(table).writerows([("file", "tags"), *tags.items()])
