"""How one cell holds several tags."""

import ast
import json
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from relook.loading.text import clean_tags

_STRING = r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*\""""
_PYTHON_LIST = re.compile(rf"\[\s*(?:(?:{_STRING})[,\s]*)+\]")


def listed(cell: str) -> list[str] | None:
    """The entries of a list as JSON, Python or NumPy prints it; None for any other cell."""
    if not cell.startswith(("[", '{"choices"')):
        return None
    try:
        value = json.loads(cell, parse_int=str, parse_float=str)
    except (ValueError, RecursionError):
        try:
            value = _PYTHON_LIST.fullmatch(cell) and list(map(ast.literal_eval, re.findall(_STRING, cell)))
        except (ValueError, SyntaxError):
            return None
    value = value.get("choices") if isinstance(value, dict) else value
    if isinstance(value, list) and all(entry is None or isinstance(entry, str) for entry in value):
        return [entry for entry in value if entry]
    return None


@dataclass(frozen=True)
class Style:
    """A column's way of writing tags."""

    separator: str = ";"
    spaced: bool = False
    lists: str = ""
    """One of "json" and "python" if cells are written as lists, or "choices" for Label Studio's."""

    def split(self, cell: str) -> tuple[str, ...]:
        pieces = listed(cell)
        if pieces is None:
            pieces = re.split(rf"{re.escape(self.separator)}|\r?\n", cell) if self.separator else [cell]
        return clean_tags(pieces)

    def join(self, tags: Sequence[str]) -> str:
        """A cell that splits into these tags again. It is a list if nothing plainer would."""
        if self.lists == "python":
            return repr(list(tags))
        cell = ((self.separator or ";") + " " * self.spaced).join(tags)
        if self.lists == "choices" and len(tags) > 1:
            return json.dumps({"choices": list(tags)}, ensure_ascii=False)
        if self.lists == "json" or self.split(cell) != tuple(tags):
            return json.dumps(list(tags), ensure_ascii=False)
        return cell


def guess_style(cells: Sequence[str], separator: str | None = None, commas_likely: bool = False) -> Style:
    """The style of a column, from its distinct cells."""
    lists = [cell for cell in cells if listed(cell) is not None]
    plain = [cell for cell in cells if cell and listed(cell) is None] if lists else cells
    if separator is None:
        separator = ";"
        if not any(";" in cell for cell in plain):
            marks = (m for m in "|," if _separates(m, plain, commas_likely and m == ","))
            separator = next(marks, ";")
    spaced = bool(separator.strip()) and any(f"{separator} " in cell for cell in plain)
    if any(cell.startswith("{") for cell in lists):
        return Style(separator, lists="choices")
    if lists and not any(plain):
        return Style(separator, lists="python" if any(cell.startswith("['") for cell in lists) else "json")
    return Style(separator, spaced)


def spaced_tags(cells: Sequence[str]) -> str | None:
    """A cell such as `haze water`, if most cells seem to be tags between spaces. Only their owner knows."""
    spaced = [cell for cell in cells if " " in cell]
    return spaced[0] if 2 * len(spaced) > len(cells) > 3 and _separates(" ", cells, False) else None


def _separates(mark: str, cells: Sequence[str], likely: bool) -> bool:
    """Whether a mark lies between tags (`cat, dog`) or within them (`Smith, Jo`, `Birds|Owl`).

    The parts of one tag keep their places. Separate tags turn up alone, or in other places.
    """
    rows = [[piece.strip() for piece in cell.split(mark)] for cell in cells if mark in cell]
    if not rows or likely:
        return bool(rows)
    alone = {cell for cell in cells if mark not in cell}
    places = defaultdict(set)
    for row in rows:
        for place, piece in enumerate(row):
            places[piece].add(place)
    # A parent in a hierarchy is often a tag of its own, so first parts say nothing about "|".
    loose = sum(any(p in alone or len(places[p]) > 1 for p in row[mark == "|" :]) for row in rows)
    return 2 * loose >= len(rows)


_OPPOSITES = {"1": "0", "1.0": "0.0", "true": "false", "yes": "no", "y": "n", "x": ""}


def flag(cell: str) -> bool | None:
    """What a cell of a 0/1 column says; None if it is no such cell."""
    if (word := cell.lower()) in _OPPOSITES:
        return True
    if word in (*_OPPOSITES.values(), "nan", "na", "n/a", "-"):
        return False
    number = re.fullmatch(r"(?i)(\+?1|0|-1)([.,]0+)?(e[+-]?0+)?", cell)
    return number[1] in ("1", "+1") if number else None


def flag_spellings(cells: Sequence[str]) -> tuple[str, str]:
    """How 0/1 columns with these distinct cells say yes and no."""
    yes = next(filter(flag, cells), "1")
    opposite = _OPPOSITES.get(yes.lower(), "0")
    unset = [cell for cell in cells if not flag(cell)]
    return yes, next((cell for cell in unset if cell.lower() == opposite), (unset or [opposite])[0])
