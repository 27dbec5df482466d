"""A table's columns, asked for in the terms of a layout."""

import re
from collections.abc import Iterable, Mapping

import numpy as np
import pyarrow.compute as pc

from relook.core.arrays import BoolArray, FloatArray, IntArray
from relook.gaze.files.cleaning import guess_ms_per_unit, mean_of_eyes, without_lost
from relook.gaze.files.layout import BY_RATE, Check, Layout, Point
from relook.loading.tables import Table, fold

_LARGEST = 1e19
"""Past even a time in nanoseconds since 1970. Larger numbers mark a missing value, and would overflow."""
_NUMBER = r"[-+]?\d*\.?\d+(?:[eE][-+]?\d+)?"
_PAIR = rf"^[(\[]?\s*(?P<x>{_NUMBER})[,;\s]+(?P<y>{_NUMBER})\s*[)\]]?$"


class Columns:
    def __init__(self, table: Table) -> None:
        self.table = table
        # Gazepoint puts the date in its time column's name.
        names = [fold(re.sub(r"\([\d\W]{8,}\)$", "", name)) for name in table.header]
        self._places = {name: place for place, name in reversed(list(enumerate(names))) if name}

    def find(self, names: str) -> int | None:
        return next((self._places[n] for n in map(fold, names.split("|")) if n in self._places), None)

    def has(self, names: str) -> bool:
        return self.find(names) is not None

    def numbers(self, names: str, strict: bool = True) -> FloatArray:
        """NaN throughout if the column is not there.

        Unless `strict`, nothing in it is refused and a comma is decimal, as in a pupil of 2,989 mm.
        """
        if (column := self.find(names)) is None:
            return np.full(len(self.table), np.nan)
        values = self.table.numbers(column, strict=strict, grouped=strict)
        values[np.abs(values) > _LARGEST] = np.nan
        return values

    def labels(self, names: str) -> tuple[list[str], IntArray]:
        """The column's distinct texts, and each row's place among them. Empty if the column is not there."""
        if (column := self.find(names)) is None:
            return [""], np.zeros(len(self.table), int)
        return self.table.codes(column)

    def times_ms(self, choices: Mapping[str, float], strict: bool = True) -> FloatArray:
        """From the first of the choices that is filled in, and NaN if none is."""
        for names, unit_ms in choices.items():
            if self.has(names) and np.isfinite(times := self.numbers(names, strict)).any():
                return times * (guess_ms_per_unit(times) if unit_ms == BY_RATE else unit_ms)
        return np.full(len(self.table), np.nan)

    def passes(self, check: Check | None) -> BoolArray:
        """Every row passes a check whose column is not there."""
        if check is None or not self.has(check.column):
            return np.ones(len(self.table), bool)
        if check.at_least is not None:
            return self.numbers(check.column) >= check.at_least
        texts, codes = self.labels(check.column)
        return np.array([bool(re.fullmatch(check.pattern, text, re.IGNORECASE)) for text in texts], bool)[
            codes
        ]

    def points(self, layout: Layout) -> list[Point]:
        """The first of the layout's ways to a position that this table allows."""
        for way in layout.points:
            if present := [point for point in way if self.has(point.x) and self.has(point.y or point.x)]:
                return present
        return []

    def position(self, points: Iterable[Point]) -> tuple[FloatArray, FloatArray]:
        """The mean of the points that are valid in each row."""
        xs, ys = zip(*map(self._point, points), strict=True)
        return mean_of_eyes(xs), mean_of_eyes(ys)

    def _point(self, point: Point) -> tuple[FloatArray, FloatArray]:
        if point.y is None:
            pairs = pc.extract_regex(self.table.cells(self.table.require(point.x)), _PAIR)
            x, y = (
                pc.struct_field(pairs, axis).cast("float64").to_numpy(zero_copy_only=False) for axis in "xy"
            )
        else:
            x, y = self.numbers(point.x), self.numbers(point.y)
        if checks := [self.passes(check) for check in point.valid if self.has(check.column)]:
            x = np.where(np.any(checks, axis=0), x, np.nan)
        return without_lost(x, y)

    def fit(self, layout: Layout) -> bool:
        """Whether the table is in this format."""
        ends = [*layout.end, *layout.duration]
        if not any(map(self.has, layout.time)) or not self.points(layout):
            return False
        if (ends and not any(map(self.has, ends))) or (layout.needs and not self.has(layout.needs)):
            return False
        if layout.distinct:
            codes = self.labels(layout.distinct)[1]
            return len(codes) > 1 and np.mean(codes[1:] != codes[:-1]) > 0.9
        return True
