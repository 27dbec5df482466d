"""A table's rows as items."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from relook.core.arrays import IntArray
from relook.core.collection import Collection
from relook.core.errors import RelookError, counted, notice
from relook.formats.boxes import Regions
from relook.formats.listing import is_image, suffix_of
from relook.formats.locating import UNTIDY, locate, relative_names, tidy
from relook.formats.options import ReadOptions
from relook.formats.table.cells import flag
from relook.formats.table.layout import (
    FILE_NAMES,
    TAG_NAMES,
    Layout,
    find_layout,
    is_embedded,
    without_margins,
)
from relook.loading.files import cache_folder
from relook.loading.tables import Table, read_table
from relook.loading.text import bulk_allocation, clean_tag, printable


@dataclass
class Source:
    path: Path
    table: Table
    layout: Layout
    item_of: IntArray
    """Each row's item, or -1 for a row that names no image."""


def open_table(path: Path, options: ReadOptions) -> Table:
    given = [name for name in (options.file_column, options.tags_column) if name and not name.isdecimal()]
    # A heading never ends in .jpg, but a title such as "Tags for IMG_1.jpg" may.
    return read_table(path, [*given, *FILE_NAMES, *TAG_NAMES], is_data=is_image)


def read(path: Path, options: ReadOptions, root: Path | None = None) -> Collection:
    table = open_table(path, options)
    if table.grid.text and table.grid.text.encoding == "cp1252":
        notice(f"{path} is read as Windows-1252. If its letters look wrong, save it as UTF-8.")
    return collect(table, options, root or path.parent, path.parent)


@bulk_allocation()
def collect(table: Table, options: ReadOptions, root: Path, folder: Path) -> Collection:
    """The items of a table whose names are relative to `folder`."""
    if not len(table):
        raise RelookError(f"{table.path} has no rows under its header.")
    table = without_margins(table, options)
    layout = find_layout(table, options)
    unpacked = _unpack(table, layout.file) if is_embedded(table, layout.file) else {}
    names = pa.array(list(unpacked), pa.string()) if unpacked else table.cells(layout.file)
    files, file_of = _files(names, root, folder, options)
    if not files:
        raise RelookError(f'{table.path}: the column "{table.header[layout.file]}" names no image.')
    row_tags = _row_tags(table, layout)
    if nameless := [f"row {table.rows[row]}" for row in np.flatnonzero(file_of < 0) if row_tags[row]]:
        notice(f"{table.path}: {counted(nameless, 'row')} with tags but no file cannot be reviewed.")
    where = table.where(int(np.argmax(file_of >= 0)))
    if layout.corners:
        return _boxes(Source(table.path, table, layout, file_of), files, row_tags, root, options, where)

    tags = row_tags
    if len(files) < len(row_tags):
        tags = [()] * len(files)
        for item, own in zip(file_of.tolist(), row_tags, strict=True):
            if item >= 0:
                tags[item] = tuple(dict.fromkeys(tags[item] + own)) if tags[item] else own
    held = {file: path for file, path in zip(files, unpacked.values(), strict=False) if path}
    return Collection(
        root,
        files,
        files,
        tags,
        declared_tags=[clean_tag(table.header[c]) for c in layout.tags] if layout.flags else layout.classes,
        one_tag=bool(layout.classes) and not layout.style.lists,
        elsewhere=held or locate(root, files, options, where),
        format="table",
        source=Source(table.path, table, layout, file_of),
    )


def by_item(values: np.ndarray, collection: Collection) -> np.ndarray:
    """An array with a row for each row of a table that repeats its files, cut to a row for each item."""
    source = collection.source
    if not isinstance(source, Source) or not len(collection) < len(values) == len(source.item_of):
        return values
    items, firsts = np.unique(source.item_of, return_index=True)
    return values[firsts[items >= 0]]


def _files(names: pa.Array, root: Path, folder: Path, options: ReadOptions) -> tuple[list[str], IntArray]:
    """The distinct files in order of appearance, and each row's index among them."""
    encoded = names.dictionary_encode()
    files, codes = encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
    odd = pc.any(pc.match_substring_regex(encoded.dictionary, f"{UNTIDY}|^$|^/|^.:/")).as_py()
    if not odd and folder == root:
        return files, codes
    files = relative_names(list(map(tidy, files)), folder, options)
    if folder != root:
        prefix = printable(folder.relative_to(root).as_posix())
        files = [file and (Path(prefix) / file).as_posix() for file in files]
    index = {file: place for place, file in enumerate(dict.fromkeys(filter(None, files)))}
    return list(index), np.array([index.get(file, -1) for file in files])[codes]


def cell_tags(layout: Layout, cell: str) -> tuple[str, ...]:
    tags = layout.style.split(cell)
    if not layout.classes:
        return tags
    # Hugging Face marks an unlabelled image with -1.
    return tuple(layout.classes[int(t)] for t in tags if t.isdecimal() and int(t) < len(layout.classes))


def _row_tags(table: Table, layout: Layout) -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = [()] * len(table)
    for column in layout.tags:
        cells, codes = table.codes(column)
        if layout.flags:
            tag = (clean_tag(table.header[column]),)
            for row in np.flatnonzero(np.array([bool(flag(cell)) for cell in cells])[codes]).tolist():
                rows[row] += tag
            continue
        tags = list(map([cell_tags(layout, cell) for cell in cells].__getitem__, codes.tolist()))
        first = column == layout.tags[0]
        rows = tags if first else [tuple(dict.fromkeys(a + b)) for a, b in zip(rows, tags, strict=True)]
    return rows


def _boxes(
    source: Source,
    files: list[str],
    tags: list[tuple[str, ...]],
    root: Path,
    options: ReadOptions,
    where: str,
) -> Collection:
    table, file_of = source.table, source.item_of
    corners = np.column_stack([table.numbers(column) for column in source.layout.corners])
    corners[:, 2:] -= corners[:, :2]
    rows = np.flatnonzero((file_of >= 0) & np.isfinite(corners).all(axis=1))
    if boxless := [f"row {table.rows[r]}" for r in np.flatnonzero(np.isnan(corners).any(axis=1)) if tags[r]]:
        notice(f"{table.path}: {counted(boxless, 'row')} with a class but no box cannot be reviewed.")
    source.item_of = np.full(len(table), -1)
    source.item_of[rows] = np.arange(len(rows))
    sizes = [(0.0, 0.0)] * len(files)
    regions = Regions(files, sizes, file_of[rows].tolist(), corners[rows].tolist(), [tags[r] for r in rows])
    relative = bool((corners[rows] <= 1).all())
    return regions.collection(root, options, where, relative, format="table", source=source)


def _unpack(table: Table, column: int) -> dict[str, Path | None]:
    """A name for each row's image, and where in the cache it has been put if the table holds its bytes."""
    images: dict[str, Path | None] = {}
    folder = cache_folder("unpacked")
    for row, cell in enumerate(table.grid.native.column(column)):
        record = cell.as_py() or {}
        name, data = record.get("path") or "", record.get("bytes")
        path = None
        if data:
            digest = hashlib.sha256(data).hexdigest()[:32]
            path = folder / (digest + (suffix_of(name) if is_image(name) else ""))
            if not path.is_file() or path.stat().st_size != len(data):
                path.write_bytes(data)
            name = f"{digest[:12]}-{tidy(name).rpartition('/')[2]}".rstrip("-")  # Splits reuse names.
        images[f"{name}~{row + 1}" if name in images or not name else name] = path
    return images
