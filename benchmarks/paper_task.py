"""The tagging paper's task: 40 right and 40 wrong images with one tag, and five pages of eight.

A simulated reviewer who never slips works through the real loop. The count is wrong images corrected.
"""

import argparse
from itertools import combinations

import numpy as np

import relook
from benchmarks.common import DATA, print_table
from relook.study.pools import draw_pool
from relook.study.simulate import SimulatedReviewer, Truth, read_truth, simulate
from relook.study.statistics import paired_p

PAPER = {
    "car": (20, 23, 22),
    "dog": (22, 28, 26),
    "bicycle": (23, 27, 25),
    "person": (23, 26, 31),
    "motorbike": (26, 24, 23),
    "train": (22, 26, 23),
}
"""Table 3b: baseline, explicit and implicit, each the mean of real users."""
PAPER_MEANS = (23, 26, 25)
OTHERS = (
    *("sheep", "horse", "aeroplane", "boat", "bus"),
    *("bottle", "diningtable", "pottedplant", "sofa", "tvmonitor"),
)
PAGES, PAGE_SIZE = 5, 8
VARIANTS = {
    "random": ("random", "random"),
    "picsom": ("random", "picsom"),
    "default": ("random", "default"),
    "default-first": ("default", "default"),
}
"""What draws the first page, and what draws the other four."""
FOLDER = DATA / "voc2007"


def pool_of(truth: Truth, tag: str, rng: np.random.Generator) -> list[str]:
    """The files of one task. An image in which the tag is hard to see is neither right nor wrong."""
    files = [file for file in truth.tags if tag not in truth.difficult.get(file, ())]
    pool = draw_pool([truth.tags[file] for file in files], tag, rng, OTHERS)
    return [files[index] for index in pool.indices]


def corrected(truth: Truth, files: list[str], tag: str, variant: str, seed: int) -> int:
    first, rest = VARIANTS[variant]
    # In the paper the reviewer names what a wrongly tagged image shows.
    shown = {file: [tag] if tag in truth.tags[file] else truth.tags[file][:1] for file in files}
    with relook.open({file: [tag] for file in files}, ":memory:", images=FOLDER) as project:
        if rest == "default":
            project.index()
        reviewer = SimulatedReviewer(project, Truth(shown))
        simulate(project.review(PAGE_SIZE, tag, first, seed=seed), reviewer, 1)
        return simulate(project.review(PAGE_SIZE, tag, rest, seed=seed), reviewer, PAGES - 1).errors_fixed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rankers", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    parser.add_argument(
        "--runs", type=int, default=18, help="pools for each category; the paper had 18 users"
    )
    options = parser.parse_args()
    truth, names = read_truth(FOLDER / "truth.csv"), options.rankers
    counts = np.empty((options.runs, len(PAPER), len(names)))
    for run in range(options.runs):
        for place, tag in enumerate(PAPER):
            files = pool_of(truth, tag, np.random.default_rng([run, place]))
            counts[run, place] = [
                corrected(truth, files, tag, name, run * len(PAPER) + place) for name in names
            ]

    by_run, by_tag = counts.mean(axis=1), counts.mean(axis=0)
    rows = zip([*PAPER, "mean"], [*PAPER.values(), PAPER_MEANS], [*by_tag, by_tag.mean(axis=0)], strict=True)
    print_table(
        ["category", "paper: baseline", "paper: explicit", "paper: implicit", *names],
        ([tag, *paper, *(f"{mean:.1f}" for mean in means)] for tag, paper, means in rows),
    )
    print_table(
        ["pair", "p, paired by run", "p, paired by category"],
        (
            [
                f"{names[a]} and {names[b]}",
                *(f"{paired_p(by[:, a], by[:, b]):.2g}" for by in (by_run, by_tag)),
            ]
            for a, b in combinations(range(len(names)), 2)
        ),
    )


if __name__ == "__main__":
    main()
