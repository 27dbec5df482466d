"""Photo keywords. exiftool writes what is read here, and reads what is written."""

import json
import shutil
import subprocess

import pytest
from PIL import Image

from tests.formats.helpers import contents, export, put, read, tags
from tests.formats.test_round_trip import sidecar

pytestmark = pytest.mark.skipif(not shutil.which("exiftool"), reason="exiftool is not installed")

MANAGERS = {
    "Lightroom": (
        "a.xmp",
        ["-XMP-dc:Subject=" + word for word in ("Animals", "cat", "2019")]
        + ["-XMP-lr:HierarchicalSubject=" + word for word in ("Animals|cat", "2019")],
        {"Subject": ["Animals", 2019, "dog"], "HierarchicalSubject": [2019, "Animals|dog"]},
    ),
    "digiKam": (
        "a.jpg.xmp",
        ["-XMP-dc:Subject=cat", "-XMP-dc:Subject=2019"]
        + [
            f"-{field}={word}" for field in ("TagsList", "LastKeywordXMP") for word in ("Animals/cat", "2019")
        ],
        {
            "Subject": [2019, "dog"],
            "TagsList": [2019, "Animals/dog"],
            "LastKeywordXMP": [2019, "Animals/dog"],
            "HierarchicalSubject": ["Animals|dog", 2019],
        },
    ),
    "Immich": (
        "a.jpg.xmp",
        ["-TagsList=Animals/cat", "-TagsList=2019"],
        {"Subject": "dog", "TagsList": [2019, "Animals/dog"], "HierarchicalSubject": ["Animals|dog", 2019]},
    ),
    "darktable": (
        "a.jpg.xmp",
        ["-XMP-dc:Subject=" + word for word in ("Animals", "cat", "2019", "darktable", "exported")]
        + ["-XMP-lr:HierarchicalSubject=" + word for word in ("Animals|cat", "2019", "darktable|exported")],
        {
            "Subject": ["Animals", 2019, "darktable", "exported", "dog"],
            "HierarchicalSubject": [2019, "darktable|exported", "Animals|dog"],
        },
    ),
}


def exiftool(*arguments):
    return subprocess.run(["exiftool", *arguments], capture_output=True, check=True, timeout=120).stdout


def fields(path):
    found = json.loads(exiftool("-json", "-XMP:all", path))[0]
    return {name: value for name, value in found.items() if name not in ("SourceFile", "XMPToolkit")}


@pytest.mark.parametrize("manager", MANAGERS)
def test_a_fix_reaches_every_keyword_field_of_a_sidecar_and_no_other(tmp_path, manager):
    name, written, expected = MANAGERS[manager]
    exiftool(*written, "-Rating=4", "-Title=Möwe & Co", put(tmp_path / "in", {"a.jpg": 0}) / name)
    assert tags(tmp_path / "in") == {"a.jpg": ["Animals|cat", "2019"]}
    export(read(tmp_path / "in"), tmp_path / "out", {"a.jpg": ["Animals|dog", "2019"]})
    assert fields(tmp_path / "out" / name) == expected | {"Rating": 4, "Title": "Möwe & Co"}


def test_embedded_keywords_are_read_from_each_kind_of_photo(tmp_path):
    kinds = {
        "XMP-dc:Subject": ["x.jpg", "x.png", "x.tif", "x.webp", "x.avif"],
        "IPTC:Keywords": ["i.jpg", "i.tif"],
    }
    for field, names in kinds.items():
        for name in names:
            Image.new("RGB", (16, 16)).save(tmp_path / name)
        exiftool(
            f"-{field}=Möwe", f"-{field}=007", "-overwrite_original", *(tmp_path / name for name in names)
        )
    assert tags(tmp_path) == {name: ["Möwe", "007"] for names in kinds.values() for name in names}


