"""Synthetic collections of any size in each format. Their images are hard links to a few JPEGs."""

import io
import json
import os
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image

from relook.formats.keywords import xmp
from relook.formats.table.writing import table_bytes

CLASSES = [f"class {number}" for number in range(80)]
BOXES_AN_IMAGE = 8
LINKS_A_FILE = 1000


def _link(folder: Path, names: list[str]) -> None:
    Image.new("RGB", (640, 480)).save(picture := io.BytesIO(), "JPEG")
    for parent in {name.rpartition("/")[0] for name in names}:
        (folder / parent).mkdir(parents=True, exist_ok=True)
    for number, name in enumerate(names):
        if number % LINKS_A_FILE:
            os.link(folder / names[number - number % LINKS_A_FILE], folder / name)
        else:
            (folder / name).write_bytes(picture.getvalue())


def _images(folder: Path, count: int) -> list[str]:
    """Makes `images/` unless it is there, so that the formats can share it."""
    names = [f"{number:07d}.jpg" for number in range(count)]
    if not (folder / "images").exists():
        _link(folder / "images", names)
    return names


def _boxes(count: int) -> list[list[list]]:
    """For each image, its boxes' class, x, y, width and height."""
    chance = np.random.default_rng(0)
    places = chance.uniform(5, 230, (count, BOXES_AN_IMAGE, 4)).round(2).tolist()
    kinds = chance.integers(len(CLASSES), size=(count, BOXES_AN_IMAGE)).tolist()
    return [[[k, *p] for k, p in zip(*pair, strict=True)] for pair in zip(kinds, places, strict=True)]


def _write_all(folder: Path, texts: dict[str, str]) -> None:
    folder.mkdir(exist_ok=True)
    for name, text in texts.items():
        (folder / name).write_text(text)


def _table(kind: str) -> Callable[[Path, int], Path]:
    def make(folder: Path, count: int) -> Path:
        rows = [[f"images/{name}", CLASSES[n % 80], n] for n, name in enumerate(_images(folder, count))]
        (path := folder / f"tags.{kind}").write_bytes(table_bytes(["file", "label", "serial"], rows, kind))
        return path

    return make


def _folders(folder: Path, count: int) -> Path:
    _link(folder / "classes", [f"{CLASSES[n % 80]}/{n}.jpg" for n in range(count)])
    return folder / "classes"


def _coco(folder: Path, count: int) -> Path:
    names = enumerate(_images(folder, count))
    document = {
        "images": [{"id": n, "file_name": name, "width": 640, "height": 480} for n, name in names],
        "annotations": [
            {"id": n * BOXES_AN_IMAGE + k, "image_id": n, "category_id": kind, "bbox": box, "iscrowd": 0}
            | {"area": round(box[2] * box[3], 2)}
            for n, own in enumerate(_boxes(count))
            for k, (kind, *box) in enumerate(own)
        ],
        "categories": [{"id": n, "name": name} for n, name in enumerate(CLASSES)],
    }
    (path := folder / "coco.json").write_text(json.dumps(document))
    return path


def _voc(folder: Path, count: int) -> Path:
    def document(name: str, own: list[list]) -> str:
        objects = "".join(
            f"<object><name>{CLASSES[kind]}</name><difficult>0</difficult><bndbox><xmin>{x:.0f}</xmin>"
            f"<ymin>{y:.0f}</ymin><xmax>{x + w:.0f}</xmax><ymax>{y + h:.0f}</ymax></bndbox></object>\n"
            for kind, x, y, w, h in own
        )
        size = "<size><width>640</width><height>480</height></size>"
        return f"<annotation><filename>{name}</filename>{size}\n{objects}</annotation>"

    pairs = zip(_images(folder := folder / "voc", count), _boxes(count), strict=True)
    _write_all(folder / "Annotations", {f"{name[:-4]}.xml": document(name, own) for name, own in pairs})
    return folder


def _yolo(folder: Path, count: int) -> Path:
    def lines(own: list[list]) -> str:
        return "".join(f"{kind} {' '.join(f'{side / 480:.6f}' for side in box)}\n" for kind, *box in own)

    pairs = zip(_images(folder := folder / "yolo", count), _boxes(count), strict=True)
    _write_all(folder / "labels", {f"{name[:-4]}.txt": lines(own) for name, own in pairs})
    (folder / "data.yaml").write_text(f"train: images\nnames: {json.dumps(CLASSES)}\n")
    return folder


def _cvat(folder: Path, count: int) -> Path:
    def image(name: str, own: list[list]) -> str:
        boxes = "".join(
            f'<box label="{CLASSES[kind]}" xtl="{x}" ytl="{y}" xbr="{x + w:.2f}" ybr="{y + h:.2f}"/>\n'
            for kind, x, y, w, h in own
        )
        return f'<image name="{name}" width="640" height="480">\n{boxes}</image>\n'

    images = "".join(map(image, _images(folder, count), _boxes(count)))
    (path := folder / "cvat.xml").write_text(f"<annotations>{images}</annotations>")
    return path


def _label_studio(folder: Path, count: int) -> Path:
    def result(kind: int, *box: float) -> dict:
        value = {side: round(at / 5, 2) for side, at in zip(("x", "y", "width", "height"), box, strict=True)}
        return {"type": "rectanglelabels", "value": value | {"rectanglelabels": [CLASSES[kind]]}}

    tasks = [
        {"data": {"image": name}, "annotations": [{"result": [result(*box) for box in own]}]}
        for name, own in zip(_images(folder, count), _boxes(count), strict=True)
    ]
    (path := folder / "tasks.json").write_text(json.dumps(tasks))
    return path


def _keywords(folder: Path, count: int) -> Path:
    packets = [xmp.with_keywords(xmp.EMPTY, [f"Things|{tag}", "2024"], folder).decode() for tag in CLASSES]
    names = _images(folder := folder / "photos", count)
    _write_all(folder / "images", {f"{name}.xmp": packets[n % 80] for n, name in enumerate(names)})
    return folder / "images"


MAKERS = {
    **{kind: _table(kind) for kind in ("csv", "xlsx", "jsonl", "parquet")},
    **{"folders": _folders, "coco": _coco, "voc": _voc, "yolo": _yolo, "cvat": _cvat},
    **{"labelstudio": _label_studio, "keywords": _keywords},
}
