"""Collections through the commands, from one review to the next."""

import csv
import io
import json
import os
import shutil
import time

import numpy as np
import pytest

import relook
from relook import RelookError
from relook.cli.app import app
from tests.formats.helpers import contents, put, read, tags
from tests.formats.test_round_trip import sidecar
from tests.formats.writers import BOX_FORMATS, Boxes, box_files, coco
from tests.samples import draw, open_pictures

PETS = Boxes(["cat", "dog"], {"a": ["cat", "dog"], "b": ["dog"]})
CLASSES = {"cat/a.png": 0, "cat/b.png": 1, "dog/a.png": 2}


@pytest.fixture
def run(capsys):
    """Runs a command in this process, and gives its standard output."""

    def run(*arguments):
        app([*map(str, arguments), "--encoder", "pixels", "--text-encoder", "none"], standalone_mode=False)
        return capsys.readouterr().out

    return run


def fix(source, index, new, **options):
    with open_pictures(source, **options) as project:
        project.revise(project.collection.items[index], new and [new], excluded=not new, reviewer="first")


def now(source):
    with open_pictures(source) as project:
        return [tag for own in project.tags().values() for tag in own]


def conflicts(run, source):
    return [(one["source"], one["tags"]) for one in json.loads(run("status", source, "--json"))["conflicts"]]


@pytest.mark.parametrize("saved", [True, False], ids=["file", "array"])
def test_a_project_reviewed_with_features_needs_neither_them_nor_images_again(run, tmp_path, saved):
    source = put(tmp_path, {"t.csv": "file,tags\nC:\\set\\a.jpg,cat\nb.jpg,dog\nc.jpg,dog\n"}) / "t.csv"
    np.save(tmp_path / "f.npy", np.eye(3))
    fix(source, 0, "owl", features=tmp_path / "f.npy" if saved else np.eye(3))
    run("rename", source, "--from", "dog", "--to", "hound")
    status = json.loads(run("status", source, "--json"))
    assert (status["errors_fixed"], status["errors_left"] is not None) == (1, saved)
    run("export", source, "--to", tmp_path / "o.csv")
    assert (tmp_path / "o.csv").read_text() == source.read_text().replace("cat", "owl").replace(
        "dog", "hound"
    )
    with relook.open(source) as project:
        assert project.tags()["C:/set/a.jpg"] == ["owl"]


def test_an_exclusion_made_with_features_holds_without_them(run, tmp_path):
    source = put(tmp_path, {"t.csv": "file,tags\n/old/a.png,cat\n/old/b.png,dog\n", "a.png": 0, "b.png": 1})
    fix(source / "t.csv", 0, None, features=np.eye(2))
    run("export", source / "t.csv", "--to", tmp_path / "o.csv")
    assert (tmp_path / "o.csv").read_text() == "file,tags\n/old/b.png,dog\n"


def test_decisions_are_exported_to_the_column_they_were_made_on_also_after_a_move(run, tmp_path):
    source = put(tmp_path / "old", {"t.csv": "file,label,guess\na.png,cat,dog\n", "a.png": 0}) / "t.csv"
    run("status", source, "--tags-column", "guess")
    assert now(source) == ["cat"]
    fix(source, 0, "owl", tags_column="guess")
    (tmp_path / "old").rename(tmp_path / "new")
    run("export", tmp_path / "new/t.csv", "--to", tmp_path / "o.csv")
    assert (tmp_path / "o.csv").read_text() == "file,label,guess\na.png,cat,owl\n"


def test_a_review_of_images_that_are_not_there_says_where_to_point(run, tmp_path):
    with pytest.raises(RelookError, match="Pass --images"):
        run("suspects", put(tmp_path, {"t.csv": "file,tags\na.png,cat\n"}) / "t.csv")


def test_changes_lists_just_what_changed_with_who_and_when(run, tmp_path):
    fix(put(tmp_path, box_files(coco, PETS)), 1, "owl")
    (row,) = csv.DictReader(io.StringIO(run("export", tmp_path, "--changes")))
    assert np.datetime64(row.pop("time")[:19]) > np.datetime64("2020")
    assert list(row.values()) == ["val/a.jpg", "val/a.jpg#2,2,8,9", "dog", "owl", "", "first"]


