"""The same encoders on Ray Data. Workers read the images from a shared folder and send back vectors.

Ray restarts a worker that dies, and gives it its task again.
"""

import json
import logging
import os
import socket
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from safetensors.numpy import load, save

from relook.core.collection import Box
from relook.core.errors import RelookError
from relook.images.encoders.table import Choice
from relook.images.work import Job, Result, encode_here

TASKS_A_WORKER = 16
MOST_FILES_A_TASK = 256


def encode_on_cluster(
    address: str, choice: Choice, version: str, jobs: Iterable[Job]
) -> Generator[Result, None, None]:
    """Results in no set order, from one worker for each of the cluster's GPUs, or else for each core."""
    if (folder := Path(choice.name).expanduser()).is_dir():
        choice = replace(choice, name=str(folder.absolute()))
    with _connected(address) as ray:
        if not (files := [(*job, Path(job.path).is_file()) for job in jobs]):
            return
        workers, resources = _staff(ray.cluster_resources(), choice.device)
        size = min(MOST_FILES_A_TASK, 1 + len(files) // (workers * TASKS_A_WORKER))
        tasks = [{"files": json.dumps(files[start : start + size])} for start in range(0, len(files), size)]
        rows = ray.data.from_items(tasks, override_num_blocks=len(tasks)).flat_map(
            Worker,
            fn_constructor_args=(choice, version),
            compute=ray.data.ActorPoolStrategy(min_size=1, initial_size=workers, max_size=workers),
            **resources,
        )
        for batch in rows.iter_batches(batch_size=None, batch_format="pyarrow"):
            yield from map(_result, batch.to_pylist())


class Worker:
    def __init__(self, choice: Choice, version: str) -> None:
        self._choice = choice
        self._version = version
        self._encoder: Any = None

    def __call__(self, task: dict[str, str]) -> list[dict[str, Any]]:
        try:
            return [
                {"report": json.dumps([items, list(unreadable.items()), None]), "vectors": save(vectors)}
                for items, vectors, unreadable in self._encode(json.loads(task["files"]))
            ]
        except RelookError as error:  # Raised here, it would reach the user wrapped in Ray's tracebacks.
            return [{"report": json.dumps([[], [], str(error)]), "vectors": b""}]

    def _encode(self, files: list[Any]) -> Iterator[Result]:
        self._encoder = self._encoder or self._choice.open()
        if self._encoder.version != self._version:
            raise RelookError(f'its Relook or its "{self._choice.name}" differs from this machine\'s.')
        jobs = []
        for path, items, boxes, exists in files:
            if exists and not Path(path).is_file():
                raise RelookError(
                    f"it cannot see {path}. Share the folder at the same path on every machine."
                )
            jobs.append(Job(path, items, [box and Box(*box) for box in boxes]))
        return encode_here(self._encoder, jobs)


def _result(row: dict[str, Any]) -> Result:
    items, unreadable, error = json.loads(row["report"])
    if error:
        raise RelookError(f"A Ray worker stopped: {error}")
    return Result(items, load(row["vectors"]), dict(unreadable))


def _staff(resources: dict[str, float], device: str) -> tuple[int, dict[str, int]]:
    """How many workers to start, and what each one takes."""
    cores, gpus = int(resources.get("CPU", 1)), int(resources.get("GPU", 0))
    if gpus and device != "cpu":
        return gpus, {"num_gpus": 1, "num_cpus": max(1, min(8, cores // gpus))}
    return max(1, cores), {"num_cpus": 1}


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    """Ray, connected to a running cluster. A connection that the caller's program made is left open."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    try:
        import ray
        import ray.data
    except ImportError as error:
        raise RelookError(
            '--ray needs an extra. Run in Relook’s source folder: pip install ".[ray]"'
        ) from error
    ours = not ray.is_initialized()
    try:
        if ours:
            _check(address)
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
        ray.data.DataContext.get_current().enable_progress_bars = False
        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        yield ray
    except (ray.exceptions.RayError, OSError, RuntimeError) as error:
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise RelookError(f'Ray at "{address}" failed: {cause}. What was done is kept.') from error
    finally:
        if ours:
            ray.shutdown()


def _check(address: str) -> None:
    """Ray itself would go on trying a wrong address for many minutes."""
    if address == "auto":
        return
    host, _, port = address.rpartition(":")
    try:
        socket.create_connection((host.strip("[]"), int(port)), timeout=5).close()
    except (OSError, ValueError, OverflowError) as error:
        raise RelookError(
            f'No Ray cluster answers at "{address}". Pass --ray the HOST:PORT that `ray start --head` prints.'
        ) from error
