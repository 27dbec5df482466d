"""The one reader of trackers' tables. What it knows of each format comes from `layouts`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from relook.core.arrays import FloatArray, IntArray
from relook.core.errors import RelookError
from relook.gaze.files.cleaning import in_order, mean_of_eyes, real_pupil, restarts
from relook.gaze.files.columns import Columns
from relook.gaze.files.layout import Layout
from relook.gaze.files.layouts import LAYOUTS
from relook.gaze.files.recording import Placement, Recording, Size, Stimulus, Trial, needed_screen
from relook.gaze.samples import Fixations, Samples
from relook.loading.tables import Table

HEADINGS = frozenset(
    name
    for layout in LAYOUTS
    for names in (*layout.time, *layout.end, *(n for way in layout.points for p in way for n in p[:2] if n))
    for name in names.split("|")
)
"""Names that tell a header from the notes above it."""

_LATEST_MS = 1e16
_SCREEN = r"(?:resolution|calibration area):?\s*(\d{3,5})\D{1,3}(\d{3,5})"
_OBSERVER = r"^[#\s]*(?:subject|participant):[ \t]*(\S.*)"
_STIMULUS = r"^[#\s]*stimulus:[ \t]*(\S.*)"
_MESSAGE = r"# Message:\s*(.+\.[A-Za-z]\w{2,3})"


def read_tabular(table: Table, screen: Size | None, layout: Layout | None = None) -> Recording:
    columns = Columns(table)
    layout = layout or next(filter(columns.fit, LAYOUTS), None)
    if layout is None:
        raise RelookError(
            f"{table.path} is not a tracker's export that Relook knows. {table.listing()} "
            "A plain table needs t_ms, x and y."
        )
    if layout.picture and screen is None:
        raise RelookError(
            f"{table.path}: this {layout.name} export holds positions in {layout.picture}, not on a screen. "
            "Export gaze on the screen or a surface, or pass that picture's size as --screen."
        )
    announced = _announcements(columns, layout)
    columns = Columns(_gaze_rows(columns, layout))
    screen = screen or _stated_screen(columns, layout)
    samples = _samples(columns, layout, screen)
    trials = list(_trials(columns, layout, samples, announced))
    notes = [f"Positions are in {layout.picture}, not on a screen."] if layout.picture else []
    return Recording(layout.name, trials, screen, on_screen=not layout.picture, notes=notes)


def _in_preamble(table: Table, pattern: str) -> re.Match[str] | None:
    text = "\n".join(" ".join(row).strip() for row in table.preamble)
    return re.search(pattern, text, re.IGNORECASE | re.MULTILINE)


def _gaze_rows(columns: Columns, layout: Layout) -> Table:
    """Leave out messages and other sensors, and the less tracked eye's fixations."""
    if check := next((check for check in layout.rows if columns.has(check.column)), None):
        columns = Columns(columns.table.take(columns.passes(check)))
    if layout.eye and len(columns.table):
        eyes = columns.labels(layout.eye)[1]
        return columns.table.take(eyes == np.bincount(eyes).argmax())
    return columns.table


def _stated_screen(columns: Columns, layout: Layout) -> Size | None:
    first_cells = " ".join(text for names in layout.screen for text in columns.labels(names)[0][:1])
    found = re.search(r"(\d{3,5})\D{1,3}(\d{3,5})", first_cells) or _in_preamble(columns.table, _SCREEN)
    return (int(found[1]), int(found[2])) if found else None


def _samples(columns: Columns, layout: Layout, screen: Size | None) -> Samples:
    """One for each row, in screen pixels."""
    x, y = columns.position(columns.points(layout))
    for check in layout.valid:
        lost = ~columns.passes(check)
        x[lost] = y[lost] = np.nan
    if layout.unit == "fractions" or (layout.unit == "either" and _look_like_fractions(x, y)):
        width, height = needed_screen(columns.table.path, screen, "its positions are fractions of the screen")
        x, y = x * width, (1 - y if layout.from_bottom else y) * height
    pupils = [
        real_pupil(np.where(columns.passes(check), columns.numbers(names, strict=False), np.nan))
        for names, check in layout.pupils
        if columns.has(names)
    ]
    return Samples.of(columns.times_ms(layout.time), x, y, mean_of_eyes(pupils) if pupils else None)


