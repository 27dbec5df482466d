"""An export never harms the source, never leaves half a file, and never writes outside its target."""

import errno
import os
import shutil
from pathlib import Path

import pytest

from relook import RelookError
from tests.formats.helpers import contents, export, put, read, tags
from tests.formats.writers import Boxes, box_files, voc

ROWS = "file,tags\na.jpg,cat\n"


def everything(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("target", ["t.csv", "link.csv", "a.jpg", "."])
def test_the_source_and_its_images_are_not_written_over(tmp_path, target):
    (put(tmp_path, {"t.csv": ROWS, "a.jpg": 0}) / "link.csv").symlink_to("t.csv")
    before = everything(tmp_path)
    with pytest.raises(RelookError, match="Name another place"):
        export(read(tmp_path / "t.csv"), tmp_path / target, {"a.jpg": ["dog"]})
    assert everything(tmp_path) == before


@pytest.mark.parametrize(
    ("target", "message"),
    [("full", "already there"), ("in/new", "inside the collection"), ("a.json", "is a folder")],
)
def test_a_tree_goes_only_to_a_new_folder_outside_the_collection(tmp_path, target, message):
    put(tmp_path, {"in/cat/1.jpg": 0, "full/notes.txt": "mine"})
    with pytest.raises(RelookError, match=message):
        export(read(tmp_path / "in"), tmp_path / target)


def test_in_place_keeps_every_earlier_version_and_the_files_permissions(tmp_path):
    (source := put(tmp_path, {"t.csv": ROWS}) / "t.csv").chmod(0o600)
    for tag in ("dog", "dog", "owl"):
        export(read(source), None, {"a.jpg": [tag]}, in_place=True)
    versions = {"t.csv.bak": "cat", "t.csv-2.bak": "dog", "t.csv": "owl"}
    assert contents(tmp_path) == {name: ROWS.replace("cat", tag).encode() for name, tag in versions.items()}
    assert source.stat().st_mode & 0o777 == 0o600


def test_in_place_a_moved_image_stays_as_private_as_it_was_and_a_link_stays_a_link(tmp_path):
    (put(tmp_path, {"in/cat/1.jpg": 0, "in/dog/2.jpg": 1, "3.jpg": 2}) / "in/cat/1.jpg").chmod(0o400)
    (tmp_path / "in/cat/3.jpg").symlink_to("../../3.jpg")
    export(read(tmp_path / "in"), None, {"cat/1.jpg": ["dog"], "cat/3.jpg": ["dog"]}, in_place=True)
    assert (tmp_path / "in/dog/1.jpg").stat().st_mode & 0o777 == 0o400
    assert (tmp_path / "in/dog/3.jpg").readlink() == tmp_path / "3.jpg"


@pytest.mark.parametrize("to", [None, "out", "old.csv"])
def test_a_full_disk_leaves_everything_as_it_was(tmp_path, monkeypatch, to):
    put(tmp_path, {"old.csv": ROWS})
    collection = read(put(tmp_path / "in", box_files(voc, Boxes([], {"a": ["cat"], "b": ["cat"]}))))
    before, write = everything(tmp_path), Path.write_bytes

    def fill_up(path, data):
        if b"owl" in data:
            write(path, data[:5])
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, data)

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    fixes = dict(zip(collection.items, [["dog"], ["owl"]], strict=True))
    with pytest.raises(OSError, match="No space"):
        export(collection, to and tmp_path / to, fixes, in_place=not to)
    assert everything(tmp_path) == before


def test_a_failure_among_the_replacements_puts_back_the_files_already_replaced(tmp_path, monkeypatch):
    collection = read(put(tmp_path, box_files(voc, Boxes([], {"a": ["cat"], "b": ["cat"]}))))
    before, replace = contents(tmp_path), Path.replace

    def refuse_b(path, target):
        if target.name == "b.xml":
            raise PermissionError(errno.EACCES, "Open in another program")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", refuse_b)
    with pytest.raises(PermissionError):
        export(collection, None, dict.fromkeys(collection.items, ("dog",)), in_place=True)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", ["../outside.jpg", "{}/outside.jpg", "a/../../outside.jpg"])
def test_no_path_in_a_tag_file_makes_an_export_write_outside_its_target(tmp_path, name):
    rows = f"file,tags\n{name.format(tmp_path)},../..\n"
    collection = read(put(tmp_path, {"in/t.csv": rows, "outside.jpg": 0}) / "in/t.csv")
    before = everything(tmp_path)
    with pytest.raises(RelookError, match="would lie outside"):
        export(collection, tmp_path / "out", format="keywords")
    export(collection, tmp_path / "out", format="folders")
    assert everything(tmp_path) == before | {
        tmp_path / "out/_._._/outside.jpg": before[tmp_path / "outside.jpg"]
    }


def test_a_list_that_data_yaml_names_outside_the_data_set_is_not_written(tmp_path):
    config = f"train: ../list.txt\nval: {tmp_path}/list.txt\nnames: [cat]\n"
    files = {
        "in/data.yaml": config,
        "in/images/a.jpg": 0,
        "in/labels/a.txt": "0 .5 .5 .1 .1",
        "list.txt": "/a\n",
    }
    export(read(put(tmp_path, files) / "in"), tmp_path / "deep/out")
    assert sorted(os.listdir(tmp_path / "deep")) == ["out"]  # noqa: PTH208
    assert (tmp_path / "list.txt").read_text() == "/a\n"


SAMPLES = [
    *(
        "coco/instances",
        "coco/labels",
        "coco/roboflow",
        "voc",
        "cvat",
        "imagefolder/flat",
        "imagefolder/split",
    ),
    *("yolo/darknet", "yolo/v8_detection", "yolo/v8_names_list", "yolo/v8_segmentation"),
    *(f"labelstudio/test_export_{name}" for name in ("coco", "csv", "json_min", "yolo")),
]


@pytest.mark.parametrize("sample", SAMPLES)
def test_other_tools_samples_come_back_byte_for_byte_and_take_a_fix(data, tmp_path, sample):
    shutil.copytree(
        data / "formats" / sample, tmp_path / "in", ignore=shutil.ignore_patterns("csv_test2.json")
    )
    collection = read(tmp_path / "in")
    assert collection.format == sample.partition("/")[0].replace("imagefolder", "folders")
    export(collection, tmp_path / "same")
    assert contents(tmp_path / "same") == contents(tmp_path / "in")
    export(collection, tmp_path / "out", {collection.items[-1]: ["zebra"]})
    assert list(tags(tmp_path / "out").values()) == [*map(list, collection.tags[:-1]), ["zebra"]]
