"""Runs the passes over the images, in the foreground or behind a review, and feeds the queue."""

import math
import threading
import time
from dataclasses import dataclass, replace

from relook.core.errors import RelookError
from relook.core.progress import Progress, silent
from relook.images.indexer import Indexer
from relook.review.queue import Queue

FIRST_PAGE_AFTER_S = 7.0
"""How long a first page waits from the first vector on. It is then drawn from the images that have one."""
FIRST_PAGE_ITEMS = 1000
"""With vectors for this many, it waits no longer."""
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


class _Stopped(BaseException):
    """Ends background work as Ctrl-C would, past handlers that are meant for failures."""


class Indexing:
    def __init__(self, indexer: Indexer | None, queue: Queue) -> None:
        """With no indexer the user's own vectors are all there is, and nothing is left to do."""
        self._indexer = indexer
        self._queue = queue
        self.state = IndexingState(ready=indexer is None)
        self._finished = False
        self._changed = threading.Condition()
        self._stop = threading.Event()
        self._thread: threading.Thread | None = None
        self._rebuilt_revision = -1
        self._described = False

    def run(self, quick: bool, progress: Progress) -> None:
        """Work in this thread. Background work gives way, and what it did is kept."""
        if self._indexer is not None:
            self.stop()
            self._passes(self._indexer, quick, progress)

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
            if self._indexer is None or self._finished or self.state.running or self.state.error:
                return
            self._update(running=True)
            self._stop.clear()
            work = (self._indexer, progress)
            self._thread = threading.Thread(target=self._in_background, args=work, daemon=True)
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

    def _update(self, **changes: object) -> None:
        with self._changed:
            self.state = replace(self.state, **changes)  # type: ignore[arg-type]
            self._changed.notify_all()

    def _in_background(self, indexer: Indexer, progress: Progress) -> None:
        try:
            self._passes(indexer, False, self._feeding(indexer, progress))
        except _Stopped:
            pass
        except (RelookError, OSError) as error:
            self._update(error=str(error))
        finally:
            self._update(running=False)

    def _feeding(self, indexer: Indexer, progress: Progress) -> Progress:
        """A progress report that also hands the queue the features so far, now and then."""
        due = math.inf

        def report(step: str, done: int, total: int) -> None:
            nonlocal due
            self._update(step=step, done=done, total=total)
            progress(step, done, total)
            if threading.current_thread() is not self._thread:  # A download may report from its own.
                return
            if self._stop.is_set():
                raise _Stopped
            start, ready = time.monotonic(), self.state.ready
            if due == math.inf and indexer.first_done:
                due = start + (REBUILD_EVERY_S if ready else FIRST_PAGE_AFTER_S)
            if start >= due or (not ready and indexer.first_done >= FIRST_PAGE_ITEMS):
                self._rebuild()
                self._update(ready=True)
                due = start + max(REBUILD_EVERY_S, (time.monotonic() - start) / REBUILD_SHARE)

        return report

    def _passes(self, indexer: Indexer, quick: bool, progress: Progress) -> None:
        if self._finished:
            return
        indexer.first_pass(progress)
        if indexer.second_done:
            indexer.name_tags(list(self._queue.vocabulary), progress)
        self._rebuild()
        self._update(ready=True, error=None)
        if quick:
            return
        if wanted := indexer.second_wanted:
            indexer.name_tags(list(self._queue.vocabulary), progress)
            with self._queue.lock:
                doubtful = self._queue.judge().doubtful(wanted)
            indexer.second_pass(doubtful, progress)
            self._rebuild()
        self._finished = True

    def _rebuild(self) -> None:
        if self._indexer is not None and (revision := self._indexer.revision) != self._rebuilt_revision:
            self._queue.rebuild()
            self._rebuilt_revision = revision
