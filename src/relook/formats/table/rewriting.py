"""A table with its edits, as the same kind of file. What was not edited stays as it was."""

import copy
import io
import json
import re
import zipfile
from collections.abc import Callable
from typing import Any

import pyarrow as pa

from relook.formats.table.cells import listed
from relook.formats.table.edits import Cells, Edits
from relook.formats.table.layout import FLAGS, class_label
from relook.formats.table.reading import Source
from relook.loading.grids import json_lines, open_workbook, records
from relook.loading.spreadsheet import escape, quote
from relook.loading.text import dump_json
from relook.loading.xml import legal

_CALLS = re.compile(r"\s*(=|[+\-@].*[(|!])", re.DOTALL)
_MAY_RUN = re.compile(r"""(?:^|[,;|\t"])[\s']*(?:[=@]|[+\-](?![\d.]+(?:[,;|\t"\r\n]|$)))""")


def typed(text: str, like: Any) -> Any:
    """Text as a value of the same type as `like`, so long as it reads back as that text."""
    if isinstance(like, list | tuple):
        return type(like)(typed(entry, like[0] if like else "") for entry in listed(text) or [])
    if isinstance(like, dict):
        return {"choices": listed(text) or [text] * bool(text)}
    if isinstance(like, str) or like is None:
        return text
    if not text:
        return None
    if isinstance(like, bool):
        return text.lower() in FLAGS
    return (
        type(like)(text) if type(like) in (int, float) and re.fullmatch(r"0|-?[1-9]\d{0,17}", text) else text
    )


def _example(values: Any) -> Any:
    """A value that shows a column's type."""
    present = [value for value in values if value is not None and value == value and value != ""]
    return next((value for value in present if value != []), present[0] if present else "")


def _headings(source: Source, edits: Edits) -> Cells:
    return edits.headings | dict(enumerate(edits.new_columns, len(source.table.header)))


def _defaults(source: Source, edits: Edits) -> Cells:
    return dict(enumerate(edits.new_columns.values(), len(source.table.header)))


def _model(source: Source, column: int) -> int:
    """The column whose type a column has: a new one is typed like the first column of tags."""
    return column if column < len(source.table.header) else [*source.layout.tags, source.layout.file][0]


def rewrite_delimited(source: Source, edits: Edits) -> bytes:
    table, grid = source.table, source.table.grid
    assert grid.text is not None
    row_at = {number: row for row, number in enumerate(table.rows.tolist())}
    header_at = len(grid.preamble) + 1 if grid.has_header else None
    ours = {source.layout.file, *source.layout.tags}
    defaults, touched = _defaults(source, edits), edits.touched()
    lines, pieces, start, escaped = json_lines(grid.text.text), [], 0, 0
    reader: Any = records(lines, grid.delimiter)
    for number, cells in enumerate(reader, 1):
        raw, start = "".join(lines[start : reader.line_num]), reader.line_num
        versions: list[Cells] = [{}]
        if number == header_at:
            versions = [_headings(source, edits)]
        elif (row := row_at.get(number)) is not None and (defaults or row in touched):
            versions = [defaults | version for version in edits.versions(row)]
        safe = _disarmed(cells, ours) if _MAY_RUN.search(raw) else cells
        escaped += safe != cells
        if versions == [{}] and safe == cells:
            pieces.append(raw)
        else:
            pieces.append(_lines(safe, versions, raw, grid.delimiter, grid.text.newline))
    if escaped:
        edits.notes.append(f"In {escaped:,} rows, text that a spreadsheet would run got an apostrophe.")
    return grid.text.encode("".join(pieces))


def _disarmed(cells: list[str], ours: set[int]) -> list[str]:
    """Cells that cannot run. In columns that are not ours, a note such as `- blurred` is left alone."""
    return [
        escape(cell) if (column in ours or _CALLS.match(cell)) and not re.search("(^|;)'", cell) else cell
        for column, cell in enumerate(cells)
    ]


