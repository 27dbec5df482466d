"""Where a YOLO data set keeps its class names, images and labels, for Ultralytics and for Darknet."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from relook.core.errors import RelookError
from relook.formats.listing import is_image, list_files, list_images, suffix_of, without_suffix
from relook.formats.locating import tidy
from relook.formats.options import ReadOptions, expecting
from relook.loading.text import Text, clean_tag, load_text, read_start

SPLITS = ("train", "val", "test")
CLASS_FILES = ("classes.txt", "labels.txt", "classes.names", "obj.names", "_darknet.labels")
MAX_BYTES = 8 * 2**20
MAX_YAML_BYTES = 2**20
MAX_CLASSES = 1_000_000


@dataclass
class Dataset:
    root: Path
    names: list[str]
    """Every file of the data set."""
    class_file: Path | None = None
    classes: dict[int, str] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    """Each label file's image."""
    splits: dict[str, list[str]] = field(default_factory=dict)
    """The folders or lists of each split, relative to `root`."""


def is_yaml(path: Path) -> bool:
    return path.suffix.lower() in (".yaml", ".yml")


def holds_boxes(path: Path) -> bool:
    return bool(re.match(r"\d+(\.0+)?([ \t]+-?[\d.,]+(e-?\d+)?){4,}\s*([\r\n]|$)", read_start(path)))


def class_file_among(root: Path, names: list[str]) -> Path | None:
    near = sorted((name for name in names if name.count("/") <= 2 and not is_image(name)), key=len)
    configs = [name for name in near if is_yaml(Path(name)) and "/" not in name]
    for name in sorted(configs, key=lambda name: not name.startswith("data")):
        if re.search(r"(?m)(^|[{,\r])\s*[\"']?(names|nc)[\"']?\s*:", load_text(root / name, MAX_BYTES).text):
            return root / name
    lists = (name for name in near if name.rpartition("/")[2] in CLASS_FILES or name.endswith(".names"))
    return next((root / name for name in lists), None)


def parse_yaml(text: Text, path: Path) -> tuple[dict[str, Any], yaml.MappingNode]:
    """The settings and their places. Every value is text, so that a class called `no` or `01` stays so."""
    try:
        node = yaml.compose(text.text, yaml.BaseLoader)
        settings = yaml.BaseLoader("").construct_document(node) if node else None
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        reason = getattr(error, "problem", None) or "nested too deeply"
        raise RelookError(
            f"{path}{f', line {mark.line + 1}' if mark else ''}: not valid YAML ({reason})."
        ) from error
    if not isinstance(settings, dict) or not settings.keys() & {"names", "nc"}:
        raise RelookError(f'{path} is not a YOLO data set: it has no "names".')
    return settings, node


def open_dataset(path: Path, options: ReadOptions, names: list[str] | None) -> Dataset:
    root = path if path.is_dir() else path.parent
    if path.is_file() and is_yaml(path):
        class_file: Path | None = path
    else:
        names = list_files(root) if names is None else names
        class_file = path if path.is_file() and path.suffix != ".data" else class_file_among(root, names)
    dataset = Dataset(root, names or [], class_file)
    if class_file and is_yaml(class_file):
        with expecting(class_file, "YOLO"):
            _configure(dataset, class_file)
    elif class_file:
        lines = load_text(class_file, MAX_BYTES).text.splitlines()
        dataset.classes = dict(enumerate(filter(None, map(clean_tag, lines))))
    _pair(dataset, options)
    return dataset


def _configure(dataset: Dataset, path: Path) -> None:
    settings, _ = parse_yaml(load_text(path, MAX_YAML_BYTES), path)
    names = settings.get("names") or {}
    pairs = (
        names.items() if isinstance(names, dict) else enumerate([names] if isinstance(names, str) else names)
    )
    dataset.classes = {int(number): clean_tag(name) or str(number) for number, name in pairs}
    if not all(0 <= number < MAX_CLASSES for number in dataset.classes):
        raise RelookError(f"{path}: a class's number must be from 0 to {MAX_CLASSES - 1:,}.")
    entries = {split: settings.get(split) or [] for split in SPLITS}
    entries = {split: [own] if isinstance(own, str) else own for split, own in entries.items()}
    stated = tidy(settings.get("path") or ".")
    # A data set that was copied keeps a `path` to the original, so what lies beside the file comes first.
    for base in (path.parent, path.parent / stated, path.parent / Path(stated).name):
        base = Path(os.path.normpath(base))
        found = {split: [name for e in own if (name := within(base, e))] for split, own in entries.items()}
        if any(found.values()):
            dataset.splits = {split: own for split, own in found.items() if own}
            dataset.names = dataset.names if base == dataset.root else []
            dataset.root = base
            break
    dataset.names = dataset.names or list_files(dataset.root)


def within(root: Path, entry: str) -> str | None:
    """The longest ending of a path that exists below `root`. Roboflow writes `../train`, others `/home/…`."""
    parts = [part for part in tidy(entry).split("/") if part not in ("", "..") and ":" not in part]
    endings = ("/".join(parts[start:]) for start in range(len(parts)))
    return next((ending for ending in endings if os.path.exists(root / ending)), None)  # noqa: PTH110


def _swap(name: str, old: str, new: str) -> str:
    """A name with its last folder called `old` renamed, which is how YOLO goes from images to labels."""
    before, found, after = f"/{name}".rpartition(f"/{old}/")
    return f"{before}/{new}/{after}"[1:] if found else name


def _pair(dataset: Dataset, options: ReadOptions) -> None:
    texts = {name for name in dataset.names if suffix_of(name) == ".txt"}
    lists = {name for own in dataset.splits.values() for name in own}
    texts = {name for name in texts - lists if name.rpartition("/")[2] not in CLASS_FILES}
    images: dict[str, str] = {}
    for image in filter(is_image, dataset.names):
        stem = without_suffix(image)
        for label in (_swap(stem, "images", "labels"), _swap(stem, "JPEGImages", "labels"), stem):
            if f"{label}.txt" in texts:
                images.setdefault(f"{label}.txt", image)
                break
    elsewhere = {without_suffix(name): name for name in list_images(options.images)} if options.images else {}
    for label in texts - images.keys():  # A label whose image is missing keeps its place.
        if "/labels/" in f"/{label}" or holds_boxes(dataset.root / label):
            stem = _swap(without_suffix(label), "labels", "images")
            endings = (stem.split("/", start)[-1] for start in range(stem.count("/") + 1))
            images[label] = next((elsewhere[end] for end in endings if end in elsewhere), f"{stem}.jpg")
    dataset.labels = dict(sorted(images.items()))
