"""A folder per class, at the top or under splits such as train/ and val/."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from relook.core.collection import Collection, Corrections
from relook.core.errors import UnreadableImageError, counted
from relook.formats.fixes import tags_by_file
from relook.formats.listing import is_image, list_files, without_suffix
from relook.formats.locating import exists
from relook.formats.options import ReadOptions
from relook.formats.plan import Plan
from relook.images.decode import upright_size
from relook.loading.text import clean_tag, clean_tags, printable

SPLIT = re.compile(
    r"(?i)([a-z]+[_-])?(train(ing|val)?|val(id(ation)?)?|test(ing)?|dev|eval)([_-]?(\d+|set|data))?"
)
_CONTAINERS = {"images", "image", "imgs", "img", "photos", "pictures", "data", "jpegimages", "dcim"}
_UNFIT = re.compile(r'[<>:"/\\|?*\0-\x1f]|^\.|^~(?=\$)|[. ]$')


@dataclass
class Source:
    path: Path
    names: list[str]
    """Every file, as it is spelled on disk."""
    places: dict[str, tuple[str, str, str]]
    """For each image: the folders above its class, the class's folder, and the rest of its name."""
    empty: list[str]
    """The folders of classes that have no image."""


def class_places(images: list[str]) -> dict[str, tuple[str, str, str]]:
    """Split each name into the folders above its class, the class, and the rest."""
    by_folder = defaultdict(list)
    for name in images:
        by_folder[name[: name.rfind("/") + 1]].append(name)
    places: dict[str, tuple[str, str, str]] = {}
    for folder, above in _class_levels(list(by_folder), "").items():
        tag = folder[len(above) :].partition("/")[0]
        start = len(above) + len(tag) + bool(tag)
        places |= {name: (above, tag, name[start:]) for name in by_folder[folder]}
    return {name: places[name] for name in images}


def _class_levels(folders: list[str], above: str) -> dict[str, str]:
    """For each folder of images, the part of it that lies above the class."""
    children = defaultdict(list)
    for folder in folders:
        if folder != above:
            children[folder[len(above) :].partition("/")[0]].append(folder)
    nested = {child for child, inside in children.items() if f"{above}{child}/" not in inside}
    # A folder called "train" may hold pictures of trains. It is a split if its neighbours are too.
    splits = {child for child in children if SPLIT.fullmatch(child)}
    if len(children) == 1 and above not in folders:
        passed = {c for c in children if (len(children[c]) > 1 and c in nested) or c.lower() in _CONTAINERS}
        passed |= splits
    elif len(splits) == len(children) or splits & nested:
        passed = splits | nested
    else:
        passed = set()
    levels = dict.fromkeys(folders, above)
    for child in passed:
        levels |= _class_levels(children[child], f"{above}{child}/")
    return levels


def read(path: Path, options: ReadOptions, names: list[str] | None = None) -> Collection:
    names = list_files(path) if names is None else names
    places = class_places(list(filter(is_image, names)))
    files = list(map(printable, places))
    tag_of = {tag: clean_tags([tag]) for _, tag, _ in places.values()}
    tags = [tag_of[tag] for _, tag, _ in places.values()]
    levels = {above for above, tag, _ in places.values() if tag}
    empty = [
        above + folder.name
        for above in levels
        for folder in (path / above).iterdir()
        if folder.name[0] not in "._@" and folder.is_dir() and not any(folder.glob("[!.]*"))
    ]
    return Collection(
        path,
        files,
        files,
        tags,
        declared_tags=sorted(clean_tags(name.rpartition("/")[2] for name in empty)),
        one_tag=True,
        elsewhere={file: path / name for file, name in zip(files, places, strict=True) if file != name},
        format="folders",
        source=Source(path, names, places, empty),
    )


