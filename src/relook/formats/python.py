"""Collections that are already in memory: a pandas DataFrame, or plain lists."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from relook.core.collection import Collection, Corrections
from relook.core.errors import RelookError
from relook.formats.fixes import tags_by_file
from relook.formats.listing import is_image
from relook.formats.options import DEFAULTS, ReadOptions
from relook.formats.table.edits import plan_edits
from relook.formats.table.reading import Source as TableSource
from relook.formats.table.reading import collect
from relook.formats.table.rewriting import record_editor
from relook.loading.grids import from_records
from relook.loading.tables import Table
from relook.loading.text import bulk_allocation

_NAME = Path("the given data")
_INDEX = "file"
_EXPECTED = "Expected a path, a DataFrame, {file: tags}, or a list of files, of (file, tags) or of dicts."


@dataclass
class Source(TableSource):
    shape: str
    """One of "frame", "records", "mapping", "pairs" and "lists"."""
    data: Any


def _plain(value: Any) -> Any:
    """A value of NumPy's or a set as the plain Python that JSON knows."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, set | frozenset):
        return sorted(value)
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value


def is_frame(data: Any) -> bool:
    return hasattr(data, "iloc") and hasattr(data, "columns")


def _indexed_by_file(frame: Any) -> bool:
    return _INDEX not in frame.columns and any(is_image(str(label)) for label in frame.index[:1])


def frame_records(frame: Any) -> list[dict]:
    """A DataFrame's rows in plain Python. An index of image names becomes a last column."""
    frame = frame.assign(**{_INDEX: frame.index}) if _indexed_by_file(frame) else frame
    rows = frame.astype(object).where(frame.notna(), None).to_dict("records")
    return [{key: _plain(value) for key, value in row.items()} for row in rows]


def _records(data: Any, tags: Sequence[Any] | None) -> tuple[str, list[dict]]:
    if not isinstance(data, Iterable):
        raise RelookError(_EXPECTED)
    if is_frame(data):
        return "frame", frame_records(data)
    if isinstance(data, Mapping):
        shape, pairs = "mapping", list(data.items())
    elif tags is not None:
        if len(tags := list(tags)) != len(data := list(data)):
            raise RelookError(f"There are {len(data):,} files, but tags for {len(tags):,}.")
        shape, pairs = "lists", list(zip(data, tags, strict=True))
    else:
        rows = list(data)
        if rows and all(isinstance(row, Mapping) for row in rows):
            return "records", [{key: _plain(value) for key, value in row.items()} for row in rows]
        shape, pairs = "pairs", [(row, None) if isinstance(row, str | Path) else row for row in rows]
    if not all(isinstance(pair, Sequence) and len(pair) == 2 for pair in pairs):
        raise RelookError(_EXPECTED)
    return shape, [{"file": str(file), "tags": _as_list(_plain(own))} for file, own in pairs]


def _as_list(tags: Any) -> list:
    return tags if isinstance(tags, list) else [] if tags is None or tags != tags else [tags]


@bulk_allocation()
def from_python(data: Any, options: ReadOptions = DEFAULTS, tags: Sequence[Any] | None = None) -> Collection:
    """A collection of a DataFrame, `{file: tags}`, `[(file, tags)]`, a list of dicts, or files with `tags`.

    Files are relative to `options.images`, or else to the working folder.
    """
    shape, records = _records(data, tags)
    if not records:
        raise RelookError("The collection is empty.")
    root = Path(options.images or ".").resolve()
    table = Table(_NAME, from_records(_NAME, "json", records, np.arange(len(records)) + 1))
    collection = collect(table, replace(options, images=options.images and root), root, root)
    collection.source = Source(**vars(collection.source), shape=shape, data=data if tags is None else tags)
    collection.format = "python"
    return collection


def to_python(collection: Collection, corrections: Corrections) -> Any:
    """The corrected tags in the shape that `from_python` was given; for a file, `{file: tags}`.

    A DataFrame keeps its index and its other columns. Files with `tags` come back as `[(file, tags)]`.
    """
    source = collection.source
    if not isinstance(source, Source):
        return {file: list(tags) for file, tags in tags_by_file(collection, corrections).items()}
    versions = record_editor(source, plan_edits(collection, corrections))
    rows = [(row, record) for row in range(len(source.table)) for record in versions(row)]
    if source.shape == "frame":
        return _frame(source, rows)
    if source.shape == "records":
        return [record for _, record in rows]
    pairs = [(record["file"], record["tags"]) for _, record in rows]
    return dict(pairs) if source.shape == "mapping" else pairs


def _frame(source: Source, rows: list[tuple[int, dict]]) -> Any:
    frame, before = source.data.iloc[[row for row, _ in rows]].copy(), source.table.grid.native
    keys = list(rows[0][1]) if rows else list(frame.columns)
    keys = [key for key in keys if key != _INDEX or not _indexed_by_file(source.data)]
    frame.columns = keys[: len(frame.columns)]
    for key in keys:
        values = [record[key] for _, record in rows]
        if values != [before[row].get(key, ...) for row, _ in rows]:
            kind = frame[key].dtype if key in frame else None
            frame[key] = values
            if kind == "category":
                frame[key] = frame[key].astype("category")
            elif kind is not None and kind.kind in "iuf" and not any(isinstance(v, str) for v in values):
                with suppress(ValueError, TypeError):  # Such as a missing value among NumPy's integers.
                    narrow = frame[key].astype(kind)
                    frame[key] = narrow if (narrow == frame[key])[narrow.notna()].all() else frame[key]
    return frame
