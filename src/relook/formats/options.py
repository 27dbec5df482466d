"""What a user can tell the readers, and how they refuse a malformed file."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from relook.core.errors import RelookError


@dataclass(frozen=True)
class ReadOptions:
    """All is recognised unless it is given here."""

    format: str | None = None
    images: Path | None = None
    """The folder that holds the images, if the tag file does not lead to it."""
    file_column: str | None = None
    """A column's name, or its number from 1."""
    tags_column: str | None = None
    """Likewise. Several, such as one 0/1 column a tag, are separated by commas."""
    tag_separator: str | None = None
    """What lies between the tags in one cell."""
    need_images: bool = True
    """If false, none of the images need exist. Items are named the same either way."""


DEFAULTS = ReadOptions()


@contextmanager
def expecting(path: Path, format: str) -> Iterator[None]:
    """Turn a missing field, or one of the wrong type, into an error that the user can mend."""
    try:
        yield
    except KeyError as error:
        raise RelookError(f"{path} is not valid {format}: an entry has no {error}.") from error
    except (TypeError, ValueError, AttributeError, IndexError, OverflowError) as error:
        raise RelookError(
            f"{path} is not valid {format}: a field holds the wrong thing ({error})."
        ) from error
