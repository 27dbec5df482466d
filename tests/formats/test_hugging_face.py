"""Parquet files as Hugging Face's `datasets` writes and reads them, with the images inside."""

import pytest
from datasets import ClassLabel, Dataset, Features, Image, List

from tests.formats.helpers import export, put, read, tags

PETS = ClassLabel(names=["cat", "dog", "emu"])


def write(folder, name, feature, labels, first_seed=0):
    """As on the Hub, where every split may have an image called 0.png."""
    drawn = [put(folder.parent, {"0.png": first_seed + n}).joinpath("0.png").read_bytes() for n in range(3)]
    rows = {"image": [{"bytes": data, "path": "0.png"} for data in drawn], "label": labels}
    folder.mkdir(exist_ok=True)
    Dataset.from_dict(rows, Features({"image": Image(), "label": feature})).to_parquet(folder / name)
    return drawn


@pytest.mark.parametrize(
    ("feature", "labels", "expected"), [(PETS, [0, 1, -1], [3, -1]), (List(PETS), [[0], [1], []], [[3], []])]
)
def test_class_numbers_are_shown_by_name_and_a_new_class_goes_last(tmp_path, feature, labels, expected):
    drawn = write(tmp_path / "in", "a.parquet", feature, labels)
    collection = read(tmp_path / "in/a.parquet", need_images=True)
    assert (collection.tags, collection.declared_tags) == ([("cat",), ("dog",), ()], PETS.names)
    assert [collection.path(n).read_bytes() for n in range(3)] == drawn
    export(collection, tmp_path / "o.parquet", {collection.items[0]: ["owl"]}, collection.items[1:2])
    back = Dataset.from_parquet(str(tmp_path / "o.parquet"), cache_dir=tmp_path / "cache")
    assert (list(back["label"]), back[0]["image"].size) == (expected, (24, 24))
    assert getattr(back.features["label"], "feature", back.features["label"]).names == [*PETS.names, "owl"]


def test_the_splits_of_a_downloaded_data_set_are_one_collection_and_agree_on_a_new_class(tmp_path):
    (tmp_path / "in").mkdir()
    for seed, split in enumerate(("test", "train")):
        write(tmp_path / "in/data", f"{split}-00000-of-00001.parquet", PETS, [0, 1, 2], 10 * seed)
    collection = read(tmp_path / "in")
    export(collection, tmp_path / "out", {collection.items[4]: ["owl"]})
    assert list(tags(tmp_path / "out").values()) == [["cat"], ["dog"], ["emu"], ["cat"], ["owl"], ["emu"]]
    assert read(tmp_path / "out/data/test-00000-of-00001.parquet").declared_tags == [*PETS.names, "owl"]
    assert [collection.path(n).is_file() for n in range(6)] == [True] * 6
