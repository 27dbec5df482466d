"""Which columns of a table hold the files, the tags and any boxes."""

import json
import re
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from relook.core.errors import RelookError, counted, notice
from relook.formats.listing import is_image
from relook.formats.options import ReadOptions
from relook.formats.table.cells import Style, flag, guess_style, listed, spaced_tags
from relook.loading.tables import Table, fold
from relook.loading.text import clean_tag

FILE_NAMES = (
    *("file", "file name", "file path", "path", "image", "image path", "image file", "image name"),
    *("image file name", "img", "img path", "img name", "photo", "picture", "source file", "fname"),
    *("relative path", "files", "images", "image url", "url", "image id", "name", "id"),
)
_PLURAL_NAMES = ("tags", "labels", "keywords", "classes", "categories", "finding labels")
TAG_NAMES = (
    *_PLURAL_NAMES,
    *("tag", "label", "keyword", "class", "category", "class name", "label name", "category name"),
    *("species", "breed", "subject", "choice", "target", "class id", "label id", "category id", "y"),
)
_PLAIN_NAMES = (*_PLURAL_NAMES, "tag", "label", "class", "category", "choice")
_CHOOSE = "To choose, pass --tags-column."
_NUMBERED = re.compile(r"(tag|label|keyword|class|category)\d+")
_RECORD = re.compile(r'\[?\{"[^"]*":')
_MARGIN = 10
_REMARK = re.compile(
    r"(?i)^[#`(\[*-]|^\S+: |^((grand )?totals?|sum|count|mean|average|notes?|source|generated|exported)\b"
)
_CORNERS = (("xmin", "ymin", "xmax", "ymax"), ("x1", "y1", "x2", "y2"))


@dataclass
class Layout:
    file: int
    tags: list[int]
    flags: bool = False
    """Each of `tags` is a 0/1 column for the tag that heads it."""
    style: Style = field(default_factory=Style)
    corners: list[int] = field(default_factory=list)
    """The columns of a box's left, top, right and bottom, if each row is a box."""
    classes: list[str] = field(default_factory=list)
    """Hugging Face's names for the numbers in the tags column."""


def find_layout(table: Table, options: ReadOptions) -> Layout:
    file = _named(table, options.file_column, "--file-column") if options.file_column else file_column(table)
    if file is None:
        raise RelookError(f"{table.path}: no column names the images. {table.listing()} Pass --file-column.")
    corners = next(
        (found for names in _CORNERS if len(found := _all(table, names)) == 4),
        [],
    )
    others = [column for column in range(len(table.header)) if column != file and column not in corners]
    if options.tags_column:
        whole = table.find(options.tags_column) is not None
        names = [options.tags_column] if whole else options.tags_column.split(",")
        tags = [_named(table, name.strip(), "--tags-column") for name in names]
        flags = len(tags) > 1 and all(_is_flag(table, column) for column in tags)
    else:
        tags, flags = _tag_columns(table, others)
    if flags or not tags:
        return Layout(file, tags, flags, corners=[] if flags else corners)
    return Layout(file, tags, False, _style(table, tags, options), corners, _class_names(table, tags[0]))


def _all(table: Table, names: tuple[str, ...]) -> list[int]:
    return [column for name in names if (column := table.find(name)) is not None]


def _named(table: Table, name: str, option: str) -> int:
    if table.find(name) is None and name.isdecimal() and 0 < int(name) <= len(table.header):
        return int(name) - 1
    return table.require(name, hint=f"Pass one of them to {option}.")


def _holds_images(table: Table, column: int) -> bool:
    if is_embedded(table, column):
        return True
    cells = [cell for cell in table.cells(column)[:20].to_pylist() if cell]
    return 2 * sum(map(is_image, cells)) > len(cells)


def is_embedded(table: Table, column: int) -> bool:
    """Whether a column is Hugging Face's record of an image's path and bytes."""
    if not isinstance(arrow := table.grid.native, pa.Table):
        return False
    kind = arrow.schema.types[column]
    return pa.types.is_struct(kind) and {"bytes", "path"} <= set(kind.names)


def without_margins(table: Table, options: ReadOptions) -> Table:
    """The table without a row of units at its top, or totals and notes at its foot. Exports keep them."""
    column = (
        _named(table, options.file_column, "--file-column") if options.file_column else file_column(table)
    )
    if column is None or table.grid.kind not in ("csv", "xlsx"):
        return table
    cells = table.cells(column)
    ends = [*range(min(len(table), _MARGIN)), *range(max(_MARGIN, len(table) - _MARGIN), len(table))]
    images = [row for row in ends if is_image(cells[row].as_py())]
    outer = [row for row in ends if images and not images[0] <= row <= images[-1]]
    margins = [row for row in outer if _REMARK.search(cells[row].as_py() or "#")]
    return table.take(~np.isin(np.arange(len(table)), margins)) if margins else table


def file_column(table: Table) -> int | None:
    """A column of image names, under a usual heading if possible; else a usual heading alone."""
    named = _all(table, FILE_NAMES)
    columns = dict.fromkeys([*named, *range(min(len(table.header), 100))])
    return next((column for column in columns if _holds_images(table, column)), named[0] if named else None)


