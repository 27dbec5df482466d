"""Pascal VOC: one XML file an image, in Annotations/ or beside the images."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from relook.core.collection import Collection, Corrections
from relook.core.errors import RelookError
from relook.formats.boxes import Rectangle, Regions, around, size_of
from relook.formats.fixes import box_changes
from relook.formats.listing import is_image, list_files, list_images, suffix_of, without_suffix
from relook.formats.locating import dataset_root, tidy
from relook.formats.options import ReadOptions, expecting
from relook.formats.plan import Plan
from relook.loading.text import bulk_allocation, clean_tag, clean_tags, load_text, printable, read_bytes
from relook.loading.xml import Element, dump_xml, legal, parse_xml, remove

MAX_BYTES = 64 * 2**20


@dataclass
class Source:
    path: Path
    names: list[str]
    documents: list[tuple[str, bytes]]
    """Each image's XML file, as it was when it was read."""
    objects: list[tuple[int, int]]
    """For each item, its document and the object's place in it."""


def _fields(element: Element) -> dict[str, Element]:
    return {child.tag: child for child in element}


def _rectangle(fields: dict[str, Element]) -> Rectangle:
    sides = {side.tag: side.text for side in fields["bndbox"]}
    left, top, right, bottom = (float(sides[s].replace(",", ".")) for s in ("xmin", "ymin", "xmax", "ymax"))
    return around((left, right), (top, bottom))


def _image(document: str, stated: str, by_stem: dict[str, list[str]]) -> str:
    """The image with the XML file's own name, since the name inside it goes stale when files are renamed."""
    folder, _, stem = without_suffix(document).rpartition("/")
    stated = tidy(stated).rpartition("/")[2]
    beside = re.sub(r"(?i)(^|/)annotations(?=/|$)", r"\1JPEGImages", folder)
    # Frames of videos share their names, so the last folder narrows the search first.
    stems = (f"{beside.rpartition('/')[2]}/{stem}", stem, without_suffix(stem), without_suffix(stated))
    found = next(filter(None, map(by_stem.get, stems)), None)
    if not found:
        return f"{beside}/{stated or stem + '.jpg'}".lstrip("/")
    wanted = set(f"{folder}/{beside}".split("/"))
    return max(found, key=lambda name: (len(wanted.intersection(name.split("/"))), name.endswith(stated)))


@bulk_allocation()
def read(path: Path, options: ReadOptions, names: list[str] | None = None) -> Collection:
    root = dataset_root(path if path.is_file() else path / "any.xml")
    names = list_files(root) if names is None or root != path else names
    within = "" if path == root else path.relative_to(root).as_posix()
    by_stem = defaultdict(list)
    inside = options.images is None or options.images.is_relative_to(root)
    for name in filter(is_image, names) if inside else list_images(options.images or root):
        if "Segmentation" not in name:
            *folders, stem = without_suffix(name).split("/")
            for key in (stem, *(f"{folder}/{stem}" for folder in folders[-1:])):
                by_stem[key].append(name)
    regions, source = Regions(), Source(root, names, [], [])
    for name in names:
        if suffix_of(name) != ".xml" or not name.startswith(within):
            continue
        document = parse_xml(data := read_bytes(file := root / name, MAX_BYTES), file)
        if document.tag != "annotation":
            continue
        with expecting(file, "Pascal VOC"):
            size = {side.tag: side.text for side in document.iterfind("size/*")}
            image = _image(name, (document.findtext("filename") or "").strip(), by_stem)
            regions.add_image(printable(image), size_of(size.get("width"), size.get("height")))
            for place, fields in enumerate(map(_fields, document.iterchildren("object"))):
                if "bndbox" in fields:
                    regions.add(_rectangle(fields), clean_tags([fields["name"].text or ""]))
                    source.objects.append((len(source.documents), place))
        source.documents.append((name, data))
    if not source.documents:
        raise RelookError(f"{path} holds no Pascal VOC annotations.")
    return regions.collection(root, options, root / source.documents[0][0], format="voc", source=source)


def write(collection: Collection, corrections: Corrections, in_place: bool = False) -> Plan:
    source: Source = collection.source
    plan = Plan()
    by_document = defaultdict(list)
    for item, tags in box_changes(collection, corrections, plan.notes).items():
        by_document[source.objects[item][0]].append((item, tags))
    flags: dict[str, dict[str, str]] = defaultdict(dict)
    for index, changed in by_document.items():
        name, data = source.documents[index]
        document = parse_xml(data, source.path / name)
        objects = document.findall("object")
        affected: set[str] = set()
        for item, tags in changed:
            element = objects[source.objects[item][1]]
            affected.update(collection.tags[item], tags or ())
            if tags:
                element.find("name").text = legal(tags[0])
            else:
                remove(element)
        plan.files[name] = dump_xml(document, like=data)
        for tag in affected:
            flags[tag][Path(name).stem] = _presence(document, tag)
    _correct_image_sets(source, flags, set().union(*collection.tags), plan)
    stems = {stem for own in flags.values() for stem in own}
    if any("SegmentationClass/" in name and Path(name).stem in stems for name in source.names):
        plan.notes.append("The masks in SegmentationClass still show the old classes.")
    return plan


def _presence(document: Element, tag: str) -> str:
    """VOC's flag for a class in an image: 1 if it is there, 0 if only as difficult objects, else -1."""
    own = [item for item in document.iterchildren("object") if clean_tag(item.findtext("name", "")) == tag]
    if not own:
        return "-1"
    return " 0" if all(item.findtext("difficult", "").strip() == "1" for item in own) else " 1"


def _correct_image_sets(
    source: Source, flags: dict[str, dict[str, str]], known: set[str], plan: Plan
) -> None:
    """Bring the lists of which images show each class, `ImageSets/Main/cat_train.txt`, into line."""
    splits: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for name in source.names:
        if listed := re.fullmatch(r"(.*\bImageSets/Main/)(.+)(_[^_]+\.txt)", name):
            splits[listed[1], listed[3]][listed[2]] = name
    for (folder, ending), lists in splits.items():
        for tag, own in flags.items():
            # A new class gets a list of the same images as another's, if it can name a file.
            text = load_text(source.path / (lists.get(tag) or min(lists.values())))
            lines = text.text.splitlines(keepends=True)
            for number, line in enumerate(lines):
                if (row := re.fullmatch(r"(\S+)\s+-?[01](\s*)", line)) and (
                    row[1] in own or tag not in lists
                ):
                    lines[number] = f"{row[1]} {own.get(row[1], '-1')}{row[2]}"
            new = tag not in known and tag.isprintable() and not re.search(r'[<>:"/\\|?*]', tag)
            if tag in lists or (new and len(tag.encode()) < 200):
                plan.files[f"{folder}{tag}{ending}"] = text.encode("".join(lines))
