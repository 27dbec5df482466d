"""Decoding and encoding, as done by a thread here or by a worker on a cluster."""

import os
import sys
import threading
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from relook.core.arrays import FloatArray
from relook.core.collection import Box
from relook.core.errors import RelookError, UnreadableImageError
from relook.images.decode import decode_boxes
from relook.images.encoders.protocol import Encoder
from relook.loading.onnx import thread_count

BACKGROUND_NICENESS = 5


class Job(NamedTuple):
    """One file, and the items in it."""

    path: str
    items: list[int]
    boxes: list[Box | None]


class Result(NamedTuple):
    items: list[int]
    vectors: dict[str, FloatArray]
    """By name, float16, one row for each of `items`."""
    unreadable: dict[int, str]


def encode_jobs(encoder: Encoder, jobs: Sequence[Job]) -> Result:
    items: list[int] = []
    prepared: list[np.ndarray] = []
    unreadable: dict[int, str] = {}
    for job in jobs:
        try:
            prepared += map(encoder.prepare, decode_boxes(Path(job.path), job.boxes, encoder.side))
            items += job.items
        except UnreadableImageError as error:
            unreadable |= dict.fromkeys(job.items, str(error))
    if not items:
        return Result([], {}, unreadable)
    size = encoder.batch
    batches = [encoder.encode(prepared[start : start + size]) for start in range(0, len(prepared), size)]
    vectors = {
        name: np.concatenate([each[name] for each in batches], dtype=np.float16) for name in batches[0]
    }
    if not all(np.isfinite(values).all() for values in vectors.values()):
        raise RelookError(
            "The model's output overflowed half precision. Pass --device cpu, or another model."
        )
    return Result(items, vectors, unreadable)


def encode_here(encoder: Encoder, jobs: Iterable[Job]) -> Generator[Result, None, None]:
    """Results in the jobs' order, from one thread a core.

    Each thread takes its own images from file to vector. That keeps the cores busier than sharing out each
    matrix product, and one thread decodes while another runs the model.
    """
    threads = thread_count()
    in_background = threading.current_thread() is not threading.main_thread()
    pool = ThreadPoolExecutor(threads, "relook-encode", _give_way if in_background else None)
    running: deque[Future[Result]] = deque()
    try:
        for batch in _batches(jobs, encoder):
            running.append(pool.submit(encode_jobs, encoder, batch))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _batches(jobs: Iterable[Job], encoder: Encoder) -> Iterator[list[Job]]:
    batch: list[Job] = []
    room = 0
    for job in jobs:
        room = (room if batch else encoder.batch) - len(job.items)
        batch.append(job)
        if room <= 0:
            yield batch
            batch = []
    if batch:
        yield batch


def _give_way() -> None:
    """Lets page turns go first. Only on Linux does a thread have a priority of its own."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.nice(BACKGROUND_NICENESS)
