"""The one reader of users' tables: CSV, TSV, xlsx, JSON Lines and Parquet."""

import copy
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from relook.core.arrays import BoolArray, FloatArray, IntArray
from relook.core.errors import RelookError
from relook.loading import grids
from relook.loading.headers import Clues, fold
from relook.loading.spreadsheet import unescape
from relook.loading.text import bulk_allocation

__all__ = ["Table", "fold", "read_table"]

READERS = {
    ".xlsx": grids.read_xlsx,
    ".xlsm": grids.read_xlsx,
    ".jsonl": grids.read_records,
    ".ndjson": grids.read_records,
    ".json": grids.read_records,
    ".parquet": grids.read_parquet,
}

_NO_NUMBER = r"(?i)^(|[.\-–?]|-?nan|[+-]?inf(inity)?|n/?a|#n/a|null|none)$"
_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_GROUPED_BY_COMMAS = r"^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$"
_GROUPED_BY_POINTS = r"^[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?$"


def _matching(cells: pa.Array, pattern: str) -> BoolArray:
    return pc.match_substring_regex(cells, pattern).to_numpy(zero_copy_only=False)


class Table:
    """A table's rows without the blank ones. Cells are text until numbers are asked for."""

    def __init__(self, path: Path, grid: grids.Grid) -> None:
        self.path = path
        self.grid = grid
        self.header = [unescape(name.strip()) for name in grid.header]
        self._exact = {name: column for column, name in reversed(list(enumerate(self.header)))}
        self._folded = {
            fold(name): column
            for name, column in sorted(self._exact.items(), key=lambda pair: -pair[1])
            if fold(name)
        }
        self.preamble = grid.preamble
        blank = np.arange(len(grid.rows) if grid.kind in ("csv", "xlsx") else 0)
        for column in range(grid.width):
            if blank.size:
                cells = pc.utf8_trim_whitespace(grid.column(column).take(blank))
                blank = blank[pc.binary_length(cells).to_numpy() == 0]
        self._kept = np.delete(np.arange(len(grid.rows)), blank) if blank.size else None
        self.rows: IntArray = grid.rows if self._kept is None else grid.rows[self._kept]

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, chosen: BoolArray) -> "Table":
        """The table with only some of its rows."""
        part = copy.copy(self)
        part._kept = np.flatnonzero(chosen) if self._kept is None else self._kept[chosen]
        part.rows = self.rows[chosen]
        return part

    def where(self, index: int) -> str:
        return f"{self.path}, row {self.rows[index]}"

    def find(self, *names: str) -> int | None:
        """The column under the first of these names that the header has, however it is spelled."""
        for name in filter(None, names):
            if (column := self._exact.get(name, self._folded.get(fold(name)))) is not None:
                return column
        return None

    def require(self, *names: str, hint: str = "") -> int:
        if (column := self.find(*names)) is None:
            raise RelookError(f'{self.path} has no column "{names[0]}". {self.listing()} {hint}'.strip())
        return column

    def listing(self) -> str:
        """A sentence that names the columns, for errors."""
        names = [" ".join(name.split())[:40] for name in self.header if name]
        more = f" and {len(names) - 12} more" if len(names) > 12 else ""
        return f"Its columns are {', '.join(names[:12])}{more}." if names else "It has no header row."

    def cells(self, column: int) -> pa.Array:
        """A column as Arrow text, stripped."""
        cells = self.grid.column(column)
        cells = pc.utf8_trim_whitespace(cells if self._kept is None else cells.take(self._kept))
        if self.grid.kind == "csv" and pc.any(pc.match_substring(cells, "'")).as_py():
            return pa.array([unescape(c) if "'" in c else c for c in cells.to_pylist()], cells.type)
        return cells

    def text(self, column: int) -> list[str]:
        return self.cells(column).to_pylist()

    def codes(self, column: int) -> tuple[list[str], IntArray]:
        """A column's distinct texts in order of appearance, and each row's index among them."""
        encoded = self.cells(column).dictionary_encode()
        return encoded.dictionary.to_pylist(), encoded.indices.to_numpy()

    def numbers(
        self, column: int, required: bool = False, strict: bool = True, grouped: bool = True
    ) -> FloatArray:
        """A column as float64, NaN where empty. Other text is an error, or NaN if not `strict`.

        `grouped=False` is for files written by instruments, in which a comma is always a decimal comma.
        """
        cells = self.cells(column)
        if grouped and self.grid.delimiter == ";" and self._points_group_thousands(cells):
            cells = pc.replace_substring(cells, ".", "")
        try:
            values = pc.if_else(pc.equal(cells, ""), None, cells).cast(pa.float64())
        except pa.ArrowInvalid:
            plain = (
                self._with_decimal_points(column, cells) if grouped else pc.replace_substring(cells, ",", ".")
            )
            readable = _matching(plain, _NUMBER)
            if strict:
                self._refuse(column, ~readable & ~_matching(cells, _NO_NUMBER), "is not a number")
            values = pc.if_else(readable, plain, None).cast(pa.float64())
        numbers = values.to_numpy(zero_copy_only=False, writable=True)
        numbers[np.isinf(numbers)] = np.nan
        if required:
            self._refuse(column, np.isnan(numbers), "is not a number")
        return numbers

    def _with_decimal_points(self, column: int, cells: pa.Array) -> pa.Array:
        cells = pc.replace_substring_regex(cells, "[ '’\u00a0\u202f](\\d{3})", r"\1")
        cells = pc.replace_substring(cells, "−", "-")
        commas = _matching(cells, r"^[+-]?[\d.]*,[\d.,eE+-]+$")
        if not commas.any():
            return cells
        if _matching(cells, _GROUPED_BY_COMMAS)[commas].all():
            if _matching(cells, r"\d\.\d|,\d+,").any():
                return pc.replace_substring(cells, ",", "")
            # Semicolons go with decimal commas, and so does a number that groups no thousands.
            if self.grid.delimiter != ";" and not _matching(cells, r"\d{4}").any():
                self._refuse(column, commas, "could hold a decimal comma or thousands. Save it with neither")
        cells = pc.if_else(_matching(cells, _GROUPED_BY_POINTS), pc.replace_substring(cells, ".", ""), cells)
        return pc.replace_substring(cells, ",", ".")

    def _points_group_thousands(self, cells: pa.Array) -> bool:
        """1.136 is a whole number where the table has decimal commas."""
        points = _matching(cells, r"\.")
        if not points.any() or not _matching(cells, _GROUPED_BY_POINTS)[points].all():
            return False
        return any(
            _matching(self.cells(other), r"^[+-]?[\d.]+,\d+$").any() for other in range(self.grid.width)
        )

    def _refuse(self, column: int, faulty: BoolArray, reason: str) -> None:
        if faulty.any():
            index = int(faulty.argmax())
            cell = " ".join(self.cells(column)[index].as_py().split())[:40]
            raise RelookError(f'{self.where(index)}: "{cell}" under "{self.header[column]}" {reason}.')