def _lines(cells: list[str], versions: list[Cells], raw: str, delimiter: str, newline: str) -> str:
    all_quoted = raw.startswith('"') and raw.rstrip("\r\n").endswith('"')
    lines = []
    for version in versions:
        row = cells + [""] * (max(version, default=0) + 1 - len(cells))
        for column, text in version.items():
            row[column] = escape(text)
        lines.append(delimiter.join(quote(cell, "" if all_quoted else delimiter) for cell in row))
    return newline.join(lines) + raw[len(raw.rstrip("\r\n")) :] if lines else ""


def record_editor(source: Source, edits: Edits) -> Callable[[int], list[dict]]:
    """A function from a row to the records that take its place."""
    objects = source.table.grid.native
    old = list(dict.fromkeys(key for record in objects for key in record))
    keys = [*old, *edits.new_columns]
    renamed = {old[column]: name for column, name in edits.headings.items()}
    examples: dict[int, Any] = {}

    def value(column: int, text: str) -> Any:
        if column not in examples:
            examples[column] = _example(record.get(old[_model(source, column)]) for record in objects)
        return typed(text, examples[column])

    def versions(row: int) -> list[dict]:
        changed = [_defaults(source, edits) | version for version in edits.versions(row)]
        full = [objects[row] | {keys[c]: value(c, text) for c, text in cells.items()} for cells in changed]
        return [{renamed.get(key, key): cell for key, cell in record.items()} for record in full]

    return versions


def rewrite_jsonl(source: Source, edits: Edits) -> bytes:
    table, text = source.table, source.table.grid.text
    assert text is not None
    lines, versions = json_lines(text.text), record_editor(source, edits)
    for row in range(len(table)) if edits.new_columns or edits.headings else edits.touched():
        raw = lines[table.rows[row] - 1]
        written = [dump_json(record, like=raw.strip()) for record in versions(row)]
        lines[table.rows[row] - 1] = text.newline.join(written) + raw[len(raw.rstrip()) :] if written else ""
    return text.encode("".join(lines))


def rewrite_json(source: Source, edits: Edits) -> bytes:
    text, versions = source.table.grid.text, record_editor(source, edits)
    assert text is not None
    objects = [record for row in range(len(source.table)) for record in versions(row)]
    return text.encode(dump_json(objects, like=text.text))


def edited_arrow(source: Source, edits: Edits) -> pa.Table:
    arrow: pa.Table = source.table.grid.native
    rows = [(row, version) for row in range(arrow.num_rows) for version in edits.versions(row)]
    result = arrow.take(pa.array([row for row, _ in rows], pa.int64()))
    defaults, headings = _defaults(source, edits), _headings(source, edits)
    for column in sorted({column for _, version in rows for column in version} | defaults.keys()):
        model = arrow.schema.field(_model(source, column))
        like = _example(arrow.column(_model(source, column)).to_pylist())
        like = [0] if like == [] and edits.classes else like
        values = (
            [typed(defaults[column], like)] * len(rows) if column in defaults else result[column].to_pylist()
        )
        for place, (_, version) in enumerate(rows):
            if column in version:
                values[place] = typed(version[column], like)
        cells = _array(values, model, edits)
        field = model.with_type(cells.type).with_nullable(model.nullable or cells.null_count > 0)
        result = (
            result.append_column(field, cells)
            if column in defaults
            else result.set_column(column, field, cells)
        )
    result = result.rename_columns([headings.get(c, name) for c, name in enumerate(result.column_names)])
    return result.replace_schema_metadata(_metadata(source, edits, result))


def _array(values: list[Any], model: pa.Field, edits: Edits) -> pa.Array:
    try:
        return pa.array(values, model.type)
    except (pa.ArrowException, OverflowError):
        edits.notes.append(f'The column "{model.name}" became text, since its type cannot hold a new tag.')
        as_text = [list(map(str, v)) if isinstance(v, list) else v if v is None else str(v) for v in values]
        return pa.array(as_text)