def test_in_place_a_fix_to_embedded_keywords_goes_in_a_sidecar_that_immich_can_read(tmp_path):
    for name in ("a.jpg", "b.jpg"):
        Image.new("RGB", (16, 16)).save(tmp_path / name)
    exiftool("-Subject=cat", "-Subject=sofa", "-Rating=5", "-overwrite_original", tmp_path)
    photos = contents(tmp_path)
    export(read(tmp_path), None, {"a.jpg": ["sofa", "dog"]}, in_place=True)
    assert {name: data for name, data in contents(tmp_path).items() if name != "a.jpg.xmp"} == photos
    keywords = dict.fromkeys(["Subject", "HierarchicalSubject"], ["sofa", "dog"])  # noqa: RUF024
    assert fields(tmp_path / "a.jpg.xmp") == keywords | {"Rating": 5}
    export(read(tmp_path), None, {"b.jpg": []}, in_place=True)
    assert tags(tmp_path) == {"a.jpg": ["sofa", "dog"], "b.jpg": []}


def test_a_raw_file_and_its_jpeg_stop_sharing_a_sidecar_once_their_tags_differ(tmp_path):
    put(tmp_path, {"a.NEF": b"", "a.JPG": 0, "a.XMP": sidecar(["cat"])})
    assert tags(tmp_path) == {"a.JPG": ["cat"], "a.NEF": ["cat"]}
    export(read(tmp_path), None, {"a.NEF": ["dog"]}, in_place=True)
    assert tags(tmp_path) == {"a.JPG": ["cat"], "a.NEF": ["dog"]}


def test_sidecars_of_videos_and_second_edits_are_no_photos_but_are_exported(tmp_path):
    sidecars = dict.fromkeys(["a.jpg.xmp", "a_01.jpg.xmp", "clip.xmp", "gone.jpg.xmp"], sidecar(["cat"]))
    assert list(tags(put(tmp_path / "in", sidecars | {"a.jpg": 0, "clip.mp4": b""}))) == ["a.jpg", "gone.jpg"]
    export(read(tmp_path / "in"), tmp_path / "out")
    assert contents(tmp_path / "out").keys() == sidecars.keys()


def test_a_broken_sidecar_is_named_and_stops_nothing(tmp_path, caplog):
    put(tmp_path, {"a.jpg": 0, "a.xmp": "<x:xmpmeta", "b.jpg": 1, "b.xmp": sidecar(["cat"])})
    assert tags(tmp_path) == {"a.jpg": [], "b.jpg": ["cat"]}
    assert "a.xmp, line 1: not valid XML" in caplog.text


@pytest.mark.parametrize(
    ("others", "chosen", "other"), [(1, "keywords", "folders"), (5, "folders", "keywords")]
)
def test_folders_of_photos_with_keywords_say_which_is_read(tmp_path, caplog, others, chosen, other):
    put(tmp_path, {f"2019/{n}.jpg": n for n in range(others)})
    Image.new("RGB", (8, 8)).save(tmp_path / "2019/a.jpg", xmp=sidecar(["cat"]).encode())
    assert read(tmp_path).format == chosen
    assert f"pass --format {other}" in caplog.text


def test_a_table_becomes_sidecars(tmp_path):
    source = (
        put(tmp_path / "in", {"t.csv": "file,tags\nsub/a.jpg,cat;Places|Kiel\n", "sub/a.jpg": 0}) / "t.csv"
    )
    export(read(source), tmp_path / "out", format="xmp")
    expected = {"Subject": ["cat", "Kiel"], "HierarchicalSubject": ["cat", "Places|Kiel"]}
    assert fields(tmp_path / "out/sub/a.jpg.xmp") == expected


def test_real_photos_and_sidecars_keep_every_other_field(data, tmp_path):
    collection = read(data / "formats/keywords")
    fixes = {
        item: [*own[1:], "Relook|Möwe"] for item, own in zip(collection.items, collection.tags, strict=True)
    }
    export(collection, tmp_path, fixes)
    assert {item: set(own) for item, own in tags(tmp_path).items()} == {
        i: set(own) for i, own in fixes.items()
    }

    def others(folder):
        keywords = [
            "Subject",
            "HierarchicalSubject",
            "TagsList",
            "LastKeywordXMP",
            "CatalogSets",
            "Categories",
        ]
        found = json.loads(exiftool("-json", "-struct", "-XMP:all", *(f"--{k}" for k in keywords), folder))
        return {one.pop("SourceFile").rpartition("/")[2]: one for one in found}

    before = others(data / "formats/keywords")
    for name, after in others(tmp_path).items():
        old = before[name if name in before else name.removesuffix(".xmp")]
        assert old.items() <= after.items(), name