def _is_flag(table: Table, column: int) -> bool:
    values = table.cells(column).unique()[:20].to_pylist()
    return bool(table.header[column]) and all(flag(cell) is not None for cell in values)


def _refuse_slip(table: Table, column: int) -> None:
    """One stray word in a 0/1 column must not make the whole tag vanish."""
    cells, codes = table.codes(column)
    odd = np.array([flag(cell) is None for cell in cells])[codes]
    flags = np.array([bool(cell) for cell in cells])[codes] & ~odd
    if 0 < odd.sum() <= max(1, flags.sum() // 100) < flags.sum():
        cell = " ".join(cells[codes[row := int(odd.argmax())]].split())[:40]
        if not re.fullmatch(r"[-+.,0-9]+", cell):  # A count may well be 0 or 1 in nearly every row.
            raise RelookError(
                f'{table.where(row)}: "{cell}" under "{table.header[column]}" is neither 0 nor 1.'
            )


def _tag_columns(table: Table, others: list[int]) -> tuple[list[int], bool]:
    """The columns of tags, and whether they are 0/1 columns."""
    named = [column for column in _all(table, TAG_NAMES) if column in others]
    if named and (fold(table.header[named[0]]) in _PLAIN_NAMES or not _is_flag(table, named[0])):
        return named[:1], False
    flags = [column for column in others if _is_flag(table, column)]
    marked = [column for column in flags if any(table.codes(column)[0])]
    if named and len(marked) < 2:  # Otherwise it is one 0/1 column among others, for a tag such as "target".
        return named[:1], False
    numbered = [column for column in others if _NUMBERED.fullmatch(fold(table.header[column]))]
    if numbered and not set(numbered) <= set(flags):
        return numbered, False
    others = [column for column in others if table.header[column] or not table.grid.has_header]
    if len(marked) > 1 or (marked and flags == others):
        for column in others:
            _refuse_slip(table, column)
        if rest := [table.header[column] for column in others if column not in flags]:
            but = counted(rest, "other column")
            notice(f"{table.path}: the 0/1 columns are read as tags, and not {but}. {_CHOOSE}")
        return flags, True
    if not table.grid.has_header:
        others = [column for column in others if any(table.codes(column)[0])] or others[:1]
        worded = (any(map(str.isalpha, "".join(table.codes(column)[0][:50]))) for column in others)
        if len(others) <= 1:
            return others, False
        if all(worded):
            notice(
                f"{table.path} has no header, and all {len(others)} other columns are read as tags. {_CHOOSE}"
            )
            return others, False
    elif len(others) <= 1:
        return others, False
    how = "its name" if table.grid.has_header else "its number"
    raise RelookError(
        f"{table.path}: which column holds the tags? {table.listing()} Pass --tags-column {how}."
    )


def commas_likely(table: Table, columns: list[int]) -> bool:
    """Where semicolons part the cells, commas part a cell's tags."""
    return table.grid.delimiter == ";" and fold(table.header[columns[0]]) in _PLURAL_NAMES


def _style(table: Table, columns: list[int], options: ReadOptions) -> Style:
    cells = [cell for column in columns for cell in table.codes(column)[0]]
    if any(_RECORD.match(cell) and listed(cell) is None for cell in cells):
        heading = table.header[columns[0]]
        raise RelookError(f'{table.path}: the column "{heading}" holds records, not tags. {_CHOOSE}')
    plural = fold(table.header[columns[0]]) in _PLURAL_NAMES
    style = guess_style(cells, options.tag_separator, commas_likely(table, columns))
    if options.tag_separator is None and not style.lists and not any(";" in cell for cell in cells):
        marks = "|," if style.separator == ";" else style.separator
        example = next((cell for cell in cells if cell[:1] != "[" and any(m in cell for m in marks)), None)
        if example and len(style.split(example)) > 1:
            notice(
                f'{table.path}: "{example}" is read as several tags. If it is one, pass --tag-separator ";".'
            )
        elif example and plural:
            notice(f'{table.path}: "{example}" is read as one tag. To split it, pass --tag-separator.')
        elif example := spaced_tags(cells):
            notice(f'{table.path}: "{example}" is read as one tag. To split it, pass --tag-separator " ".')
    return style


def class_label(metadata: dict, column: str) -> dict:
    """The part of Hugging Face's description of a table that names a column's classes."""
    feature = metadata.get("info", {}).get("features", {}).get(column, {})
    feature = feature[0] if isinstance(feature, list) else feature
    return feature.get("feature", feature)


def _class_names(table: Table, column: int) -> list[str]:
    if not isinstance(arrow := table.grid.native, pa.Table):
        return []
    try:
        metadata = json.loads((arrow.schema.metadata or {}).get(b"huggingface", b"{}"))
        return [clean_tag(str(name)) for name in class_label(metadata, table.grid.header[column])["names"]]
    except (ValueError, LookupError, AttributeError, TypeError):
        return []
