"""What gaze adds to a review, and what a broken tracker costs. The reviewer and the gaze are simulated.

Each seed's looks are drawn from one of the five studies in `gaze/relevance`, in turn.
"""

import argparse
import random
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from statistics import mean
from typing import get_args

import relook
from benchmarks.common import DATA, print_table
from relook.core.cards import Page
from relook.gaze.live import Verdict
from relook.review.loop import Review
from relook.study.simulate import SimulatedReviewer, read_truth
from relook.study.simulated_gaze import Fault, Looks, SimulatedEyes

OVERLOOKED = 0.1
CARDS_AN_ERROR = 2.5
"""Both reviewers stop after this many cards for each error, so that cards which come back are not free."""
BREAKS_ON_PAGE = 4
STUDIES = ("collage84", "pictures4_click", "pictures4_fixedtime", "snacks3", "webcam6")


@cache
def looks(study: str) -> Looks:
    return Looks.recorded(DATA / "gaze" / "relevance" / study)


def eyes_for(seed: int, clicks: bool = True) -> SimulatedEyes:
    eyes = SimulatedEyes(looks(STUDIES[seed % len(STUDIES)]), seed)
    eyes.clicks = clicks
    return eyes


@contextmanager
def reviewing(name: str) -> Iterator[tuple[Review, SimulatedReviewer]]:
    with relook.open(DATA / name / "tags.csv", project=":memory:") as project:
        project.index()
        yield project.review(), SimulatedReviewer(project, read_truth(DATA / name / "truth.csv"))


def without(page: Page, items: set[str]) -> Page:
    return replace(page, cards=[card for card in page.cards if card.item not in items])


@dataclass
class Left:
    confirmed: int = 0
    """Errors that were shown, overlooked and confirmed."""
    in_all: int = 0
    needless: float = 0
    """The share of cards that had been looked at and came back all the same."""


def overlooking(name: str, seed: int, eyes: SimulatedEyes | None) -> Left:
    rng, left, shown, again = random.Random(seed), Left(), 0, 0
    with reviewing(name) as (review, reviewer):
        while shown < CARDS_AN_ERROR * reviewer.outcome.errors and (page := review.next_page()):
            overlooked = {card.item for card in page.cards if rng.random() < OVERLOOKED}
            changes, skipped = reviewer.answer(without(page, overlooked))
            verdict = eyes.view(page, changes, overlooked) if eyes else Verdict([], [], {})
            review.submit(page, changes, skipped, **verdict._asdict())
            returning = {*verdict.unseen, *verdict.second_look}
            passed = [card for card in page.cards if card.item in overlooked - returning]
            left.confirmed += sum(reviewer.corrected(card) != card.tags for card in passed)
            shown, again = shown + len(page.cards), again + len(returning - overlooked)
        left.in_all, left.needless = reviewer.outcome.errors - reviewer.outcome.errors_fixed, again / shown
    return left


def wasted_looks(
    name: str, eyes: SimulatedEyes | None, fault: Fault | None = None, from_page: int = 0
) -> int:
    """For a reviewer who overlooks nothing. The tracker passes the dots, and later breaks."""
    with reviewing(name) as (review, reviewer):
        turned = 0
        while reviewer.outcome.wasted_looks is None and (page := review.next_page()):
            if eyes and turned == from_page:
                eyes.fault = fault
            changes, skipped = reviewer.answer(page)
            verdict = eyes.view(page, changes) if eyes else Verdict([], [], {})
            review.submit(page, changes, skipped, **verdict._asdict())
            turned += 1
        return reviewer.outcome.wasted_looks


def overlooked_rows(name: str, seeds: range) -> Iterator[tuple]:
    blind = [overlooking(name, seed, None) for seed in seeds]
    gazing = [overlooking(name, seed, eyes_for(seed)) for seed in seeds]
    for label, runs in (("none", blind), ("simulated", gazing)):
        confirmed, in_all = mean(run.confirmed for run in runs), mean(run.in_all for run in runs)
        ratio = confirmed / mean(run.confirmed for run in blind)
        yield (
            name,
            label,
            f"{confirmed:.1f}",
            f"{ratio:.2f}",
            f"{in_all:.1f}",
            f"{mean(r.needless for r in runs):.1%}",
        )


def broken_rows(name: str, seeds: range) -> Iterator[tuple]:
    none = wasted_looks(name, None)
    yield name, "none", "", none, ""
    cases = [(fault, 0, True) for fault in (*get_args(Fault), None)]
    cases += [
        ("elsewhere", BREAKS_ON_PAGE, True),
        ("elsewhere", 0, False),
        ("elsewhere", BREAKS_ON_PAGE, False),
    ]
    for fault, page, clicks in cases:
        wasted = mean(wasted_looks(name, eyes_for(seed, clicks), fault, page) for seed in seeds)
        tracker = (fault or "working") + (f", after {page} good pages" if page else "")
        yield name, tracker, "click" if clicks else "key", f"{wasted:.1f}", f"{wasted / none - 1:+.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collections", nargs="*", default=["dogs"])
    parser.add_argument("--seeds", type=int, default=10)
    options = parser.parse_args()
    seeds = range(options.seeds)
    print_table(
        ("collection", "gaze", "errors confirmed", "ratio", "errors left in all", "seen, yet sent back"),
        (row for name in options.collections for row in overlooked_rows(name, seeds)),
    )
    print_table(
        ("collection", "tracker (simulated)", "changes by", "wasted looks", "against none"),
        (row for name in options.collections for row in broken_rows(name, seeds)),
    )


if __name__ == "__main__":
    main()
