"""CSV that cannot run as a spreadsheet formula, and that `read_table` reads back as the same text."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TextIO

from relook.loading.files import replacing

# Where lists are separated by semicolons, a spreadsheet starts a new cell after each one.
_FORMULA = re.compile(r"(^|;)(?=['\s]*[=+\-@])(?![+-](?:\d+[.,]?\d*|\.\d+)(?:[eE][+-]?\d+)?(?:;|\Z))")
_ESCAPED = re.compile(r"(^|;)'(?=['\s]*[=+\-@])")
_SIGN = re.compile(r"[=+\-@]")
_NEEDS_QUOTES = re.compile(r'["\r\n]')


def escape(text: str) -> str:
    """Put an apostrophe before anything that a spreadsheet would take for a formula."""
    return _FORMULA.sub(r"\1'", text) if _SIGN.search(text) else text


def unescape(text: str) -> str:
    return _ESCAPED.sub(r"\1", text)


def quote(text: str, delimiter: str = ",") -> str:
    if delimiter in text or _NEEDS_QUOTES.search(text):
        return '"' + text.replace('"', '""') + '"'
    return text


def csv_line(cells: Iterable[object], delimiter: str = ",") -> str:
    """One row with its line ending. None and NaN are left empty."""
    texts = ("" if cell is None or cell != cell else str(cell) for cell in cells)
    return delimiter.join([quote(escape(text), delimiter) for text in texts]) + "\n"


def write_csv(
    target: Path | TextIO, header: Sequence[str], rows: Iterable[Iterable[object]], delimiter: str = ","
) -> None:
    """Write a table to an open stream, or to a file that appears only once it is whole."""
    if isinstance(target, Path):
        with (
            replacing(target) as scratch,
            scratch.open("w", encoding="utf-8", errors="surrogateescape", newline="") as file,
        ):
            write_csv(file, header, rows, delimiter)
        return
    target.write(csv_line(header, delimiter))
    target.writelines(csv_line(row, delimiter) for row in rows)
