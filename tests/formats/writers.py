"""One small data set, written by hand in each format, with fields that Relook does not know."""

import csv
import io
import json
from dataclasses import dataclass, replace
from xml.sax.saxutils import escape, quoteattr

import openpyxl
import pyarrow as pa
from pyarrow import parquet

BIG = 2**53 + 1


@dataclass(frozen=True)
class Boxes:
    classes: list[str]
    images: dict[str, list[str | None]]
    """Each box's class, by the image's stem. None is a box that was removed: the others keep their ids."""

    def each(self, stem):
        """The id, place and class of an image's boxes."""
        first = BIG + 100 * list(self.images).index(stem)
        return [(first + 7 * n, n + 1, tag) for n, tag in enumerate(self.images[stem]) if tag is not None]

    def fixed(self, tags):
        """With a new class, or None, for each box in turn."""
        stream = iter(tags)
        images = {stem: [next(stream) for _ in own] for stem, own in self.images.items()}
        new = sorted(set(tags) - {None, *self.classes})
        return replace(self, classes=self.classes + new, images=images)


def coco(boxes):
    ids = {tag: 3 * n + 1 if n < 2 else n + 3 for n, tag in enumerate(boxes.classes)}
    document = {
        "info": {"note": "é", "ratio": 0.1},
        "images": [
            {"id": BIG + n, "file_name": f"{stem}.jpg", "width": 24, "height": 24, "licence": None}
            for n, stem in enumerate(boxes.images)
        ],
        "annotations": [
            {"id": id, "image_id": BIG + n, "category_id": ids[tag], "bbox": [x, 2.5, 8, 9], "area": 72.0}
            for n, stem in enumerate(boxes.images)
            for id, x, tag in boxes.each(stem)
        ],
        "categories": [{"id": id, "name": tag} for tag, id in ids.items()],
    }
    return {"annotations/instances_val.json": document}, "val"


def voc(boxes):
    def document(stem):
        objects = "".join(
            f"\t<object><name>{escape(tag)}</name><pose>Left</pose><id>{id}</id>"
            f"<bndbox><xmin>{x}</xmin><ymin>2</ymin><xmax>20</xmax><ymax>11.5</ymax></bndbox>"
            "<part><name>head</name></part></object>\n"
            for id, x, tag in boxes.each(stem)
        )
        return f'<annotation verified="yes"><!-- kept --><filename>old.jpg</filename>\n{objects}</annotation>'

    files = {f"Annotations/{stem}.xml": document(stem) for stem in boxes.images}
    return files | {"ImageSets/Main/val.txt": "\n".join(boxes.images)}, "JPEGImages"


def _yolo_labels(boxes, folder):
    return {
        f"{folder}/{stem}.txt": "".join(
            f"{boxes.classes.index(tag)} 0.{x}0 0.500 0.1  0.25\r\n" for _, x, tag in boxes.each(stem)
        )
        for stem in boxes.images
    }


def ultralytics(boxes):
    names = "".join(f"  {n}: {json.dumps(tag, ensure_ascii=False)}\n" for n, tag in enumerate(boxes.classes))
    config = f"train: images/train # kept\nnames:\n{names}flip: [1, 0]\n"
    return _yolo_labels(boxes, "labels/train") | {"data.yaml": config}, "images/train"


def darknet(boxes):
    lists = {
        "obj.names": "".join(f"{tag}\n" for tag in boxes.classes),
        "obj.data": f"classes = {len(boxes.classes)}\nnames = obj.names\n",
    }
    return _yolo_labels(boxes, "obj_train_data") | lists, "obj_train_data"


def cvat(boxes):
    def shapes(stem):
        return "".join(
            f'<box label={quoteattr(tag)} xtl="{x}.00" ytl="2" xbr="20" ybr="9" group_id="{id}"/>'
            for id, x, tag in boxes.each(stem)
        )

    labels = "".join(f"<label><name>{escape(tag)}</name><attributes/></label>" for tag in boxes.classes)
    images = "\n".join(
        f'<image id="{BIG}" name="{stem}.jpg" width="24" height="24">{shapes(stem)}</image>'
        for stem in boxes.images
    )
    meta = f"<version>1.1</version><meta><job><labels>{labels}</labels></job></meta>"
    return {"annotations.xml": f"<annotations>{meta}{images}</annotations>"}, "images"


def label_studio(boxes):
    def results(stem):
        place = {"y": 10, "width": 30.5, "height": 40, "rotation": 0}
        return [
            {"id": str(id), "from_name": "label", "value": {"x": x, **place, "rectanglelabels": [tag]}}
            for id, x, tag in boxes.each(stem)
        ]

    tasks = [
        {
            "id": BIG + n,
            "annotations": [{"result": results(stem), "lead_time": 1.5}],
            "data": {"image": f"/data/upload/1/0a1b2c3d-{stem}.jpg"},
        }
        for n, stem in enumerate(boxes.images)
    ]
    return {"project-1.json": tasks}, "images"


BOX_FORMATS = [coco, voc, ultralytics, darknet, cvat, label_studio]


def box_files(writer, boxes):
    files, folder = writer(boxes)
    return files | {f"{folder}/{stem}.jpg": seed for seed, stem in enumerate(boxes.images)}


TABLE_KINDS = ["csv", "tsv", "xlsx", "jsonl", "parquet"]


def table(kind, header, rows):
    records = [dict(zip(header, row, strict=True)) for row in rows]
    if kind == "jsonl":
        return "".join(json.dumps(record) + "\n" for record in records).encode()
    buffer = io.BytesIO()
    if kind == "parquet":
        parquet.write_table(pa.Table.from_pylist(records), buffer)
    elif kind == "xlsx":
        book = openpyxl.Workbook()
        for row in [header, *rows]:
            book.active.append(row)
        book.save(buffer)
    else:
        csv.writer(text := io.StringIO(), delimiter="," if kind == "csv" else "\t").writerows([header, *rows])
        buffer.write(text.getvalue().encode())
    return buffer.getvalue()


def table_rows(kind, data):
    """The header and the rows, as a reader other than Relook's own gives them."""
    if kind in ("csv", "tsv"):
        return list(csv.reader(io.StringIO(data.decode(), newline=""), delimiter=",\t"[kind == "tsv"]))
    if kind == "xlsx":
        return list(map(list, openpyxl.load_workbook(io.BytesIO(data)).active.values))
    if kind == "jsonl":
        records = list(map(json.loads, data.splitlines()))
    else:
        records = parquet.read_table(pa.py_buffer(data)).to_pylist()
    return [list(records[0]), *(list(record.values()) for record in records)]
