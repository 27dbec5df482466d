"""What commands say on standard error."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from relook.core.progress import Progress


def say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A progress report that draws one bar for each step."""
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(elapsed_when_finished=True),
    )
    bars = progress.Progress(*columns, console=Console(stderr=True), redirect_stdout=False)
    tasks: dict[str, progress.TaskID] = {}

    def report(step: str, done: int, total: int) -> None:
        if step not in tasks:
            bars.start()
            tasks[step] = bars.add_task(step, total=total, completed=done)
        bars.update(tasks[step], completed=done, total=total)

    try:
        yield report
    finally:
        if tasks:
            bars.stop()
