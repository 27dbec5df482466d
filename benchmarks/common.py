"""What every benchmark needs: the data folder, a stopwatch and a Markdown table."""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

DATA = Path(os.environ.get("RELOOK_DATA", Path(__file__).parents[2] / "shared" / "data")).resolve()


def timed(work: Callable[[], T]) -> tuple[T, float]:
    """The work's result, and the seconds it took."""
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header)):
        print("| " + " | ".join(row) + " |")
    for cells in rows:
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
    print()
