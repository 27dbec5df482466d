"""Wasted looks beside cleanlab, first suggestions, calibration and errors left. The reviewer is simulated.

Each run's result is kept in the cache folder until `--anew`, so the tables can be filled in parts.
"""

import argparse
import json
import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
from scipy.stats import gmean

import relook
from benchmarks import ranking_cleanlab as peer
from benchmarks.common import print_table
from benchmarks.ranking_sets import NAMES, SHARED, Tagged, collection, read_tags
from relook.core.cards import Page
from relook.images.indexer import Indexer
from relook.images.settings import IndexSettings
from relook.loading.files import cache_folder
from relook.ranking import neighbours, space
from relook.study.simulate import GOAL, SimulatedReviewer, Truth, read_truth

SEEDS = (1, 2, 3)
SAMPLE_SHARE = 0.7
MOST_IN_A_SAMPLE = 3000


def opened(tagged: Tagged, coded: bool = False, seed: int | None = None) -> tuple[relook.Project, Truth]:
    """With `coded`, tags get names that mean nothing. A seed keeps a random part of the images."""
    tags, truth = read_tags(tagged.tags), read_truth(tagged.truth)
    if seed is not None:
        count = min(int(SAMPLE_SHARE * len(tags)), MOST_IN_A_SAMPLE)
        tags = {
            file: tags[file] for file in np.random.default_rng(seed).permutation(list(tags))[:count].tolist()
        }
    if coded:
        code = {tag: f"c{n}" for n, tag in enumerate(sorted({t for row in truth.tags.values() for t in row}))}
        tags, *parts = (
            {file: [code[tag] for tag in row] for file, row in table.items()}
            for table in (tags, truth.tags, truth.difficult)
        )
        truth = Truth(*parts)
    project = relook.open(tags, ":memory:", images=tagged.images)
    project.index()
    return project, truth


def reviewed(tagged: Tagged, slip: float = 0.0, **how) -> dict:
    project, truth = opened(tagged, **how)
    reviewer, review = SimulatedReviewer(project, truth, slip), project.review()
    outcome, turns, suggested, chances = reviewer.outcome, [], [], []
    while outcome.wasted_looks is None and (page := review.next_page()):
        left = project.errors_left()
        turns.append((outcome.errors - outcome.errors_fixed + outcome.errors_made, left.low, left.high))
        for card in page.cards:
            right = reviewer.corrected(card)
            if card.tag not in truth.difficult.get(card.item, ()):
                chances.append((card.probability, right != card.tags))
            if reviewer.one_tag and right != card.tags:
                suggested.append(card.suggestions[:1] == right)
        review.submit(page, *reviewer.answer(page))
    project.close()
    facts = {"errors": outcome.errors, "turns": turns, "suggested": suggested, "chances": chances}
    return {"wasted": outcome.wasted_looks, "curve": outcome.curve, **facts}


def without_feedback(tagged: Tagged) -> dict:
    project, truth = opened(tagged)
    reviewer = SimulatedReviewer(project, truth)
    reviewer.answer(Page("", project.suspects(20_000), 0))
    return {"wasted": reviewer.outcome.wasted_looks}


def approximate(tagged: Tagged) -> dict:
    """Neighbours are found as in a very large collection."""
    with patch.object(neighbours, "EXACT_UP_TO", 0):
        return reviewed(tagged)


def cleanlab(tagged: Tagged, mode: str) -> dict:
    project, truth = opened(tagged)
    files, given = project.collection.files, project.tags()
    names = sorted({tag for table in (given, truth.tags) for file in files for tag in table[file]})
    tables = (given, truth.tags, truth.difficult)
    labels = peer.Labels(*(np.array([[n in t.get(f, ()) for n in names] for f in files]) for t in tables))
    indexer = Indexer(project.collection, IndexSettings())
    indexer.load()
    evidence = indexer.evidence([])
    if mode == "again":
        vectors = space.joined(evidence, np.arange(len(files)), labels.one_tag)
        outcomes = peer.after_every_page(labels, vectors, GOAL)
    else:
        outcomes = peer.once(labels, np.float32(evidence.looks.values), mode)
    curve = np.cumsum(outcomes == 1)
    end = np.searchsorted(curve, math.ceil(GOAL * (labels.outcomes() == 1).sum() - 1e-9)) + 1
    return {"wasted": int((outcomes[:end] == 0).sum()), "curve": curve[:end].tolist()}


