"""Photo keywords, in XMP sidecars or embedded. Photos are never written to: changes go in sidecars."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from relook.core.collection import Collection, Corrections
from relook.core.errors import RelookError, counted, notice
from relook.formats.fixes import tags_by_file
from relook.formats.keywords import xmp
from relook.formats.keywords.embedded import embedded
from relook.formats.listing import is_image, list_files, list_images, suffix_of, without_suffix
from relook.formats.locating import locate
from relook.formats.options import ReadOptions
from relook.formats.plan import Plan
from relook.images.decode import RAW_SUFFIXES
from relook.loading.text import printable, read_bytes

MAX_BYTES = 64 * 2**20


@dataclass
class Source:
    path: Path
    photos: list[str]
    """Each item's file, as it is spelled on disk."""
    sidecars: dict[str, str] = field(default_factory=dict)
    """Each photo's sidecar, if it has one."""
    spare: list[str] = field(default_factory=list)
    """Sidecars that another one overrides, or that are not about a photo. Exports take them along."""


def sidecar_keywords(path: Path) -> tuple[str, ...] | None:
    return xmp.keywords(xmp.parse(read_bytes(path, MAX_BYTES), path))


def _pair(root: Path, names: list[str], photos: list[str]) -> Source:
    """`a.jpg.xmp` (digiKam, Immich) belongs to a.jpg, and `a.xmp` (Lightroom) to any photo called a."""
    sidecars = [name for name in names if suffix_of(name) == ".xmp"]
    exact = {without_suffix(name): name for name in sidecars}
    folded = {stem.casefold(): name for stem, name in exact.items()}
    source, claimed = Source(root, list(photos)), set()
    for photo in photos if sidecars else ():
        stems = (photo, without_suffix(photo))
        if found := [name for stem in stems if (name := exact.get(stem) or folded.get(stem.casefold()))]:
            source.sidecars[photo] = found[0]
            claimed.update(found)
    orphans = {without_suffix(name): name for name in sidecars if name not in claimed}
    if orphans:  # Some describe a video, or a second edit of a photo, which darktable calls a_01.jpg.
        others = {
            stem for name in names if suffix_of(name) != ".xmp" for stem in (name, without_suffix(name))
        }
        orphans = {
            k: v
            for k, v in orphans.items()
            if re.sub(r"_\d\d(?=\.\w+$)", "", k) not in others and k not in others
        }
    source.spare = sorted(set(sidecars) - {*source.sidecars.values(), *orphans.values()})
    source.sidecars |= orphans  # A sidecar whose photo is missing keeps its place.
    source.photos = sorted([*photos, *orphans])
    return source


def read(path: Path, options: ReadOptions, names: list[str] | None = None) -> Collection:
    root = path if path.is_dir() else path.parent
    if path.is_file():
        stem = without_suffix(without_suffix(path.name))
        names = sorted(file.name for file in root.iterdir() if file.name.startswith(f"{stem}."))
    names = list_files(root) if names is None else names
    source = _pair(
        root, names, list_images(options.images) if options.images else list(filter(is_image, names))
    )
    tags, broken = [], []
    for photo in source.photos:
        own = None
        try:
            own = sidecar_keywords(root / source.sidecars[photo]) if photo in source.sidecars else None
        except RelookError as error:
            broken.append(str(error).rstrip("."))
        tags.append(embedded((options.images or root) / photo)[1] if own is None else own)
    files = list(map(printable, source.photos))
    locator = locate(root, files, options, path)
    if broken:
        notice(f"{counted(broken, 'sidecar')} could not be read.")
    return Collection(root, files, files, tags, elsewhere=locator, format="keywords", source=source)


def write(collection: Collection, corrections: Corrections, in_place: bool = False) -> Plan:
    """In place, only changed photos get a sidecar. Elsewhere, every photo that has keywords does."""
    ours = isinstance(collection.source, Source)
    source = collection.source if ours else Source(collection.root, list(dict.fromkeys(collection.files)))
    tags, plan = tags_by_file(collection, corrections), Plan()
    index = {file: place for place, file in enumerate(collection.files)}
    targets = _sidecar_names(source, {photo: tags.get(printable(photo)) for photo in source.photos})
    for photo, target in targets.items():
        place, own = index[printable(photo)], tags[printable(photo)]
        old = source.sidecars.get(photo)
        same = ours and set(own) == set(collection.tags[place])
        if old and same:
            plan.files.setdefault(target, source.path / old)
        elif old:
            plan.files[target] = xmp.with_keywords(read_bytes(source.path / old), own, source.path / old)
        elif not same or (own and not in_place):
            # A sidecar overrides all that is in the photo, so it starts as a copy of that.
            packet = embedded(collection.path(place))[0] or xmp.EMPTY
            plan.files[target] = xmp.with_keywords(packet, own, collection.path(place), new_file=True)
    plan.carry(source.path, source.spare)
    if in_place and (excluded := [file for file in collection.files if file not in tags]):
        plan.notes.append(
            f"Keywords cannot mark a photo as excluded, so {counted(excluded, 'photo')} stayed."
        )
    return plan


def _sidecar_names(source: Source, tags: dict[str, tuple[str, ...] | None]) -> dict[str, str]:
    """Where each photo's keywords go. Photos that share `a.xmp` stop sharing it once their tags differ."""
    stems = Counter(map(without_suffix, source.photos))
    short = sum(without_suffix(name) != photo for photo, name in source.sidecars.items())
    sharing = defaultdict(list)
    for photo, name in source.sidecars.items():
        sharing[name].append(photo)
    names = {}
    for photo in (photo for photo in source.photos if tags[photo] is not None):
        if photo in source.sidecars:
            name = source.sidecars[photo]
            kept = [one for one in sharing[name] if tags[one] is not None]
            owner = max(kept, key=lambda one: suffix_of(one) in RAW_SUFFIXES)
            names[photo] = name if set(tags[photo] or ()) == set(tags[owner] or ()) else f"{photo}.xmp"
        else:
            habit = 2 * short > len(source.sidecars) if source.sidecars else suffix_of(photo) in RAW_SUFFIXES
            alone = stems[without_suffix(photo)] == 1
            names[photo] = f"{without_suffix(photo) if habit and alone else photo}.xmp"
    return names
