import pytest

from relook import RelookError
from tests.formats.helpers import contents, export, put, read, tags


def named(folder, *names):
    """Files that hold their own first names, so that it shows where each one went."""
    return put(folder, {name: name for name in names})


@pytest.mark.parametrize(
    "classes",
    [
        {"cat/1.jpg": "cat"},
        {"train/cat/1.jpg": "cat", "val/cat/1.jpg": "cat", "test/2.jpg": None},
        {"data/Training/cat/1.jpg": "cat", "data/Validation/dog/1.jpg": "dog"},
        {"train/1.jpg": "train", "tram/1.jpg": "tram"},
        {"train/train/1.jpg": "train", "train/tram/1.jpg": "tram"},
        {"cat/images/1.jpg": "cat", "dog/2019/1.jpg": "dog", "loose.jpg": None},
    ],
)
def test_the_class_is_the_folder_below_any_split(tmp_path, classes):
    assert tags(named(tmp_path, *classes)) == {file: [tag] if tag else [] for file, tag in classes.items()}


def test_a_class_with_no_image_is_a_tag_and_keeps_its_folder(tmp_path):
    (named(tmp_path / "in", "cat/1.jpg", "dog/1.jpg") / "owl").mkdir()
    assert read(tmp_path / "in").declared_tags == ["owl"]
    export(read(tmp_path / "in"), tmp_path / "out")
    assert (tmp_path / "out/owl").is_dir()


def test_a_moved_image_takes_its_sidecar_and_never_replaces_its_namesake(tmp_path):
    collection = read(named(tmp_path / "in", "cat/1.jpg", "cat/1.jpg.xmp", "dog/1.JPG"))
    notes = export(collection, tmp_path / "out", {"cat/1.jpg": ["dog"]})
    moved = {"dog/1-2.jpg": b"cat/1.jpg", "dog/1-2.jpg.xmp": b"cat/1.jpg.xmp", "dog/1.JPG": b"dog/1.JPG"}
    assert contents(tmp_path / "out") == moved
    assert "cat/1.jpg is now dog/1-2.jpg" in notes[0]


def test_a_tag_that_is_a_path_names_one_folder_inside_the_export(tmp_path):
    collection = read(named(tmp_path / "in", "cat/1.jpg", "cat/2.jpg", "dog/3.jpg"))
    notes = export(collection, tmp_path / "out", {"cat/1.jpg": ["../../up"], "cat/2.jpg": [".."]})
    assert sorted(contents(tmp_path / "out")) == ["_._.._up/1.jpg", "__/2.jpg", "dog/3.jpg"]
    assert len(notes) == 2


def test_an_image_with_no_tag_or_several_is_kept_and_pointed_out(tmp_path):
    collection = read(named(tmp_path / "in", "cat/1.jpg", "dog/2.jpg"))
    notes = export(collection, tmp_path / "out", {"cat/1.jpg": [], "dog/2.jpg": ["cat", "dog"]}, link=True)
    assert sorted(contents(tmp_path / "out")) == ["1.jpg", "cat/2.jpg", "dog/2.jpg"]
    assert (tmp_path / "out/1.jpg").readlink() == tmp_path / "in/cat/1.jpg"
    assert ("no tag" in notes[0], "several tags" in notes[1]) == (True, True)


def test_in_place_an_excluded_image_is_kept_in_the_backup(tmp_path):
    export(
        read(named(tmp_path, "cat/1.jpg", "cat/2.jpg", "dog/3.jpg")), excluded=["cat/2.jpg"], in_place=True
    )
    assert sorted(contents(tmp_path)) == ["cat/1.jpg", "dog/3.jpg"]
    assert contents(next(tmp_path.glob(".relook-backup-*"))) == {"cat/2.jpg": b"cat/2.jpg"}


def test_a_table_becomes_class_folders_with_its_splits_and_with_images_only(tmp_path):
    rows = "file,label\ntrain/1,cat\ntest/1,dog\ntest/notes.txt,dog\ntest/gone.jpg,dog\n"
    source = put(tmp_path / "in", {"t.csv": rows, "train/1.png": 1, "test/1.png": 2}) / "t.csv"
    notes = export(read(source), tmp_path / "out", format="folders")
    assert sorted(contents(tmp_path / "out")) == ["test/dog/1.png", "train/cat/1.png"]
    assert "2 files" in notes[0]
    put(tmp_path / "in", {"t.csv": "file,label\nnotes.txt,dog\ntest/1.png,dog\n", "notes.txt": "private"})
    export(read(source), tmp_path / "again", format="folders")
    assert sorted(contents(tmp_path / "again")) == ["test/dog/1.png"]


def test_a_folder_that_could_be_two_things_says_which_and_how_to_choose(tmp_path, caplog):
    put(named(tmp_path, "cat/1.jpg", "dog/2.jpg"), {"tags.csv": "file,tags\ncat/1.jpg,owl\n"})
    assert tags(tmp_path) == {"cat/1.jpg": ["owl"]}
    assert "read from tags.csv. To use the names of its folders, pass --format folders" in caplog.text
    assert tags(tmp_path, format="folders") == {"cat/1.jpg": ["cat"], "dog/2.jpg": ["dog"]}
    put(tmp_path, {"coco.json": {"images": [{"id": 1, "file_name": "cat/1.jpg"}]}})
    with pytest.raises(RelookError, match=r"2 ways.*coco\.json \(coco\), .*tags\.csv \(table\)"):
        read(tmp_path)
    assert read(tmp_path, format="COCO").format == "coco"
