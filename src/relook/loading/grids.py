"""Each kind of table file as a grid of text, before any cell is given a meaning."""

import csv
import datetime
import io
import json
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from relook.core.arrays import IntArray
from relook.core.errors import RelookError
from relook.loading.headers import ROWS_SEARCHED, Clues, Start, find_start
from relook.loading.text import Text, check_size, check_unpacked, load_text, parse_json, printable, read_bytes

MAX_ROWS = 20_000_000
MAX_COLUMNS = 25_000
MAX_CELLS = 500_000_000
DELIMITERS = ",\t;|"

csv.field_size_limit(2**31 - 1)


@dataclass
class Grid:
    """A header and the cells under it, with what is needed to write the file back."""

    kind: str
    """One of "csv", "xlsx", "jsonl", "json" and "parquet"."""
    header: list[str]
    column: Callable[[int], pa.Array]
    """A column's cells as text. A list or a record is given as JSON."""
    rows: IntArray
    """Each row's number as a spreadsheet shows it, from 1."""
    width: int
    """Above the header's length if some row has further cells."""
    preamble: list[list[str]] = field(default_factory=list)
    has_header: bool = True
    text: Text | None = None
    delimiter: str = ","
    native: Any = None
    """The workbook's bytes and the sheet's name, the list of JSON records, or the Arrow table."""


def cell_text(value: Any) -> str:
    """A typed cell as its owner would read it out."""
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    return str(value)


def _strings(cells: Iterable[str]) -> pa.Array:
    return pa.array(cells, pa.large_string())


def _check_shape(path: Path, rows: int, columns: int) -> None:
    for amount, limit, noun in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if amount > limit:
            raise RelookError(f"{path} is over the limit of {limit:,} {noun}.")


def _columns(path: Path, rows: Sequence[Sequence[str]]) -> list[pa.Array]:
    width = max(map(len, rows), default=0)
    _check_shape(path, len(rows), width)
    if len(rows) * width > 10_000_000 + 50 * sum(map(len, rows)):
        raise RelookError(f"{path} has a row of {width:,} cells, far more than the rest. Remove stray cells.")
    return [_strings(cells) for cells in zip_longest(*rows, fillvalue="")]


def _under_header(
    kind: str, top: list[list[str]], start: Start, columns: list[pa.Array], **rest: Any
) -> Grid:
    header = top[start.row] if start.has_header and top else [""] * len(columns)
    count = len(columns[0]) if columns else 0
    if missing := max(0, len(header) - len(columns)):
        columns += [_strings([""] * count)] * missing
    rows = np.arange(count) + start.row + start.has_header + 1
    return Grid(
        kind, header, columns.__getitem__, rows, len(columns), top[: start.row], start.has_header, **rest
    )


def records(lines: Iterable[str], delimiter: str) -> Iterable[list[str]]:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def read_delimited(path: Path, clues: Clues) -> Grid:
    text = load_text(path)
    head = text.text[: 2**20]
    readings = {
        mark: list(islice(records(io.StringIO(head, newline=""), mark), ROWS_SEARCHED))
        for mark in DELIMITERS + " "
        if mark == "," or mark in head
    }
    starts = {mark: find_start(top, clues) for mark, top in readings.items()}
    # Spaces also occur within cells and titles, so they separate only if that shows more, in even rows.
    if " " in starts and not starts[" "].score[2]:
        del starts[" "]
    delimiter = max(starts, key=lambda mark: (starts[mark].score[:2], mark != " ", starts[mark].score))
    start, top = starts[delimiter], readings[delimiter]

    above = io.StringIO(head, newline="")
    list(islice(records(above, delimiter), start.row + start.has_header))
    body = text.text[above.tell() :]
    _check_shape(path, body.count("\n"), max(map(len, top), default=0))
    columns = _split_quickly(body, delimiter)
    if columns is None:
        columns = _columns(path, list(records(io.StringIO(body, newline=""), delimiter)))
    grid = _under_header("csv", top, start, columns, text=text, delimiter=delimiter)
    for cell in (column[-1].as_py() for column in columns if len(column)):
        if "\n" in cell and body.endswith('"' + cell.replace('"', '""')):
            raise RelookError(f"{path}, row {grid.rows[-1]}: a quotation mark is opened and never closed.")
    return grid


def _split_quickly(body: str, delimiter: str) -> list[pa.Array] | None:
    """Arrow's parser is ten times quicker than Python's, but takes only rows of one length."""
    quoted = '"' in body
    if delimiter == " " or (quoted and re.search(f'(?:^|[{delimiter}\r\n]) +"', body)):
        return None
    first = next(filter(None, records(io.StringIO(body[: 2**20], newline=""), delimiter)), [])
    if not 0 < len(first) <= MAX_COLUMNS:
        return None
    names = list(map(str, range(len(first))))
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(body.encode()),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=2**24),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter, newlines_in_values=quoted, ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid:
        return None
    return [column.combine_chunks() for column in table.columns]


def open_workbook(path: Path, data: bytes, **options: bool) -> Any:
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_unpacked(path, sum(part.file_size for part in archive.infolist()))
        with warnings.catch_warnings(action="ignore"):
            return openpyxl.load_workbook(io.BytesIO(data), **options)
    except RelookError:
        raise
    except Exception as error:  # A damaged workbook raises errors of zip, XML and openpyxl alike.
        raise RelookError(f"{path} is not an Excel workbook that can be read. Save it again.") from error


