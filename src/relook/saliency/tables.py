"""Fixations from files: tables, trackers' reports and OSIE's MATLAB files."""

import logging
from pathlib import Path

import numpy as np

from relook.core.errors import RelookError
from relook.gaze.files import read_recording
from relook.gaze.stimuli import image_fixations, sizes_among
from relook.images.decode import upright_size
from relook.loading.spreadsheet import write_csv
from relook.loading.tables import Table, read_table
from relook.saliency.fixations import Fixations
from relook.saliency.pictures import list_images

COLUMNS = {
    "image": ("image", "image name", "file", "filename", "stimulus"),
    "observer": ("observer", "subject", "participant"),
    "x": ("x", "x px", "fix x"),
    "y": ("y", "y px", "fix y"),
}

log = logging.getLogger("relook.saliency")


def read_fixations(path: Path | str, images: Path | str | None = None) -> Fixations:
    """Fixations in their images' pixels. A tracker's own file needs the folder of `images` too."""
    path = Path(path)
    if not path.is_file():
        raise RelookError(f"{path}: there is no such file of fixations.")
    if path.suffix.lower() == ".mat":
        return _from_matlab(path)
    try:
        table = read_table(path, expect=[name for names in COLUMNS.values() for name in names])
        columns = [
            table.require(*names, hint="It needs image, observer, x and y.") for names in COLUMNS.values()
        ]
    except RelookError as not_ours:
        if images is None:
            raise
        return _from_tracker(path, Path(images), not_ours)
    return _from_table(table, *columns)


def _from_table(table: Table, image: int, observer: int, x: int, y: int) -> Fixations:
    xy = np.column_stack([table.numbers(x), table.numbers(y)])
    placed = np.isfinite(xy).all(axis=1)
    if not placed.any():
        raise RelookError(f"{table.path} holds no fixations.")
    if not placed.all():
        first = table.where(int(placed.argmin()))
        log.warning(f"Rows with no position: {np.sum(~placed):,}, from {first}.")
    names = []
    for column in (image, observer):
        distinct, codes = table.codes(column)
        if "" in distinct and (blank := placed & (codes == distinct.index(""))).any():
            raise RelookError(f'{table.where(int(blank.argmax()))}: "{table.header[column]}" is empty.')
        names.append(np.array(distinct, object)[codes[placed]])
    duration = table.find("duration_ms")
    return Fixations(
        names[0], names[1], xy[placed], None if duration is None else table.numbers(duration)[placed]
    )


def _from_tracker(path: Path, folder: Path, not_ours: RelookError) -> Fixations:
    try:
        # Any screen will do to learn what the file is, and which images it names.
        recording = read_recording(path, (1920, 1080))
    except RelookError as error:
        raise RelookError(f"{not_ours} Nor is it a tracker's file: {error}") from error
    if not (shown := {stimulus.name for trial in recording.trials for stimulus in trial.stimuli}):
        raise RelookError(
            f"{path} does not name the images that were shown. Fixations need image, observer, x and y."
        )
    find = sizes_among(list_images(folder), upright_size)
    absent = {name for name in shown if not find(name)}
    try:
        rows = image_fixations(path, find)
    except RelookError as error:
        raise RelookError(f"{error} `relook gaze fixations --images` makes a table of it.") from error
    if absent:
        log.warning(f'Left out gaze on {len(absent):,} not in {folder}, such as "{min(absent)}".')
    return Fixations(
        [row.image for row in rows],
        [row.observer for row in rows],
        [(row.x, row.y) for row in rows],
        [row.duration_ms for row in rows],
    )


def _from_matlab(path: Path) -> Fixations:
    """OSIE's layout: `fixations{i}.img`, and `.subjects{j}.fix_x`, `.fix_y` and `.fix_duration`."""
    from scipy.io import loadmat

    parts = []
    try:
        for image in np.atleast_1d(loadmat(path, simplify_cells=True)["fixations"]):
            for number, subject in enumerate(np.atleast_1d(image["subjects"])):
                if len(subject):
                    xy = np.column_stack([subject["fix_x"], subject["fix_y"]]) - 1.0  # MATLAB counts from 1.
                    durations = np.broadcast_to(subject.get("fix_duration", np.nan), len(xy))
                    placed = np.isfinite(xy).all(axis=1)
                    parts.append(Fixations(image["img"], f"o{number:02}", xy[placed], durations[placed]))
    except Exception as error:  # SciPy meets damaged files with errors of every type.
        raise RelookError(
            f"{path} is not laid out as OSIE's fixations.mat is, with fixations{{i}}.img and "
            ".subjects{j}.fix_x and .fix_y, in MATLAB's format 7 or older. "
            "Save it as a table of image,observer,x,y."
        ) from error
    return Fixations.joined(parts)


def write_fixations(path: Path | str, fixations: Fixations) -> None:
    numbers = np.column_stack([fixations.xy, fixations.duration_ms]).round(2).T.tolist()
    rows = zip(fixations.image, fixations.observer, *numbers, strict=True)
    write_csv(Path(path), [*COLUMNS, "duration_ms"], rows)
