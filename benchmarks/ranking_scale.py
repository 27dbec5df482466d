"""From `--features` to the first page, on synthetic vectors, beside cleanlab. Each run is a new process."""

import argparse
import json
import resource
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from benchmarks.common import print_table, timed
from relook.loading.files import cache_folder

DIMENSIONS = 384
PAGES = 60


def synthetic(items: int, tags: int) -> Path:
    """A folder with noisy clusters, one for each tag, and tags of which 5% are drawn at random."""
    folder = cache_folder("benchmarks", "ranking", f"synthetic-{items}-{tags}")
    if not (folder / "tags.csv").exists():
        rng = np.random.default_rng(items)
        centres, right = rng.standard_normal((tags, DIMENSIONS), np.float32), rng.integers(tags, size=items)
        vectors = np.lib.format.open_memmap(folder / "features.npy", "w+", np.float32, (items, DIMENSIONS))
        for rows in np.array_split(np.arange(items), 1 + items // 20_000):
            vectors[rows] = centres[right[rows]] + 2 * rng.standard_normal(
                (len(rows), DIMENSIONS), np.float32
            )
        vectors.flush()
        given = np.where(rng.random(items) < 0.05, rng.integers(tags, size=items), right)
        np.save(folder / "labels.npy", np.stack([given, right]))
        lines = (f"{item}.jpg,t{tag}\n" for item, tag in enumerate(given.tolist()))
        (folder / "tags.csv").write_text("file,tags\n" + "".join(lines))
    return folder


def run_relook(folder: Path) -> dict:
    start = time.perf_counter()
    import relook

    project = relook.open(folder / "tags.csv", ":memory:", features=folder / "features.npy")
    review = project.review()
    page, seconds = review.next_page(), time.perf_counter() - start
    right, errors = np.load(folder / "labels.npy")[1], []
    for _ in range(PAGES):
        errors += [card.tag != f"t{right[card.index]}" for card in page.cards]
        review.submit(page, {card.item: [f"t{right[card.index]}"] for card in page.cards})
        page = review.next_page()
    return {"seconds": seconds, "errors": np.mean(errors)}


def run_cleanlab(folder: Path) -> dict:
    from benchmarks.ranking_cleanlab import datalab

    given, right = np.load(folder / "labels.npy")
    quality, seconds = timed(lambda: datalab(given, features=np.load(folder / "features.npy")))
    return {"seconds": seconds, "errors": (given != right)[np.argsort(quality)[: 24 * PAGES]].mean()}


TOOLS = {"relook": run_relook, "cleanlab": run_cleanlab}


def measured(tool: str, items: int, tags: int, limit_s: float) -> list:
    command = [sys.executable, "-m", __spec__.name, "--tools", tool, "--inside", synthetic(items, tags)]
    try:
        output = subprocess.run(command, stdout=subprocess.PIPE, timeout=limit_s, check=True).stdout
    except subprocess.TimeoutExpired:
        return [tool, f"{items:,}", tags, f"over {limit_s:.0f}", "", ""]
    found = json.loads(output.splitlines()[-1])
    return [
        tool,
        f"{items:,}",
        tags,
        f"{found['seconds']:.1f}",
        f"{found['gb']:.2f}",
        f"{found['errors']:.1%}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", nargs="+", type=int, default=[100_000, 1_000_000])
    parser.add_argument("--tags", type=int, default=100)
    parser.add_argument("--tools", nargs="+", choices=TOOLS, default=list(TOOLS))
    parser.add_argument("--limit", type=float, default=600, help="seconds after which a run is given up")
    parser.add_argument("--inside", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.inside:
        found = TOOLS[options.tools[0]](options.inside)
        print(json.dumps(found | {"gb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9}))
        return
    print_table(
        ["tool", "synthetic vectors", "tags", "seconds", "peak GB", f"errors in the first {PAGES} pages"],
        (
            measured(tool, items, options.tags, options.limit)
            for items in options.items
            for tool in options.tools
        ),
    )


if __name__ == "__main__":
    main()
