"""A classifier's own output, lined up with a collection's items and tags."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from relook.core.arrays import FloatArray
from relook.core.collection import Collection
from relook.core.errors import RelookError
from relook.formats.locating import tidy
from relook.formats.python import frame_records, is_frame
from relook.formats.table.layout import FILE_NAMES
from relook.formats.table.reading import by_item
from relook.loading.grids import from_records
from relook.loading.tables import Table, fold, read_table


def read_probabilities(given: Any, collection: Collection, vocabulary: Sequence[str]) -> FloatArray:
    """Shape (items, tags), in the order of `vocabulary`. A tag that the classifier does not know has zeros.

    `given` is an array or .npy file with a row an item, or a table or DataFrame with a column a tag.
    """
    name = Path(given if isinstance(given, str | Path) else "probabilities")
    if is_frame(given):
        rows = frame_records(given)
        tags, values = _from_table(
            Table(name, from_records(name, "json", rows, np.arange(len(rows)) + 1)), collection
        )
    elif isinstance(given, str | Path) and name.suffix.lower() != ".npy":
        tags, values = _from_table(read_table(name, [*FILE_NAMES, *vocabulary]), collection)
    else:
        tags, values = _from_array(given, name, collection)
    values = by_item(values, collection)
    if len(values) != len(collection):
        raise RelookError(
            f"{name} has {len(values):,} rows, but the collection has {len(collection):,} items."
        )
    if not ((values >= 0) & (values <= 1.001)).all():
        raise RelookError(f"{name} holds values outside 0 to 1. Apply softmax or sigmoid to logits first.")
    result = np.zeros((len(collection), len(vocabulary)), np.float32)
    place = {tag: column for column, tag in enumerate(vocabulary)}
    known = [column for column, tag in enumerate(tags) if tag in place]
    result[:, [place[tags[column]] for column in known]] = values[:, known].clip(0, 1)
    return result


def _used(collection: Collection) -> set[str]:
    return {tag for tags in set(collection.tags) for tag in tags}


def _from_array(given: Any, name: Path, collection: Collection) -> tuple[list[str], FloatArray]:
    """Columns follow the source's own list of classes, or else the sorted tags, as `classes_` does."""
    try:
        loaded = np.load(name, mmap_mode="r", allow_pickle=False) if isinstance(given, str | Path) else given
        values = np.asarray(loaded, np.float32)
    except (ValueError, TypeError, EOFError) as error:
        raise RelookError(f"{name} is not an array of numbers.") from error
    except OSError as error:
        raise RelookError(f"{name}: {error.strerror}.") from error
    used, declared = _used(collection), list(collection.declared_tags)
    if values.ndim != 2:
        raise RelookError(f"{name} has the shape {values.shape}, but (items, tags) is needed.")
    if used <= set(declared) and len(declared) == values.shape[1]:
        return declared, values
    if all(tag.isdecimal() and str(int(tag)) == tag for tag in used):
        if max(map(int, used), default=0) < values.shape[1]:
            return list(map(str, range(values.shape[1]))), values
        orders = [sorted(used, key=int)]
    else:
        orders = [sorted(used), sorted(used.union(declared))]
    for tags in orders:
        if len(tags) == values.shape[1]:
            return tags, values
    raise RelookError(
        f"{name} has {values.shape[1]} columns, but there are {len(used)} tags. "
        "Give a table whose header names each column's tag."
    )


def _from_table(table: Table, collection: Collection) -> tuple[list[str], FloatArray]:
    tags = sorted(_used(collection).union(collection.declared_tags))
    spellings = {tag: [tag, *(f"{p}_{tag}" for p in ("p", "prob", "probability", "pred"))] for tag in tags}
    columns = {tag: c for tag in tags if (c := table.find(*spellings[tag])) is not None}
    if missing := sorted(_used(collection) - columns.keys()):
        raise RelookError(f'{table.path} has no column for the tag "{missing[0]}". {table.listing()}')
    values = np.column_stack([table.numbers(column, required=True) for column in columns.values()])
    taken = set(map(fold, tags))
    key = table.find(*(name for name in ("item", *FILE_NAMES) if fold(name) not in taken))
    if key is None:
        return list(columns), values
    row_of = {tidy(name): row for row, name in enumerate(table.text(key))}
    if absent := next((item for item in collection.items if item not in row_of), None):
        raise RelookError(f'{table.path} has no row for "{absent}".')
    return list(columns), values[[row_of[item] for item in collection.items]]
