"""Images and tags change between two reviews."""

import shutil

import numpy as np
import pytest

import relook
from tests.samples import draw, open_pictures, write_tags

GIVEN = {"a.png": ["cat"], "b.png": ["dog"], "c.png": ["cat"]}


@pytest.fixture
def folder(tmp_path):
    for seed, file in enumerate(GIVEN):
        draw(tmp_path / file, seed)
    write_tags(tmp_path, GIVEN)
    return tmp_path


def opened(folder):
    return open_pictures(folder / "tags.csv")


def decide(folder, item, tags=None, excluded=False):
    with opened(folder) as project:
        review = project.review(ranker="random")
        page = review.page_of([(item, project.tags()[item][0])])
        review.submit(page, {} if tags is None else {item: tags}, excluded=[item] * excluded)


def test_a_decision_follows_its_image_through_two_moves(folder):
    decide(folder, "a.png", ["owl"])
    for old, new in (("a.png", "x.png"), ("x.png", "y.png")):
        (folder / old).rename(folder / new)
        write_tags(folder, {new: ["cat"], "b.png": ["dog"]})
        with opened(folder) as project:
            assert project.tags() == {new: ["owl"], "b.png": ["dog"]}
            assert project.status().conflicts == []


def test_decisions_follow_two_images_that_swap_names(folder):
    decide(folder, "a.png", ["owl"])
    decide(folder, "c.png", ["emu"])
    for old, new in (("a.png", "t.png"), ("c.png", "a.png"), ("t.png", "c.png")):
        (folder / old).rename(folder / new)
    with opened(folder) as project:
        assert project.tags() == {"a.png": ["emu"], "b.png": ["dog"], "c.png": ["owl"]}


def test_deleting_an_excluded_duplicate_does_not_exclude_the_copy_that_stays(folder):
    shutil.copy2(folder / "a.png", folder / "c.png")
    decide(folder, "c.png", excluded=True)
    (folder / "c.png").unlink()
    write_tags(folder, {"a.png": ["cat"], "b.png": ["dog"]})
    with opened(folder) as project:
        assert project.excluded() == set()
        assert project.status().absent == 1


def test_a_decision_waits_for_an_image_that_left_and_applies_when_it_returns(folder):
    decide(folder, "a.png", ["owl"])
    (folder / "a.png").rename(folder / "a.away")
    write_tags(folder, {"b.png": ["dog"]})
    with opened(folder) as project:
        assert project.tags() == {"b.png": ["dog"]}
    (folder / "a.away").rename(folder / "a.png")
    write_tags(folder, GIVEN)
    with opened(folder) as project:
        assert project.tags()["a.png"] == ["owl"]


def test_a_tag_changed_outside_is_a_conflict_until_someone_settles_it(folder):
    decide(folder, "a.png", ["owl"])
    write_tags(folder, GIVEN | {"a.png": ["dog"], "b.png": ["emu"]})
    with opened(folder) as project:
        assert project.tags() == {"a.png": ["owl"], "b.png": ["emu"], "c.png": ["cat"]}
        assert [(c.item, c.source, c.tags) for c in project.status().conflicts] == [
            ("a.png", ["dog"], ["owl"])
        ]
        project.revise("a.png", ["dog"])
        assert project.status().conflicts == []
        assert project.tags()["a.png"] == ["dog"]


def test_a_tag_added_outside_joins_the_decided_ones(folder):
    write_tags(folder, GIVEN | {"a.png": ["cat", "sofa"]})
    decide(folder, "a.png", ["sofa", "owl"])
    write_tags(folder, GIVEN | {"a.png": ["cat", "sofa", "lamp"]})
    with opened(folder) as project:
        assert project.tags()["a.png"] == ["sofa", "lamp", "owl"]


def test_an_edited_image_keeps_its_decision_and_shows_a_conflict(folder):
    decide(folder, "a.png", ["owl"])
    draw(folder / "a.png", 99)
    with opened(folder) as project:
        assert project.tags()["a.png"] == ["owl"]
        assert ["edited" in conflict.reason for conflict in project.status().conflicts] == [True]


def test_after_an_export_in_place_there_is_no_conflict_and_undo_still_works(folder):
    decide(folder, "a.png", ["owl"])
    with opened(folder) as project:
        project.export(in_place=True)
    with opened(folder) as project:
        assert project.collection.tags[0] == ("owl",)
        assert project.status().conflicts == []
        assert [(change.before, change.after) for change in project.changes()] == [(["cat"], ["owl"])]
        project.review().undo()
        assert project.tags() == GIVEN


def test_chained_renames_are_not_made_twice_after_an_export_in_place(folder):
    with opened(folder) as project:
        project.rename_tags({"cat": "feline"})
        project.rename_tags({"dog": "cat"})
        project.export(in_place=True)
    with opened(folder) as project:
        assert project.tags() == {"a.png": ["feline"], "b.png": ["cat"], "c.png": ["feline"]}


