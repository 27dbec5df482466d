"""COCO, Pascal VOC, YOLO, CVAT and Label Studio, as the tools that people use write them."""

import json

import numpy as np
import pytest
import yaml
from PIL import Image, ImageOps
from pycocotools.coco import COCO

from relook import RelookError
from relook.images.decode import decode
from tests.formats.helpers import contents, export, put, read, tags
from tests.formats.writers import BIG, BOX_FORMATS, Boxes, box_files, coco

PETS = Boxes(["cat", "dog"], {"a": ["cat", "dog"], "b": ["dog"]})
LINE = "1 0.5 0.5 0.2 0.4\n"


def test_pycocotools_reads_an_export_with_its_large_and_sparse_ids(tmp_path):
    collection = read(put(tmp_path, box_files(coco, PETS)) / "annotations/instances_val.json")
    export(collection, tmp_path / "o.json", {collection.items[0]: ["owl"]}, [collection.items[1]])
    theirs = COCO(tmp_path / "o.json")
    names = {id: theirs.cats[note["category_id"]]["name"] for id, note in theirs.anns.items()}
    assert names == {BIG: "owl", BIG + 100: "dog"}
    assert theirs.getImgIds(catIds=theirs.getCatIds(catNms=["owl"])) == [BIG]


def test_a_fix_never_goes_to_the_parent_class_that_roboflow_names_like_a_real_one(tmp_path):
    document = {
        "categories": [
            {"id": 0, "name": "cat", "supercategory": "none"},
            {"id": 1, "name": "cat", "supercategory": "cat"},
            {"id": 2, "name": "dog", "supercategory": "cat"},
        ],
        "images": [{"id": 0, "file_name": "a.jpg"}],
        "annotations": [{"id": 0, "image_id": 0, "category_id": 2, "bbox": [1, 2, 3, 4]}],
    }
    for split in ("train", "valid"):
        put(tmp_path / "in" / split, {"_annotations.coco.json": document, "a.jpg": 0})
    export(read(tmp_path / "in"), tmp_path / "out", {"valid/a.jpg#1,2,3,4": ["cat"]})
    written = (COCO(tmp_path / "out" / split / "_annotations.coco.json") for split in ("train", "valid"))
    assert [one.anns[0]["category_id"] for one in written] == [2, 1]


@pytest.mark.parametrize("writer", BOX_FORMATS)
def test_a_renamed_class_keeps_its_place_and_number(tmp_path, writer):
    collection = read(put(tmp_path / "in", box_files(writer, PETS)))
    export(collection, tmp_path / "out", {collection.items[0]: ["puma"]}, renamed={"cat": "puma"})
    expected = {name: data.replace(b"cat", b"puma") for name, data in contents(tmp_path / "in").items()}
    expected = {name: data.replace(b"pumaegor", b"categor") for name, data in expected.items()}
    written = contents(tmp_path / "out")
    assert all(written[name] == data for name, data in expected.items() if not name.endswith(".jpg"))


@pytest.mark.parametrize("writer", BOX_FORMATS)
def test_a_plain_export_gives_each_image_its_boxes_tags_and_says_what_it_loses(tmp_path, writer):
    notes = export(read(put(tmp_path / "in", box_files(writer, PETS))), tmp_path / "o.csv", format="plain")
    assert list(tags(tmp_path / "o.csv").values()) == [["cat", "dog"], ["dog"]]
    assert "boxes are left out" in notes[0]


def test_a_box_left_with_no_class_or_two_is_pointed_out(tmp_path):
    collection = read(put(tmp_path / "in", box_files(coco, PETS)))
    notes = export(
        collection, tmp_path / "out", {collection.items[0]: [], collection.items[1]: ["cat", "dog"]}
    )
    assert list(tags(tmp_path / "out").values()) == [["cat"], ["dog"]]
    assert ("no tag" in notes[0], "only the first" in notes[1]) == (True, True)


def test_two_boxes_in_one_place_are_two_items(tmp_path):
    collection = read(put(tmp_path / "in", {"a.jpg": 0, "a.txt": LINE * 2, "classes.txt": "cat\ndog\n"}))
    export(collection, tmp_path / "out", {collection.items[1]: ["cat"]})
    assert (tmp_path / "out/a.txt").read_text() == LINE + LINE.replace("1", "0")


def red_box(picture):
    """The x, y, width and height of what is red."""
    rows, columns = np.nonzero(np.asarray(picture)[..., 1] < 128)
    return [int(n) for n in (columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1)]


