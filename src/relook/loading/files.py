"""Where Relook writes, and how it never leaves half a file."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs


def cache_folder(*parts: str) -> Path:
    """A folder in the user's cache, made if need be. All in it can be made again."""
    folder = Path(os.environ.get("RELOOK_CACHE") or platformdirs.user_cache_dir("relook"), *parts)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def flush(path: Path) -> None:
    """Wait until a file is on the disk, so that a power cut cannot leave its name with nothing in it."""
    with path.open("rb+") as written:
        os.fsync(written.fileno())


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a scratch path beside `target`, which takes its place once the block ends well."""
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f".relook-{secrets.token_hex(4)}{target.suffix}")
    try:
        yield scratch
        flush(scratch)
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)
