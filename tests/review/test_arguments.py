import getpass

import numpy as np
import pytest

import relook
from tests.samples import TAGS, write_tags

SLIPS = [
    (lambda project, review, page: review.submit(None), "a page from next_page"),
    (lambda project, review, page: review.submit(page, ["000.png"]), "`changes` must be a mapping"),
    (lambda project, review, page: review.submit(page, {"000.png": None}), "as a list"),
    (lambda project, review, page: review.submit(page, skipped=page.cards), "`skipped` takes items by name"),
    (lambda project, review, page: project.review(page_size="3"), "page size"),
    (lambda project, review, page: project.review(page_size=2.5), "page size"),
    (lambda project, review, page: project.review(page_size=0), "from 1 to 1,000"),
    (lambda project, review, page: project.review(seed=-1), "seed"),
    (lambda project, review, page: project.review(tag=["cat"]), "one tag"),
    (lambda project, review, page: project.review(ranker=["random"]), "no ranker"),
    (lambda project, review, page: project.suspects(-1), "count"),
    (lambda project, review, page: project.history(-1), "limit"),
    (lambda project, review, page: project.rename_tags("cat"), "`names` must be a mapping"),
]


def test_a_slip_gets_one_line_and_saves_nothing(sample):
    with sample.open() as project:
        review = project.review()
        page = review.next_page()
        for slip, cause in SLIPS:
            with pytest.raises(relook.RelookError, match=cause) as caught:
                slip(project, review, page)
            assert "\n" not in str(caught.value)
        assert project.as_of == 0
    with pytest.raises(relook.RelookError, match="project is closed"):
        project.tags()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"features": "gone.npy"}, r"gone\.npy"),
        ({"probabilities": "gone.npy"}, r"gone\.npy"),
        ({"tags": ["cat"]}, "list of files"),
    ],
)
def test_opening_names_what_it_cannot_use(sample, options, cause):
    with pytest.raises(relook.RelookError, match=cause):
        relook.open(sample.folder / "tags.csv", **{"features": sample.vectors} | options)


def test_none_is_the_default_and_a_numbered_reviewer_can_undo(sample):
    with sample.open() as project:
        review = project.review(np.int64(9), reviewer=7, seed=None)
        page = review.next_page()
        review.submit(page, sample.fixes(page), skipped=None, excluded=None)
        assert project.tags() == sample.truth
        review.undo()
        assert project.tags() == sample.given


def test_a_user_with_no_login_name_can_review(sample, monkeypatch):
    monkeypatch.setattr(getpass, "getuser", lambda: {}["uid"])
    with sample.open() as project:
        assert project.review().reviewer == "reviewer"


def test_a_tilde_is_the_home_folder(sample, monkeypatch):
    monkeypatch.setenv("HOME", str(sample.folder))
    monkeypatch.chdir(sample.folder)
    with relook.open("~/tags.csv", "~/review", features="~/features.npy") as project:
        assert project.folder == sample.folder / "review"


def test_the_tagger_takes_a_vocabulary_file_and_names_tags_it_cannot_learn(sample, caplog):
    write_tags(sample.folder, sample.truth | {"001.png": []})
    (sample.folder / "tags.txt").write_text("\n".join([*TAGS, "emu"]))
    with sample.open() as project:
        assert project.tag(str(sample.folder / "tags.txt")) == {"001.png": ["dog"]}
    assert "cannot learn 1 tag (emu)" in caplog.text
