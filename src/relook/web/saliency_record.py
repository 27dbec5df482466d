"""The page that shows images one by one, and saves the fixations on them."""

import threading
from collections import Counter, deque
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from fastapi import FastAPI, Response
from pydantic import BaseModel

from relook import saliency
from relook.core.errors import RelookError
from relook.gaze.live import Recording, Tracker
from relook.images.decode import decode, upright_size
from relook.loading.tables import read_table
from relook.web.base import create_app
from relook.web.gaze import add_gaze
from relook.web.pictures import picture_response

MOST_TRIES = 3
_COLUMNS = ["image", "observer", "x", "y", "duration_ms"]


def read_earlier(out: Path) -> saliency.Fixations:
    """What `out` already holds, which a recording adds to. Any other file is refused, not overwritten."""
    if not out.exists() or not out.stat().st_size:
        return saliency.Fixations.joined([])
    with suppress(RelookError):
        if read_table(out).header == _COLUMNS:
            return saliency.read_fixations(out)
    raise RelookError(f"{out} exists, and is not an earlier recording to add to. Pass another --out.")


class Sitting:
    """One observer's way through the images. The file is whole after each."""

    def __init__(self, images: Mapping[str, Path], observer: str, out: Path, earlier: saliency.Fixations):
        self.names, self.paths = list(images), list(images.values())
        self.observer, self.out = observer, out
        self.recorded: list[str] = []
        self.given_up: list[str] = []
        self.waiting = deque(range(len(images)))
        self._sizes = [upright_size(path) for path in self.paths]
        self._saved = earlier
        out.parent.mkdir(parents=True, exist_ok=True)
        self._tries: Counter[int] = Counter()

    def take(self, index: int, recording: Recording | None) -> bool:
        """Save a viewing and return True, or else queue the image again."""
        if index not in self.waiting:
            return self.names[index] in self.recorded
        fixations = self._in_image(index, recording) if recording and recording.watched else None
        if fixations is not None:
            joined = saliency.Fixations.joined([self._saved, fixations])
            saliency.write_fixations(self.out, joined)
            self._saved = joined
            self.recorded.append(self.names[index])
        self.waiting.remove(index)
        self._tries[index] += 1
        if fixations is None:
            # At the end, when less of it is remembered: a second look is not like a first.
            if self._tries[index] < MOST_TRIES:
                self.waiting.append(index)
            else:
                self.given_up.append(self.names[index])
        return fixations is not None

    def _in_image(self, index: int, recording: Recording) -> saliency.Fixations | None:
        found, rect = recording.fixations, recording.rects[0]
        places = (np.column_stack([found.x, found.y]) - rect[:2]) / rect[2:]
        if not ((places >= 0) & (places < 1)).all(axis=1).any():
            return None
        xy = places * self._sizes[index]
        return saliency.Fixations(self.names[index], self.observer, xy, found.duration_ms.round())


class _Viewed(BaseModel):
    index: int
    page_id: str


def record_app(sitting: Sitting, tracker: Tracker, seconds: float) -> FastAPI:
    """Stops its server once the page has been told that no image is left."""
    app = create_app("saliency/record.html")
    watcher = add_gaze(app, tracker)
    lock = threading.Lock()

    def known(index: int) -> int:
        if not 0 <= index < len(sitting.paths):
            raise RelookError(f"There is no image {index}.")
        return index

    @app.get("/api/record")
    def progress() -> dict[str, Any]:
        return {
            "observer": sitting.observer,
            "out": sitting.out.name,
            "seconds": seconds,
            "images": len(sitting.names),
            "recorded": len(sitting.recorded),
            "given_up": sitting.given_up,
            "next": sitting.waiting[0] if sitting.waiting else None,
        }

    @app.get("/api/record/images/{index}")
    def image(index: int) -> Response:
        return picture_response(decode(sitting.paths[known(index)], at_least=int(tracker.screen.height)))

    @app.post("/api/record")
    def viewed(viewing: _Viewed) -> dict[str, Any]:
        with lock:
            kept = sitting.take(known(viewing.index), watcher.recording(viewing.page_id))
            if not sitting.waiting:
                app.state.stop()
            return {**progress(), "kept": kept}

    return app
