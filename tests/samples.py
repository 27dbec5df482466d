"""Small collections whose right tags are known."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

import relook

TAGS = ("cat", "dog", "owl")


@dataclass
class Sample:
    """Three tight clusters of vectors. Every tenth item carries the next cluster's tag."""

    folder: Path
    count: int = 90

    def __post_init__(self):
        self.files = [f"{index:03d}.png" for index in range(self.count)]
        classes = np.arange(self.count) % 3
        self.truth = {file: [TAGS[c]] for file, c in zip(self.files, classes, strict=True)}
        wrong = np.arange(self.count) % 10 == 0
        self.given = {file: [TAGS[c]] for file, c in zip(self.files, (classes + wrong) % 3, strict=True)}
        self.wrong = {file for file in self.files if self.given[file] != self.truth[file]}
        self.vectors = np.eye(16)[classes] + np.random.default_rng(0).normal(0, 0.12, (self.count, 16))
        self.folder.mkdir(parents=True, exist_ok=True)
        np.save(self.folder / "features.npy", self.vectors)
        write_tags(self.folder, self.given)
        write_tags(self.folder, self.truth, "truth.csv")

    def open(self, **options):
        return relook.open(self.folder / "tags.csv", features=self.vectors, **options)

    def fixes(self, page):
        return {card.item: self.truth[card.item] for card in page.cards if card.item in self.wrong}


def write_tags(folder, tags, name="tags.csv"):
    rows = "".join(f"{file},{';'.join(names)}\n" for file, names in tags.items())
    (folder / name).write_text("file,tags\n" + rows)


def draw(path, seed):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.random.default_rng(seed).integers(0, 255, (24, 24, 3), np.uint8)).save(path)


def open_pictures(source, **options):
    return relook.open(source, encoder="pixels", text_encoder=None, **options)
