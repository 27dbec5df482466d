"""What the page's benchmarks share: a real server, and large collections to put in it."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image

import relook
from benchmarks.common import DATA
from relook.loading.files import cache_folder
from relook.loading.spreadsheet import write_csv

DIMENSIONS = 384
WRONG_SHARE = 0.05
ROWS_A_STEP = 50_000


@contextmanager
def serving(*arguments: object, links: int = 1) -> Iterator[list[str]]:
    """Runs a command in a process of its own, and gives the links that it prints."""
    line = [sys.executable, "-m", "relook", *map(str, arguments), "--no-browser", "--port", "0"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            yield [process.stdout.readline().split()[-1] for _ in range(links)]
        finally:
            process.kill()


@dataclass
class Synthetic:
    """A collection with 5% of its tags wrong. It is made once, and kept in the cache folder."""

    items: int
    tags: int
    to_index: bool = False
    """Distinct pictures, whose first pass is done and whose second is not. Otherwise, given vectors."""
    options: dict[str, object] = field(init=False)

    def __post_init__(self) -> None:
        random = np.random.default_rng(0)
        self._right = random.integers(self.tags, size=self.items)
        slips = random.integers(1, 4, self.items) * (random.random(self.items) < WRONG_SHARE)
        folder = cache_folder("benchmarks", f"page-{self.items}-{self.tags}{'-pictures' * self.to_index}")
        self.path = folder / "tags.csv"
        self.options = {"encoder": "pixels"} if self.to_index else {"features": folder / "features.npy"}
        if not self.path.exists():
            files = self._draw(folder, random) if self.to_index else self._link(folder, random)
            given = (f"tag {tag}" for tag in (self._right + slips) % self.tags)
            write_csv(self.path, ["file", "tags"], zip(files, given, strict=True))
        if self.to_index:
            with self.open(":memory:") as project:
                project.index(quick=True)

    def right_tag(self, index: int) -> str:
        return f"tag {self._right[index]}"

    def open(self, project: Path | str) -> relook.Project:
        return relook.open(self.path, project, **self.options)

    def command(self, project: Path) -> list[object]:
        options = (f"--{name}={value}" for name, value in self.options.items())
        return ["review", self.path, "--project", project, *options]

    def _link(self, folder: Path, random: np.random.Generator) -> list[str]:
        """Vectors around one centre a tag. The folders are links to the dogs, so that pages show photos."""
        centres = 0.6 * random.standard_normal((self.tags, DIMENSIONS), np.float32)
        vectors = np.lib.format.open_memmap(folder / "features.npy", "w+", "f4", (self.items, DIMENSIONS))
        for start in range(0, self.items, ROWS_A_STEP):
            rows = centres[self._right[start : start + ROWS_A_STEP]]
            vectors[start : start + len(rows)] = rows + random.standard_normal(rows.shape, np.float32)
        photos = sorted(path.name for path in (DATA / "dogs" / "images").iterdir())
        for link in range(self.items // len(photos) + 1):
            (folder / str(link)).unlink(missing_ok=True)
            (folder / str(link)).symlink_to(DATA / "dogs" / "images")
        return [f"{item // len(photos)}/{photos[item % len(photos)]}" for item in range(self.items)]

    def _draw(self, folder: Path, random: np.random.Generator) -> list[str]:
        """Noisy copies of one pattern a tag."""
        patterns = random.integers(0, 128, (self.tags, 8, 8, 3), np.uint8)
        files = [f"{item}.png" for item in range(self.items)]
        for file, tag in zip(files, self._right, strict=True):
            Image.fromarray(patterns[tag] + random.integers(0, 128, (8, 8, 3), np.uint8)).save(folder / file)
        return files
