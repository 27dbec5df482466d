"""Whatever a page and a tracker send, every answer is plain JSON and the gaze can be stored."""

import io
import json
import random

import pytest

from relook.gaze import Samples
from relook.gaze.live import Tracker, Watcher
from relook.gaze.live.clock import now_ms
from relook.gaze.live.health import Health
from relook.gaze.live.sources.posted import Posted
from relook.gaze.live.sources.protocol import Batch
from relook.gaze.output import write_rows
from relook.web.gaze import Conversation

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def converse(rng):
    def number():
        return rng.choice([0, 1, -1, 1e-300, 1e7, -1e7]) if rng.random() < 0.15 else rng.uniform(0, 900)

    def numbers(count):
        return [number() for _ in range(count)]

    tracker = Tracker(Posted())
    watcher = Watcher(tracker.buffer)
    watcher.health = Health(passed=True)
    conversation, start_ms = Conversation(tracker, watcher), now_ms() - 2000
    rests = [(*numbers(2), rng.choice([3, 3, 1e300, -1])) for _ in range(20)]
    rows = [(t, *rests[t // 100]) for t in range(0, 2000, 10)]
    tracker.push(Batch(Samples.of(*zip(*rows, strict=True)), "pixels"))

    def say(type, at_ms, **fields):
        message = {"type": type, "id": 1, "now_ms": at_ms, "screen": screen, **fields}
        json.dumps(conversation.hear(json.dumps(message), start_ms + at_ms), allow_nan=False)

    screen = rng.choice([(1920, 1080), (1920, 1080), (1, 1), (1e5, 1)])
    for at_ms in (0, 700, 1400):
        rects, view = [numbers(4) for _ in range(3)], rng.choice([(0, 0, 900, 900), numbers(4), None])
        say("shown", at_ms, page_id="a", items=[0, 1, 2], rects=rects, view=view, covers=[numbers(4)])
        say("looked at", at_ms + 1, onset_ms=number())
    say("clicked", 1500, x=number(), y=number())
    say("verdict", 2000, page_id="a", changed=rng.sample(range(4), 2), set_aside=[])
    say("dots", 2000, dots=[[*numbers(2), number() - 400, 900 + number()] for _ in range(rng.randint(1, 9))])
    say("state", 2000)
    write_rows(io.StringIO(), ["a"], list(vars(watcher.recording("a").samples).values()))


def test_odd_layouts_and_samples():
    for seed in range(40):
        converse(random.Random(seed))
