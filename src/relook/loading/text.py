"""Users' text files: bytes to text, lists of tags, and JSON."""

import gc
import gzip
import json
import re
import stat
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from relook.core.errors import RelookError

MAX_FILE_BYTES = 2 * 2**30
START_BYTES = 2**16
MAX_UNPACKING_RATIO = 200
"""Real tables shrink about tenfold. A file that shrinks far more is built to exhaust memory."""


@dataclass(frozen=True)
class Text:
    """A file's text, and how to save it in the same way."""

    text: str
    encoding: str = "utf_8"
    marked: bool = False
    """It began with a byte-order mark."""

    @property
    def newline(self) -> str:
        if "\n" not in self.text and "\r" in self.text:
            return "\r"
        return "\r\n" if self.text[: self.text.find("\n")].endswith("\r") else "\n"

    def encode(self, text: str) -> bytes:
        """`text` in this file's encoding, or in marked UTF-8 if that encoding cannot hold it."""
        if self.encoding == "utf_8":
            return (("\ufeff" if self.marked else "") + text).encode(errors="surrogateescape")
        try:
            return text.encode(self.encoding)
        except UnicodeEncodeError:
            return text.encode("utf-8-sig", errors="surrogateescape")


def printable(name: str) -> str:
    """A file name with any bytes that are not UTF-8 spelled as `%E9`, so that it can be stored and shown."""
    return name if name.isascii() else re.sub("[\ud800-\udfff]", lambda m: f"%{ord(m[0]) & 255:02X}", name)


def clean_tag(text: str) -> str:
    """A tag without the differences that nobody can see: outer spaces, no-break spaces, split accents."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", printable(text)).replace("\u00a0", " ")
    return text.strip(" \t\r\n\0\ufeff").strip()


def clean_tags(texts: Iterable[str]) -> tuple[str, ...]:
    """The distinct tags among some texts, in their order."""
    return tuple(dict.fromkeys(filter(None, map(clean_tag, texts))))


def check_size(path: Path, limit_bytes: int = MAX_FILE_BYTES) -> int:
    """The size of a file, which must exist and be within the limit."""
    try:
        about = path.stat()
    except FileNotFoundError as error:
        raise RelookError(f"{path}: there is no such file.") from error
    if stat.S_ISDIR(about.st_mode):
        raise RelookError(f"{path} is a folder, but a file is needed here.")
    if (size := about.st_size) > limit_bytes:
        raise RelookError(f"{path} is over the limit of {limit_bytes >> 20:,} MB. Split it into parts.")
    return size


def unpacked_limit(packed_bytes: int) -> int:
    return min(MAX_FILE_BYTES, max(2**25, packed_bytes * MAX_UNPACKING_RATIO))


def check_unpacked(path: Path, unpacked_bytes: int) -> None:
    if unpacked_bytes > (limit := unpacked_limit(path.stat().st_size)):
        raise RelookError(f"{path} unpacks to over {limit >> 20:,} MB, the limit for a file of its size.")


def read_bytes(path: Path, limit_bytes: int = MAX_FILE_BYTES) -> bytes:
    """A file's content, unpacked if its name ends in .gz."""
    size = check_size(path, limit_bytes)
    if path.suffix.lower() != ".gz":
        with path.open("rb") as file:
            return file.read(size or 2**26)  # A pipe or a device has no size, and may have no end.
    try:
        with gzip.open(path) as packed:
            data = packed.read(unpacked_limit(size) + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise RelookError(f"{path} is not a whole gzip file ({error}).") from error
    check_unpacked(path, len(data))
    return data


def decode_text(data: bytes) -> Text | None:
    match = from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        # With next to nothing sampled, the first of these that fits every byte wins.
        steps=1,
        chunk_size=1,
        threshold=float("inf"),
        preemptive_behaviour=False,
    ).best()
    return None if match is None else Text(str(match), match.encoding, match.bom)


def load_text(path: Path, limit_bytes: int = MAX_FILE_BYTES) -> Text:
    text = decode_text(read_bytes(path, limit_bytes))
    if text and "\0" in text.text:
        line = text.text.count("\n", 0, text.text.index("\0")) + 1
        raise RelookError(f"{path}, line {line}: a NUL byte, so this is not text. Save it as UTF-8.")
    if text is None:
        raise RelookError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return text


def read_text(path: Path) -> str:
    return load_text(path).text


def read_start(path: Path) -> str:
    """The first part of a file, to tell its format by. Empty if it is not there, or is not text."""
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        text = decode_text(file.read(START_BYTES))
    return text.text.lstrip() if text else ""


def read_lines(path: Path) -> list[str]:
    """A file's lines, without their endings."""
    return read_text(path).splitlines()


def read_vocabulary(path: Path) -> list[str]:
    """The distinct tags of a file that has one a line, in its order."""
    tags = list(clean_tags(read_lines(path)))
    if not tags:
        raise RelookError(f"{path} holds no tags. Write one tag a line.")
    return tags


@contextmanager
def bulk_allocation() -> Iterator[None]:
    """Pause the cycle collector, whose passes over millions of new objects double a load's time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def parse_json(text: str, path: Path, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        line = first_line + min(error.lineno - 1, text.rstrip().count("\n"))
        raise RelookError(f"{path}, line {line}: not valid JSON ({error.msg}).") from error
    except (RecursionError, ValueError) as error:
        raise RelookError(f"{path}: its JSON is nested too deeply, or a number is too long.") from error


def dump_json(value: Any, like: str) -> str:
    """JSON in the manner of an earlier text: its indent, spacing, escapes and line endings."""
    indent = re.match(r"\s*[\[{](\r?\n)([ \t]*)", like)
    colon = ": " if '": ' in like[:2000] else ":"
    comma = ", " if colon == ": " and not indent else ","
    escaped = like.isascii()
    text = json.dumps(value, indent=indent and indent[2], separators=(comma, colon), ensure_ascii=escaped)
    text = (
        text if escaped else text.encode(errors="backslashreplace").decode()
    )  # Half an emoji stays escaped.
    return (text.replace("\n", indent[1]) if indent else text) + like[len(like.rstrip()) :]


def read_json(path: Path) -> Any:
    with bulk_allocation():
        return parse_json(read_text(path), path)
