"""YOLO: one text file an image, with a line for each box or outline."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from relook.core.collection import Collection, Corrections
from relook.core.errors import RelookError, notice
from relook.formats.boxes import Rectangle, Regions, around
from relook.formats.fixes import box_changes, corrected_classes
from relook.formats.options import ReadOptions
from relook.formats.plan import Plan
from relook.formats.yolo.classes import describe
from relook.formats.yolo.dataset import MAX_BYTES, MAX_CLASSES, Dataset, is_yaml, open_dataset
from relook.loading.text import Text, bulk_allocation, load_text, printable


@dataclass
class Source:
    path: Path
    names: list[str]
    dataset: Dataset
    classes: dict[int, str]
    """A number that the data set uses but never names is its own name."""
    texts: dict[str, Text]
    lines: list[tuple[str, int]]
    """For each item, its label file and its line from 0."""


def _rectangle(values: list[float], posed: bool) -> Rectangle:
    """A box is its centre and size, perhaps with a confidence or keypoints. An outline is its points."""
    if len(values) >= 6 and len(values) % 2 == 0 and not posed:
        return around(values[::2], values[1::2])
    x, y, width, height = values[:4]
    return x - width / 2, y - height / 2, width, height


@bulk_allocation()
def read(path: Path, options: ReadOptions, names: list[str] | None = None) -> Collection:
    dataset = open_dataset(path, options, names)
    if not dataset.labels:
        raise RelookError(f"{path}: found no YOLO label files in {dataset.root}.")
    if (config := dataset.class_file) is None:
        notice(f"{path} names no classes, so the tags are numbers. If there is a data.yaml, open that.")
    posed = bool(config and is_yaml(config) and re.search(r"(?m)^kpt_shape", load_text(config).text))
    tags_of = {number: (name,) for number, name in dataset.classes.items()}
    regions, source = Regions(), Source(dataset.root, dataset.names, dataset, {}, {}, [])
    for label, image in dataset.labels.items():
        regions.add_image(printable(image))
        source.texts[label] = load_text(dataset.root / label, MAX_BYTES)
        for number, line in enumerate(source.texts[label].text.splitlines()):
            if not (fields := line.replace(",", ".").split()) or fields[0].startswith("#"):
                continue
            try:
                kind, *values = map(float, fields)
                if not (kind.is_integer() and 0 <= kind < MAX_CLASSES):
                    raise ValueError(kind)
                tags = tags_of.get(int(kind)) or tags_of.setdefault(int(kind), (str(int(kind)),))
                regions.add(_rectangle(values, posed), tags)
            except ValueError as error:
                where = f"{dataset.root / label}, line {number + 1}"
                raise RelookError(f'{where}: expected "class x y width height" as numbers.') from error
            source.lines.append((label, number))
    source.classes = {number: name for number, (name,) in sorted(tags_of.items())}
    declared = list(source.classes.values())
    where = f"{dataset.root / next(iter(dataset.labels))}"
    return regions.collection(
        dataset.root, options, where, True, declared_tags=declared, format="yolo", source=source
    )


def _numbered(source: Source, corrections: Corrections) -> dict[int, str]:
    """The corrected classes by number."""
    named, old = source.dataset.classes, source.classes
    names = corrected_classes(list(old.values()), corrections)
    classes = dict(zip(old, names, strict=False))
    added = names[len(old) :]
    if not named:
        classes |= {int(name): name for name in added if re.fullmatch(r"0|[1-9]\d{0,4}", name)}
    fresh = count(max(classes, default=-1) + 1)
    return classes | {next(fresh): name for name in added if name not in classes.values()}


def write(collection: Collection, corrections: Corrections, in_place: bool = False) -> Plan:
    source: Source = collection.source
    plan, classes = Plan(), _numbered(source, corrections)
    numbers = {name: str(number) for number, name in reversed(classes.items())}
    by_label = defaultdict(list)
    for item, tags in box_changes(collection, corrections, plan.notes).items():
        by_label[source.lines[item][0]].append((source.lines[item][1], tags))
    for label, changed in by_label.items():
        text = source.texts[label]
        lines = text.text.splitlines(keepends=True)
        for line, tags in changed:
            lines[line] = re.sub(r"\S+", numbers[tags[0]], lines[line], count=1) if tags else ""
        plan.files[label] = text.encode("".join(lines))
    if by_label:  # Ultralytics checks its cache by file sizes, which a changed digit leaves the same.
        plan.removed = [name for name in source.names if name.endswith(".cache")]
    describe(source.dataset, source.dataset.classes if classes == source.classes else classes, in_place, plan)
    return plan
