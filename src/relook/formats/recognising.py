"""Telling a file's or a folder's format from what is in it."""

import re
from collections.abc import Sequence
from pathlib import Path

from relook.core.errors import RelookError, notice
from relook.formats.folders import SPLIT, class_places
from relook.formats.keywords import sidecar_keywords
from relook.formats.keywords.embedded import embedded
from relook.formats.listing import is_image, suffix_of, without_suffix
from relook.formats.locating import exists, spread
from relook.formats.options import ReadOptions
from relook.formats.table.layout import FILE_NAMES, TAG_NAMES, file_column
from relook.formats.table.reading import open_table
from relook.formats.table.writing import kind_of
from relook.formats.yolo.dataset import CLASS_FILES, class_file_among, holds_boxes, is_yaml
from relook.loading.tables import fold
from relook.loading.text import START_BYTES, read_start

_OR_FOLDERS = "To use the names of its folders, pass --format folders."
_IMAGE_NAME = re.compile(r"(?i)\.(jpe?g|png|gif|webp|tiff?|bmp|heic|avif)\b")


def file_format(path: Path) -> str:
    suffix = path.suffix.lower()
    if suffix == ".json":
        head = read_start(path)
        if head.startswith("{"):
            return "table" if re.match(r"\{.*\}\s*[\r\n]\s*\{", head) else "coco"
        regions = r'"(data"\s*:\s*\{|result"\s*:\s*\[|(rectangle|polygon|ellipse|keypoint)labels")'
        return "labelstudio" if re.search(regions, head) else "table"
    if suffix == ".xml":
        return "voc" if re.search(r"<annotation[\s>]", read_start(path)) else "cvat"
    if is_yaml(path) or suffix in (".data", ".names") or path.name == "classes.txt":
        return "yolo"
    if suffix in (".zip", ".tar", ".tgz", ".7z", ".rar"):
        raise RelookError(f"{path} is an archive. Unpack it, and open the folder.")
    return "keywords" if suffix == ".xmp" or is_image(path.name) else "table"


def _holds_tags(path: Path, format: str, options: ReadOptions) -> bool:
    """Whether a file that lies in a folder is a tag file, and not notes or settings."""
    if format == "coco":
        # Label Studio's notes.json has categories alone. In COCO, a long list of them may fill the start.
        keys = "images|annotations" + "|categories" * (path.stat().st_size > START_BYTES)
        return bool(re.search(rf'"({keys})"\s*:\s*\[', read_start(path)))
    if format == "cvat":
        return "<annotations" in read_start(path)
    if format != "table":
        return format == "labelstudio"
    if path.suffix.lower() in (".xlsx", ".parquet", ".gz"):
        try:
            table = open_table(path, options)
        except RelookError:
            return False
        tagged = table.find(*TAG_NAMES) is not None and table.find(*FILE_NAMES) is not None
        column = file_column(table)
        return tagged or (column is not None and any(map(is_image, table.text(column)[:20])))
    words = set(map(fold, re.split(r"[,;\t\n:]", (head := read_start(path))[:2000])))
    named = all(words.intersection(map(fold, names)) for names in (FILE_NAMES, TAG_NAMES))
    return named or (path.suffix.lower() != ".json" and bool(_IMAGE_NAME.search(head)))


def _may_hold_tags(name: str) -> bool:
    folder, _, last = name.rpartition("/")
    if suffix_of(last) not in (".json", ".xml") and not kind_of(Path(last)):
        return False
    usual = all(
        part.lower() in ("annotations", "data") or SPLIT.fullmatch(part) for part in folder.split("/")
    )
    return not folder or usual or without_suffix(last) == "metadata"


def tag_files(root: Path, names: list[str], options: ReadOptions) -> list[tuple[str, list[Path]]]:
    """The sets of tag files in a folder, each with its format. The splits of a data set make one set."""
    near = [name for name in names if not is_image(name) and suffix_of(name) not in (".txt", ".xmp")]
    near = list(filter(_may_hold_tags, near))
    # Thousands of JSON or XML files are one for each image, as VOC and Google Photos have them.
    crowded = {s for s in (".json", ".xml") if sum(suffix_of(name) == s for name in near) > 100}
    sets: dict[tuple[str, str], list[Path]] = {}
    for name in near:
        path = root / name
        if (
            suffix_of(name) not in crowded
            and exists(path)
            and _holds_tags(path, format := file_format(path), options)
        ):
            words = re.split(r"[/_.\-]", name)
            pattern = [word for word in words if not SPLIT.fullmatch(word) and not word.isdecimal()]
            split = any(SPLIT.fullmatch(word) for word in words)
            key = "metadata" if path.stem == "metadata" else "/".join(pattern) + "*" if split else name
            sets.setdefault((format, key + path.suffix), []).append(path)
    if instances := [key for key in sets if key[0] == "coco" and "instances" in key[1]]:
        others = ("captions", "keypoints", "panoptic", "stuff", "image/info")
        sets = {k: v for k, v in sets.items() if k in instances or not any(word in k[1] for word in others)}
    return [(format, paths) for (format, _), paths in sets.items()]


def _tree_formats(root: Path, names: list[str]) -> list[str]:
    def some(suffix: str) -> Sequence[str]:
        return spread([name for name in names if suffix_of(name) == suffix])

    found = []
    if any(re.search(r"<annotation[\s>]", read_start(root / name)) for name in some(".xml")):
        found.append("voc")
    texts = [name for name in some(".txt") if name.rpartition("/")[2] not in CLASS_FILES]
    if any(holds_boxes(root / name) for name in texts) or (
        any("labels/" in name for name in texts) and class_file_among(root, names)
    ):
        found.append("yolo")
    return found


def _keyworded(root: Path, names: list[str], images: list[str]) -> float:
    """About what share of the photos has keywords. Those in sidecars are no accident, and count as all."""
    for name in spread([name for name in names if suffix_of(name) == ".xmp"]):
        try:
            if sidecar_keywords(root / name):
                return 1
        except RelookError:
            continue
    sample = spread(images)
    return sum(bool(embedded(root / name)[1]) for name in sample) / len(sample)


def folder_format(root: Path, names: list[str], options: ReadOptions) -> tuple[str, list[Path]]:
    """A folder's format, and its tag files if the format has any."""
    found = tag_files(root, names, options)
    if options.format:
        found = [(format, paths) for format, paths in found if format == options.format]
        if not found:
            raise RelookError(f"{root} holds no {options.format} file. Name the file itself.")
    else:
        found += [(format, []) for format in _tree_formats(root, names)]
    if len(found) > 1:
        ways = [f"{paths[0]} ({format})" if paths else f"--format {format}" for format, paths in found[:6]]
        raise RelookError(f"{root} could be opened in {len(found)} ways. Pass one of: {', '.join(ways)}.")
    images = list(filter(is_image, names))
    if found and found[0][0] != "table":
        return found[0]
    classes = {tag for _, tag, _ in class_places(images).values() if tag}
    if found:
        if len(classes) > 1 and not options.format:
            notice(f"{root}: the tags are read from {found[0][1][0].name}. {_OR_FOLDERS}")
        return found[0]
    if not classes:
        return "keywords", []
    # A few photos in any data set from the web have keywords.
    if (share := _keyworded(root, names, images)) > 0.25:
        notice(f"{root}: the tags are the photos' keywords. {_OR_FOLDERS}")
        return "keywords", []
    if share:
        notice(f"{root}: the tags are its folders. To use the photos' keywords, pass --format keywords.")
    return "folders", []
