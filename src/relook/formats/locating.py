"""From the names in a tag file to the images on this disk."""

import os
import posixpath
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from urllib.parse import parse_qs, unquote, urlsplit

from relook.core.errors import RelookError
from relook.formats.listing import list_images, without_suffix
from relook.formats.options import ReadOptions
from relook.loading.text import printable

UNTIDY = r"\\|^\./|/\.\.?/|//|/local-files/"
"""Matches the names that `tidy` would change."""
_UNTIDY = re.compile(UNTIDY)
_FOREIGN = re.compile(r"/|[A-Za-z]:/|[a-z][a-z0-9]+://")
_PROBES = 50
_DEEPEST = 32

Parts = tuple[str, ...]


class MissingImagesError(RelookError):
    """None of a tag file's images was found."""


def tidy(name: str) -> str:
    """A name with `/` between its parts and no `./`. A web address stays whole, and is never fetched."""
    if not _UNTIDY.search(name):
        return name
    if "/local-files/?" in name:
        name = parse_qs(name.partition("?")[2]).get("d", [name])[0]
    elif name.startswith("file://"):
        name = unquote(name.removeprefix("file://"))
    elif "://" in name:
        return name
    # Two slashes would name a network share, and merely looking at one connects to it.
    return re.sub("^//", "/", posixpath.normpath(name.replace("\\", "/")))


def exists(path: Path | str) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 (unlike Path.is_file, it takes a name of any length)


def _parts(name: str) -> Parts:
    """A name's parts from the last, in one spelling of case and accents."""
    if "://" in name:
        name = unquote(urlsplit(name.replace("[", "").replace("]", "")).path)
    return tuple(reversed(unicodedata.normalize("NFC", name).casefold().split("/")[-_DEEPEST:]))


def _spellings(name: str) -> set[Parts]:
    """How a tag file may spell a name on disk. One that is not UTF-8 has two ways."""
    if (shown := printable(name)) == name:
        return {_parts(name)}
    return {_parts(shown), _parts(os.fsencode(name).decode("cp1252", errors="replace"))}