def write(collection: Collection, corrections: Corrections, in_place: bool = False) -> Plan:
    """An image with several tags goes in each of their folders; one with none lies beside the folders."""
    tags = tags_by_file(collection, corrections)
    notes: list[str] = []
    if isinstance(source := collection.source, Source):
        paths = {name: source.path / name for name in source.places}
    else:
        paths = {file: collection.path(index) for index, file in enumerate(collection.files) if file in tags}
        if others := [file for file, path in paths.items() if not _is_picture(path)]:
            notes.append(f"Left out, as missing or no image: {counted(others, 'file')}.")
        tags = {file: tags[file] for file in sorted(tags.keys() - set(others))}
        splits = _splits(list(tags))
        places = {
            file: (splits[file], "/", _fit(paths[file].name)) for file in tags
        }  # No class is called "/".
        source = Source(collection.root, [], places, [])
    plan, moving = Plan(notes=notes, folders=source.empty), []
    folder_of = {clean_tag(tag): tag for _, tag, _ in source.places.values() if tag != "/"}
    for name, (above, old, rest) in source.places.items():
        own = tags.get(printable(name))
        wanted = [] if own is None else own or [""]
        if clean_tag(old) in wanted and old != "/":
            plan.files[name] = paths[name]
        elif source.names:
            plan.removed.append(name)
        for tag in (tag for tag in wanted if tag != clean_tag(old) or old == "/"):
            below = f"{folder_of.get(tag) or _fit(tag)}/{rest}" if tag else rest.rpartition("/")[2]
            moving.append((name, above + below))
    renamed = _move(moving, paths, plan, source.names)
    used = {tag for own in set(tags.values()) for tag in own}
    plan.notes += _notes(tags, sorted(tag for tag in used - folder_of.keys() if _fit(tag) != tag), renamed)
    return plan


def _is_picture(path: Path) -> bool:
    """A tag file may name any file on the disk, and an export may be handed on."""
    try:
        return exists(path) if is_image(path.name) else bool(upright_size(path))
    except UnreadableImageError:
        return False


def _splits(files: list[str]) -> dict[str, str]:
    """Each file's split as a folder, if all lie in one: test images must not join the training images."""
    found = {file: next(filter(SPLIT.fullmatch, file.split("/")[:-1]), "") for file in files}
    return (
        {file: f"{split}/" for file, split in found.items()}
        if all(found.values())
        else dict.fromkeys(files, "")
    )


def _move(moving: list[tuple[str, str]], paths: dict[str, Path], plan: Plan, names: list[str]) -> list[str]:
    """Give each moved image a free name, and take its sidecar along. Returns the names that changed."""
    # A name that an image leaves stays taken, or its decisions would pass to the newcomer.
    taken = {name.casefold() for name in names}
    sidecars = {name for name in names if name.endswith(".xmp")}
    numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(2))
    renamed = []
    for name, wanted in moving:
        free, stem = wanted, without_suffix(wanted)
        while free.casefold() in taken:
            free = f"{stem}-{next(numbers[wanted])}{wanted[len(stem) :]}"
        taken.add(free.casefold())
        plan.files[free] = paths[name]
        renamed += [printable(f"{name} is now {free}")] * (free != wanted)
        if f"{name}.xmp" in sidecars:
            plan.files[f"{free}.xmp"] = Path(f"{paths[name]}.xmp")
    plan.removed += [f"{name}.xmp" for name in plan.removed if f"{name}.xmp" in sidecars]
    return renamed


def _fit(name: str) -> str:
    """A name that is one visible folder or file on every system."""
    return _UNFIT.sub("_", printable(name).encode()[:240].decode(errors="ignore")) or "_"


def _notes(tags: dict[str, tuple[str, ...]], unfit: list[str], renamed: list[str]) -> list[str]:
    notes = [f'The tag "{tag}" cannot name a folder, and became "{_fit(tag)}".' for tag in unfit]
    if none := [file for file, own in tags.items() if not own]:
        notes.append(f"{counted(none, 'image')} with no tag went beside the class folders.")
    if several := [file for file, own in tags.items() if len(own) > 1]:
        notes.append(f"{counted(several, 'image')} with several tags went into the folder of each.")
    if renamed:
        notes.append(f"{counted(renamed, 'image')} got a new name, since the old one was taken.")
    return notes
