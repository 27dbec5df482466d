"""Page turns through a real server, on large synthetic collections, alone and in a team of eight.

Each simulated reviewer makes all the requests that the page makes, and answers from the known tags.
"""

import argparse
import shutil
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

import httpx
import numpy as np

from benchmarks.common import print_table, timed
from benchmarks.page_servers import Synthetic, serving
from tests.web.driving import cards_of, connect, view_of


class Case(NamedTuple):
    items: int
    tags: int = 100
    decisions: int = 0
    indexing: bool = False
    reviewers: int = 1
    pause_s: float = 0.3
    """The mean time on a page."""
    pages: int = 60
    """For each reviewer."""


CASES = {
    "plain": Case(100_000),
    "tags": Case(100_000, tags=1000),
    "decisions": Case(100_000, tags=1000, decisions=20_000),
    "indexing": Case(100_000, indexing=True, pages=120),
    "million": Case(1_000_000),
    "million-decisions": Case(1_000_000, tags=1000, decisions=20_000),
    "team": Case(100_000, tags=1000, reviewers=8, pause_s=3, pages=12),
}


@dataclass
class Shift:
    turns_s: list[float] = field(default_factory=list)
    cards: list[int] = field(default_factory=list)
    errors: int = 0


def decided(collection: Synthetic, decisions: int) -> Path:
    """A project with that many decisions. It is made once, and kept beside the collection."""
    folder = collection.path.with_name(f"after-{decisions}")
    if not folder.exists():
        with collection.open(scratch := tempfile.mkdtemp()) as project:
            review = project.review(page_size=1000)
            for _ in range(decisions // 1000):
                page = review.next_page()
                review.submit(page, {card.item: [collection.right_tag(card.index)] for card in page.cards})
        shutil.move(scratch, folder)
    return folder


def wait_for_second_opinions(http: httpx.Client) -> None:
    """Until the model has loaded, and its count of images rises."""
    counts: set[int] = set()
    while len(counts) < 2:
        state = http.get("api/indexing").json()
        assert state["running"], state
        if state["step"] == "Second opinions":
            counts.add(state["done"])
        time.sleep(0.1)


def work(case: Case, collection: Synthetic, link: str, seed: int) -> Shift:
    random, shift, loaded = np.random.default_rng(seed), Shift(), set()

    def load(http: httpx.Client, ids: list[int]) -> None:
        for id in set(ids) - loaded:
            http.get(f"images/{id}").raise_for_status()
        loaded.update(ids)

    with connect(link) as http:
        view = view_of(http)
        if case.indexing:
            wait_for_second_opinions(http)
        for _ in range(case.pages):
            due = time.perf_counter() + case.pause_s * random.uniform(0.5, 1.5)
            right = {card["id"]: collection.right_tag(card["id"]) for card in cards_of(view)}
            load(http, [*right, *(id for group in view["page"]["groups"] for id in group["examples"])])
            http.get("api/status").raise_for_status()
            load(http, http.get("api/upcoming").json())
            time.sleep(max(0, due - time.perf_counter()))
            changes = {c["id"]: [right[c["id"]]] for c in cards_of(view) if c["tag"] != right[c["id"]]}
            body = {"page": view["page"]["id"], "changes": changes}
            response, took_s = timed(partial(http.post, "api/submit", json=body))
            view = response.raise_for_status().json()
            shift.turns_s.append(took_s)
            shift.cards += right
            shift.errors += len(changes)
        assert http.get("api/indexing").json()["running"] == case.indexing
    return shift


def measure(name: str) -> list[object]:
    case = CASES[name]
    collection = Synthetic(case.items, case.tags, case.indexing)
    names = [f"--reviewer={number}" for number in range(case.reviewers)]
    with tempfile.TemporaryDirectory() as project, ThreadPoolExecutor(case.reviewers) as pool:
        if case.decisions:
            shutil.copytree(decided(collection, case.decisions), project, dirs_exist_ok=True)
        with serving(*collection.command(Path(project)), *names, links=case.reviewers) as links:
            shifts = list(pool.map(partial(work, case, collection), links, range(case.reviewers)))
    turns_ms = 1000 * np.concatenate([shift.turns_s for shift in shifts])
    cards = [card for shift in shifts for card in shift.cards]
    return [
        name,
        *(f"{np.percentile(turns_ms, share):.0f} ms" for share in (50, 95)),
        f"{sum(shift.errors for shift in shifts) / len(cards):.0%}",
        len(cards) - len(set(cards)),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    header = ["case", "median turn", "95th percentile", "cards that were errors", "cards shown twice"]
    print_table(header, map(measure, parser.parse_args().cases))


if __name__ == "__main__":
    main()
