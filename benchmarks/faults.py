"""Kills, a full disk, a damaged cache, two processes and a newer version. Any loss stops the run."""

import argparse
import os
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.common import print_table
from tests.store import faults
from tests.store.sites import Site

ROUNDS_A_PROJECT = 10
ITEMS = 400
PARTS = {
    "kill": (200, {"server killed": faults.kill_the_server, "export killed": faults.kill_an_export}),
    "disk": (20, {"full disk": faults.fill_the_disk}),
    "cache": (20, {"damaged cache": faults.damage_the_cache}),
    "shared": (20, {"two processes": faults.share_the_project}),
    "newer": (2, {"newer version": faults.meet_a_newer_version}),
}


def run(part: str, seed: int) -> list[list[object]]:
    rounds, kinds = PARTS[part]
    outcomes, saves = {name: Counter[str]() for name in kinds}, 0
    for number, first in enumerate(range(0, rounds, ROUNDS_A_PROJECT)):
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["RELOOK_CACHE"] = str(Path(scratch, "checker's cache"))
            site = Site(Path(scratch), ITEMS, 1000 * seed + number, part == "kill" and number % 2 == 1)
            for _ in range(min(ROUNDS_A_PROJECT, rounds - first)):
                for name, fault in kinds.items():
                    outcomes[name][fault(site)] += 1
            saves += site.reviewer.acknowledged
    return [
        [name, rounds, saves, ", ".join(f"{outcome} ({times})" for outcome, times in counts.most_common())]
        for name, counts in outcomes.items()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print_table(
        ["fault", "rounds", "acknowledged saves, all kept", "how the rounds went"],
        (row for part in options.parts for row in run(part, options.seed)),
    )


if __name__ == "__main__":
    main()