def _look_like_fractions(x: FloatArray, y: FloatArray) -> bool:
    rows = np.flatnonzero(np.isfinite(x))
    rows = rows[:: len(rows) // 10_000 + 1]
    farthest = np.maximum(np.abs(x[rows]), np.abs(y[rows]))
    return bool(len(farthest) and np.quantile(farthest, 0.95) < 1.5 and (farthest % 1).any())


def _announcements(columns: Columns, layout: Layout) -> list[Stimulus]:
    """The images that message rows name. A message lies in whatever column follows its row's first few."""
    table, shown = columns.table, []
    if not layout.announced or columns.has(layout.image):
        return []
    messages = Columns(table.take(~columns.passes(layout.rows[0])))
    t_ms = messages.times_ms(layout.time, strict=False)
    for column in range(min(6, len(table.header))):
        for row, text in enumerate(messages.table.text(column)):
            if np.isfinite(t_ms[row]) and (found := re.fullmatch(_MESSAGE, text)):
                shown.append((float(t_ms[row]), found[1]))
    if not shown and (found := _in_preamble(table, _STIMULUS)):
        shown.append((-np.inf, found[1]))
    moments = pairwise([*sorted(shown), (np.inf, "")])
    return [Stimulus(name, None, from_ms, until_ms) for (from_ms, name), (until_ms, _) in moments]


def _trials(columns: Columns, layout: Layout, samples: Samples, announced: list[Stimulus]) -> Iterator[Trial]:
    (observers, observer), (names, trial), (images, image) = map(
        columns.labels, (layout.observer, layout.trial, layout.image)
    )
    stated = _in_preamble(columns.table, _OBSERVER)
    boxes = np.transpose([columns.numbers(side, strict=False) for side in layout.placement])
    end_ms = _ends_ms(columns, layout, samples)
    numbers, number = columns.labels(layout.number)
    # Where the trial column only names the recording, the image tells one trial from the next.
    by_image = len(images) > 1 and (len(names) == 1 or bool(layout.placement))
    for rows in _stretches(samples.t_ms, observer.astype(np.int64) * len(names) + trial, image):
        first = rows[0]
        placement = Placement(*boxes[first]) if layout.placement else None
        shown = images[image[first]]
        about = Trial(
            (shown if by_image else names[trial[first]]) or shown,
            Samples.join([]),
            observer=observers[observer[first]] or (stated[1] if stated else ""),
            stimuli=(Stimulus(shown, placement),) if shown else _during(announced, samples.t_ms[rows]),
        )
        if end_ms is None:
            yield replace(about, samples=in_order(samples if len(rows) == len(samples) else samples[rows]))
        else:
            rows = rows[samples[rows].valid]
            if any(numbers):
                rows = rows[np.diff(number[rows], prepend=-1) != 0]
            rows = rows[np.argsort(samples.t_ms[rows], kind="stable")]
            found = samples[rows]
            yield replace(about, fixations=Fixations(found.t_ms, end_ms[rows], found.x, found.y, found.pupil))


def _during(announced: list[Stimulus], t_ms: FloatArray) -> tuple[Stimulus, ...]:
    first_ms, last_ms = t_ms.min(), t_ms.max()
    return tuple(shown for shown in announced if shown.from_ms <= last_ms and shown.until_ms > first_ms)


def _ends_ms(columns: Columns, layout: Layout, samples: Samples) -> FloatArray | None:
    """When each row's fixation ends, if the table is a fixation report."""
    if not (layout.end or layout.duration):
        return None
    end_ms = columns.times_ms(layout.end)
    end_ms = np.where(np.isnan(end_ms), samples.t_ms + columns.times_ms(layout.duration), end_ms)
    return np.where(np.abs(end_ms) < _LATEST_MS, end_ms, np.nan)


def _stretches(t_ms: FloatArray, group: IntArray, image: IntArray) -> Iterator[IntArray]:
    """The rows of each trial: one group's, for as long as the image stays and the clock runs on."""
    rows = np.flatnonzero(np.abs(t_ms) < _LATEST_MS)
    changes = rows[:0]
    if group.any() or image.any():
        rows = rows[np.argsort(group[rows], kind="stable")]
        changes = np.flatnonzero((np.diff(group[rows]) != 0) | (np.diff(image[rows]) != 0)) + 1
    for stretch in np.split(rows, changes) if len(rows) else []:
        yield from np.split(stretch, restarts(t_ms[stretch]))
