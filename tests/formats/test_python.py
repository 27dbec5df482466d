"""Collections from Python, and a classifier's probabilities."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import relook
from relook import RelookError, formats
from relook.review.supplied import read_vectors
from tests.formats.helpers import put, read


def corrected(source, fixes, excluded=(), **options):
    with relook.open(source, ":memory:", need_images=False, **options) as project:
        for item, tags in fixes.items():
            project.revise(item, tags)
        for item in excluded:
            project.revise(item, excluded=True)
        return project.to_python()


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("old", "fix", "new"),
    [
        (["cat", "01", None], ["02"], ["cat", "02"]),
        (pd.Categorical(["cat", "dog", "cat"]), ["owl"], pd.Categorical(["cat", "owl"])),
        (np.array([3, 4, 5], np.int16), ["7"], np.array([3, 7], np.int16)),
        (pd.array([3, 4, None], "Int64"), ["7"], pd.array([3, 7], "Int64")),
        ([["cat"], np.array(["dog"]), []], ["dog", "owl"], [["cat"], ["dog", "owl"]]),
    ],
)
def test_a_data_frame_comes_back_with_its_index_types_and_other_columns(old, fix, new):
    files, taken = [Path("a.jpg"), Path("b.jpg"), Path("c.jpg")], pd.date_range("2024-01-01", periods=3)
    frame = pd.DataFrame({"path": files, "label": old, "taken": taken, 7: [0.5, np.nan, 2]}, index=[9, 4, 4])
    untouched = frame.copy()
    pd.testing.assert_frame_equal(corrected(frame, {}), untouched)
    expected = frame.iloc[:2].assign(label=new)
    pd.testing.assert_frame_equal(corrected(frame, {"b.jpg": fix}, ["c.jpg"]), expected)
    pd.testing.assert_frame_equal(frame, untouched)


def test_a_data_frame_may_have_the_files_as_its_index():
    frame = pd.DataFrame({"cat": [True, False], "dog": [False, True]}, index=["a.jpg", "b.jpg"])
    expected = frame.assign(dog=False, owl=[False, True])
    pd.testing.assert_frame_equal(corrected(frame, {"b.jpg": ["owl"]}), expected)


@pytest.mark.parametrize(
    ("source", "options", "expected"),
    [
        ({"a.jpg": "x;y", "b.jpg": []}, {}, {"a.jpg": ["x;y"], "b.jpg": ["owl"]}),
        ([("a.jpg", ["cat"]), ("b.jpg", "dog")], {}, [("a.jpg", ["cat"]), ("b.jpg", ["owl"])]),
        (["a.jpg", "b.jpg"], {"tags": ["cat", None]}, [("a.jpg", ["cat"]), ("b.jpg", ["owl"])]),
        (pd.Series(["a.jpg", "b.jpg"]), {"tags": np.array([1, 2])}, [("a.jpg", [1]), ("b.jpg", ["owl"])]),
        ([{"file": "b.jpg", "label": "dog", "id": 5}], {}, [{"file": "b.jpg", "label": "owl", "id": 5}]),
    ],
)
def test_plain_lists_come_back_in_their_shape(source, options, expected):
    assert corrected(source, {"b.jpg": ["owl"]}, **options) == expected


@pytest.mark.parametrize(
    ("source", "options"),
    [([], {}), (["a.jpg"], {"tags": []}), ([("a.jpg", "b", "c")], {}), (7, {}), (None, {})],
)
def test_data_of_another_shape_gets_an_explanation(source, options):
    with pytest.raises(RelookError):
        corrected(source, {}, **options)


def probabilities(folder, given, labels=("dog", "cat")):
    collection = read(put(folder, {"t.csv": "file,label\na.jpg,{}\nb.jpg,{}\n".format(*labels)}) / "t.csv")
    return formats.read_probabilities(given, collection, labels).round(2).tolist()


def test_an_arrays_columns_are_the_sorted_tags_as_in_scikit_learn(tmp_path):
    np.save(tmp_path / "p.npy", values := np.array([[0.25, 0.75], [1, 0]]))
    assert probabilities(tmp_path, tmp_path / "p.npy") == [[0.75, 0.25], [0, 1]]
    assert probabilities(tmp_path, values, labels=("10", "9")) == [[0.75, 0.25], [0, 1]]
    assert probabilities(tmp_path, [[0, 0.5, 0.25], [1, 0, 0]], labels=("2", "0")) == [[0.25, 0], [0, 1]]


def test_where_a_table_repeats_a_file_arrays_may_follow_its_rows_or_its_images(tmp_path):
    collection = read(put(tmp_path, {"t.csv": "file,tag\na.jpg,x\na.jpg,y\n,x\nb.jpg,y\n"}) / "t.csv")
    for rows in ([[1, 0], [0, 1]], [[1, 0], [1, 1], [1, 1], [0, 1]]):
        assert formats.read_probabilities(rows, collection, ["x", "y"]).tolist() == [[1, 0], [0, 1]]
        assert read_vectors(np.tile(rows, 2), collection).values.tolist() == [[1, 0, 1, 0], [0, 1, 0, 1]]


def test_a_tables_rows_and_columns_are_matched_by_name(tmp_path):
    put(tmp_path, {"p.csv": "Model 3\nimage;p_cat;Dog\nb.jpg;1;0\n.\\a.jpg;0,25;0,75\n"})
    frame = pd.DataFrame({"cat": [1, 0.25], "dog": [0, 0.75]}, index=["b.jpg", "a.jpg"])
    for given in (tmp_path / "p.csv", frame, frame[::-1].reset_index(drop=True)):
        assert probabilities(tmp_path, given) == [[0.75, 0.25], [0, 1]]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (np.eye(2) * 5, "softmax"),
        (np.ones((3, 2)), "3 rows"),
        (np.ones((2, 3)), "3 columns"),
        (np.ones(2), "shape"),
        (pd.DataFrame({"cat": [0, 1]}), 'no column for the tag "dog"'),
        (pd.DataFrame({"file": ["a.jpg"], "cat": [0], "dog": [1]}), 'no row for "b.jpg"'),
    ],
)
def test_probabilities_that_do_not_fit_are_refused(tmp_path, given, message):
    with pytest.raises(RelookError, match=message):
        probabilities(tmp_path, given)
