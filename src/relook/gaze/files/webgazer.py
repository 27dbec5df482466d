"""jsPsych's data, in which WebGazer's samples for a trial lie as JSON within one cell."""

import numpy as np

from relook.core.errors import RelookError
from relook.gaze.files.cleaning import in_order, without_lost
from relook.gaze.files.recording import Placement, Recording, Size, Stimulus, Trial
from relook.gaze.samples import Samples
from relook.loading.tables import Table
from relook.loading.text import parse_json

COLUMN = "webgazer_data"
_NOTE = "Positions are in the browser's viewport, which is the screen only if the study ran in full screen."


def read_webgazer(table: Table, screen: Size | None) -> Recording:
    def texts(*names: str) -> list[str]:
        column = table.find(*names)
        return [""] * len(table) if column is None else table.text(column)

    cells = zip(
        texts(COLUMN),
        texts("trial_index"),
        texts("subject", "subject_id", "participant", "participant_id"),
        texts("stimulus"),
        texts("webgazer_targets"),
        strict=True,
    )
    trials = []
    for row, (points, name, observer, stimulus, targets) in enumerate(cells):
        if points.startswith("[") and len(samples := _samples(table, row, points)):
            # A stimulus may as well be a piece of HTML.
            shown = (Stimulus(stimulus, _placement(table, row, targets)),) if stimulus[:1] not in "<" else ()
            trials.append(Trial(name, samples, observer=observer, stimuli=shown))
    return Recording("jsPsych WebGazer", trials, screen, notes=[_NOTE])


def _samples(table: Table, row: int, cell: str) -> Samples:
    points = parse_json(cell, table.path, int(table.rows[row]))
    try:
        values = np.array([[point["t"], point.get("x"), point.get("y")] for point in points if point], float)
        t_ms, x, y = values.reshape(-1, 3).T
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError):
        raise RelookError(
            f"{table.where(row)}: {COLUMN} must be a list of records with t, x and y."
        ) from None
    return in_order(Samples.of(t_ms, *without_lost(x, y))[np.abs(t_ms) < 1e16])


def _placement(table: Table, row: int, cell: str) -> Placement | None:
    """The box of the trial's target, if it has just one."""
    targets = parse_json(cell, table.path, int(table.rows[row])) if cell.startswith("{") else {}
    match list(targets.values()):
        case [{"x": x, "y": y, "width": width, "height": height}]:
            if all(isinstance(side, int | float) for side in (x, y, width, height)):
                return Placement(x, y, width, height)
    return None