@pytest.mark.parametrize(
    ("turn", "drawn_on", "scale"),
    [
        *((turn, "upright", 1) for turn in range(1, 9)),
        *((turn, "stored", 1) for turn in range(5, 9)),
        (6, "upright", 3),
    ],
)
def test_a_box_lands_on_its_object_under_every_exif_turn(tmp_path, turn, drawn_on, scale):
    stored, exif = Image.new("RGB", (300, 200), "white"), Image.Exif()
    stored.paste("red", (32, 16, 112, 64))
    exif[0x0112] = turn
    stored.save(tmp_path / "a.jpg", exif=exif, quality=95, subsampling=0)
    upright = ImageOps.exif_transpose(Image.open(tmp_path / "a.jpg"))
    seen = upright if drawn_on == "upright" else stored
    document = {
        "images": [
            {"id": 1, "file_name": "a.jpg", "width": seen.width * scale, "height": seen.height * scale}
        ],
        "annotations": [
            {"id": 1, "image_id": 1, "category_id": 1, "bbox": [n * scale for n in red_box(seen)]}
        ],
    }
    box = read(put(tmp_path, {"a.json": document}) / "a.json").box(0)
    assert box[:4] == pytest.approx(red_box(upright))
    assert red_box(decode(tmp_path / "a.jpg", box)) == pytest.approx([12, 12, *red_box(upright)[2:]], abs=1)


def test_a_yolo_export_from_label_studio_is_not_taken_for_coco(tmp_path):
    notes = {"categories": [{"id": 0, "name": "cat"}, {"id": 1, "name": "dog"}], "info": {}}
    put(tmp_path, {"images/a.jpg": 0, "labels/a.txt": LINE, "classes.txt": "cat\ndog\n", "notes.json": notes})
    assert list(tags(tmp_path).values()) == [["dog"]]


def test_roboflows_yolo_gains_a_class_in_its_list_and_its_count(tmp_path):
    config = "train: ../train/images\nval: ../valid/images\n\nnc: 2\nnames: ['no', '01']\n\nurl: x\n"
    files = {"data.yaml": config, "README.roboflow.txt": "2 images", "train/labels.cache": "old labels"}
    for split in ("train", "valid"):
        files |= {f"{split}/images/a.jpg": 0, f"{split}/labels/a.txt": LINE}
    collection = read(put(tmp_path / "in", files) / "data.yaml")
    assert (collection.files, collection.tags) == (
        ["train/images/a.jpg", "valid/images/a.jpg"],
        [("01",)] * 2,
    )
    export(collection, tmp_path / "out", {collection.items[1]: ["yes"]})
    written = contents(tmp_path / "out")
    assert yaml.safe_load(written["data.yaml"]) == yaml.safe_load(config) | {
        "nc": 3,
        "names": ["no", "01", "yes"],
    }
    assert (written["valid/labels/a.txt"][:2], "train/labels.cache" in written) == (b"2 ", False)


def test_an_exported_data_yaml_leads_to_the_export_and_not_to_the_old_labels(tmp_path):
    config = (
        f"path: {tmp_path / 'set'}\ntrain: train.txt\nval: {tmp_path / 'set/images'}\nnames: [cat, dog]\n"
    )
    put(
        tmp_path / "set",
        {"images/a.jpg": 0, "labels/a.txt": LINE, "train.txt": f"{tmp_path}/set/images/a.jpg\n"},
    )
    collection = read(put(tmp_path / "configs", {"pets.yaml": config}) / "pets.yaml")
    export(collection, tmp_path / "out", {collection.items[0]: ["cat"]})
    assert str(tmp_path).encode() not in b"".join(contents(tmp_path / "out").values())
    assert list(tags(tmp_path / "out/pets.yaml", need_images=True).values()) == [["cat"]]


@pytest.mark.parametrize(
    ("line", "setting"),
    [
        ("0 0.5 0.5 0.2 0.4 0.93", ""),
        ("0 0.4 0.3 0.6 0.3 0.5 0.7", ""),
        ("0 0.5 0.3 0.6 0.5 0.5 0.7 0.4 0.5", ""),
        ("0 0.5 0.5 0.2 0.4 0.9 0.9", "kpt_shape: [1, 2]"),
        ("0.0\t0,5\t0,5\t0,2\t0,4", ""),
    ],
    ids=["confidence", "outline", "oriented", "pose", "decimal commas"],
)
def test_each_kind_of_yolo_line_gives_the_box_around_it(tmp_path, line, setting):
    put(tmp_path, {"images/a.jpg": 0, "labels/a.txt": line, "data.yaml": f"names: [cat]\n{setting}"})
    assert read(tmp_path).box(0) == pytest.approx((0.4, 0.3, 0.2, 0.4, True))