def _shown(cell: Any) -> str:
    """A number formatted as `00` or `0.00` is the text `01` or `3.10` to whoever typed it."""
    if type(cell.value) in (int, float) and (form := re.fullmatch(r"(0+)(?:\.(0+))?", cell.number_format)):
        decimals = len(form[2] or "")
        if round(cell.value, decimals) == cell.value:
            return f"{cell.value:0{len(form[0])}.{decimals}f}"
    return cell_text(cell.value)


def _shown_row(cells: Sequence[Any]) -> list[str]:
    """A row up to its last value. Empty cells that are merely coloured may run to the sheet's edge."""
    end = len(cells)
    while end and cells[end - 1].value is None:
        end -= 1
    return list(map(_shown, cells[:end]))


def read_xlsx(path: Path, clues: Clues) -> Grid:
    """The sheet that looks most like the expected table."""
    sheets = open_workbook(path, data := read_bytes(path), read_only=True, data_only=True).worksheets

    def rows(sheet: Any, limit: int | None) -> list[list[str]]:
        sheet.reset_dimensions()  # Some programs record a wrong size, and rows would be lost.
        try:
            return [_shown_row(row) for row in islice(sheet.iter_rows(), limit)]
        except Exception as error:
            raise RelookError(f'{path}: the sheet "{sheet.title}" is damaged. Save it again.') from error

    sheet = max(sheets, key=lambda s: (s.sheet_state == "visible", _likeness(rows(s, ROWS_SEARCHED), clues)))
    cells = rows(sheet, None)
    start = find_start(_even(cells[:ROWS_SEARCHED]), clues)
    columns = _columns(path, cells[start.row + start.has_header :])
    grid = _under_header("xlsx", cells[:ROWS_SEARCHED], start, columns, native=(data, sheet.title))
    grid.header += [""] * (grid.width - len(grid.header))
    return grid


def _even(rows: list[list[str]]) -> list[list[str]]:
    width = max(map(len, rows), default=0)
    return [row + [""] * (width - len(row)) for row in rows]


def _likeness(top: list[list[str]], clues: Clues) -> tuple[int, ...]:
    return find_start(_even(top), clues).score[:2]


def from_records(path: Path, kind: str, objects: list[Any], rows: IntArray, text: Text | None = None) -> Grid:
    header: dict[str, Any] = {}
    for row, record in zip(rows, objects, strict=True):
        if not isinstance(record, dict):
            raise RelookError(f'{path}, row {row}: expected a record such as {{"file": "a.jpg"}}.')
        header |= record
    names = list(header)
    _check_shape(path, len(objects), len(names))

    @cache
    def column(index: int) -> pa.Array:
        cells = [cell_text(record.get(names[index])) for record in objects]
        try:
            return _strings(cells)
        except UnicodeEncodeError:
            return _strings(list(map(printable, cells)))

    return Grid(kind, list(map(str, names)), column, rows, len(names), text=text, native=objects)


def split_lines(text: str) -> list[str]:
    """Lines with their endings. `splitlines` would also break at characters that a cell may hold."""
    return io.StringIO(text, newline="").readlines()


def read_records(path: Path, clues: Clues) -> Grid:
    """One JSON record a line, or one list of them. Either is found under either name."""
    text = load_text(path)
    if re.match(r"\s*\[", text.text):
        objects = parse_json(text.text, path)
        return from_records(path, "json", objects, np.arange(len(objects)) + 1, text)
    if re.match(r"\s*\{\s*[\r\n]", text.text):
        raise RelookError(f'{path}: expected one record a line, or a list such as [{{"file": "a.jpg"}}].')
    lines = {number: line for number, line in enumerate(split_lines(text.text), 1) if line.strip()}
    objects = [parse_json(line, path, number) for number, line in lines.items()]
    return from_records(path, "jsonl", objects, np.fromiter(lines, int), text)


def from_arrow(table: pa.Table) -> Grid:
    @cache
    def column(index: int) -> pa.Array:
        cells = table.column(index)
        if pa.types.is_nested(cells.type) or pa.types.is_floating(cells.type):
            return _strings(map(cell_text, cells.to_pylist()))
        try:
            return cells.cast(pa.large_string()).fill_null("").combine_chunks()
        except pa.ArrowException:
            return _strings([""] * len(cells))

    rows = np.arange(table.num_rows) + 1
    return Grid("parquet", table.column_names, column, rows, table.num_columns, native=table)


def read_parquet(path: Path, clues: Clues) -> Grid:
    from pyarrow import parquet

    check_size(path)
    try:
        with parquet.ParquetFile(path) as file:
            about = file.metadata
            _check_shape(path, about.num_rows, about.num_columns)
            check_unpacked(path, sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups)))
            batches, size = [], 0
            for batch in file.iter_batches(1024):  # A dictionary can repeat one long text without end.
                batches.append(batch)
                check_unpacked(path, size := size + batch.get_total_buffer_size())
            return from_arrow(pa.Table.from_batches(batches, file.schema_arrow))
    except (pa.ArrowException, OSError) as error:
        raise RelookError(f"{path} is not a Parquet file that can be read.") from error