@pytest.mark.parametrize("count", [1, 2, 9])
@pytest.mark.parametrize("names", [["cat"], ["1", "2"]])
def test_a_tiny_collection_is_reviewed_to_its_end(run, tmp_path, count, names):
    given = {f"{n}.png": names[n % len(names)] for n in range(count)}
    rows = "file,tags\ngone.png,ghost\n" + "".join(f"{file},{tag}\n" for file, tag in given.items())
    source = put(tmp_path, {"t.csv": rows} | {file: seed for seed, file in enumerate(given)}) / "t.csv"
    assert len(run("suspects", source).splitlines()) > count
    with open_pictures(source, vocabulary=["unused"]) as project:
        review, seen = project.review(), set()
        while page := review.next_page():
            seen |= {card.file for card in page.cards}
            review.submit(page, {})
    assert seen == given.keys()
    run("export", source, "--to", tmp_path / "o.csv")
    assert (tmp_path / "o.csv").read_text() == rows


def test_tags_that_differ_in_case_or_spacing_are_offered_for_one_undoable_merge(run, tmp_path):
    put(tmp_path / "in", {"sea lion/1.png": 1, "sea lion/2.png": 2, "Sea_Lion/3.png": 3, "sealion/4.png": 4})
    assert "'sea lion', 'Sea_Lion', 'sealion'. `relook rename`" in run("status", tmp_path / "in")
    run("rename", tmp_path / "in", "--from", "Sea_Lion", "--from", "sealion", "--to", "sea lion")
    run("export", tmp_path / "in", "--to", tmp_path / "out")
    assert sorted(contents(tmp_path / "out")) == [f"sea lion/{n}.png" for n in (1, 2, 3, 4)]
    with open_pictures(tmp_path / "in") as project:
        project.review().undo()
        assert project.tags() == tags(tmp_path / "in")


