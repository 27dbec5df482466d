"""Eyes for browser tests: a loopback Gazepoint that looks wherever the test says."""

import itertools
import math
from contextlib import contextmanager

import numpy as np
from playwright.sync_api import expect

from tests.gaze.live.trackers import OpenGazeServer, steadily


class Eyes:
    """The page fills Playwright's screen, so a place on it is a fraction of the viewport."""

    def __init__(self, page, tremor):
        self.page = page
        self.place = (0.5, 0.5)
        self.offset = (0, 0)
        """The tracker's error, in fractions of the screen."""
        self._tremor = itertools.cycle(tremor)

    def position(self, seconds):
        place = self.place
        return place and tuple(next(self._tremor) + place + self.offset)

    def aim(self, x, y):
        size = self.page.viewport_size
        self.place = (x / size["width"], y / size["height"])

    def look(self, locator, ms=400):
        self.aim(*centre(locator))
        self.page.wait_for_timeout(ms)

    def follow_dots(self):
        expect(self.page.locator(".gaze-stage")).to_be_visible()
        find = """() => document.querySelector(".gaze-stage")
            && (document.querySelector(".gaze-dot")?.getBoundingClientRect().toJSON() ?? "wait")"""
        while dot := self.page.evaluate(find):
            if dot != "wait":
                self.aim(dot["x"] + dot["width"] / 2, dot["y"] + dot["height"] / 2)
            self.page.wait_for_timeout(100)


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def near(first, second, pixels):
    return math.dist(first, second) <= pixels


@contextmanager
def tracked(page, tremor=None, rate_hz=60):
    """Gives the eyes, and the server that sends their gaze. `tremor` is added to it, sample by sample."""
    eyes = Eyes(page, np.random.default_rng(0).normal(0, 0.001, (999, 2)) if tremor is None else tremor)
    with OpenGazeServer(steadily(eyes.position, rate_hz)) as server:
        yield eyes, server
