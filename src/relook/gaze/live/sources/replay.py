"""A tracker's file, played at its own speed."""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from relook.core.errors import RelookError
from relook.gaze.files import read_recording
from relook.gaze.live.clock import now_ms
from relook.gaze.live.screen import Screen
from relook.gaze.live.sources.protocol import POLL_S, Batch, Units
from relook.gaze.samples import Samples


class Replay:
    def __init__(self, address: str):
        if not address:
            raise RelookError("--gaze replay needs a file, as in replay:gaze.csv.")
        path = Path(address).expanduser()
        self.label = f"Replay of {path.name}"
        try:
            recording = read_recording(path)
        except RelookError:
            # A file in fractions needs a screen's size. Any will do, since it is divided out again.
            recording = read_recording(path, screen=(int(Screen().width), int(Screen().height)))
        if not recording.on_screen:
            raise RelookError(f"{path}: its positions are not on a screen, so it cannot be replayed.")
        self._units: Units = "fractions" if recording.screen else "pixels"
        width, height = recording.screen or (1, 1)
        trials = [trial.samples for trial in recording.trials if len(trial.samples)]
        self._trials = [replace(one, x=one.x / width, y=one.y / height) for one in trials]
        if not trials:
            raise RelookError(f"{path}: holds no samples to replay. Export the raw gaze, not fixations.")

    def batches(self) -> Iterator[Batch]:
        for trial in self._trials:
            yield from self._play(replace(trial, t_ms=trial.t_ms - trial.t_ms[0] + now_ms()))

    def _play(self, samples: Samples) -> Iterator[Batch]:
        sent = 0
        while sent < len(samples):
            time.sleep(POLL_S)
            due = int(np.searchsorted(samples.t_ms, now_ms(), "right"))
            yield Batch(samples[sent:due], self._units)
            sent = due
