"""The files in a folder, without system litter and without going round symlink loops."""

import os
from collections import deque
from pathlib import Path

from relook.core.errors import RelookError
from relook.images.decode import IMAGE_SUFFIXES

MAX_DEPTH = 100
_LITTER = {"__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information", "Thumbs.db", "desktop.ini"}


def suffix_of(name: str) -> str:
    dot = name.rfind(".")
    return name[dot:].lower() if dot > name.rfind("/") else ""


def is_image(name: str) -> bool:
    return suffix_of(name) in IMAGE_SUFFIXES


def without_suffix(name: str) -> str:
    return name[: len(name) - len(suffix_of(name))]


def list_files(root: Path) -> list[str]:
    """Every file below `root`, as sorted relative names with `/`. Hidden files and folders are left out."""
    names = []
    real = root.resolve()
    seen = {_identity(folder) for folder in real.parents}
    # Links wait at the back, so that a folder reached in two ways is listed under its own name.
    waiting = deque([""])
    while waiting:
        prefix = waiting.popleft()
        if (identity := _identity(root / prefix)) in seen:
            continue
        seen.add(identity)
        if prefix.count("/") > MAX_DEPTH:
            raise RelookError(f"{root} holds folders that are nested deeper than the limit of {MAX_DEPTH}.")
        try:
            entries = sorted(os.scandir(root / prefix), key=lambda entry: entry.name)
        except PermissionError:
            if prefix:
                continue
            raise
        for entry in entries:
            name = entry.name
            if name.startswith((".", "~$")) or name in _LITTER or name.endswith(".lrdata"):
                continue
            if entry.is_dir(follow_symlinks=False):
                waiting.appendleft(f"{prefix}{name}/")
            elif entry.is_symlink() and Path(entry).is_dir():
                waiting.append(f"{prefix}{name}/")
            elif entry.is_symlink() or entry.is_file():
                names.append(prefix + name)
    return sorted(names)


def list_images(root: Path) -> list[str]:
    return list(filter(is_image, list_files(root)))


def _identity(folder: Path) -> tuple[int, int]:
    about = folder.stat()
    return about.st_dev, about.st_ino
