"""Delay and memory while simulated gaze streams in at 1 kHz, through the real command, on loopback.

A Gazepoint stand-in sends a point whose height encodes when it was sent. A client speaks as the page does:
it checks the dots, polls for the gaze point, and saves a page every 10 s. The delay is the point's age.
"""

import argparse
import json
import math
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from websockets.sync.client import connect

from benchmarks.common import print_table
from relook.study.simulated_gaze import SCREEN, grid
from tests.gaze.live.trackers import OpenGazeServer, steadily

RATE_HZ = 1000
SWEEP_S = 10.0
"""The point crosses the screen downwards in this time, so any shorter delay can be read from it."""
PAGE_S = 10
POLL_S = 0.1
CARDS = 24
COLUMNS = ("minute", "delay, median ms", "99th percentile", "judging a page, ms", "memory, MB", "of a core")


class Page:
    def __init__(self, link):
        self._link = link

    def ask(self, type: str, **fields):
        message = {"type": type, "id": 1, "now_ms": time.perf_counter() * 1000, "screen": SCREEN, **fields}
        self._link.send(json.dumps(message))
        return json.loads(self._link.recv())["answer"]

    def show(self, number: int) -> None:
        items = list(range(number * CARDS, (number + 1) * CARDS))
        layout = {"rects": grid(CARDS).tolist(), "view": (0, 0, *SCREEN), "covers": []}
        self.ask("shown", page_id=str(number), items=items, **layout)


class Gaze:
    """Hops across the screen four times a second, while creeping down it."""

    started_s = math.inf
    dot = None

    def position(self, seconds: float) -> tuple[float, float]:
        # A sample is asked for when it is due, or later.
        self.started_s = min(self.started_s, time.perf_counter() - seconds)
        return self.dot or (0.25 + 0.1 * (int(seconds * 4) % 6), seconds % SWEEP_S / SWEEP_S)

    def age_ms(self, y: float) -> float:
        return 1000 * ((time.perf_counter() - self.started_s - y / SCREEN.height * SWEEP_S) % SWEEP_S)


def check_dots(page: Page, gaze: Gaze) -> None:
    """Gaze counts for nothing, and costs nothing, until the tracker is trusted."""
    while page.ask("state")["state"] != "tracking":
        time.sleep(POLL_S)
    dots = []
    for gaze.dot in [(x, y) for x in (0.1, 0.5, 0.9) for y in (0.1, 0.5, 0.9)]:
        start_ms = time.perf_counter() * 1000
        time.sleep(1)
        dots.append([*np.multiply(gaze.dot, SCREEN), start_ms, time.perf_counter() * 1000])
    gaze.dot = None
    assert page.ask("dots", dots=dots)["passed"]
    time.sleep(1)


def usage(pid: int) -> tuple[float, float]:
    """Resident megabytes and CPU seconds, from Linux's /proc."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return int(fields[21]) * 4096 / 1e6, (int(fields[11]) + int(fields[12])) / 100


def minute(page: Page, gaze: Gaze, number: int, pid: int) -> tuple:
    delays_ms, saves_ms, cpu_s = [], [], usage(pid)[1]
    for page_number in range(number * 60 // PAGE_S, (number + 1) * 60 // PAGE_S):
        page.show(page_number)
        until_s = time.perf_counter() + PAGE_S
        while time.perf_counter() < until_s:
            time.sleep(POLL_S)
            if point := page.ask("state")["point"]:
                delays_ms.append(gaze.age_ms(point[1]))
        start_s = time.perf_counter()
        verdict = page.ask("verdict", page_id=str(page_number), changed=[page_number * CARDS], set_aside=[])
        assert verdict["gaze"]
        saves_ms.append(1000 * (time.perf_counter() - start_s))
    megabytes, cpu_after_s = usage(pid)
    median_ms, worst_ms = np.percentile(delays_ms, (50, 99))
    load = (cpu_after_s - cpu_s) / 60
    return (
        number + 1,
        f"{median_ms:.0f}",
        f"{worst_ms:.0f}",
        f"{np.median(saves_ms):.0f}",
        f"{megabytes:.1f}",
        f"{load:.1%}",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=10)
    minutes, gaze = parser.parse_args().minutes, Gaze()
    with ExitStack() as stack:
        tracker = stack.enter_context(OpenGazeServer(steadily(gaze.position, RATE_HZ)))
        line = [sys.executable, "-m", "relook", "demo", "--no-browser", "--port=0", "--gaze", tracker.source]
        server = stack.enter_context(subprocess.Popen(line, stdout=subprocess.PIPE, text=True))
        stack.callback(server.terminate)
        url = server.stdout.readline().strip().replace("http", "ws", 1).replace("/?", "/api/gaze/link?")
        page = Page(stack.enter_context(connect(url, proxy=None)))
        check_dots(page, gaze)
        print_table(COLUMNS, (minute(page, gaze, number, server.pid) for number in range(minutes)))


if __name__ == "__main__":
    main()
