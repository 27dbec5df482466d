"""CVAT for images 1.1. Each shape is an item, and so is an image that has tags."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from relook.core.collection import Collection, Corrections
from relook.core.errors import RelookError, counted
from relook.formats.boxes import WHOLE, Rectangle, Regions, around, around_turned, size_of
from relook.formats.fixes import box_changes, corrected_classes, edited
from relook.formats.locating import dataset_root, image_folders, place_names
from relook.formats.options import ReadOptions, expecting
from relook.formats.plan import Plan
from relook.loading.text import bulk_allocation, clean_tag, clean_tags, read_bytes
from relook.loading.xml import Element, append, dump_xml, legal, parse_xml, remove, stream_xml

_SHAPES = ("box", "polygon", "polyline", "points", "ellipse", "mask", "cuboid", "skeleton")


@dataclass
class Source:
    path: Path
    data: bytes
    classes: list[str]


def _rectangle(shape: Element) -> Rectangle | None:
    def numbers(*names: str) -> list[float]:
        return [float(shape.attrib[name]) for name in names]

    if shape.tag == "box":
        left, top, right, bottom = numbers("xtl", "ytl", "xbr", "ybr")
        box: Rectangle = (left, top, right - left, bottom - top)
    elif shape.tag == "ellipse":
        x, y, across, down = numbers("cx", "cy", "rx", "ry")
        box = (x - across, y - down, 2 * across, 2 * down)
    elif shape.tag == "mask":
        return numbers("left", "top", "width", "height")
    elif shape.tag == "cuboid":
        xs, ys = (
            numbers(*(n for n in shape.attrib if re.fullmatch(f"{axis}[tb][lr][12]", n))) for axis in "xy"
        )
        return around(xs, ys) if xs else None
    else:
        text = ";".join(part.get("points", "") for part in shape.iter("polygon", "polyline", "points"))
        values = [float(value) for value in re.split("[;,]", text) if value]
        return around(values[::2], values[1::2]) if values else None
    if degrees := float(shape.get("rotation") or 0):
        return around_turned(box, degrees, (box[0] + box[2] / 2, box[1] + box[3] / 2))
    return box


def _labels(elements: list[Element]) -> tuple[str, ...]:
    return clean_tags(element.get("label", "") for element in elements)


def _items(image: Element) -> Iterator[tuple[Element, Rectangle]]:
    """The element and box of each item in an image."""
    if image.find("tag") is not None:
        yield image, WHOLE
    for shape in image.iterchildren(*_SHAPES):
        if rectangle := _rectangle(shape):
            yield shape, rectangle


def _declared(metas: Iterable[Element]) -> list[Element]:
    """The labels that a shape can have, which leaves out the joints of skeletons."""
    return [
        label for meta in metas for label in meta.iterfind("*/labels/label") if not label.findtext("parent")
    ]


@bulk_allocation()
def read(path: Path, options: ReadOptions, root: Path | None = None) -> Collection:
    source, regions, subsets = Source(path, read_bytes(path), []), Regions(), []
    with expecting(path, "CVAT XML"):
        for element in stream_xml(source.data, path, "meta", "image"):
            if element.tag == "meta":
                source.classes += [clean_tag(label.findtext("name", "")) for label in _declared([element])]
                continue
            regions.add_image(element.attrib["name"], size_of(element.get("width"), element.get("height")))
            subsets.append(element.get("subset", ""))
            for item, rectangle in _items(element):
                regions.add(rectangle, _labels(item.findall("tag") if rectangle is WHOLE else [item]))
    if not regions.files:
        raise RelookError(f'{path} lists no images. In CVAT, export as "CVAT for images".')
    if all(rectangle is WHOLE for rectangle in regions.rectangles):  # Then untagged images are items too.
        tags = dict(zip(regions.image_of, regions.tags, strict=True))
        regions.image_of = list(range(len(regions.files)))
        regions.rectangles = [WHOLE] * len(regions.files)
        regions.tags = [tags.get(image, ()) for image in regions.image_of]
    root = root or dataset_root(path)
    _place(regions.files, subsets, path, root, options)
    return regions.collection(root, options, path, declared_tags=source.classes, format="cvat", source=source)


def _place(files: list[str], subsets: list[str], path: Path, root: Path, options: ReadOptions) -> None:
    """A project's export keeps each subset's images in a folder of its own."""
    members = defaultdict(list)
    for image, subset in enumerate(subsets):
        members[subset].append(image)
    for subset, images in members.items():
        folders = [path.parent / "images" / Path(subset).name, *image_folders(path, root)]
        for image, name in zip(
            images, place_names([files[i] for i in images], root, folders, options), strict=True
        ):
            files[image] = name


@bulk_allocation()
def write(collection: Collection, corrections: Corrections, in_place: bool = False) -> Plan:
    source: Source = collection.source
    plan, data = Plan(), source.data
    changed = box_changes(collection, corrections, plan.notes)
    classes = corrected_classes(source.classes, corrections)
    if changed or classes != source.classes:
        document = parse_xml(data, source.path)
        elements = document.findall("image")
        if collection.boxes is not None:
            elements = [element for image in elements for element, _ in _items(image)]
        for item, tags in changed.items():
            if tags is None:
                remove(elements[item])
            elif elements[item].tag == "image":
                _retag(elements[item], tags)
            else:
                elements[item].set("label", legal(tags[0]))
        _declare(document, classes)
        renamed: dict[tuple, tuple] = {(a,): (b,) for a, b in zip(source.classes, classes, strict=False)}
        moved = [
            item for item, tags in changed.items() if tags and tags != renamed.get(collection.tags[item])
        ]
        kept = [item for item in moved if elements[item].find("attribute") is not None]
        if kept:
            named = counted([collection.items[item] for item in kept], "box")
            plan.notes.append(
                f"{named} kept attributes of the old label. CVAT drops any that the new one lacks."
            )
        data = dump_xml(document, like=data)
    plan.files[source.path.relative_to(collection.root).as_posix()] = data
    return plan


def _retag(image: Element, tags: tuple[str, ...]) -> None:
    gone, come = edited(_labels(image.findall("tag")), tags)
    for element in image.findall("tag"):
        if clean_tag(element.get("label", "")) in gone:
            if come:
                element.set("label", legal(come.pop(0)))
            else:
                remove(element)
    for tag in come:
        append(image, "tag").attrib.update({"label": legal(tag), "source": "manual"})


def _declare(document: Element, classes: list[str]) -> None:
    labels = _declared(document.iterchildren("meta"))
    for label, name in zip(labels, classes, strict=False):
        if (old := clean_tag(label.findtext("name", ""))) != name:
            label.find("name").text = legal(name)
            for parent in document.iterfind("meta/*/labels/label/parent"):
                parent.text = legal(name) if parent.text == old else parent.text
    if (listing := document.find("meta/*/labels")) is not None:
        for name in classes[len(labels) :]:
            label = append(listing, "label")
            append(label, "name", name)
            append(label, "attributes")
