"""COCO's JSON. An annotation with a box or an outline is an item; one without labels its whole image."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from relook.core.collection import Collection, Corrections
from relook.core.errors import RelookError, counted, notice
from relook.formats.boxes import WHOLE, Rectangle, Regions, around, size_of
from relook.formats.fixes import box_changes, corrected_classes, edited
from relook.formats.locating import dataset_root, image_folders, place_names
from relook.formats.options import ReadOptions, expecting
from relook.formats.plan import Plan
from relook.loading.grids import cell_text
from relook.loading.text import Text, bulk_allocation, clean_tag, dump_json, load_text, parse_json


@dataclass
class Source:
    path: Path
    text: Text
    """Parsed again for an export: as objects, a large file takes ten times the memory."""
    classes: list[str]
    boxes: list[int]
    """For each item that is a box, its annotation's place in the file. These items come first."""
    wholes: list[int]
    """For each item that is a whole image, the image's place in the file."""


def _name(category: dict) -> str:
    return clean_tag(cell_text(category.get("name"))) or str(category["id"])


def _by_id(values: dict[Any, Any]) -> dict[Any, Any]:
    """Lets `"7"` find 7 and the reverse, since converters mix them."""
    other = {
        int(key) if isinstance(key, str) and key.isdecimal() else str(key): v for key, v in values.items()
    }
    return other | values


def _outline(annotation: dict) -> Rectangle | None:
    if isinstance(polygons := annotation.get("segmentation"), list) and any(polygons):
        points = [float(value) for polygon in polygons for value in polygon]
        return around(points[::2], points[1::2])
    return None


@bulk_allocation()
def read(path: Path, options: ReadOptions, root: Path | None = None) -> Collection:
    text = load_text(path)
    document = parse_json(text.text, path)
    if not isinstance(document, dict) or not isinstance(document.get("images"), list):
        raise RelookError(
            f'{path} is not COCO: it has no list of "images". Pass --format if it is something else.'
        )
    root = root or dataset_root(path)
    with expecting(path, "COCO"):
        images, annotations = document["images"], document.get("annotations") or []
        if annotations and "category_id" not in annotations[0]:
            raise RelookError(f"{path} holds captions or panoptic segments. Open the instances file instead.")
        names = [str(image.get("file_name") or image["coco_url"]) for image in images]
        regions = Regions(
            place_names(names, root, image_folders(path, root), options),
            [size_of(image.get("width"), image.get("height")) for image in images],
        )
        classes = {category["id"]: (_name(category),) for category in document.get("categories") or []}
        declared = [name for (name,) in classes.values()]
        source = Source(path, text, declared, [], [])
        _gather(images, annotations, classes, regions, source)
        return regions.collection(root, options, path, declared_tags=declared, format="coco", source=source)


def _gather(images: list, annotations: list, classes: dict, regions: Regions, source: Source) -> None:
    image_at = {image["id"]: place for place, image in enumerate(images)}
    if len(image_at) < len(images):
        raise RelookError(f"{source.path}: two images have the same id, so their boxes cannot be told apart.")
    image_at, tags_of = _by_id(image_at), _by_id(classes)
    labels: dict[int, list[str]] = defaultdict(list)
    orphans = []
    for place, annotation in enumerate(annotations):
        image, category = image_at.get(annotation["image_id"]), annotation["category_id"]
        tags = tags_of.get(category) or (str(category),)
        if image is None:
            orphans.append(f"id {annotation.get('id')}")
        elif rectangle := annotation.get("bbox") or _outline(annotation):
            source.boxes.append(place)
            regions.image_of.append(image)
            regions.rectangles.append(rectangle if len(rectangle) == 4 else rectangle[:4])
            regions.tags.append(tags)
        else:
            labels[image] += tags
    source.wholes = sorted(labels) if source.boxes else list(range(len(images)))
    regions.image_of += source.wholes
    regions.rectangles += [WHOLE] * len(source.wholes)
    regions.tags += [tuple(dict.fromkeys(labels[image])) for image in source.wholes]
    if orphans:
        notice(f"{source.path}: {counted(orphans, 'annotation')} of no listed image cannot be reviewed.")


