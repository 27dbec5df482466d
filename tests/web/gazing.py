"""Eyes for browser tests: a loopback Gazepoint that looks wherever the test says."""

import itertools
import math
from contextlib import contextmanager

import numpy as np
from playwright.sync_api import expect

from tests.gaze.live.trackers import OpenGazeServer, steadily
from tests.web.driving import connect

HOLD_DOTS = """() => {
    const wait = setTimeout;
    window.setTimeout = (leave, ms, ...rest) => {
        const dot = document.querySelector(".gaze-dot");
        if (dot?.style.animationDuration !== `${ms}ms`) return wait(leave, ms, ...rest);
        window.held = {leave, sinceMs: performance.now()};
    };
}"""
RELEASE_DOT = """() => {
    const {leave, sinceMs} = window.held;
    window.held = null;
    setTimeout(leave, 600.5 + 2 * (performance.now() - sinceMs));
}"""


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
        """Each dot is held until the eyes have been on it for most of its time, however slow the machine."""
        self.page.evaluate(HOLD_DOTS)
        expect(self.page.locator(".gaze-stage")).to_be_visible()
        while True:
            self.page.wait_for_function("() => window.held || !document.querySelector('.gaze-stage')")
            if not self.page.evaluate("Boolean(window.held)"):
                return
            self.aim(*centre(self.page.locator(".gaze-dot")))
            self.page.evaluate(RELEASE_DOT)


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def load_speech_model(url):
    """From a cold cache this takes long enough for a recorded voice to have finished."""
    with connect(url) as http:
        http.post("api/voice/prepare", json={}, timeout=600).raise_for_status()


def near(first, second, pixels):
    return math.dist(first, second) <= pixels


@contextmanager
def tracked(page, tremor=None, rate_hz=60):
    """Gives the eyes, and the server that sends their gaze. `tremor` is added to it, sample by sample."""
    eyes = Eyes(page, np.random.default_rng(0).normal(0, 0.001, (999, 2)) if tremor is None else tremor)
    with OpenGazeServer(steadily(eyes.position, rate_hz)) as server:
        yield eyes, server
