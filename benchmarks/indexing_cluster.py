"""Both passes on a local Ray of two workers: its rates, and whether its vectors match one machine's.

python -m benchmarks.indexing_cluster [workers] [hashing]
"""

import os
import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks import indexing_sets as sets
from benchmarks.common import print_table, timed
from relook import formats
from relook.core.progress import Progress
from relook.images.content import content_keys
from relook.images.indexer import Indexer
from relook.images.settings import IndexSettings
from tests.images.local_ray import PRIVATE, local_ray

FIRST, SECOND, COMPARED = 600, 240, 20


def rates(run: Callable[[Progress], None]) -> list[str]:
    """Seconds to the first result, and images a second from then on."""
    start, reports = time.perf_counter(), []
    run(lambda step, done, total: reports.append((time.perf_counter(), done)))
    times, done = np.array([report for report in reports if report[1]]).T
    return [f"{times[0] - start:.1f}", f"{np.polyfit(times - start, done, 1)[0]:.1f}"]


def workers() -> None:
    os.environ.update(PRIVATE)
    collection = formats.read(sets.photos(FIRST), formats.ReadOptions())
    with sets.using_cache(), local_ray() as (address, _):
        spread = Indexer(collection, IndexSettings(ray=address))
        first = rates(spread.first_pass)
        second = rates(lambda progress: spread.second_pass(range(SECOND), progress))
    with sets.using_cache():
        alone = Indexer(formats.read(sets.photos(COMPARED), formats.ReadOptions()), IndexSettings())
        alone.first_pass()
        alone.second_pass(range(COMPARED))
    theirs, ours = spread.evidence([]), alone.evidence([])
    pairs = (theirs.looks, ours.looks), (theirs.second, ours.second)
    gaps = [np.abs(a.values[:COMPARED] - b.values).max() for a, b in pairs]
    header = ["pass", "images", "to the first result, s", "images/s", "largest difference from one machine"]
    print_table(header, [["first", FIRST, *first, gaps[0]], ["second", SECOND, *second, gaps[1]]])


def hashing() -> None:
    """The work that the cluster does not share. The files are in memory, so no disk limits it."""
    rows = []
    for tags in (sets.many_dogs(10_000), sets.large_photos(500)):
        paths = list(tags.parent.glob("*.jpg"))
        kilobytes = np.mean([len(path.read_bytes()) for path in paths]) / 1000
        with sets.using_cache():
            rows.append([f"{kilobytes:,.0f}", f"{len(paths) / timed(partial(content_keys, paths))[1]:,.0f}"])
    print_table(["file size, KB", "files hashed a second"], rows)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["workers", "hashing"]:
        {"workers": workers, "hashing": hashing}[part]()