def test_a_read_only_folder_is_left_alone_and_its_decisions_are_kept(run, tmp_path, monkeypatch):
    for variable in ("XDG_DATA_HOME", "HOME"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    (source := put(tmp_path / "in", CLASSES)).chmod(0o555)
    fix(source, 1, "dog")
    run("export", source, "--to", tmp_path / "out")
    assert sorted(contents(tmp_path / "out")) == ["cat/a.png", "dog/a.png", "dog/b.png"]
    assert sorted(path.name for path in source.iterdir()) == ["cat", "dog"]
    source.chmod(0o755)


def rewrite(folder, writer, boxes, seeds):
    """The data set as a tool would export it again. `seeds` says which picture each image is."""
    for name in contents(folder):
        (folder / name).unlink()
    files, images = writer(boxes)
    put(
        folder, files | {f"{images}/{stem}.jpg": seed for stem, seed in zip(boxes.images, seeds, strict=True)}
    )


@pytest.mark.parametrize("writer", BOX_FORMATS)
def test_a_fix_to_a_box_outlives_changes_made_outside(run, tmp_path, writer):
    fix(put(tmp_path, box_files(writer, PETS)), 1, "owl")
    classes = ["emu", "dog", "cat"]

    # The image is renamed, its first box goes, another image comes, and all ids and class numbers change.
    rewrite(tmp_path, writer, Boxes(classes, {"a": ["cat", "dog"], "z": [None, "dog"]}), seeds=[7, 0])
    assert (now(tmp_path), conflicts(run, tmp_path)) == (["cat", "dog", "owl"], [])

    rewrite(tmp_path, writer, Boxes(classes, {"z": [None, "emu"]}), seeds=[0])
    assert conflicts(run, tmp_path) == [(["emu"], ["owl"])]

    rewrite(tmp_path, writer, Boxes(classes, {"b": ["dog"]}), seeds=[1])
    assert (now(tmp_path), json.loads(run("status", tmp_path, "--json"))["absent"]) == (["dog"], 1)

    rewrite(tmp_path, writer, PETS, seeds=[8, 1])
    assert conflicts(run, tmp_path) == [(["dog"], ["owl"])]


@pytest.mark.parametrize("writer", BOX_FORMATS)
def test_a_box_that_was_nudged_keeps_its_fix(tmp_path, writer):
    fix(put(tmp_path, box_files(writer, Boxes(["cat"], {"a": [None] * 6 + ["cat"]}))), 0, "owl")
    nudges = {
        b"[7, 2.5": b"[6, 2.5",
        b"<xmin>7": b"<xmin>6",
        b" 0.70 ": b" 0.71 ",
        b'"7.00': b'"6',
        b'"x": 7': b'"x": 6',
    }
    before = read(tmp_path).items
    for old, new in nudges.items():
        put(
            tmp_path,
            {name: data.replace(old, new) for name, data in contents(tmp_path).items() if old in data},
        )
    assert read(tmp_path).items != before
    assert now(tmp_path) == ["owl"]


def test_excluding_a_doubled_box_never_takes_the_one_that_stays(run, tmp_path):
    fix(put(tmp_path, box_files(coco, Boxes(["cat", "dog"], {"a": ["cat", "cat"]}))), 0, None)
    for _ in range(2):
        run("export", tmp_path, "--in-place")
    assert read(tmp_path).items == ["val/a.jpg#2,2,8,9"]


@pytest.mark.parametrize("writer", BOX_FORMATS)
def test_after_an_export_in_place_boxes_have_no_conflict_and_a_second_changes_nothing(run, tmp_path, writer):
    fix(put(tmp_path, box_files(writer, PETS)), 1, "owl")
    fix(tmp_path, 0, None)
    run("export", tmp_path, "--in-place")
    exported = contents(tmp_path)
    assert (read(tmp_path).tags, conflicts(run, tmp_path)) == ([("owl",), ("dog",)], [])
    run("export", tmp_path, "--in-place")
    assert contents(tmp_path) == exported


def test_a_fix_follows_an_image_among_class_folders(run, tmp_path):
    fix(put(tmp_path, CLASSES), 0, "dog")
    run("export", tmp_path, "--in-place")
    assert (list(tags(tmp_path)), conflicts(run, tmp_path)) == (["cat/b.png", "dog/a-2.png", "dog/a.png"], [])
    assert "dog/a-2.png,cat,dog" in run("export", tmp_path, "--changes")

    (tmp_path / "owl").mkdir()
    shutil.move(tmp_path / "dog/a-2.png", tmp_path / "owl/c.png")
    draw(tmp_path / "cat/a.png", 50)
    assert (now(tmp_path), conflicts(run, tmp_path)) == (["cat", "cat", "dog", "dog"], [(["owl"], ["dog"])])


def test_class_folders_must_be_opened_again_after_their_images_moved(tmp_path):
    with open_pictures(put(tmp_path, CLASSES)) as project:
        project.revise("cat/b.png", ["dog"])
        project.export(in_place=True)
        project.revise("cat/b.png", ["owl"])
        with pytest.raises(RelookError, match="Open the collection again"):
            project.export(in_place=True)
    assert sorted(contents(tmp_path)) == ["cat/a.png", "dog/a.png", "dog/b.png"]


def test_in_place_never_writes_over_tags_that_changed_since_they_were_read(tmp_path):
    rows = "file,tags\na.png,cat\nb.png,cat\n"
    with open_pictures(put(tmp_path, {"t.csv": rows, "a.png": 0, "b.png": 1}) / "t.csv") as project:
        for tag in ("dog", "owl"):
            project.revise("a.png", [tag])
            project.export(in_place=True)
        assert tags(tmp_path / "t.csv") == {"a.png": ["owl"], "b.png": ["cat"]}
        put(tmp_path, {"t.csv": rows + "c.png,emu\n"})
        os.utime(tmp_path / "t.csv", ns=(time.time_ns(),) * 2)  # The disk's own clock lags by a tick.
        with pytest.raises(RelookError, match="Open the collection again"):
            project.export(in_place=True)
    assert "emu" in (tmp_path / "t.csv").read_text()


def test_a_keyword_added_in_a_photo_manager_joins_the_fix(run, tmp_path):
    with open_pictures(put(tmp_path, {"a.png": 0, "a.xmp": sidecar(["cat", "sofa"])})) as project:
        project.revise("a.png", ["dog", "sofa"])
    put(tmp_path, {"a.xmp": sidecar(["cat", "sofa", "lamp"])})
    run("export", tmp_path, "--in-place")
    assert tags(tmp_path) == {"a.png": ["sofa", "lamp", "dog"]}


def test_an_export_names_fixes_whose_images_have_left(tmp_path):
    fix(put(tmp_path / "in", CLASSES), 1, "dog")
    (tmp_path / "in/cat/b.png").unlink()
    with open_pictures(tmp_path / "in") as project:
        assert "cat/b.png" in project.export(tmp_path / "out")[0]
