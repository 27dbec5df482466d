"""Eye trackers' files, recognised by their content."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from relook.core.errors import RelookError
from relook.gaze import gazepoint
from relook.gaze.files import bids, eyelink, tabular, webgazer
from relook.gaze.files.cleaning import in_order, restarts, without_lost
from relook.gaze.files.recording import Recording, Size, Trial, named_apart, needed_screen
from relook.loading import grids
from relook.loading.headers import Clues
from relook.loading.tables import Table, read_table
from relook.loading.text import check_size, read_bytes, read_text

__all__ = ["Recording", "Trial", "read_recording"]

_HEAD_BYTES = 2**16


def read_recording(path: Path | str, screen: Size | None = None) -> Recording:
    """Any tracker's export or fixation report. `screen` is needed where positions are fractions of it."""
    recording = _read(Path(path), screen)
    if not recording.trials:
        raise RelookError(f"{path} holds no gaze: no row of it has both a time and a place for a position.")
    for found in (trial.fixations for trial in recording.trials if trial.fixations is not None):
        if len(backwards := found[found.duration_ms < 0]):
            raise RelookError(
                f"{path}: the fixation at {backwards.start_ms[0]:.0f} ms ends before it starts."
            )
    return replace(recording, trials=named_apart(recording.trials))


def _read(path: Path, screen: Size | None) -> Recording:
    check_size(path)
    if bids.is_bids(path):
        return bids.read_bids(path, screen)
    head = _head(path)
    if head.startswith("SR_RESEARCH"):
        raise RelookError(f"{path} is an EyeLink EDF file. Convert it with SR Research's edf2asc.")
    if eyelink.SIGNATURE.search(head):
        return eyelink.read_eyelink(path, screen)
    if "<REC " in head or "<ACK " in head:
        return _read_open_gaze(path, screen)
    if "".join(head[:200].split()).startswith(("[{", '{"')):
        table = Table(path, grids.read_records(path, Clues()))
    else:
        table = read_table(path, expect=[*tabular.HEADINGS, webgazer.COLUMN], ragged=True)
    if table.find(webgazer.COLUMN) is not None:
        return webgazer.read_webgazer(table, screen)
    return tabular.read_tabular(table, screen)


def _head(path: Path) -> str:
    """The ASCII characters at a file's start, which hold the marks sought whatever its encoding."""
    with path.open("rb") as file:
        start = read_bytes(path)[:_HEAD_BYTES] if path.suffix.lower() == ".gz" else file.read(_HEAD_BYTES)
    return start.decode("ascii", "ignore").replace("\0", "").replace("\r", "\n")


def _read_open_gaze(path: Path, screen: Size | None) -> Recording:
    width, height = needed_screen(path, screen, "its positions are fractions of the screen")
    samples = gazepoint.parse_records(read_text(path))
    x, y = without_lost(samples.x, samples.y)
    samples = replace(samples, x=x * width, y=y * height)
    stretches = np.split(np.arange(len(samples)), restarts(samples.t_ms))
    trials = [Trial("", in_order(samples[rows])) for rows in stretches if len(rows)]
    return Recording("Gazepoint Open Gaze", trials, screen)
