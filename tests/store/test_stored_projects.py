"""Projects as earlier releases wrote them. Never make one again: a new format adds a folder of its own.

In `format-1`, each image is named after what happened to it, and `twin.png` is a copy of `junk.png`.
"""

import shutil
from pathlib import Path
from typing import get_args

import pytest

from relook.core.decisions import Answer, Kind
from relook.store.log import Log
from relook.store.schema import FORMAT_VERSION
from tests.samples import open_pictures

HERE = Path(__file__).parent
TAGS = {
    "kept.png": ["cat"],
    "fixed.png": ["dog"],
    "unsure.png": ["dog"],
    "junk.png": ["dog"],
    "stared.png": ["cat"],
    "audited.png": ["dog"],
    "edited.png": ["cat", "café"],
    "renamed.png": ["owl"],
    "untagged.png": ["dog"],
    "undone.png": ["cat"],
    "restored.png": ["cat"],
    "twin.png": ["dog"],
}


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(HERE / "format-1", tmp_path / "copy")


def open_stored(folder):
    return open_pictures(folder / "tags.csv", project=folder / "project")


def test_the_present_format_is_stored_with_every_kind_of_action_and_answer(tmp_path):
    actions = Log(shutil.copytree(HERE / f"format-{FORMAT_VERSION}" / "project", tmp_path / "copy")).since(0)
    assert {action.kind for action in actions} == set(get_args(Kind))
    assert {decision.answer for action in actions for decision in action.decisions} == set(get_args(Answer))


def test_format_1_opens_with_all_its_decisions(folder):
    with open_stored(folder) as project:
        assert project.tags() == TAGS
        assert project.excluded() == {"junk.png"}
        assert project.machine_tags() == {"untagged.png": ["dog"]}
        assert project.status().audit.sampled == 1
        assert [(entry.item, entry.answer, entry.reviewer) for entry in project.history()] == [
            ("edited.png", "changed", "night"),
            ("audited.png", "confirmed", "night"),
            ("kept.png", "confirmed", "day"),
            ("fixed.png", "changed", "day"),
            ("unsure.png", "skipped", "day"),
            ("junk.png", "excluded", "day"),
            ("stared.png", "second look", "day"),
        ]


def test_format_1_can_be_undone_and_reviewed_further(folder):
    with open_stored(folder) as project:
        review = project.review(reviewer="day")
        assert review.undo().kind == "rename"
        review.submit(review.next_page(), {"twin.png": ["cat"]})
    with open_stored(folder) as project:
        assert project.tags() == TAGS | {"renamed.png": ["Owl"], "twin.png": ["cat"]}


def test_format_1s_decisions_still_follow_an_image_that_moves(folder):
    (folder / "fixed.png").rename(folder / "moved.png")
    (folder / "tags.csv").write_text((folder / "tags.csv").read_text().replace("fixed", "moved"))
    with open_stored(folder) as project:
        assert project.tags()["moved.png"] == ["dog"]
