"""What counts as a tag, and which tags are the same word spelled twice."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Container, Iterable
from os import PathLike
from pathlib import Path

from relook.core.errors import RelookError
from relook.loading.text import clean_tag, read_vocabulary

MAX_TAG_LENGTH = 500
MAX_TAGS_AN_ITEM = 10_000


def clean_tags(tags: Iterable[str] | str, known: Container[str]) -> tuple[str, ...]:
    """A reviewer's tags, trimmed and without repeats. Those that the collection has pass as they are."""
    if not isinstance(tags, Iterable):
        raise RelookError(f"Tags come as a list, such as ['cat'] or [], not as {tags!r}.")
    tags = [tags] if isinstance(tags, str) else list(tags)
    if len(tags) > MAX_TAGS_AN_ITEM:
        raise RelookError(f"An item may have at most {MAX_TAGS_AN_ITEM:,} tags.")
    return tuple(dict.fromkeys(tag if isinstance(tag, str) and tag in known else _new(tag) for tag in tags))


def vocabulary_from(vocabulary: Iterable[str] | str | PathLike[str] | None) -> tuple[str, ...]:
    """The tags of a list, or of a file that has one a line."""
    if isinstance(vocabulary, str | PathLike):
        vocabulary = read_vocabulary(Path(vocabulary).expanduser())
    return () if vocabulary is None else clean_tags(vocabulary, ())


def _new(tag: object) -> str:
    """Spelled as a tag file's reader would give it back."""
    if not isinstance(tag, str) or not clean_tag(tag):
        raise RelookError(f"A tag must be text that is not empty, and {tag!r} is not.")
    if len(tag) > MAX_TAG_LENGTH:
        raise RelookError(f'The tag "{tag[:30]}..." is longer than {MAX_TAG_LENGTH} characters.')
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in tag.strip()):
        raise RelookError(f"The tag {tag!r} holds a control character. Type it again without.")
    return clean_tag(tag)


def look_alikes(tags: Iterable[str]) -> list[list[str]]:
    """Sets of tags that differ only in case, spacing or how an accent is stored. Order is kept."""
    sets = defaultdict(list)
    for tag in tags:
        # A hyphen separates words only between letters: "-1" is not "1".
        sets[
            re.sub(r"[\s_]+|(?<=[^\W\d])-(?=[^\W\d])", "", unicodedata.normalize("NFC", tag).casefold())
        ].append(tag)
    return [members for members in sets.values() if len(members) > 1]
