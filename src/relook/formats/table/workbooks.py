"""An Excel workbook with its edits. Other sheets, styles and formulas stay."""

import copy
import io
import zipfile
from typing import Any

from relook.formats.table.edits import Edits
from relook.formats.table.reading import Source
from relook.formats.table.rewriting import model_column, new_cells, new_headings, type_example, typed
from relook.loading.grids import open_workbook
from relook.loading.xml import legal


def set_cell(cell: Any, value: Any) -> None:
    cell.value = legal(value) or None if isinstance(value, str) else value
    if isinstance(cell.value, str):
        cell.data_type = "s"  # Or text that starts with "=" would be saved as a formula.
    elif cell.number_format != "General":
        cell.number_format = "General"


def rewrite_xlsx(source: Source, edits: Edits) -> bytes:
    table = source.table
    data, title = table.grid.native
    book = open_workbook(source.path, data, rich_text=True, keep_vba=source.path.suffix.lower() == ".xlsm")
    sheet, numbers = book[title], table.rows.tolist()
    examples = {
        column: type_example(
            sheet.cell(number, model_column(source, column) + 1).value for number in numbers[:100]
        )
        for column in range(len(table.header) + len(edits.new_columns))
    }
    if table.grid.has_header:
        for column, name in new_headings(source, edits).items():
            set_cell(sheet.cell(len(table.preamble) + 1, column + 1), name)
    _note_workbook_losses(source, book, edits)
    for row, places in _make_room(sheet, numbers, edits).items():
        for number, version in zip(places, edits.versions(row), strict=True):
            for column, text in (new_cells(source, edits) | version).items():
                set_cell(sheet.cell(number, column + 1), typed(text, examples[column], source.layout.style))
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
    with zipfile.ZipFile(io.BytesIO(source.table.grid.native[0])) as archive:
        drawn = any(name.startswith("xl/drawings/drawing") for name in archive.namelist())
    if drawn:
        edits.notes.append("The workbook's shapes are lost, and its charts may lose their styling.")
    if any(cell.data_type == "f" for sheet in book.worksheets for row in sheet.iter_rows() for cell in row):
        moved = " Rows moved, so check the ranges they refer to." * bool(edits.dropped or edits.copies)
        edits.notes.append(f"Formulas have no values until a spreadsheet saves the workbook again.{moved}")
