"""The table of formats, and reading a path in whichever it is."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

from relook.core.collection import Collection, Corrections
from relook.core.errors import RelookError
from relook.formats import coco, cvat, folders, keywords, labelstudio, parts, table, voc, yolo
from relook.formats.listing import list_files
from relook.formats.locating import MissingImagesError
from relook.formats.options import DEFAULTS, ReadOptions
from relook.formats.plan import Plan
from relook.formats.recognising import file_format, folder_format
from relook.formats.table.writing import KINDS


class Format(Protocol):
    def read(self, path: Path, options: ReadOptions, context: Any = None, /) -> Collection:
        """A format of one file takes the collection's root as context; one of many, the folder's listing."""

    def write(self, collection: Collection, corrections: Corrections, in_place: bool = False) -> Plan:
        """The files that differ from the source's, or may."""


FORMATS: dict[str, Format] = {
    "table": table,
    "folders": folders,
    "coco": coco,
    "voc": voc,
    "yolo": yolo,
    "cvat": cvat,
    "labelstudio": labelstudio,
    "keywords": keywords,
}
_ONE_FILE = ("table", "coco", "cvat", "labelstudio")
_ALIASES = {
    **dict.fromkeys(["plain", "huggingface", *KINDS.values()], "table"),
    **dict.fromkeys(["folder", "imagefolder"], "folders"),
    **dict.fromkeys(["xmp", "iptc", "images"], "keywords"),
    "pascalvoc": "voc",
}


def format_named(name: str) -> str:
    """The key in `FORMATS` for a name that a user gave."""
    folded = "".join(filter(str.isalnum, name.lower()))
    if (format := _ALIASES.get(folded, folded)) not in FORMATS:
        raise RelookError(f'There is no format "{name}". Choose from plain, {", ".join(FORMATS)}.')
    return format


def _absolute(path: Path | str) -> Path:
    """Links stay as they are: the images lie beside a linked tag file, not beside its original."""
    return Path(os.path.abspath(Path(path).expanduser()))  # noqa: PTH100


def read(path: Path | str, options: ReadOptions = DEFAULTS) -> Collection:
    """The collection in a tag file or a folder."""
    if not _absolute(path).exists():
        raise RelookError(f"{path}: there is no such file or folder.")
    path = _absolute(path)
    format = options.format and format_named(options.format)
    options = replace(options, format=format, images=options.images and _absolute(options.images))
    if path.is_dir():
        collection = _read_folder(path, options)
    elif format == "folders":
        raise RelookError(f"{path} is a file, but --format folders needs a folder.")
    else:
        collection = FORMATS[format or file_format(path)].read(path, options)
    if not len(collection):
        boxed = collection.format in ("voc", "yolo", "cvat", "labelstudio")
        raise RelookError(f"{path} holds no {'boxes' if boxed else 'images'} to review.")
    return collection


def _read_folder(root: Path, options: ReadOptions) -> Collection:
    names = list_files(root)
    if options.format and options.format not in _ONE_FILE:
        return FORMATS[options.format].read(root, options, names)
    format, files = folder_format(root, names, options)
    if not files:
        return FORMATS[format].read(root, options, names)
    base = root.parent if root.name.lower() == "annotations" and format != "table" else root
    read_parts, errors = [], []
    for file in files:  # One split's images may be absent, as test images often are.
        try:
            read_parts.append(FORMATS[format].read(file, options, base))
        except MissingImagesError as error:
            errors.append(error)
            read_parts.append(FORMATS[format].read(file, replace(options, need_images=False), base))
    if len(errors) == len(files):
        raise errors[0]
    return parts.join(base, list_files(base) if base != root else names, read_parts)
