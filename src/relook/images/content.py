"""Files are known by a hash of their content, so that features and decisions follow a file that moves."""

import hashlib
import os
import stat
import struct
import time
from collections.abc import Sequence
from pathlib import Path

from relook.images.cache import Cache

KEY_BYTES = 16
CLOCK_TICK_S = 0.02
FILES_A_STEP = 200_000

_STAMP = struct.Struct("<qdd")
_remembered = Cache("features", "contents")


def content_keys(paths: Sequence[str | Path], read: bool = True) -> list[str | None]:
    """Each file's hash in hexadecimal, or None if it cannot be read.

    A hash is remembered by path, size and times of change, so an unchanged file is read only once.
    With `read=False` no file is opened, and one that has not been seen before gives None.
    """
    keys: list[str | None] = []
    for start in range(0, len(paths), FILES_A_STEP):
        keys += _keys([_absolute(path) for path in paths[start : start + FILES_A_STEP]], read)
    return keys


def _absolute(path: str | Path) -> bytes:
    """Bytes, since making a Path takes longer than asking the disk about it. Empty if no file can have it."""
    try:
        name = os.fsencode(path)
    except UnicodeError:
        return b""
    return name if name.startswith(b"/") else os.fsencode(Path(path).absolute())


def _keys(names: list[bytes], read: bool) -> list[str | None]:
    known = dict(_remembered.get(set(names)))
    fresh: list[tuple[bytes, bytes]] = []
    keys: list[str | None] = []
    for name in names:
        if not read and name not in known:
            keys.append(None)
            continue
        try:
            status = os.stat(name)  # noqa: PTH116
            # Copying tools put the old modification time back. They cannot do that to the time of change.
            stamp = _STAMP.pack(status.st_size, status.st_mtime, status.st_ctime)
            entry = known.get(name, b"")
            if not entry.startswith(stamp):
                entry = b""
                if read and stat.S_ISREG(status.st_mode):
                    entry = known[name] = stamp + _hash(name, status.st_ctime)
                    fresh.append((name, entry))
        except (OSError, ValueError):  # A name with a NUL in it gives the second.
            entry = b""
        keys.append(entry[_STAMP.size :].hex() or None)
    _remembered.put(fresh)
    return keys


def _hash(name: bytes, changed_at_s: float) -> bytes:
    if abs(time.time() - changed_at_s) < CLOCK_TICK_S:
        time.sleep(CLOCK_TICK_S)  # Another write within the same tick would leave the times as they are.
    with open(name, "rb", buffering=0) as file:  # noqa: PTH123
        return hashlib.file_digest(file, "sha256").digest()[:KEY_BYTES]