def _unused_ids(entries: list[dict]) -> Iterator[int | str]:
    ids = [entry.get("id") for entry in entries]
    fresh = count(max((int(str(id)) for id in ids if str(id).isdecimal()), default=0) + 1)
    return map(str, fresh) if ids and isinstance(ids[0], str) else fresh


def _correct_categories(document: dict, corrections: Corrections) -> dict[str, Any]:
    """Rename and add categories. Returns each name's id."""
    categories = document.get("categories") or []
    names = corrected_classes(list(map(_name, categories)), corrections)
    for category, name in zip(categories, names, strict=False):
        if name != _name(category):
            category["name"] = name
    unlisted = [{"id": id} for id in {note["category_id"] for note in document.get("annotations") or []}]
    listed = _by_id({category["id"]: category for category in categories})
    known = {str(entry["id"]): entry["id"] for entry in unlisted if entry["id"] not in listed}
    fresh = _unused_ids(categories + unlisted)
    extra = {"supercategory": ""} if categories and "supercategory" in categories[0] else {}
    if added := names[len(categories) :]:
        categories += [
            {"id": known[name] if name in known else next(fresh), "name": name} | extra for name in added
        ]
        document["categories"] = categories
    # Roboflow lists a parent of all classes first, which no box has, and often under a real class's name.
    proper = [category for category in categories if category.get("supercategory") != "none"]
    return {_name(category): category["id"] for category in reversed(proper + categories)}


@bulk_allocation()
def write(collection: Collection, corrections: Corrections, in_place: bool = False) -> Plan:
    source: Source = collection.source
    plan, text = Plan(), source.text.text
    changed = box_changes(collection, corrections, plan.notes)
    if changed or corrected_classes(source.classes, corrections) != source.classes:
        document = parse_json(text, source.path)
        old_names = _by_id({entry["id"]: _name(entry) for entry in document.get("categories") or []})
        ids = _correct_categories(document, corrections)
        annotations = document.get("annotations") or []
        for item, tags in changed.items():
            if item < len(source.boxes) and tags:
                annotations[source.boxes[item]]["category_id"] = ids[tags[0]]
            elif item < len(source.boxes):
                annotations[source.boxes[item]] = None
        document["annotations"] = [note for note in annotations if note is not None]
        first = len(source.boxes)
        wholes = {source.wholes[item - first]: tags for item, tags in changed.items() if item >= first}
        _relabel_images(document, wholes, old_names, ids, _unused_ids([n for n in annotations if n]))
        text = dump_json(document, like=text)
    plan.files[source.path.relative_to(collection.root).as_posix()] = source.text.encode(text)
    return plan


def _relabel_images(
    document: dict, wholes: dict[int, tuple[str, ...] | None], old_names: dict, ids: dict, fresh: Iterator
) -> None:
    """Change the labels of whole images. An excluded image goes, with all its annotations."""
    if not wholes:
        return
    by_image = defaultdict(list)
    for annotation in document["annotations"]:
        by_image[str(annotation["image_id"])].append(annotation)
    removed: set[int] = set()
    for place, tags in wholes.items():
        image_id = document["images"][place]["id"]
        own = by_image[str(image_id)]
        if tags is None:
            removed.update(map(id, [*own, document["images"][place]]))
            continue
        labels = [note for note in own if not (note.get("bbox") or _outline(note))]
        old = [old_names.get(note["category_id"], str(note["category_id"])) for note in labels]
        gone, come = edited(old, tags)
        for note, name in zip(labels, old, strict=True):
            if name not in gone or come:
                note["category_id"] = ids[come.pop(0) if name in gone else name]
            else:
                removed.add(id(note))
        document["annotations"] += [
            {"id": next(fresh), "image_id": image_id, "category_id": ids[t]} for t in come
        ]
    for key in ("images", "annotations"):
        document[key] = [entry for entry in document[key] if id(entry) not in removed]
