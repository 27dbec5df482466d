"""What a user can tell the readers, and how the readers say what they assumed."""

import logging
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
    find_images: bool = True
    """If false, no image is looked for until its path is asked for, and none need exist."""


DEFAULTS = ReadOptions()


def notice(line: str) -> None:
    """Tell the user of a choice made for them. Unless logging is set up, it goes to standard error."""
    logging.getLogger("relook").warning(line)


def counted(names: list[str], noun: str) -> str:
    """For example `3 images (a.jpg, …)`."""
    plural = noun + ("es" if noun.endswith("x") else "s")
    return f"1 {noun} ({names[0]})" if len(names) == 1 else f"{len(names):,} {plural} ({names[0]}, …)"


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