def table_suffix(path: Path) -> str:
    """The suffix that tells a file's kind: `.tsv` for `gaze.TSV.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_table(
    path: Path,
    expect: Iterable[str] = (),
    ragged: bool = False,
    header: Sequence[str] | None = None,
    is_data: Callable[[str], bool] | None = None,
) -> Table:
    """Read a table of any usual kind.

    `expect` lists names that tell the header from titles above it. `ragged` lets rows be wider than the
    header. `header` names the columns of a file that has none. `is_data` tells a cell that cannot be a
    heading, so that a file may come with or without a header.
    """
    path = Path(path)
    if (suffix := table_suffix(path)) in (".xls", ".ods", ".numbers"):
        raise RelookError(f"{path}: {suffix} files cannot be read. Save it as .xlsx or .csv.")
    clues = Clues({fold(name) for name in expect}, is_data, header is not None)
    with bulk_allocation():
        grid = READERS.get(suffix, grids.read_delimited)(path, clues)
    if header is not None:
        if grid.width < len(header):
            raise RelookError(f"{path} has {grid.width} columns, but {len(header)} are expected.")
        grid.header = list(header)
    if not grid.header:
        raise RelookError(f"{path} is empty.")
    table = Table(path, grid)
    for column in range(len(grid.header), 0 if ragged else grid.width):
        if (row := next((i for i, cell in enumerate(table.text(column)) if cell), None)) is not None:
            raise RelookError(
                f"{table.where(row)} has more cells than the header. "
                f'Put quotation marks around a cell that holds "{grid.delimiter}".'
            )
    return table
