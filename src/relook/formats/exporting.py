"""Writing a corrected collection: in its own format, as a table, or over the source."""

import gzip
import os
import time
from pathlib import Path

from relook.core.collection import Collection, Corrections
from relook.core.errors import RelookError
from relook.formats import folders, keywords, parts
from relook.formats.fixes import tags_by_file
from relook.formats.listing import is_image
from relook.formats.locating import exists
from relook.formats.opening import FORMATS, format_named
from relook.formats.plan import Plan, replace_file, replace_tree, write_file, write_tree
from relook.formats.table import writing as tables
from relook.formats.table.reading import Source as TableSource

_NEVER_TAGS = (".xmp", ".sqlite", ".db", ".npy")
"""Sidecars, decisions and the user's vectors: an export of one file never replaces these."""


def _parts(collection: Collection) -> list[Collection]:
    return collection.source.parts if isinstance(collection.source, parts.Source) else [collection]


def _lone_file(collection: Collection) -> Path | None:
    """The source's tag file, if it has just one."""
    own = _parts(collection)
    path = getattr(own[0].source, "path", None)
    return path if len(own) == 1 and collection.format != "python" and path and not path.is_dir() else None


def _untagged_folder(collection: Collection) -> bool:
    return collection.format == "keywords" and not collection.source.sidecars and not any(collection.tags)


def export_name(collection: Collection) -> str:
    """A fitting name for an export. Without a suffix, the export is a folder."""
    if file := _lone_file(collection):
        return file.name
    if collection.format not in FORMATS or _untagged_folder(collection):
        return "tags.csv"
    return collection.root.name.replace(".", "-") or "export"


def write(
    collection: Collection,
    corrections: Corrections,
    target: Path | str | None,
    format: str | None = None,
    in_place: bool = False,
    link: bool = False,
) -> list[str]:
    """Export the corrected collection. Returns what was lost or had to be decided, one line each."""
    wanted = format_named(format) if format else None
    if in_place:
        if target is not None or collection.format not in FORMATS:
            raise RelookError(
                "--in-place changes the files that were opened. It takes no --to, and no data in memory."
            )
        if wanted not in (None, collection.format) or format == "plain":
            raise RelookError("--in-place keeps the source's format. Use --to for another.")
        return _replace(collection, corrections)
    if target is None:
        raise RelookError("Say where to export to with --to, or pass --in-place.")
    target = Path(target).expanduser()
    _check_target(collection, target)
    if kind := _table_kind(collection, target, format and format.lower(), wanted):
        return _write_table(collection, corrections, target, kind, plain=(format or "").lower() == "plain")
    if wanted in (None, collection.format):
        return _write_same(collection, corrections, target, link)
    if wanted not in ("folders", "keywords"):
        ways = f"{collection.format}, plain, csv, tsv, xlsx, jsonl, parquet, folders or keywords"
        raise RelookError(f"This collection cannot be exported as {wanted}. Choose from {ways}.")
    plan = (folders if wanted == "folders" else keywords).write(collection, corrections)
    return _left_behind(collection) + plan.notes + write_tree(plan, target, link)


def _table_kind(collection: Collection, target: Path, format: str | None, wanted: str | None) -> str | None:
    """The kind of table to write afresh, if that is asked for by name or by the target's suffix."""
    kind = format if format in tables.KINDS.values() else tables.kind_of(target)
    file = _lone_file(collection)
    if (
        format == "plain"
        or (wanted or collection.format) not in FORMATS
        or wanted == "table" != collection.format
    ):
        return kind or ("json" if target.suffix == ".json" else "csv")
    if target.suffix == ".json" and collection.format == "table" and file and file.suffix.lower() != ".json":
        kind = kind or "json"
    return kind if wanted in (None, "table") and kind != (file and tables.kind_of(file)) else None


def _check_target(collection: Collection, target: Path) -> None:
    sources = [part.source.path for part in _parts(collection) if hasattr(part.source, "path")]
    if not os.path.exists(target):  # noqa: PTH110
        return
    if any(source.exists() and source.samefile(target) for source in sources):
        raise RelookError(f"{target} is the source. Name another place, or pass --in-place to replace it.")
    real, root = target.resolve(), collection.root.resolve()
    name = real.relative_to(root).as_posix() if real.is_relative_to(root) else None
    theirs = not tables.kind_of(target) and name in getattr(collection.source, "names", ())
    if target.is_file() and (is_image(target.name) or theirs or real.suffix in _NEVER_TAGS):
        raise RelookError(f"{target} is one of the collection's own files. Name another place.")


def _plan(collection: Collection, corrections: Corrections, in_place: bool) -> Plan:
    plan = Plan()
    for part in _parts(collection):
        plan.add(FORMATS[part.format].write(part, corrections, in_place))
    return plan


