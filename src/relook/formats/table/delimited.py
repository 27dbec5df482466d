"""A CSV or TSV with its edits. Every other cell keeps its spelling, quotes and spaces."""

import re
from typing import Any

from relook.formats.table.edits import Cells, Edits
from relook.formats.table.reading import Source
from relook.formats.table.rewriting import new_cells, new_headings
from relook.loading.grids import records, split_lines
from relook.loading.spreadsheet import escape, quote, unescape

_CALLS = re.compile(r"\s*(=|[+\-@].*[(|!])", re.DOTALL)
_MAY_RUN = re.compile(r"""(?:^|[,;|\s"])(?:[=@]|[+\-](?![\d.]+(?:[,;|\t"\r\n]|$)))""")


def rewrite_delimited(source: Source, edits: Edits) -> bytes:
    table, grid = source.table, source.table.grid
    assert grid.text is not None
    row_at = {number: row for row, number in enumerate(table.rows.tolist())}
    header_at = len(grid.preamble) + 1 if grid.has_header else None
    tag_columns = [] if source.layout.flags else source.layout.tags
    defaults, touched, newline = new_cells(source, edits), edits.touched(), grid.text.newline
    lines, pieces, start, escaped = split_lines(grid.text.text), [], 0, 0
    reader: Any = records(lines, grid.delimiter)
    for number, cells in enumerate(reader, 1):
        raw, start = "".join(lines[start : reader.line_num]), reader.line_num
        versions: list[Cells] = [{}]
        if number == header_at:
            versions = [new_headings(source, edits)]
        elif (row := row_at.get(number)) is not None and (defaults or row in touched):
            versions = [defaults | version for version in edits.versions(row)]
        safe = _disarmed(cells, tag_columns) if _MAY_RUN.search(raw) else {}
        escaped += bool(safe)
        if versions == [{}] and not safe:
            pieces.append(raw)
        elif versions:
            line = raw.rstrip("\r\n")
            edited = (_with_cells(line, safe | version, grid.delimiter) for version in versions)
            pieces.append(newline.join(edited) + raw[len(line) :])
    if escaped:
        edits.notes.append(
            f"In {escaped:,} of the rows, text that a spreadsheet would run got an apostrophe."
        )
    return grid.text.encode("".join(pieces))


def _disarmed(cells: list[str], tag_columns: list[int]) -> Cells:
    """The cells to write again, escaped. A file `-a.jpg` or a note `- blurred` calls nothing, and stays."""
    return {
        column: unescape(cell)
        for column, cell in enumerate(cells)
        if (column in tag_columns or _CALLS.match(cell)) and len(escape(unescape(cell))) > len(cell)
    }


def _with_cells(line: str, new: Cells, delimiter: str) -> str:
    mark = re.escape(delimiter)
    spelled = re.findall(rf'(?:^|{mark})( *+)((?:"(?:[^"]|"")*+")?[^{mark}]*)', line)
    spelled += [("", "")] * (max(new, default=0) + 1 - len(spelled))
    cells = [spaces + cell for spaces, cell in spelled]
    for column, text in new.items():
        spaces, old = spelled[column]
        # Between spaces, an empty cell would vanish without its quotes.
        quoted = old.startswith('"') or (delimiter == " " and not text)
        cells[column] = spaces + quote(escape(text), "" if quoted else delimiter)
    return delimiter.join(cells)
