"""From a path, or from data in Python, to a project."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

import platformdirs

from relook import formats
from relook.core.collection import Collection
from relook.core.errors import RelookError, notice
from relook.core.evidence import Vectors
from relook.images.settings import DEFAULT_ENCODER, DEFAULT_TEXT_ENCODER, IndexSettings
from relook.review import remembered
from relook.review.project import Project
from relook.review.supplied import Supplied, read_vectors
from relook.review.tags import vocabulary_from

IN_MEMORY = ":memory:"


def open_project(
    source: Any,
    project: str | PathLike[str] | None = None,
    *,
    tags: Sequence[Any] | None = None,
    features: Any = None,
    probabilities: Any = None,
    vocabulary: Sequence[str] | str | PathLike[str] | None = None,
    images: str | PathLike[str] | None = None,
    format: str | None = None,
    file_column: str | None = None,
    tags_column: str | None = None,
    tag_separator: str | None = None,
    encoder: str = DEFAULT_ENCODER,
    text_encoder: str | None = DEFAULT_TEXT_ENCODER,
    device: str = "auto",
    ray: str | None = None,
    need_images: bool = True,
) -> Project:
    """Open a collection with its decisions.

    `source` is a tag file, a folder of images, a DataFrame, a mapping of file to tags, or a list of
    files with `tags`. `project` is the folder for decisions: by default `.relook` in the collection's
    folder, and ":memory:" keeps none. `features` is an array or `.npy` file with one row an image, used
    in place of an encoder. `probabilities` is a classifier's own output, taken as more evidence.
    `vocabulary` adds tags that no image need have yet. With `need_images=False`, a tag file opens even
    if none of its images is there, which is enough for an export.
    """
    if project and project != IN_MEMORY:
        project = Path(project).expanduser()
    named = {
        "format": format,
        "images": images and Path(images).expanduser(),
        "file_column": file_column,
        "tags_column": tags_column,
        "tag_separator": tag_separator,
    }
    path = Path(source).expanduser() if isinstance(source, str | PathLike) else None
    if path and tags is not None:
        raise RelookError(f"`tags` goes with a list of files. {path} brings its own.")
    earlier = {} if path is None else remembered.recall(path, _likely_folders(path, project))
    given = _with_earlier({key: value for key, value in named.items() if value is not None}, earlier)
    need_images = need_images and features is None and "features" not in earlier
    options = formats.ReadOptions(**given, need_images=need_images)
    collection = formats.read(path, options) if path else formats.from_python(source, options, tags)
    looks = _earlier_vectors(earlier, collection) if features is None else read_vectors(features, collection)
    if more_tags := vocabulary_from(vocabulary):
        collection = replace(collection, declared_tags=[*collection.declared_tags, *more_tags])
    supplied = Supplied(looks)
    if probabilities is not None:
        names = sorted({*collection.declared_tags, *chain.from_iterable(collection.tags)})
        columns = formats.read_probabilities(probabilities, collection, names)
        supplied = replace(supplied, probabilities=columns, tags=names)
    settings = IndexSettings(encoder=encoder, text_encoder=text_encoder, device=device, ray=ray)
    folder = None if project == IN_MEMORY else Path(project or default_folder(collection.root)).absolute()
    if path is None or folder is None:
        return Project(collection, folder, settings, supplied)
    if features is not None:
        given["features"] = Path(features) if isinstance(features, str | PathLike) else None
    elif "features" in earlier:
        given["features"] = earlier["features"]
    return Project(
        collection, folder, settings, supplied, cache(partial(remembered.remember, path, folder, given))
    )


def _likely_folders(path: Path, project: str | PathLike[str] | None) -> list[Path]:
    """Where the project may be, before the collection is read. A tag file may lie in `annotations/`."""
    if project:
        return [] if project == IN_MEMORY else [Path(project)]
    near = (path if path.is_dir() else path.parent).absolute()
    return [default_folder(near), default_folder(near.parent)]


def _with_earlier(given: dict[str, Any], earlier: dict[str, Any]) -> dict[str, Any]:
    """Decisions on one column must not be exported to another because an option was not repeated."""
    kept = {key: value for key, value in earlier.items() if value and key not in (*given, "features")}
    if kept:
        spelled = " ".join(f'--{key.replace("_", "-")} "{value}"' for key, value in kept.items())
        notice(f"Read as when it was reviewed, with {spelled}.")
    return given | kept


def _earlier_vectors(earlier: dict[str, Any], collection: Collection) -> Vectors | None:
    """With no images to encode, the vectors of the earlier review are all there is to go by."""
    some = range(0, len(collection), max(1, len(collection) // 50))
    if not earlier.get("features") or any(os.path.isfile(collection.path(i)) for i in some):  # noqa: PTH113
        return None
    try:
        return read_vectors(earlier["features"], collection)
    except RelookError:  # The tag file has changed since. Exporting needs no vectors.
        return None


def default_folder(root: Path) -> Path:
    """`.relook` beside the collection or, where that is read-only, a folder in the user's data folder."""
    beside = root / ".relook"
    key = hashlib.sha256(os.fsencode(root.resolve())).hexdigest()[:16]
    away = platformdirs.user_data_path("relook") / "projects" / key
    # The mode is checked as well because a superuser may write anywhere, also where they should not.
    writable = os.access(root, os.W_OK) and root.stat().st_mode & 0o222
    return beside if beside.exists() or (writable and not away.exists()) else away
