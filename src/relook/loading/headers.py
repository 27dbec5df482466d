"""Finding a table's header among the titles, notes and blank rows that may lie above it."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

ROWS_SEARCHED = 200


def fold(name: str) -> str:
    """A column's name without the case, spacing and punctuation that people vary."""
    return re.sub(r"[\W_]+", "", name.casefold())


@dataclass(frozen=True)
class Clues:
    """What the caller knows of the table it expects."""

    names: Collection[str] = ()
    """Folded names that the header may hold."""
    is_data: Callable[[str], bool] | None = None
    """Tells a cell that cannot be a heading. With this clue, the table may have no header."""
    headless: bool = False


@dataclass(frozen=True, order=True)
class Start:
    """Where a table begins. The greater of two is the likelier reading."""

    score: tuple[int, ...]
    """Whether data was recognised, how many expected names the header has, and how even the rows are."""
    row: int
    has_header: bool = True


def find_start(rows: Sequence[Sequence[str]], clues: Clues) -> Start:
    """The header among a file's first rows, or else the first row of data."""
    filled = [[cell.strip() for cell in row if cell.strip()] for row in rows]
    used = [index for index, cells in enumerate(filled) if cells]
    if not used:
        return Start((False, 0, 0), 0)
    widths = [len(rows[index]) for index in used]
    usual = max(sorted(set(widths), reverse=True), key=widths.count)
    evenness = widths.count(usual) if usual > 1 else 0
    if clues.headless:
        return Start((False, 0, evenness), used[0], has_header=False)

    data = [index for index in used if clues.is_data and any(map(clues.is_data, filled[index]))]
    known = {i: len(set(map(fold, filled[i])).intersection(clues.names)) for i in used if i not in data}
    # Below a row that looks like data, one usual name is not enough: it may be a tag.
    known = {i: count for i, count in known.items() if count > 1 or not data or i < data[0]}
    # Of a title and a header that match alike, such as "Images" and "image,breed", the header is fuller.
    best = max(known, key=lambda index: (known[index], len(filled[index])), default=None)
    least = 1 if usual == 1 else 2
    if best is not None and known[best] and len(filled[best]) >= least:
        return Start((bool(data), known[best], evenness, len(filled[best])), best)
    if data:
        above = [index for index in used if index < data[0]]
        if above and len(filled[above[-1]]) >= max(least, len(filled[data[0]]) - 1):
            return Start((True, 0, evenness), above[-1])
        return Start((True, 0, evenness), data[0], has_header=False)
    full = (i for i in used if len(rows[i]) >= usual and len(filled[i]) >= max(least, usual // 2))
    return Start((False, 0, evenness), next(full, used[0]))
