"""A table of typed cells with its edits: JSON, JSON Lines and Parquet. The rest stays as it was."""

import io
import json
import re
from collections.abc import Callable
from typing import Any

import pyarrow as pa

from relook.formats.table.cells import Style, flag
from relook.formats.table.edits import Cells, Edits
from relook.formats.table.layout import class_label
from relook.formats.table.reading import Source
from relook.loading.grids import cell_text, split_lines
from relook.loading.text import dump_json


def typed(text: str, like: Any, style: Style) -> Any:
    """Text as a value of the same type as `like`, so long as it reads back as that text."""
    if isinstance(like, list | tuple):
        entry = next((entry for entry in like if isinstance(entry, str | int | float)), "")
        return type(like)(typed(tag, entry, style) for tag in style.split(text))
    if isinstance(like, dict):
        return json.loads(text) if text.startswith('{"choices"') else text
    if isinstance(like, str) or like is None:
        return text
    if not text:
        return None
    if isinstance(like, bool):
        return flag(text) if text.lower() in ("true", "false", "1", "0") else text
    whole = re.fullmatch(r"0|-?[1-9]\d{0,14}", text)
    return type(like)(text) if whole and type(like) in (int, float) else text


def type_example(values: Any) -> Any:
    """A value that shows a column's type. Label Studio has text for one choice, and a record for several."""
    present = [value for value in values if value is not None and value == value and value != ""]
    return max(present, key=lambda value: (isinstance(value, dict), value != []), default="")


def new_headings(source: Source, edits: Edits) -> Cells:
    return edits.headings | dict(enumerate(edits.new_columns, len(source.table.header)))


def new_cells(source: Source, edits: Edits) -> Cells:
    return dict(enumerate(edits.new_columns.values(), len(source.table.header)))


def model_column(source: Source, column: int) -> int:
    """The column whose type a column has: a new one is typed like the first column of tags."""
    return column if column < len(source.table.header) else [*source.layout.tags, source.layout.file][0]


def record_editor(source: Source, edits: Edits) -> Callable[[int], list[dict]]:
    """A function from a row to the records that take its place."""
    objects = source.table.grid.native
    old = list(dict.fromkeys(key for record in objects for key in record))
    keys = [*old, *edits.new_columns]
    renamed = {old[column]: name for column, name in edits.headings.items()}
    examples: dict[int, Any] = {}

    def value(column: int, text: str) -> Any:
        if column not in examples:
            examples[column] = type_example(
                record.get(old[model_column(source, column)]) for record in objects
            )
        return typed(text, examples[column], source.layout.style)

    def versions(row: int) -> list[dict]:
        changed = [new_cells(source, edits) | version for version in edits.versions(row)]
        full = [objects[row] | {keys[c]: value(c, text) for c, text in cells.items()} for cells in changed]
        return [{renamed.get(key, key): cell for key, cell in record.items()} for record in full]

    return versions


def rewrite_jsonl(source: Source, edits: Edits) -> bytes:
    table, text = source.table, source.table.grid.text
    assert text is not None
    lines, versions = split_lines(text.text), record_editor(source, edits)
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
    defaults, headings, style = new_cells(source, edits), new_headings(source, edits), source.layout.style
    for column in sorted({column for _, version in rows for column in version} | defaults.keys()):
        model = arrow.schema.field(model_column(source, column))
        like = type_example(arrow.column(model_column(source, column)).to_pylist())
        like = [0] if like == [] and edits.classes else like
        values = (
            [typed(defaults[column], like, style)] * len(rows)
            if column in defaults
            else result[column].to_pylist()
        )
        for place, (_, version) in enumerate(rows):
            if column in version:
                values[place] = typed(version[column], like, style)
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
        return pa.array(map(_as_text, values))


def _as_text(value: Any) -> Any:
    """A value as it was read: Arrow spells True as `true`."""
    if isinstance(value, list):
        return list(map(_as_text, value))
    return value if value is None else json.dumps(value) if isinstance(value, bool) else cell_text(value)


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
