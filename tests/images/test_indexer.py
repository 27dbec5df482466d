from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from relook.core.collection import Box, Collection
from relook.images import content, work
from relook.images.indexer import Indexer
from relook.images.settings import IndexSettings
from tests.images.samples import digits

PIXELS = IndexSettings("pixels", None)


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("RELOOK_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("OMP_NUM_THREADS", "2")


def watch(monkeypatch, module, name):
    """The first argument of each call to a function, from now on."""
    calls, function = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *given: calls.append(given[0]) or function(*given))
    return calls


def indexed(collection):
    indexer = Indexer(collection, PIXELS)
    indexer.first_pass()
    return indexer


def looks(indexer):
    return indexer.evidence([]).looks.values


def test_a_digits_nearest_neighbour_is_nearly_always_the_same_digit(tmp_path):
    collection = digits(tmp_path, 300)
    vectors = looks(indexed(collection)).astype(float)
    distances = np.linalg.norm(vectors[:, None] - vectors, axis=2) + np.diag([np.inf] * 300)
    tags = np.ravel(collection.tags)
    assert np.mean(tags[distances.argmin(axis=1)] == tags) > 0.95


def test_reopening_reads_no_file(tmp_path, monkeypatch):
    collection = digits(tmp_path)
    collection.path(9).write_bytes(collection.path(2).read_bytes())
    before = looks(indexed(collection))
    hashed, decoded = watch(monkeypatch, content, "_hash"), watch(monkeypatch, work, "decode_boxes")
    again = Indexer(collection, PIXELS)
    again.load()
    assert again.first_complete
    again.first_pass()
    assert hashed == decoded == []
    np.testing.assert_array_equal(looks(again), before)


def test_moved_files_keep_their_vectors_and_only_a_changed_one_is_encoded(tmp_path, monkeypatch):
    collection = digits(tmp_path / "old")
    before = looks(indexed(collection))
    moved = replace(collection, root=collection.root.rename(tmp_path / "new"))
    Image.open(moved.path(5)).save(moved.path(3), compress_level=0)
    decoded = watch(monkeypatch, work, "decode_boxes")
    after = looks(indexed(moved))
    assert decoded == [moved.path(3)]
    np.testing.assert_array_equal(after, before[[0, 1, 2, 5, *range(4, 40)]])


def test_an_interrupted_pass_goes_on_where_it_was(tmp_path, monkeypatch):
    collection = digits(tmp_path, 200)

    def interrupt(step, done, total):
        if done:
            raise KeyboardInterrupt

    first = Indexer(collection, PIXELS)
    with pytest.raises(KeyboardInterrupt):
        first.first_pass(interrupt)
    assert 0 < first.first_done < 200 and first.evidence([]).looks.ready.sum() == first.first_done

    decoded, reports = watch(monkeypatch, work, "decode_boxes"), []
    Indexer(collection, PIXELS).first_pass(lambda step, done, total: reports.append((done, total)))
    assert len(decoded) == 200 - first.first_done
    assert (reports[0], reports[-1]) == ((first.first_done, 200), (200, 200))


def test_unreadable_images_are_listed_and_the_rest_are_done(tmp_path):
    collection = digits(tmp_path, 6)
    collection.path(1).unlink()
    collection.path(2).write_bytes(b"")
    collection.path(4).write_bytes(collection.path(4).read_bytes()[:80])
    indexer = indexed(collection)
    assert indexer.first_complete
    assert indexer.evidence([]).looks.ready.tolist() == [True, False, False, True, False, True]
    assert [f"{item}.png" in reason for item, reason in sorted(indexer.unreadable.items())] == [True] * 3


def test_each_box_has_its_own_vector_from_one_decode(tmp_path, monkeypatch):
    image = Image.new("RGB", (400, 100), "red")
    image.paste("blue", (200, 0, 400, 100))
    image.save(tmp_path / "a.png")
    boxes = [Box(20, 20, 50, 50), Box(300, 20, 50, 50), Box(100, 20, 50, 50), None]
    collection = Collection(tmp_path, list("wxyz"), ["a.png"] * 4, [()] * 4, boxes)
    decoded = watch(monkeypatch, work, "decode_boxes")
    red, blue, red_too, whole = first = looks(indexed(collection))
    assert (red == red_too).all() and (red != blue).any() and (red != whole).any()
    np.testing.assert_array_equal(looks(indexed(collection)), first)
    assert len(decoded) == 1


def test_a_file_rewritten_during_the_pass_does_not_poison_the_cache(tmp_path, monkeypatch):
    collection, decode = digits(tmp_path, 2), work.decode_boxes
    zero, one = (collection.path(item).read_bytes() for item in (0, 1))
    with monkeypatch.context() as patch:
        patch.setattr(work, "decode_boxes", lambda path, *rest: path.write_bytes(one) and decode(path, *rest))
        indexed(collection)
    collection.path(0).write_bytes(zero)
    vectors = looks(indexed(collection))
    assert (vectors[0] != vectors[1]).any()


def test_a_damaged_cache_costs_only_time(tmp_path):
    collection = digits(tmp_path)
    before = looks(indexed(collection))
    files = list((tmp_path / "cache").rglob("*.sqlite"))
    for file in files:
        file.write_bytes(b"junk" * 999)
    assert files
    np.testing.assert_array_equal(looks(indexed(collection)), before)


def test_picsoms_descriptors_come_through_the_cache_too(tmp_path, monkeypatch):
    collection = digits(tmp_path, 3)
    Indexer(collection, PIXELS).describe()
    decoded, again = watch(monkeypatch, work, "decode_boxes"), Indexer(collection, PIXELS)
    again.describe()
    descriptors = again.evidence([]).descriptors
    assert (len(descriptors), descriptors["edge_histogram"].values.shape, decoded) == (11, (3, 80), [])


def test_an_empty_collection_needs_no_model(tmp_path):
    indexer = Indexer(Collection(tmp_path, [], [], []), IndexSettings("./nowhere", "./nowhere"))
    indexer.first_pass()
    indexer.second_pass([])
    assert indexer.first_complete and indexer.evidence([]).looks is None
