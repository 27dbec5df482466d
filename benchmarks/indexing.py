"""Indexing beside a plain float32 loop, and the waits before a review.

    python -m benchmarks.indexing [first-pass] [both-passes] [large] [first-page] [reopen] [help]

Relook is timed as a whole command, with an empty cache, so its start-up and the models' conversion count.
The plain loop is timed once its model is loaded and has run.
"""

import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from benchmarks import indexing_sets as sets
from benchmarks.common import DATA, print_table, timed
from benchmarks.indexing_baseline import BATCH, plain_loop
from benchmarks.page_servers import serving
from benchmarks.ranking_sets import read_tags

IMAGES_OPENED = """
import sys
opened = []
sys.addaudithook(lambda event, given: event == "open" and ".jpg" in str(given[0]) and opened.append(given))
import relook
with relook.open(sys.argv[1], ":memory:") as project:
    project.index()
print(len(opened))
"""


def command_seconds(*arguments: object) -> float:
    command = [sys.executable, "-m", "relook", *map(str, arguments)]
    return timed(lambda: subprocess.run(command, check=True, capture_output=True))[1]


def beside_plain_loop(work: str, tags: Path, plain_batches: int, *options: str) -> None:
    loop, paths = plain_loop(), [tags.parent / file for file in read_tags(tags)]
    loop(paths[-2:])
    plain = plain_batches * BATCH / timed(lambda: loop(paths[: plain_batches * BATCH]))[1]
    with sets.using_cache():
        ours = len(paths) / command_seconds("index", tags, *options)
    header = ["work", "images", "plain loop, images/s", "Relook, images/s", "ratio"]
    print_table(header, [[work, len(paths), f"{plain:.1f}", f"{ours:.1f}", f"{ours / plain:.1f}x"]])


def first_pass() -> None:
    beside_plain_loop("first pass", sets.photos(1000), 8, "--quick")


def both_passes() -> None:
    beside_plain_loop("both passes", sets.photos(2500), 8)


def large() -> None:
    tags = sets.large_photos(500)
    megabytes = statistics.mean(path.stat().st_size for path in tags.parent.glob("*.jpg")) / 1e6
    beside_plain_loop(f"first pass, 12 megapixels, {megabytes:.1f} MB", tags, 3, "--quick")


def served_page(tags: Path) -> tuple[list[dict], float]:
    """The first page's cards, and the seconds from the command to them."""
    with TemporaryDirectory() as project:
        start = time.perf_counter()
        with serving("review", tags, "--project", project) as [link]:
            address = httpx.URL(link).copy_with(path="/api/page")
            with httpx.Client(timeout=100, trust_env=False) as client:
                while not (page := client.get(address).json()["page"]):
                    time.sleep(0.1)
            return [card for group in page["groups"] for card in group["cards"]], time.perf_counter() - start


def first_page() -> None:
    rows = []
    for name, tags in {
        "crops of dogs": sets.many_dogs(10_000),
        "cifar10n": DATA / "cifar10n/tags.csv",
    }.items():
        with sets.using_cache():
            cards, seconds = served_page(tags)
        given, right = read_tags(tags), read_tags(tags.with_name("truth.csv"))
        errors = sum(card["tags"] != right[card["file"]] for card in cards)
        chance = len(cards) * statistics.mean(given[file] != right[file] for file in given)
        rows.append([name, f"{seconds:.1f}", f"{errors} of {len(cards)}", f"{chance:.1f}"])
    print_table(["10,000 new images", "first page, s", "errors on it", "on a random page"], rows)


def reopen() -> None:
    tags = sets.indexed_icons(100_000)
    with sets.using_cache(tags.parent / ".cache"):
        command_seconds("index", tags)
        seconds = statistics.median(command_seconds("index", tags) for _ in range(3))
        opened = int(subprocess.check_output([sys.executable, "-c", IMAGES_OPENED, tags]))
        row = ["100,000", f"{seconds:.1f}", opened, f"{served_page(tags)[1]:.1f}"]
    print_table(["unchanged images", "`index`, s", "images opened", "`review` to its first page, s"], [row])


def help_text() -> None:
    seconds = statistics.median(command_seconds("--help") for _ in range(9))
    print_table(["command", "s"], [["`relook --help`", f"{seconds:.2f}"]])


PARTS = {
    "first-pass": first_pass,
    "both-passes": both_passes,
    "large": large,
    "first-page": first_page,
    "reopen": reopen,
    "help": help_text,
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