RUNS: dict[str, Callable[[Tagged], dict]] = {
    "relook": reviewed,
    "cleanlab-features": partial(cleanlab, mode="features"),
    "cleanlab-probabilities": partial(cleanlab, mode="probabilities"),
    "cleanlab-again": partial(cleanlab, mode="again"),
    "no-feedback": without_feedback,
    "no-names": partial(reviewed, coded=True),
    "slips": partial(reviewed, slip=0.05),
    "approximate": approximate,
    **{f"seed-{seed}": partial(reviewed, seed=seed) for seed in SEEDS},
}


def result(name: str, run: str, anew: bool) -> dict:
    path = cache_folder("benchmarks", "ranking", "results") / f"{name}.{run}.json"
    if anew or not path.exists():
        path.write_text(json.dumps(RUNS[run](collection(name))))
    return json.loads(path.read_text())


def best_cleanlab(runs: dict[str, dict]) -> dict:
    return min(runs["cleanlab-features"], runs["cleanlab-probabilities"], key=lambda run: run["wasted"])


def print_tables(results: dict[str, dict[str, dict]]) -> None:
    ratios = {
        name: max(runs["relook"]["wasted"], 1) / best_cleanlab(runs)["wasted"]
        for name, runs in results.items()
    }
    columns = [run for run in RUNS if not run.startswith("seed")]
    print_table(
        ["collection", "held out", "errors", "share of cleanlab's", *columns],
        (
            [name, collection(name).held_out, runs["relook"]["errors"], f"{ratios[name]:.3f}"]
            + [runs[run]["wasted"] for run in columns]
            for name, runs in results.items()
        ),
    )
    for label, held_out in (("made", (True, False)), ("held-out", (True,))):
        made = [
            r for name, r in ratios.items() if name not in SHARED and collection(name).held_out in held_out
        ]
        print(f"Geometric mean over the {label} collections: {gmean(made):.3f}\n")
    rows, inside, chances = [], [], []
    for name, runs in results.items():
        reviews = [runs["relook"], *(runs[f"seed-{seed}"] for seed in SEEDS)]
        left, low, high, errors = np.array(
            [(*turn, run["errors"]) for run in reviews for turn in run["turns"]]
        ).T
        inside.append((low <= left) & (left <= high))
        chances += runs["relook"]["chances"]
        first = f"{np.mean(runs['relook']['suggested']):.0%}" if runs["relook"]["suggested"] else ""
        rows.append([name, first, f"{inside[-1].mean():.0%}", f"{np.median((high - low) / errors):.2f}"])
    print_table(["collection", "first suggestion right", "interval holds", "median width / errors"], rows)
    print(f"The interval holds at {np.concatenate(inside).mean():.0%} of all page turns.\n")
    stated, needed = np.array(chances).T
    bins = np.digitize(stated, [0.1, 0.3, 0.5, 0.7, 0.9])
    print_table(
        ["cards", "mean probability", "needed a change"],
        (
            [(bins == b).sum(), *(f"{v[bins == b].mean():.2f}" for v in (stated, needed))]
            for b in np.unique(bins)
        ),
    )


def plot(results: dict[str, dict[str, dict]], path: Path) -> None:
    from matplotlib.figure import Figure

    shown = [name for name in results if name in SHARED]
    figure = Figure(figsize=(3.1 * len(shown), 3), layout="constrained")
    for axes, name in zip(figure.subplots(1, len(shown), squeeze=False)[0], shown, strict=True):
        runs, goal = results[name], GOAL * results[name]["relook"]["errors"]
        lines = {
            "Relook": runs["relook"],
            "cleanlab, every page": runs["cleanlab-again"],
            "cleanlab": best_cleanlab(runs),
        }
        for label, run in lines.items():
            axes.plot(run["curve"][: np.searchsorted(run["curve"], goal) + 1], label=label)
        axes.axhline(goal, color="0.6", linewidth=0.8, linestyle=":")
        axes.set(title=name, xlabel="cards seen (simulated reviewer)", xlim=0, ylim=0)
        axes.spines[["top", "right"]].set_visible(False)
    figure.axes[0].set_ylabel("errors fixed")
    figure.axes[0].legend(frameon=False, loc="lower right")
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--collections", nargs="+", choices=NAMES, default=NAMES)
    parser.add_argument("--runs", nargs="+", choices=RUNS, default=list(RUNS))
    parser.add_argument("--anew", action="store_true")
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    results: dict[str, dict[str, dict]] = {}
    for name in options.collections:
        results[name] = {run: result(name, run, options.anew) for run in options.runs}
        print(name, {run: found["wasted"] for run, found in results[name].items()}, flush=True)
    if set(options.runs) == set(RUNS):
        print_tables(results)
        if options.plot:
            plot(results, options.plot)


if __name__ == "__main__":
    main()
