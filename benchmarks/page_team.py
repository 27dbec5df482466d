"""Eight simulated reviewers on one server of 100,000 images, over HTTP.

Each makes all the requests that the page makes, and answers from the known tags.
"""

import argparse
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import httpx
import numpy as np

from benchmarks.common import print_table, timed
from benchmarks.page_servers import serving, synthetic

REVIEWERS = 8


@dataclass
class Shift:
    turns_s: list[float] = field(default_factory=list)
    cards: list[int] = field(default_factory=list)
    errors: int = 0


def work(link: str, truth: list[str], seconds: float, pause_s: float, seed: int) -> Shift:
    root, token = link.split("?token=")
    random, shift, loaded = np.random.default_rng(seed), Shift(), set()
    with httpx.Client(base_url=f"{root}{token}/", timeout=120, trust_env=False, verify=False) as http:

        def load(ids: list[int]) -> None:
            for id in set(ids) - loaded:
                http.get(f"images/{id}").raise_for_status()
            loaded.update(ids)

        page = http.get("api/page").json()["page"]
        end = time.perf_counter() + seconds
        while (shown := time.perf_counter()) < end:
            cards = [card for group in page["groups"] for card in group["cards"]]
            load(
                [card["id"] for card in cards] + [id for group in page["groups"] for id in group["examples"]]
            )
            http.get("api/status").raise_for_status()
            load(http.get("api/upcoming").json())
            time.sleep(max(0, shown + pause_s * random.uniform(0.5, 1.5) - time.perf_counter()))
            changes = {card["id"]: [truth[card["id"]]] for card in cards if card["tag"] != truth[card["id"]]}
            body = {"page": page["id"], "changes": changes}
            response, took_s = timed(lambda body=body: http.post("api/submit", json=body).raise_for_status())
            page = response.json()["page"]
            shift.turns_s.append(took_s)
            shift.cards += [card["id"] for card in cards]
            shift.errors += len(changes)
    return shift


def measure(items: int, tags: int, seconds: float, pause_s: float) -> list[object]:
    with tempfile.TemporaryDirectory() as scratch:
        source, truth = synthetic(Path(scratch), items, tags)
        names = [f"--reviewer={number}" for number in range(REVIEWERS)]
        with (
            serving("review", *source, *names, links=REVIEWERS) as links,
            ThreadPoolExecutor(REVIEWERS) as pool,
        ):
            shifts = list(pool.map(lambda n: work(links[n], truth, seconds, pause_s, n), range(REVIEWERS)))
    turns_ms = 1000 * np.concatenate([shift.turns_s for shift in shifts])
    cards = [card for shift in shifts for card in shift.cards]
    return [
        f"{tags:,}",
        f"{pause_s:g} s",
        len(turns_ms),
        *(f"{np.percentile(turns_ms, share):.0f} ms" for share in (50, 95)),
        f"{sum(shift.errors for shift in shifts) / len(cards):.0%}",
        len(cards) - len(set(cards)),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=100_000)
    parser.add_argument("--tags", type=int, nargs="+", default=[100, 1000])
    parser.add_argument("--seconds", type=float, default=40)
    parser.add_argument("--pause", type=float, nargs="+", default=[3, 0], help="mean seconds spent on a page")
    options = parser.parse_args()
    print_table(
        [
            "tags",
            "time on a page",
            "pages",
            "median turn",
            "95th percentile",
            "cards that were errors",
            "shown twice",
        ],
        (
            measure(options.items, tags, options.seconds, pause)
            for tags in options.tags
            for pause in options.pause
        ),
    )


if __name__ == "__main__":
    main()