def test_yolo_keeps_a_label_whose_image_is_missing_and_passes_over_other_text(tmp_path):
    put(tmp_path, {"set/a.png": 0, "set/a.txt": LINE, "set/gone.txt": LINE, "set/train.txt": "set/a.png\n"})
    assert read(tmp_path).files == ["set/a.png", "set/gone.jpg"]
    with pytest.raises(RelookError, match=r"a\.txt, line 2: expected"):
        read(put(tmp_path, {"set/a.txt": LINE + "dog 0.5 0.5 0.1 0.1"}))


def test_vocs_lists_of_the_images_that_show_each_class_follow_a_fix(tmp_path):
    lists = {"ImageSets/Main/cat_val.txt": "a  1\nb -1\n", "ImageSets/Main/dog_val.txt": "a  1\nb  1\n"}
    collection = read(put(tmp_path / "in", box_files(BOX_FORMATS[1], PETS) | lists))
    export(collection, tmp_path / "out", {collection.items[2]: ["cat"]})
    assert [contents(tmp_path / "out")[name] for name in lists] == [b"a  1\nb  1\n", b"a  1\nb -1\n"]
    export(collection, tmp_path / "new", {collection.items[2]: ["owl"], collection.items[0]: ["../up"]})
    new = contents(tmp_path / "new").items() - contents(tmp_path / "in").items()
    assert {name: data for name, data in new if name.endswith(".txt")} == {
        "ImageSets/Main/cat_val.txt": b"a -1\nb -1\n",
        "ImageSets/Main/dog_val.txt": b"a  1\nb -1\n",
        "ImageSets/Main/owl_val.txt": b"a -1\nb  1\n",
    }


def test_voc_frames_of_two_videos_find_their_own_images(tmp_path):
    document = BOX_FORMATS[1](PETS)[0]["Annotations/b.xml"]
    for video in ("x", "y"):
        put(tmp_path, {f"Annotations/{video}/1.xml": document, f"frames/{video}/1.png": 0})
    assert read(tmp_path).files == ["frames/x/1.png", "frames/y/1.png"]


def test_cvats_shapes_give_the_boxes_around_them(tmp_path):
    shapes = """<tag label="day"/><polygon label="a" points="1,2;11,4;5,22"/>
        <ellipse label="b" cx="10" cy="10" rx="4" ry="2"/>
        <mask label="c" left="3" top="4" width="5" height="6"/>
        <box label="d" xtl="0" ytl="4" xbr="10" ybr="6" rotation="90"/>"""
    document = f'<annotations><image name="1.jpg" subset="Test">{shapes}</image></annotations>'
    put(tmp_path, {"annotations.xml": document, "images/Test/1.jpg": 0, "images/Train/1.jpg": 1})
    places = {"": "day", "#1,2,10,20": "a", "#6,8,8,4": "b", "#3,4,5,6": "c", "#4,0,2,10": "d"}
    assert tags(tmp_path) == {f"images/Test/1.jpg{place}": [tag] for place, tag in places.items()}


@pytest.mark.parametrize("annotations", [None, [], [{"result": None}], [{"result": []}]])
def test_a_label_studio_task_with_no_answer_gets_a_choice_like_the_others(tmp_path, annotations):
    choice = {"type": "choices", "value": {"choices": ["cat"]}, "from_name": "pet", "to_name": "photo"}
    tasks = [
        {"data": {"image": "a.jpg"}, "annotations": own} for own in ([{"result": [choice]}], annotations)
    ]
    tasks[1]["data"] = {"image": "b.jpg"}
    export(read(put(tmp_path, {"t.json": tasks}) / "t.json"), tmp_path / "o.json", {"b.jpg": ["cat"]})
    assert json.loads((tmp_path / "o.json").read_text())[1]["annotations"][-1] == {"result": [choice]}


def test_label_studio_skips_cancelled_work_and_a_removed_region_takes_its_relations(tmp_path):
    def region(id, x):
        return {"id": id, "value": {"x": x, "y": 0, "width": 50, "height": 50, "rectanglelabels": ["cat"]}}

    results = [region("a", 0), region("b", 50), {"type": "relation", "from_id": "a", "to_id": "b"}]
    annotations = [{"result": results}, {"result": [region("c", 25)], "was_cancelled": True}]
    task = {"data": {"photo": "/data/local-files/?d=set/a%20b.jpg"}, "annotations": annotations}
    collection = read(put(tmp_path, {"t.json": [task], "set/a b.jpg": 0}) / "t.json", need_images=True)
    assert (collection.files, collection.box(1)) == (["set/a b.jpg"] * 2, (0.5, 0, 0.5, 0.5, True))
    export(collection, tmp_path / "o.json", excluded=collection.items[:1])
    annotations[0]["result"] = [region("b", 50)]
    assert json.loads((tmp_path / "o.json").read_text()) == [task]
