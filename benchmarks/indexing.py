"""Indexing beside a plain float32 loop, and the wait for a first page.

    python -m benchmarks.indexing [photos] [large] [first-page] [reopen]

Relook is timed as a whole command, with an empty cache, so its start-up and the models' conversion count.
The plain loop is timed once its model is loaded.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx

from benchmarks import indexing_sets as sets
from benchmarks.common import DATA, print_table, timed
from benchmarks.indexing_baseline import BATCH, plain_loop
from benchmarks.page_servers import serving
from benchmarks.ranking_sets import read_tags

SPEED = ["work", "images", "plain loop, images/s", "Relook, images/s", "ratio"]
REOPEN = """
import sys, time
opened = []
sys.addaudithook(lambda event, given: event == "open" and ".jpg" in str(given[0]) and opened.append(given))
start = time.perf_counter()
import relook
with relook.open(sys.argv[1]) as project:
    project.index(quick=True)
    ready, files = time.perf_counter(), len(opened)
    project.review().next_page()
    print(f"{ready - start:.1f} {time.perf_counter() - start:.1f} {files}")
"""


def empty_cache(folder: Path) -> None:
    os.environ["RELOOK_CACHE"] = tempfile.mkdtemp(prefix=".cache", dir=folder)


def plain_rate(tags: Path, count: int) -> float:
    loop, paths = plain_loop(), [tags.parent / file for file in read_tags(tags)]
    loop(paths[-2:])
    return count / timed(lambda: loop(paths[:count]))[1]


def speed_row(work: str, tags: Path, plain: float, *options: str) -> list[object]:
    empty_cache(tags.parent)
    command = [sys.executable, "-m", "relook", "index", str(tags), *options]
    count = len(read_tags(tags))
    rate = count / timed(lambda: subprocess.run(command, check=True, capture_output=True))[1]
    return [work, count, f"{plain:.1f}", f"{rate:.1f}", f"{rate / plain:.1f}x"]


def photos(folder: Path) -> None:
    tags = sets.photos(folder, 1000)
    plain = plain_rate(tags, 10 * BATCH)
    first = speed_row("first pass", tags, plain, "--quick")
    print_table(SPEED, [first, speed_row("both passes", sets.photos(folder, 500), plain)])


def large(folder: Path) -> None:
    tags = sets.large_photos(folder, 500)
    work = f"first pass, 12 megapixels, {(folder / '0.jpg').stat().st_size / 1e6:.1f} MB"
    print_table(SPEED, [speed_row(work, tags, plain_rate(tags, 3 * BATCH), "--quick")])


def first_page(folder: Path) -> None:
    cifar = DATA / "cifar10n" / "tags.csv", read_tags(DATA / "cifar10n" / "truth.csv")
    rows = []
    for name, (tags, right) in {"crops of dogs": sets.many_dogs(folder, 10_000), "cifar10n": cifar}.items():
        empty_cache(folder)
        start, page = time.perf_counter(), None
        with serving("review", tags, "--project", folder / f".{name}") as [link]:
            while not (
                page := httpx.get(httpx.URL(link).copy_with(path="/api/page"), timeout=60).json()["page"]
            ):
                time.sleep(0.1)
            seconds = time.perf_counter() - start
        cards = [card for group in page["groups"] for card in group["cards"]]
        errors = sum(card["tags"] != right[card["file"]] for card in cards)
        chance = len(cards) * sum(each != right[file] for file, each in read_tags(tags).items()) / len(right)
        rows.append([name, f"{seconds:.1f}", f"{errors} of {len(cards)}", f"{chance:.1f}"])
    print_table(["10,000 new images", "first page, s", "errors on it", "on a random page"], rows)


def reopen(folder: Path) -> None:
    empty_cache(folder)
    command = [sys.executable, "-c", REOPEN, str(sets.indexed_icons(folder, 100_000))]
    subprocess.run(command, check=True, capture_output=True)
    row = ["100,000", *subprocess.check_output(command, text=True).split()]
    print_table(["unchanged images", "open and index, s", "with the first page, s", "images opened"], [row])


PARTS = {"photos": photos, "large": large, "first-page": first_page, "reopen": reopen}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[part](Path(scratch))