def test_an_unreadable_image_is_set_aside_and_keeps_its_tags(folder):
    (folder / "b.png").write_bytes(b"not a picture")
    with opened(folder) as project:
        assert {card.item for card in project.review().next_page().cards} == {"a.png", "c.png"}
        assert list(project.unreadable) == ["b.png"]
        project.export(folder / "out.csv")
    assert (folder / "out.csv").read_text() == (folder / "tags.csv").read_text()


def test_among_many_files_of_one_size_an_exclusion_still_follows_a_move_and_spares_a_copy(
    tmp_path, monkeypatch
):
    monkeypatch.setattr("relook.review.moves.CROWD", 1)
    for name, seed in (("a.bmp", 0), ("copy.bmp", 0), ("b.bmp", 1), ("c.bmp", 2)):
        draw(tmp_path / "cat" / name, seed)
    with open_pictures(tmp_path) as project:
        project.revise("cat/c.bmp", ["dog"])
        for item in ("cat/a.bmp", "cat/b.bmp"):
            project.revise(item, excluded=True)
    (tmp_path / "cat/a.bmp").unlink()
    for name in "bc":
        (tmp_path / f"cat/{name}.bmp").rename(tmp_path / f"cat/{name}2.bmp")
    with open_pictures(tmp_path) as project:
        assert project.excluded() == {"cat/b2.bmp"}
        assert project.tags()["cat/c2.bmp"] == ["dog"]


def test_a_new_tag_in_place_of_one_that_was_removed_leaves_each_image_with_one_question(sample):
    with sample.open() as project:
        project.revise("000.png", [])
    write_tags(sample.folder, sample.given | {"000.png": ["cat"]})
    with sample.open() as project:
        assert sorted(card.item for card in project.suspects(1000)) == sample.files


def test_with_own_vectors_an_exclusion_follows_a_rename_but_not_to_a_copy_that_stays(tmp_path):
    for name, seed in {"junk.png": 0, "copy.png": 1, "kept.png": 1}.items():
        draw(tmp_path / name, seed)
    write_tags(tmp_path, dict.fromkeys(["junk.png", "copy.png", "kept.png"], ("cat",)))
    with relook.open(tmp_path / "tags.csv", features=np.eye(3)) as project:
        review = project.review()
        review.submit(review.next_page(), excluded=["junk.png", "copy.png"])
    (tmp_path / "junk.png").rename(tmp_path / "moved.png")
    (tmp_path / "copy.png").unlink()
    write_tags(tmp_path, dict.fromkeys(["moved.png", "kept.png"], ("cat",)))
    with relook.open(tmp_path / "tags.csv", features=np.eye(2)) as project:
        assert project.excluded() == {"moved.png"}


def test_a_rename_does_not_bring_back_a_tag_that_the_source_has_dropped_since(sample):
    with sample.open() as project:
        project.rename_tags({"dog": "hound"})
    write_tags(sample.folder, sample.given | {"000.png": ["cat"], "001.png": []})
    with sample.open() as project:
        assert [project.tags()[file] for file in ("000.png", "001.png", "004.png")] == [
            ["cat"],
            [],
            ["hound"],
        ]


def test_undo_after_a_re_import_asks_about_the_tag_that_the_source_has_now(sample):
    with sample.open() as project:
        project.revise("000.png", ["cat"])
    write_tags(sample.folder, sample.given | {"000.png": ["owl"]})
    with sample.open() as project:
        project.review().undo()
        cards = [card for card in project.suspects(1000) if card.item == "000.png"]
    assert [(card.tag, card.problem) for card in cards] == [("owl", "wrong")]


def test_undo_after_an_export_in_place_never_gives_an_image_a_second_tag(sample):
    with sample.open() as project:
        project.revise("000.png", ["cat"], reviewer="ana")
        project.revise("010.png", ["dog"], reviewer="cy")
        project.export(in_place=True)
    with sample.open() as project:
        project.revise("000.png", ["emu"], reviewer="ben")
        for name in ("ana", "cy"):
            project.review(reviewer=name).undo()
    write_tags(sample.folder, sample.given | {"000.png": ["cat"], "010.png": ["cat"]})
    with sample.open() as project:
        assert [project.tags()[file] for file in ("000.png", "010.png")] == [["emu"], ["cat"]]


def test_a_name_that_was_freed_and_used_again_outlives_an_export_in_place(sample):
    write_tags(sample.folder, sample.given | {"000.png": ["cat", "dog"]})
    with sample.open() as project:
        project.rename_tags({"cat": "lion"})
        project.rename_tags({"dog": "cat"})
        project.export(in_place=True)
    with sample.open() as project:
        assert set(project.tags()["000.png"]) == {"lion", "cat"}
