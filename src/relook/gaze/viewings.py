"""Recorded pages of items with the gaze on them, from the tables that `relook gaze relevance` takes."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from relook.core.arrays import BoolArray, FloatArray, IntArray
from relook.core.errors import RelookError
from relook.gaze.features import gaze_features, locate
from relook.gaze.files.cleaning import in_order, without_lost
from relook.gaze.files.columns import Columns
from relook.gaze.files.layout import Check
from relook.gaze.samples import Fixations, Samples
from relook.loading.tables import read_table

_SIDES = ("left", "top", "width", "height")


@dataclass(frozen=True)
class Viewing:
    """One observer's trial."""

    observer: str
    trial: str
    items: list[str]
    rects: FloatArray
    """Shape (items, 4): left, top, width, height. NaN where only `fixation_items` is known."""
    fixations: Fixations
    fixation_items: IntArray
    """The item that each fixation is on, or -1."""
    samples: Samples | None = None
    relevant: BoolArray | None = None

    def features(self) -> FloatArray:
        return gaze_features(self.fixations, self.rects, self.samples, fixation_items=self.fixation_items)


def read_viewings(
    fixations: Path | str, items: Path | str, samples: Path | str | None = None, labelled: bool = False
) -> list[Viewing]:
    """Each trial that `items` lists. Its `relevant` column is read only if `labelled`."""
    listed = _open(items, "item", *_SIDES)
    names = listed.table.text(listed.table.require("item"))
    rects = np.column_stack([listed.numbers(side) for side in _SIDES])
    if labelled:
        listed.table.require("relevant", hint="Training needs it, as 0 or 1.")
    relevant = listed.passes(Check("relevant")) if labelled else None

    looks = _open(fixations, "x", "y", "duration_ms", "item")
    all_fixations, order = _fixations(looks), looks.numbers("order|start_ms")
    said = looks.table.text(column) if (column := looks.find("item")) is not None else []
    if not any(said) and not (np.isfinite(rects).any() and np.isfinite(all_fixations.x).any()):
        raise RelookError(
            f"{fixations}: nothing tells which item a fixation is on. Give it an item column, or x and y, "
            f"with left, top, width and height in {items}."
        )
    pages, looked = _by_trial(listed), _by_trial(looks)
    if not pages.keys() & looked.keys():
        raise RelookError(f"{fixations} and {items} have no observer and trial in common.")
    raw = _samples(samples) if samples else {}

    viewings = []
    labels = [listed.labels(name) for name in ("observer", "trial")]
    for key, rows in pages.items():
        own = np.array(looked.get(key, []), int)
        own = own[np.argsort(order[own], kind="stable")]
        places = {_same(names[row]): place for place, row in enumerate(rows)}
        observer, trial = (texts[codes[rows[0]]] for texts, codes in labels)
        seen = all_fixations[own]
        on = np.array([places.get(_same(said[row]), -1) for row in own], int) if any(said) else None
        viewings.append(
            Viewing(
                observer,
                trial,
                [names[row] for row in rows],
                rects[rows],
                seen,
                locate(seen.x, seen.y, rects[rows]) if on is None else on,
                raw.get(key),
                None if relevant is None else relevant[rows],
            )
        )
    return viewings


def _open(path: Path | str, *names: str) -> Columns:
    return Columns(read_table(Path(path), expect=("observer", "trial", *names)))


def _same(name: str) -> str:
    """A column of whole numbers with gaps is often saved as 1.0, 2.0."""
    return name[:-2] if name.endswith(".0") and name[:-2].isdigit() else name


def _by_trial(columns: Columns) -> dict[tuple[str, str], list[int]]:
    columns.table.require("trial")
    (observers, observer), (trials, trial) = columns.labels("observer"), columns.labels("trial")
    observers, trials = list(map(_same, observers)), list(map(_same, trials))
    rows = defaultdict(list)
    for row, (who, which) in enumerate(zip(observer.tolist(), trial.tolist(), strict=True)):
        rows[observers[who], trials[which]].append(row)
    return dict(rows)


def _fixations(looks: Columns) -> Fixations:
    start_ms, duration_ms = looks.numbers("start_ms"), looks.numbers("duration_ms")
    duration_ms = np.where(np.isnan(duration_ms), looks.numbers("end_ms") - start_ms, duration_ms)
    if (backwards := np.flatnonzero(duration_ms < 0)).size:
        raise RelookError(f"{looks.table.where(backwards[0])}: a fixation cannot end before it starts.")
    if np.isnan(start_ms).any():
        start_ms = np.zeros(len(start_ms))
    return Fixations(start_ms, start_ms + duration_ms, *map(looks.numbers, ("x", "y", "pupil")))


def _samples(path: Path | str) -> dict[tuple[str, str], Samples]:
    columns = _open(path, "t_ms", "x", "y")
    for name in ("t_ms", "x", "y"):
        columns.table.require(name)
    columns = Columns(columns.table.take(np.isfinite(columns.numbers("t_ms"))))
    t_ms, x, y = map(columns.numbers, ("t_ms", "x", "y"))
    x, y = without_lost(np.where(columns.passes(Check("valid")), x, np.nan), y)
    samples = Samples(t_ms, x, y, columns.numbers("pupil"))
    return {key: in_order(samples[np.array(rows)]) for key, rows in _by_trial(columns).items()}