def spread(names: Sequence[str]) -> Sequence[str]:
    return names[:: max(1, len(names) // _PROBES)]


class Locator(Mapping[str, Path]):
    """Finds each image when it is asked for, so that opening a collection need not touch them all.

    A name that leads nowhere is matched with the images that are there, ignoring case, the spelling of
    accents, a missing extension, and folders from another machine. Where two could be meant, none is.
    """

    def __init__(self, root: Path, files: Sequence[str], images: Path | None = None) -> None:
        if images is not None and not images.is_dir():
            raise RelookError(f"{images}: there is no such folder of images.")
        self._folder = images or root
        self._bases = [str(root)] if images is None else [str(images), str(root)]
        self._files = files
        self._listings: dict[Path, dict[str, list[str]]] = {}

    def find(self, file: str) -> Path | None:
        if path := self._direct(file):
            return Path(path)
        nearby = self._in_place and not _FOREIGN.match(file)
        return self._respelled(file) if nearby else self._matched(file)

    def finds_any(self) -> bool:
        if any(map(self.find, spread(self._files))):
            return True
        return bool(self._on_disk) and any(map(self.find, self._files))

    def __getitem__(self, file: str) -> Path:
        """As `Collection.elsewhere`, it leaves out the images that are where their names say."""
        in_place = len(self._bases) == 1 and self._direct(file)
        if in_place or (path := self.find(file)) is None:
            raise KeyError(file)
        return path

    def __iter__(self) -> Iterator[str]:
        return (file for file in dict.fromkeys(self._files) if file in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def _direct(self, file: str) -> str | None:
        for base in self._bases:  # As text, since making a Path takes longer than asking the disk.
            if exists(path := os.path.join(base, file)):  # noqa: PTH118
                return path
        return None

    @cached_property
    def _in_place(self) -> bool:
        """The names do lead to images, so one that does not is missing, not elsewhere."""
        return any(self._direct(file) for file in spread(self._files))

    def _respelled(self, file: str) -> Path | None:
        """The file whose name differs only in spelling, found without listing the whole collection."""
        path = self._folder
        for part in reversed(_parts(file)):
            if path not in self._listings:
                listing = defaultdict(list)
                for entry in path.iterdir() if os.access(path, os.R_OK) and path.is_dir() else ():
                    for (spelling,) in _spellings(entry.name):
                        listing[spelling].append(entry.name)
                self._listings[path] = listing | {"..": [".."]}
            if len(found := self._listings[path].get(part, [])) != 1:
                return None
            path /= found[0]
        return path if exists(path) else None

    @cached_property
    def _on_disk(self) -> dict[Parts, list[tuple[Parts, str]]]:
        """Images under each ending of their names, so that 10,000 called `1.jpg` are not compared in turn."""
        index = defaultdict(list)
        for name in list_images(self._folder):
            for parts in _spellings(name):
                for last in (parts[0], without_suffix(parts[0])):
                    for length in range(1, len(parts) + 1):
                        index[last, *parts[1:length]].append((parts, name))
        return index

    @cached_property
    def _endings(self) -> Counter[Parts]:
        """How many of the tag file's names end in each way."""
        written = set(map(_parts, set(self._files)))
        return Counter(parts[:length] for parts in written for length in range(1, len(parts) + 1))

    def _matched(self, file: str) -> Path | None:
        parts = _parts(file)
        # Label Studio puts eight hex digits before the name of an uploaded file.
        for last in dict.fromkeys([parts[0], re.sub(r"^[0-9a-f]{8}-", "", parts[0])]):
            for length in range(len(parts), 0, -1):
                if found := self._on_disk.get((last, *parts[1:length])):
                    return self._only(parts, found, length)
        return None

    def _only(self, parts: Parts, found: list[tuple[Parts, str]], length: int) -> Path | None:
        """The one image among those that share a name's last `length` parts, if it is clearly meant."""
        found = [entry for entry in found[:100] if len(entry[0]) == length] or found
        there, name = found[0]
        respelled = len(there) == len(parts) == length
        claimed = not respelled and self._endings[parts[:length]] > 1
        return None if len(found) > 1 or claimed else self._folder / name


def relative_names(names: list[str], root: Path, options: ReadOptions) -> list[str]:
    """Names in which absolute paths, from this machine or another, have become relative where they can."""
    prefix = root.as_posix().rstrip("/") + "/"
    names = [name.removeprefix(prefix) for name in names]
    foreign = [index for index, name in enumerate(names) if _FOREIGN.match(name)]
    if foreign and (locator := Locator(root, list(names), options.images)).finds_any():
        for index in foreign:
            path = locator.find(names[index])
            if path and path.is_relative_to(root):
                names[index] = printable(path.relative_to(root).as_posix())
    return names


def place_names(names: list[str], root: Path, folders: Sequence[Path], options: ReadOptions) -> list[str]:
    """Names relative to `root`, for an annotation file whose images lie in one of the likely `folders`."""
    names = [printable(tidy(name)) for name in names]
    if options.images:
        folders = [options.images / folder.name for folder in folders] + [options.images]
    counts = {
        folder: sum(exists(folder / name) for name in spread(names) if not _FOREIGN.match(name))
        for folder in folders
        if folder.is_dir()
    }
    best = max(counts, key=counts.__getitem__, default=root)
    if counts.get(best):
        base = root if best.is_relative_to(root) else options.images or root
        prefix = printable(Path(os.path.relpath(best, base)).as_posix()) + "/"
        names = [name if prefix == "./" or _FOREIGN.match(name) else prefix + name for name in names]
    return relative_names(names, root, options)


def locate(root: Path, files: Sequence[str], options: ReadOptions, where: str | Path) -> Locator:
    """A locator for `files`. Unless images are not looked for, at least one must be there."""
    locator = Locator(root, files, options.images)
    if options.need_images and files and not locator.finds_any():
        advice = f"It is not in {options.images}." if options.images else "Is the image folder elsewhere?"
        raise MissingImagesError(f'{where}: no image at "{files[0][:200]}". {advice} Pass --images.')
    return locator


def dataset_root(path: Path) -> Path:
    """The folder that holds an annotation file's images somewhere below it."""
    return path.parent.parent if path.parent.name.lower() == "annotations" else path.parent


def image_folders(path: Path, root: Path) -> list[Path]:
    """Where tools put the images of an annotation file such as `instances_val2017.json`, likeliest first."""
    splits = dict.fromkeys([path.stem.rpartition("_")[2], path.stem.partition("_")[2], path.stem, ""])
    bases = dict.fromkeys([path.parent, dataset_root(path), root])
    return [base / images / split for split in splits for base in bases for images in ("", "images", "data")]
