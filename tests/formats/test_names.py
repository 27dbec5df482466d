"""From the names in a tag file, or in a folder, to the right images."""

import os
import unicodedata

import pytest

from relook import RelookError
from tests.formats.helpers import contents, export, put, read, tags

COMPOSED, DECOMPOSED = (unicodedata.normalize(form, "café.jpg") for form in ("NFC", "NFD"))
NOT_UTF_8 = os.fsdecode(b"caf\xe9.jpg")


def found(folder, written, on_disk, **options):
    """The file on disk that each name in a table leads to."""
    put(folder, dict.fromkeys(on_disk, b"") | {"t.csv": "file,tags\n" + "".join(f"{n},x\n" for n in written)})
    collection = read(folder / "t.csv", need_images=True, **options)
    paths = map(collection.path, range(len(collection)))
    return [path.relative_to(folder).as_posix() if path.exists() else None for path in paths]


@pytest.mark.parametrize(
    ("written", "on_disk"),
    [
        (["a/1.jpg", "b/1.jpg"], None),
        (["1.jpg", "1.png"], None),
        (["a#1.jpg", "50%20.jpg", "why?.jpg", "[1].jpg", "A.JPG"], None),
        ([COMPOSED, DECOMPOSED], None),
        ([COMPOSED], [DECOMPOSED]),
        ([DECOMPOSED], [COMPOSED]),
        ([COMPOSED], [NOT_UTF_8]),
        (["caf%E9.jpg"], [NOT_UTF_8]),
        (["Dogs/rex.jpg"], ["dogs/rex.JPG"]),
        (["a\\1.jpg", "b\\1.jpg"], ["a/1.jpg", "b/1.jpg"]),
        (["C:\\Users\\me\\set\\a\\1.jpg", "C:\\Users\\me\\set\\b\\1.jpg"], ["a/1.jpg", "b/1.jpg"]),
        (["/home/me/set/a/1.jpg", "file:///home/me/set/b/1%20x.jpg"], ["a/1.jpg", "b/1 x.jpg"]),
        (["https://example.invalid/photos/1.jpg?size=big"], ["1.jpg"]),
        (["1", "2"], ["train/1.jpg", "train/2.png"]),
    ],
)
def test_a_name_leads_to_its_own_image(tmp_path, written, on_disk):
    assert found(tmp_path, written, on_disk or written) == (on_disk or written)


def test_a_name_that_could_mean_two_images_means_neither(tmp_path):
    assert found(tmp_path, ["1.jpg", "2.jpg"], ["a/1.jpg", "b/1.jpg", "a/2.jpg"]) == [None, "a/2.jpg"]


def test_a_missing_image_is_not_replaced_by_its_namesake(tmp_path):
    assert found(tmp_path, ["a/1.jpg", "b/1.jpg"], ["a/1.jpg"]) == ["a/1.jpg", None]
    assert found(tmp_path, ["/x/a/1.jpg", "/x/b/1.jpg"], ["a/1.jpg"]) == ["a/1.jpg", None]


@pytest.mark.parametrize("need_images", [True, False])
def test_paths_from_another_machine_give_relative_items_and_are_exported_as_they_were(tmp_path, need_images):
    rows = "file,tags\nD:\\set\\a\\1.jpg,cat\n"
    collection = read(put(tmp_path, {"t.csv": rows, "a/1.jpg": 0}) / "t.csv", need_images=need_images)
    export(collection, tmp_path / "o.csv", {"a/1.jpg": ["dog"]})
    assert (tmp_path / "o.csv").read_text() == rows.replace("cat", "dog")


def test_images_elsewhere_are_asked_for_and_then_found(tmp_path):
    put(tmp_path, {"tags/t.csv": "file,tags\n\nrex.jpg,dog\n", "photos/rex.jpg": 0})
    with pytest.raises(RelookError, match=r'row 3: no image at "rex\.jpg".*Pass --images'):
        read(tmp_path / "tags/t.csv", need_images=True)
    collection = read(tmp_path / "tags/t.csv", need_images=True, images=tmp_path / "photos")
    assert collection.path(0) == tmp_path / "photos/rex.jpg"


def test_system_litter_and_symlink_loops_are_no_images(tmp_path):
    litter = [".DS_Store", "cat/._1.jpg", "cat/Thumbs.db", "__MACOSX/cat/1.jpg", "cat/@eaDir/1.jpg/small.jpg"]
    put(tmp_path / "in", dict.fromkeys([*litter, "cat/1.JPG", "dog/1.JPG", "dog/1.png"], b""))
    for link, target in {"cat/up": "..", "cat/here": ".", "dog/out": tmp_path, "dog/knot": "knot"}.items():
        (tmp_path / "in" / link).symlink_to(target)
    assert tags(tmp_path / "in") == {"cat/1.JPG": ["cat"], "dog/1.JPG": ["dog"], "dog/1.png": ["dog"]}
    export(read(tmp_path / "in"), tmp_path / "out")
    assert sorted(contents(tmp_path / "out")) == ["cat/1.JPG", "dog/1.JPG", "dog/1.png"]


def test_a_name_that_is_not_utf_8_can_be_shown_and_keeps_its_bytes(tmp_path):
    collection = read(put(tmp_path / "in", {f"cat/{NOT_UTF_8}": b"1", "dog/2.jpg": b"2"}))
    assert (collection.items[0], collection.path(0).read_bytes()) == ("cat/caf%E9.jpg", b"1")
    export(collection, tmp_path / "out", {"cat/caf%E9.jpg": ["dog"]})
    assert contents(tmp_path / "out") == {f"dog/{NOT_UTF_8}": b"1", "dog/2.jpg": b"2"}
