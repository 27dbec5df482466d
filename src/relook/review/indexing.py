"""Runs the passes over the images, in the foreground or behind a review, and feeds the queue."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from relook.core.errors import RelookError
from relook.core.progress import Progress, silent
from relook.images.indexer import Indexer
from relook.review.queue import Queue

FIRST_PAGE_AFTER_S = 7.0
"""How long a first page waits for features. It is then drawn from the images that have them."""
REBUILD_EVERY_S = 4.0
REBUILD_SHARE = 0.1
"""At most this share of the time goes into rebuilding rankers while features arrive."""


@dataclass(frozen=True)
class IndexingState:
    ready: bool = False
    """There are enough features to draw a page from."""
    running: bool = False
    step: str = ""
    done: int = 0
    total: int = 0
    error: str | None = None


class Indexing:
    def __init__(self, indexer: Indexer | None, queue: Queue) -> None:
        """With no indexer the user's own vectors are all there is, and nothing is left to do."""
        self._indexer = indexer
        self._queue = queue
        self.state = IndexingState(ready=indexer is None)
        self._finished = indexer is None
        self._changed = threading.Condition()
        self._stop = threading.Event()
        self._thread: threading.Thread | None = None
        self._rebuilt_revision = -1
        self._described = False

    def run(self, quick: bool, progress: Progress) -> None:
        """Work in this thread. Background work gives way, and what it did is kept."""
        self.stop()
        self._passes(quick, progress)

    def describe(self, progress: Progress) -> None:
        """Compute PicSOM's features."""
        if self._indexer is None:
            raise RelookError("PicSOM computes its own features from the images. Leave out --features.")
        if not self._described:
            self._indexer.describe(progress)
            self._rebuild()
            self._described = True

    def start(self, progress: Progress = silent) -> None:
        with self._changed:
            if self._finished or self.state.running or self.state.error:
                return
            self._update(running=True)
            self._thread = threading.Thread(target=self._in_background, args=(progress,), daemon=True)
            self._thread.start()

    def wait_until_ready(self) -> None:
        self.start()
        with self._changed:
            self._changed.wait_for(lambda: self.state.ready or not self.state.running)
        if not self.state.ready:
            raise RelookError(self.state.error or "The project was closed before its features were ready.")

    def stop(self, timeout_s: float | None = None) -> None:
        if self._thread is not None:
            self._stop.set()
            self._thread.join(timeout_s)
            if not self._thread.is_alive():
                self._stop.clear()

    def _update(self, **changes: object) -> None:
        with self._changed:
            self.state = replace(self.state, **changes)  # type: ignore[arg-type]
            self._changed.notify_all()

    def _in_background(self, progress: Progress) -> None:
        try:
            self._passes(False, self._feeding(progress))
        except (RelookError, OSError) as error:
            self._update(error=str(error))
        finally:
            self._update(running=False)

    def _feeding(self, progress: Progress) -> Callable[[str, int, int], None]:
        """A progress report that also hands the queue the features so far, now and then."""
        due = time.monotonic() + (REBUILD_EVERY_S if self.state.ready else FIRST_PAGE_AFTER_S)

        def report(step: str, done: int, total: int) -> None:
            nonlocal due
            self._update(step=step, done=done, total=total)
            progress(step, done, total)
            if (start := time.monotonic()) >= due and self._indexer and self._indexer.first_done:
                self._rebuild()
                self._update(ready=True)
                due = start + max(REBUILD_EVERY_S, (time.monotonic() - start) / REBUILD_SHARE)

        return report

    def _passes(self, quick: bool, progress: Progress) -> None:
        indexer = self._indexer
        if indexer is None or self._finished:
            return
        indexer.first_pass(progress, self._stop)
        if self._stop.is_set():
            return
        if indexer.second_done:
            indexer.name_tags(list(self._queue.vocabulary))
        self._rebuild()
        self._update(ready=True, error=None)
        if quick:
            return
        if (wanted := indexer.second_budget - indexer.second_done) > 0:
            with self._queue.lock:
                doubtful = self._queue.judge().doubtful(wanted)
            indexer.name_tags(list(self._queue.vocabulary))
            indexer.second_pass(doubtful, progress, self._stop)
        if not self._stop.is_set():
            self._rebuild()
            self._finished = True

    def _rebuild(self) -> None:
        if self._indexer is not None and (revision := self._indexer.revision) != self._rebuilt_revision:
            self._queue.rebuild()
            self._rebuilt_revision = revision
