"""Opening and exporting each format at two sizes, and opening COCO beside pycocotools.

python -m benchmarks.formats [--only FORMAT...] [--images 10000 100000]
"""

import argparse
import contextlib
import gc
import io
import tempfile
from collections.abc import Iterator
from pathlib import Path

import relook
from benchmarks.common import print_table, timed
from benchmarks.formats_sets import CLASSES, MAKERS
from relook import formats
from relook.core.collection import Corrections

PEER = "pycocotools"


def open_and_export(name: str, count: int, scratch: Path) -> tuple[float, float]:
    """Seconds to read a collection, and to export it with one item in a hundred changed."""
    (folder := scratch / str(count)).mkdir(exist_ok=True)
    source = MAKERS[name](folder, count)
    gc.collect()
    collection, open_s = timed(lambda: formats.read(source))
    fixes = Corrections(dict.fromkeys(collection.items[1::100], (CLASSES[0],)))
    target = folder / "out" / source.name
    return open_s, timed(lambda: formats.write(collection, fixes, target, link=True))[1]


def format_rows(names: list[str], counts: list[int], scratch: Path) -> Iterator[list[str]]:
    for name in names:
        open_and_export(name, 100, scratch)  # Loads the format's libraries.
        small, large = (open_and_export(name, count, scratch) for count in counts)
        steps = zip(small, large, strict=True)
        yield [name, *(cell for a, b in steps for cell in (f"{a:.2f}", f"{b:.2f}", f"{b / a:.1f}x"))]


def beside_pycocotools(count: int) -> list[str]:
    """The best of two turns each. Relook's time is that of `relook.open`, with its project."""
    from pycocotools.coco import COCO

    with tempfile.TemporaryDirectory() as scratch, contextlib.redirect_stdout(io.StringIO()):
        source = MAKERS["coco"](Path(scratch), count)
        open_project, turns = relook.open, []
        for work in [lambda: open_project(source).close(), lambda: COCO(source)] * 2:
            gc.collect()
            turns.append(timed(work)[1])
    ours, theirs = min(turns[::2]), min(turns[1::2])
    return [f"{count:,}", f"{ours:.2f}", f"{theirs:.2f}", f"{ours / theirs:.2f}x"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=[*MAKERS, PEER], default=[*MAKERS, PEER])
    parser.add_argument("--images", nargs=2, type=int, default=[10_000, 100_000])
    arguments = parser.parse_args()
    if names := [name for name in arguments.only if name != PEER]:
        sizes = [f"{count:,}" for count in arguments.images]
        header = [
            cell for step in ("open", "export") for cell in (*(f"{step} {s} (s)" for s in sizes), "growth")
        ]
        with tempfile.TemporaryDirectory() as scratch:
            print_table(["format", *header], format_rows(names, arguments.images, Path(scratch)))
    if PEER in arguments.only:
        header = ["images", "relook.open (s)", "pycocotools (s)", "ratio"]
        print_table(header, [beside_pycocotools(arguments.images[1])])


if __name__ == "__main__":
    main()