def _replace(collection: Collection, corrections: Corrections) -> list[str]:
    plan = _plan(collection, corrections, in_place=True)
    _check_current(collection, plan)
    if file := _lone_file(collection):
        notes = replace_file(next(iter(plan.files.values())), file)
    else:
        notes = replace_tree(plan, collection.root)
        notes += [note for path, content in plan.beyond.items() for note in replace_file(content, path)]
    collection.read_at_ns = time.time_ns()
    return plan.notes + notes


def _check_current(collection: Collection, plan: Plan) -> None:
    """The plan rests on the files as they were read. A review may have been open for days since."""
    for name, content in plan.files.items():
        if content == (path := collection.root / name):
            continue
        gone = content if isinstance(content, Path) and not os.path.lexists(content) else None
        if gone or (exists(path) and collection.read_at_ns < path.stat().st_mtime_ns <= time.time_ns()):
            raise RelookError(
                f"{gone or path} has changed since it was read, so nothing was written. "
                "Open the collection again: the decisions are kept."
            )


def _write_same(collection: Collection, corrections: Corrections, target: Path, link: bool) -> list[str]:
    plan, file = _plan(collection, corrections, in_place=False), _lone_file(collection)
    as_folder = isinstance(collection.source, parts.Source) and (target.is_dir() or not target.suffix)
    if file and not as_folder:
        target = _file_target(collection, target, file.name)
        content = next(iter(plan.files.values()))
        if isinstance(content, bytes) and (file.suffix.lower() == ".gz") != (target.suffix.lower() == ".gz"):
            content = (
                gzip.decompress(content) if file.suffix.lower() == ".gz" else tables.packed(content, target)
            )
        write_file(content, target)
        return plan.notes
    return plan.notes + _write_folder(collection, corrections, plan, target, link)


def _write_folder(
    collection: Collection, corrections: Corrections, plan: Plan, target: Path, link: bool
) -> list[str]:
    """The planned files, with the rest of the source around them. Of a photo archive, only the sidecars."""
    if target.suffix.lower() in (".json", ".xml", ".xmp", ".yaml", ".txt", ".zip"):
        raise RelookError(f"This export is a folder, not one {target.suffix} file. Name a folder, or a .csv.")
    real, root = target.resolve(), collection.root.resolve()
    if real.is_relative_to(root) and not any(part[0] == "." for part in real.relative_to(root).parts):
        raise RelookError(
            f"{target} lies inside the collection, and would become part of it. Name a place outside."
        )
    kept = tags_by_file(collection, corrections)
    if collection.format == "keywords" and link:
        for index, name in enumerate(collection.source.photos):
            if collection.files[index] in kept and exists(path := collection.path(index)):
                plan.files[name] = path
    elif collection.format != "keywords":
        # An image whose boxes are all excluded stays. One that is itself excluded goes.
        plan.removed += [item for item in corrections.excluded if item not in kept]
        plan.carry(collection.root, collection.source.names)
    return write_tree(plan, target, link)


def _file_target(collection: Collection, target: Path, name: str) -> Path:
    """A file's place, given that or the folder it should go in."""
    if target.is_dir():
        _check_target(collection, target := target / name)
    return target


def _write_table(
    collection: Collection, corrections: Corrections, target: Path, kind: str, plain: bool
) -> list[str]:
    own = _parts(collection)
    if not plain and len(own) == 1 and isinstance(own[0].source, TableSource) and not _is_lists(collection):
        content, notes = tables.convert(own[0], corrections, kind)
    else:
        content, notes = tables.plain(collection, corrections, kind), _left_behind(collection)
    target = _file_target(collection, target, f"tags.{kind}")
    write_file(tables.packed(content, target), target)
    return notes


def _is_lists(collection: Collection) -> bool:
    return getattr(collection.source, "shape", "") in ("mapping", "pairs", "lists")


def _left_behind(collection: Collection) -> list[str]:
    """What a format that holds only files and tags cannot take from this source."""
    notes = []
    if collection.boxes is not None:
        notes.append("The boxes are left out: each image has the tags of all its boxes.")
    if isinstance(source := _parts(collection)[0].source, TableSource):
        used = {source.layout.file, *source.layout.tags, *source.layout.corners}
        if others := [name for column, name in enumerate(source.table.header) if name and column not in used]:
            notes.append(f"These columns are left out: {', '.join(others[:12])}{', …' * (len(others) > 12)}.")
    elif collection.format in ("coco", "voc", "yolo", "cvat", "labelstudio"):
        notes.append(f"All else in the {collection.format} source, such as ids and attributes, is left out.")
    return notes
