"""Tables as exports: the source's own kind, another kind, or the plain `file,tags`."""

import gzip
import io
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa

from relook.core.collection import Collection, Corrections
from relook.core.errors import RelookError
from relook.formats.fixes import tags_by_file
from relook.formats.plan import Plan
from relook.formats.table import rewriting
from relook.formats.table.cells import Style, guess_style
from relook.formats.table.delimited import rewrite_delimited
from relook.formats.table.edits import Edits, plan_edits
from relook.formats.table.reading import Source
from relook.formats.table.rewriting import edited_arrow, parquet_bytes, record_editor
from relook.formats.table.workbooks import rewrite_xlsx, set_cell
from relook.loading.grids import cell_text
from relook.loading.spreadsheet import write_csv
from relook.loading.tables import table_suffix
from relook.loading.text import bulk_allocation

KINDS = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".xlsx": "xlsx",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
}
REWRITERS = {
    "csv": rewrite_delimited,
    "jsonl": rewriting.rewrite_jsonl,
    "json": rewriting.rewrite_json,
    "parquet": rewriting.rewrite_parquet,
    "xlsx": rewrite_xlsx,
}
_XLSX_ROWS = 1_048_575


@bulk_allocation()
def write(collection: Collection, corrections: Corrections, in_place: bool = False) -> Plan:
    source: Source = collection.source
    edits, grid = plan_edits(collection, corrections), source.table.grid
    content: bytes | Path = source.path
    if grid.text is not None or edits or edits.classes != source.layout.classes:
        content = packed(REWRITERS[grid.kind](source, edits), source.path)
    return Plan({source.path.relative_to(collection.root).as_posix(): content}, edits.notes)


def packed(content: bytes, path: Path) -> bytes:
    return gzip.compress(content, 6, mtime=0) if path.suffix.lower() == ".gz" else content


def kind_of(path: Path) -> str | None:
    return KINDS.get(table_suffix(path))


@bulk_allocation()
def convert(collection: Collection, corrections: Corrections, kind: str) -> tuple[bytes, list[str]]:
    """A table with all its columns, as another kind of table."""
    source: Source = collection.source
    edits = plan_edits(collection, corrections)
    header, rows = edited_rows(source, edits)
    if edits.classes:
        column = source.layout.tags[0]
        for row in rows:
            numbers = row[column] if isinstance(row[column], list) else [row[column]]
            row[column] = Style().join([edits.classes[n] for n in numbers if n is not None and n >= 0])
    if kind != "parquet" and any(
        isinstance(cell, dict) and cell.get("bytes") for row in rows[:1] for cell in row
    ):
        edits.notes.append("The images inside the table are left out.")
        for row, item in zip(rows, tags_by_file(collection, corrections), strict=False):
            row[source.layout.file] = item
    if any(map(any, source.table.preamble)):
        edits.notes.append("The rows above the header are left out.")
    if source.table.grid.kind == "xlsx":
        edits.notes.append("The workbook's formatting, formulas and other sheets are left out.")
    return table_bytes(header, rows, kind), edits.notes


def edited_rows(source: Source, edits: Edits) -> tuple[list[str], list[list[Any]]]:
    """The header and rows after the edits. Cells keep their types where the source has types."""
    table = source.table
    if isinstance(table.grid.native, pa.Table):
        arrow = edited_arrow(source, edits)
        return arrow.column_names, list(map(list, zip(*(c.to_pylist() for c in arrow.columns), strict=True)))
    header = [edits.headings.get(c, name) for c, name in enumerate(table.header)] + list(edits.new_columns)
    if isinstance(table.grid.native, list):
        versions = record_editor(source, edits)
        objects = [record for row in range(len(table)) for record in versions(row)]
        keys = list(dict.fromkeys(key for record in objects for key in record)) or header
        return keys, [[record.get(key) for key in keys] for record in objects]
    usual = {source.layout.file: "file"} | {c: f"tag{n}" for n, c in enumerate(source.layout.tags, 1)}
    header = [name or usual.get(column, f"column{column + 1}") for column, name in enumerate(header)]
    cells = zip(*map(table.text, range(len(table.header))), strict=True)
    return header, [
        [version.get(column, cell) for column, cell in enumerate([*own, *edits.new_columns.values()])]
        for row, own in enumerate(cells)
        for version in edits.versions(row)
    ]


@bulk_allocation()
def plain(collection: Collection, corrections: Corrections, kind: str = "csv") -> bytes:
    """`file,tags`, with `;` between tags."""
    tags = tags_by_file(collection, corrections)
    cells = {own: Style().join(own) for own in set(tags.values())}
    if (mark := guess_style(list(cells.values())).separator) != ";":
        # Tags such as "Paris" and "Paris, Texas" would be read back as lists.
        cells |= {own: Style(lists="json").join(own) for own, cell in cells.items() if mark in cell}
    return table_bytes(["file", "tags"], [(file, cells[own]) for file, own in tags.items()], kind)


def table_bytes(header: list[str], rows: Sequence[Sequence[Any]], kind: str) -> bytes:
    if kind in ("jsonl", "json"):
        objects = (dict(zip(header, row, strict=True)) for row in rows)
        lines = [json.dumps(record, ensure_ascii=False, default=str) for record in objects]
        whole = "\n".join([*lines, ""]) if kind == "jsonl" else "[\n" + ",\n".join(lines) + "\n]\n"
        return whole.encode(errors="backslashreplace")
    if kind == "parquet":
        return parquet_bytes(
            pa.table([_column([row[c] for row in rows]) for c in range(len(header))], header)
        )
    if kind == "xlsx":
        return _workbook_bytes([header, *rows])
    text = io.StringIO()
    write_csv(text, header, (map(cell_text, row) for row in rows), "\t" if kind == "tsv" else ",")
    return text.getvalue().encode(errors="backslashreplace")


def _column(values: list[Any]) -> pa.Array:
    try:
        return pa.array(values)
    except (pa.ArrowException, OverflowError):  # JSON lets one column mix types.
        return pa.array(map(cell_text, values))


def _workbook_bytes(rows: list[Sequence[Any]]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    if len(rows) > _XLSX_ROWS:
        raise RelookError(f"A workbook holds at most {_XLSX_ROWS:,} rows. Export to .csv instead.")
    book = Workbook(write_only=True)
    sheet = book.create_sheet("tags")
    for row in rows:
        cells = [WriteOnlyCell(sheet) for _ in row]
        for cell, value in zip(cells, row, strict=True):
            # Excel keeps only 15 digits of a number, which would change a long id.
            set_cell(
                cell, value if isinstance(value, int | float) and abs(value) < 1e15 else cell_text(value)
            )
        sheet.append(cells)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()
