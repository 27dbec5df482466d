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
    row: int
    has_header: bool = True


def find_start(rows: Sequence[Sequence[str]], clues: Clues) -> Start:
    """The header among a file's first rows, or else the first row of data."""
    filled = [[cell.strip() for cell in row if cell.strip()] for row in rows]
    used = [index for index, cells in enumerate(filled) if cells]
    if not used:
        return Start((), 0)
    widths = [len(rows[index]) for index in used]
    usual = max(sorted(set(widths), reverse=True), key=widths.count)
    evenness = widths.count(usual) if usual > 1 else 0
    if clues.headless:
        return Start((0, evenness), used[0], has_header=False)

    data = next((i for i in used if clues.is_data and any(map(clues.is_data, filled[i]))), None)
    above = [index for index in used if data is None or index < data]
    known = {i: len({fold(cell) for cell in filled[i]}.intersection(clues.names)) for i in above}
    # Of a title and a header that match alike, such as "Images" and "image,breed", the header is fuller.
    best = max(above, key=lambda index: (known[index], len(filled[index])), default=None)
    least = 1 if usual == 1 else 2
    if best is not None and known[best] and len(filled[best]) >= least:
        return Start((known[best], evenness, len(filled[best])), best)
    if data is not None:
        if above and len(filled[above[-1]]) >= max(least, len(filled[data]) - 1):
            return Start((0, evenness), above[-1])
        return Start((0, evenness), data, has_header=False)
    full = (i for i in used if len(rows[i]) >= usual and len(filled[i]) >= max(least, usual // 2))
    return Start((0, evenness), next(full, used[0]))
