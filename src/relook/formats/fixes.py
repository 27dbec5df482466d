"""Corrections in the terms that writers need."""

from collections.abc import Iterator, Sequence

from relook.core.collection import Collection, Corrections
from relook.core.errors import counted


def changes(collection: Collection, corrections: Corrections) -> Iterator[tuple[int, tuple[str, ...] | None]]:
    """Each changed item's index and new tags, which are None if it is excluded."""
    tags, excluded = corrections.tags, corrections.excluded
    if tags or excluded:
        for index, item in enumerate(collection.items):
            if item in excluded:
                yield index, None
            elif item in tags and set(tags[item]) != set(collection.tags[index]):
                yield index, tuple(tags[item])


def tags_by_file(collection: Collection, corrections: Corrections) -> dict[str, tuple[str, ...]]:
    """Each image's corrected tags. An image with boxes has the tags of all of them."""
    files: dict[str, tuple[str, ...]] = {}
    for item, file, tags in zip(collection.items, collection.files, collection.tags, strict=True):
        if item not in corrections.excluded:
            tags = corrections.tags.get(item, tags)
            files[file] = tuple(dict.fromkeys((*files[file], *tags)) if file in files else tags)
    return files


def box_changes(
    collection: Collection, corrections: Corrections, notes: list[str]
) -> dict[int, tuple[str, ...] | None]:
    """`changes`, for formats in which a box has exactly one class. A box left with none is removed."""
    changed = dict(changes(collection, corrections))
    boxes = [index for index in changed if collection.items[index] != collection.files[index]]
    if none := [index for index in boxes if changed[index] == ()]:
        named = counted([collection.items[index] for index in none], "box")
        notes.append(f"A box needs a class, so {named} with no tag had to be left out.")
    if several := [index for index in boxes if len(changed[index] or ()) > 1]:
        named = counted([collection.items[index] for index in several], "box")
        notes.append(f"A box has one class, so {named} with several tags kept only the first.")
    return changed | {index: (changed[index] or ())[:1] or None for index in boxes}


def corrected_classes(names: Sequence[str], corrections: Corrections) -> list[str]:
    """A format's list of classes. None moves or goes, since files and models refer to them by place.

    A renamed class is renamed where it stands, unless it joins one that is there. New ones go last.
    """
    classes = list(names)
    for old, new in corrections.renamed.items():
        if new not in classes:
            classes = [new if name == old else name for name in classes]
    used = {
        tag for item, tags in corrections.tags.items() if item not in corrections.excluded for tag in tags
    }
    return classes + sorted(used.difference(classes))


def edited(old: Sequence[str], new: Sequence[str]) -> tuple[list[str], list[str]]:
    """The tags that go, and the tags that come."""
    return [tag for tag in old if tag not in new], [tag for tag in new if tag not in old]