def _metadata(source: Source, edits: Edits, result: pa.Table) -> dict[bytes, bytes] | None:
    arrow = source.table.grid.native
    metadata = dict(arrow.schema.metadata or {})
    if not result.schema.equals(arrow.schema):  # These describe the old columns, and would mislead.
        metadata.pop(b"pandas", None)
        metadata.pop(b"huggingface", None)
    elif edits.classes:
        described = json.loads(metadata[b"huggingface"])
        class_label(described, arrow.column_names[source.layout.tags[0]])["names"] = edits.classes
        metadata[b"huggingface"] = json.dumps(described).encode()
    return metadata or None


def parquet_bytes(arrow: pa.Table) -> bytes:
    from pyarrow import parquet

    parquet.write_table(arrow, buffer := io.BytesIO())
    return buffer.getvalue()


def rewrite_parquet(source: Source, edits: Edits) -> bytes:
    return parquet_bytes(edited_arrow(source, edits))


def set_cell(cell: Any, value: Any) -> None:
    cell.value = legal(value) or None if isinstance(value, str) else value
    if isinstance(cell.value, str):
        cell.data_type = "s"  # Or text that starts with "=" would be saved as a formula.
    elif cell.number_format != "General":
        cell.number_format = "General"


def rewrite_xlsx(source: Source, edits: Edits) -> bytes:
    table = source.table
    book = open_workbook(source.path, rich_text=True, keep_vba=source.path.suffix.lower() == ".xlsm")
    sheet, numbers = book[table.grid.native], table.rows.tolist()
    examples = {
        column: _example(sheet.cell(number, _model(source, column) + 1).value for number in numbers[:100])
        for column in range(len(table.header) + len(edits.new_columns))
    }
    if table.grid.has_header:
        for column, name in _headings(source, edits).items():
            set_cell(sheet.cell(len(table.preamble) + 1, column + 1), name)
    _note_workbook_losses(source, book, edits)
    for row, places in _make_room(sheet, numbers, edits).items():
        for number, version in zip(places, edits.versions(row), strict=True):
            for column, text in (_defaults(source, edits) | version).items():
                set_cell(sheet.cell(number, column + 1), typed(text, examples[column]))
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def _make_room(sheet: Any, numbers: list[int], edits: Edits) -> dict[int, range]:
    """Delete and copy rows in one pass (openpyxl's own methods each shift the whole sheet)."""
    from openpyxl.formula.translate import Translator

    row_at = {number: row for row, number in enumerate(numbers)}
    if not edits.dropped and not edits.copies:
        return {row: range(number, number + 1) for number, row in row_at.items()}
    old, places, at = list(sheet.iter_rows()), {}, 1
    sheet.delete_rows(1, len(old))
    for number, cells in enumerate(old, 1):
        row = row_at.get(number)
        taken = range(at, at + (1 if row is None else len(edits.versions(row))))
        for target in taken:
            for cell in cells:
                new = sheet.cell(target, cell.column, cell.value)
                new.data_type, new._style = cell.data_type, copy.copy(cell._style)
                new.comment, new.hyperlink = getattr(cell, "comment", None), copy.copy(cell.hyperlink)
                if cell.data_type == "f" and isinstance(cell.value, str):
                    new.value = Translator(cell.value, cell.coordinate).translate_formula(new.coordinate)
        if row is not None:
            places[row] = taken
        at = taken.stop
    return places


def _note_workbook_losses(source: Source, book: Any, edits: Edits) -> None:
    with zipfile.ZipFile(source.path) as archive:
        drawn = any(name.startswith("xl/drawings/drawing") for name in archive.namelist())
    if drawn:
        edits.notes.append("The workbook's shapes are lost, and its charts may lose their styling.")
    if any(cell.data_type == "f" for sheet in book.worksheets for row in sheet.iter_rows() for cell in row):
        moved = " Rows moved, so check the ranges they refer to." * bool(edits.dropped or edits.copies)
        edits.notes.append(f"Formulas have no values until a spreadsheet saves the workbook again.{moved}")


REWRITERS = {
    "csv": rewrite_delimited,
    "jsonl": rewrite_jsonl,
    "json": rewrite_json,
    "parquet": rewrite_parquet,
    "xlsx": rewrite_xlsx,
}
