"""From a path, or from data in Python, to a project."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

import platformdirs

from relook import formats
from relook.core.errors import RelookError
from relook.images.settings import DEFAULT_ENCODER, DEFAULT_TEXT_ENCODER, IndexSettings
from relook.loading.text import read_vocabulary
from relook.review.project import Project
from relook.review.supplied import Supplied, read_vectors
from relook.review.tags import clean_tags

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
) -> Project:
    """Open a collection with its decisions.

    `source` is a tag file, a folder of images, a DataFrame, a mapping of file to tags, or a list of
    files with `tags`. `project` is the folder for decisions: by default `.relook` in the collection's
    folder, and ":memory:" keeps none. `features` is an array or `.npy` file with one row an image, used
    in place of an encoder. `probabilities` is a classifier's own output, taken as more evidence.
    `vocabulary` adds tags that no image need have yet.
    """
    options = formats.ReadOptions(
        format=format,
        images=None if images is None else Path(images),
        file_column=file_column,
        tags_column=tags_column,
        tag_separator=tag_separator,
        find_images=features is None,
    )
    if isinstance(source, str | PathLike):
        collection = formats.read(Path(source), options)
    else:
        collection = formats.from_python(source, options, tags)
    if not len(collection):
        raise RelookError("The collection holds no images.")
    if isinstance(vocabulary, str | PathLike):
        vocabulary = read_vocabulary(Path(vocabulary))
    if vocabulary is not None:
        collection = replace(
            collection, declared_tags=[*collection.declared_tags, *clean_tags(vocabulary, ())]
        )
    supplied = Supplied(looks=None if features is None else read_vectors(features, collection))
    if probabilities is not None:
        names = sorted({*collection.declared_tags, *chain.from_iterable(collection.tags)})
        columns = formats.read_probabilities(probabilities, collection, names)
        supplied = replace(supplied, probabilities=columns, tags=names)
    settings = IndexSettings(encoder=encoder, text_encoder=text_encoder, device=device, ray=ray)
    folder = None if project == IN_MEMORY else Path(project or default_folder(collection.root)).absolute()
    return Project(collection, folder, settings, supplied)


def default_folder(root: Path) -> Path:
    """`.relook` beside the collection or, where that is read-only, a folder in the user's data folder."""
    beside = root / ".relook"
    key = hashlib.sha256(os.fsencode(root.resolve())).hexdigest()[:16]
    away = platformdirs.user_data_path("relook") / "projects" / key
    # The mode is checked as well because a superuser may write anywhere, also where they should not.
    writable = os.access(root, os.W_OK) and root.stat().st_mode & 0o222
    return beside if beside.exists() or (writable and not away.exists()) else away
