"""CVAT for images 1.1. Each shape is an item, and so is an image that has tags."""

import re
from collections.abc import Iterator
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
from relook.loading.xml import Element, append, dump_xml, legal, parse_xml, remove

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


def _items(document: Element) -> Iterator[tuple[int, Element, Rectangle]]:
    """Each item's image, element and box."""
    has_shapes = any(True for _ in document.iter(*_SHAPES))
    for place, image in enumerate(document.iterchildren("image")):
        if not has_shapes or image.find("tag") is not None:
            yield place, image, WHOLE
        for shape in image.iterchildren(*_SHAPES):
            if rectangle := _rectangle(shape):
                yield place, shape, rectangle


def _declared(document: Element) -> list[Element]:
    """The labels that a shape can have, which leaves out the joints of skeletons."""
    return [label for label in document.iterfind("meta/*/labels/label") if not label.findtext("parent")]


@bulk_allocation()
def read(path: Path, options: ReadOptions, root: Path | None = None) -> Collection:
    document = parse_xml(data := read_bytes(path), path)
    images = document.findall("image")
    if not images:
        raise RelookError(f'{path} lists no images. In CVAT, export as "CVAT for images".')
    root = root or dataset_root(path)
    with expecting(path, "CVAT XML"):
        regions = Regions(
            _files(images, path, root, options),
            [size_of(image.get("width"), image.get("height")) for image in images],
        )
        for place, element, rectangle in _items(document):
            regions.image_of.append(place)
            regions.rectangles.append(rectangle)
            regions.tags.append(_labels(element.findall("tag") if rectangle is WHOLE else [element]))
    declared = [clean_tag(label.findtext("name", "")) for label in _declared(document)]
    source = Source(path, data, declared)
    return regions.collection(root, options, path, declared_tags=declared, format="cvat", source=source)


def _files(images: list[Element], path: Path, root: Path, options: ReadOptions) -> list[str]:
    """A project's export keeps each subset's images in a folder of its own."""
    files: dict[Element, str] = {}
    for subset in {image.get("subset", "") for image in images}:
        own = [image for image in images if image.get("subset", "") == subset]
        folders = [path.parent / "images" / Path(subset).name, *image_folders(path, root)]
        names = place_names([image.attrib["name"] for image in own], root, folders, options)
        files |= dict(zip(own, names, strict=True))
    return [files[image] for image in images]


@bulk_allocation()
def write(collection: Collection, corrections: Corrections, in_place: bool = False) -> Plan:
    source: Source = collection.source
    plan, data = Plan(), source.data
    changed = box_changes(collection, corrections, plan.notes)
    classes = corrected_classes(source.classes, corrections)
    if changed or classes != source.classes:
        document = parse_xml(data, source.path)
        elements = [element for _, element, _ in _items(document)]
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
    labels = _declared(document)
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
