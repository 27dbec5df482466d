"""The study's report: tables as CSV, figures, and the gaze in the form that `relook gaze train` takes."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from relook.core.errors import RelookError
from relook.gaze.files import read_recording
from relook.loading.spreadsheet import write_csv
from relook.study.folder import Study
from relook.study.plots import save_plots
from relook.study.records import Participant
from relook.study.results import Table, tables
from relook.study.sitting import page_id


def write_report(study: Study, folder: Path) -> str:
    """Write the report's files, and return its main tables as text."""
    participants = study.participants()
    found = tables(study.design, participants)
    if not found["tasks"].rows:
        raise RelookError(f"Nobody has finished a task in {study.folder} yet.")
    kind = "simulated" if participants[0].simulated else "real"
    count = len(found["table3a"].rows) - 1
    label = f"{count} {kind} participant{'s' * (count != 1)}, ranker: {study.design.ranker}"
    if kind == "real" and (trackers := sorted({name for one in participants for name in one.trackers})):
        label += f", gaze: {', '.join(trackers)}"
    for name, table in found.items():
        rows = ([*(_cell(value, 6) for value in row), kind] for row in table.rows)
        write_csv(folder / f"{name}.csv", [*table.header, "participants"], rows)
    save_plots(found, label, folder)
    _write_gaze(study, participants, folder)
    return "\n\n".join([label, *(_as_text(found[name]) for name in list(found)[:5])])


def _cell(value: Any, digits: int) -> str:
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.{digits}g}"
    return str(value)


def _as_text(table: Table) -> str:
    cells = [table.header, *([_cell(value, 3) or "-" for value in row] for row in table.rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = ("  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in cells)
    return "\n".join([table.title, *lines])


def _write_gaze(study: Study, participants: Sequence[Participant], folder: Path) -> None:
    """An image is relevant here if it was wrongly tagged."""
    items: list[list[Any]] = []
    fixations: list[list[Any]] = []
    for one in participants:
        for number, task in enumerate(one.tasks):
            for place, page in enumerate(task.pages):
                trial = page_id(number, place)
                if not page.rects or not study.gaze_file(one, trial).exists():
                    continue
                for item, rect in page.rects.items():
                    items.append([one.name, trial, item, *rect, int(task.tag not in task.pool[item])])
                recording = read_recording(study.gaze_file(one, trial))
                for found in map(recording.fixations, recording.trials):
                    columns = (found.start_ms, found.duration_ms, found.x, found.y, found.pupil)
                    fixations += [
                        [one.name, trial, *row] for row in zip(*(c.round(3) for c in columns), strict=True)
                    ]
    if items:
        sides = ["left", "top", "width", "height"]
        write_csv(folder / "gaze" / "items.csv", ["observer", "trial", "item", *sides, "relevant"], items)
        header = ["observer", "trial", "start_ms", "duration_ms", "x", "y", "pupil"]
        write_csv(folder / "gaze" / "fixations.csv", header, fixations)
