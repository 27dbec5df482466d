"""How a collection was read when decisions were made on it, so that later commands read it the same way."""

import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from relook.loading.files import replacing
from relook.loading.text import read_json

FILE_NAME = "options.json"
_PATHS = ("images", "features")


def recall(source: Path, folders: Iterable[Path]) -> dict[str, Any]:
    """The options that one of these project folders holds for a source. A path that has gone is None."""
    for folder in folders:
        if options := _stored(folder).get(_relative(source, folder)):
            places = {
                key: options[key] and (folder / options[key]).resolve() for key in _PATHS & options.keys()
            }
            return options | {key: path if path and path.exists() else None for key, path in places.items()}
    return {}


def remember(source: Path, folder: Path, options: dict[str, Any]) -> None:
    """Paths are kept relative to the project, so that the two can move together."""
    options = {key: _relative(v, folder) if key in _PATHS and v else v for key, v in options.items()}
    stored, key = _stored(folder), _relative(source, folder)
    if options != stored.get(key, {}):
        with replacing(folder / FILE_NAME) as scratch:
            scratch.write_text(json.dumps(stored | {key: options}, indent=1))


def _stored(folder: Path) -> dict[str, dict[str, Any]]:
    return read_json(folder / FILE_NAME) if os.path.isfile(folder / FILE_NAME) else {}  # noqa: PTH113


def _relative(path: Path, folder: Path) -> str:
    return Path(os.path.relpath(Path(path).expanduser().resolve(), folder.resolve())).as_posix()
