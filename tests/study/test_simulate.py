import numpy as np
import pytest

import relook
from relook.core.cards import Card, Page
from relook.study.demo import open_demo
from relook.study.simulate import SimulatedReviewer, Truth, read_truth, simulate


def page_of(given, *questions):
    cards = [
        Card(item, item, None, tag, "wrong" if tag in given[item] else "missing", given[item], ["z"], 0.5, 0)
        for item, tag in questions
    ]
    return Page("id", list(cards), 0)


def reviewer_of(given, truth, **options):
    with relook.open(given, ":memory:", features=np.eye(len(given))) as project:
        return SimulatedReviewer(project, truth, **options)


def test_wasted_looks_are_counted_card_by_card_until_nine_tenths_are_fixed():
    given = {f"{n}.png": ["a"] for n in range(14)}
    reviewer = reviewer_of(given, Truth(given | {f"{n}.png": ["b"] for n in range(10)}))
    order = [10, 0, 1, 2, 3, 4, 5, 6, 7, 11, 8, 12, 13, 9]
    changes, _ = reviewer.answer(page_of(given, *((f"{n}.png", "a") for n in order)))
    assert (reviewer.outcome.errors, reviewer.outcome.wasted_looks) == (10, 2)
    assert changes == {f"{n}.png": ["b"] for n in range(10)}


def test_with_several_tags_only_the_question_is_answered_and_difficult_tags_do_not_count(tmp_path):
    given = {"1.png": ["a", "b"], "2.png": ["a"], "3.png": ["c"]}
    (tmp_path / "truth.csv").write_text("file,tags,difficult\n1.png,c,\n2.png,a;b,\n3.png,,c\n")
    reviewer = reviewer_of(given, read_truth(tmp_path / "truth.csv"))
    answers = reviewer.answer(page_of(given, ("1.png", "a"), ("2.png", "b"), ("3.png", "c")))
    assert answers == ({"1.png": ["b"], "2.png": ["a", "b"]}, ["3.png"])
    assert (reviewer.outcome.errors, reviewer.outcome.errors_fixed) == (4, 2)


def test_a_slip_passes_an_error_or_spoils_a_right_tag():
    given = {"1.png": ["a"], "2.png": ["a"]}
    reviewer = reviewer_of(given, Truth({"1.png": ["b"], "2.png": ["a"]}), slip=1.0)
    assert reviewer.answer(page_of(given, ("1.png", "a"), ("2.png", "a"))) == ({"2.png": ["z"]}, [])
    assert (reviewer.outcome.errors_fixed, reviewer.outcome.errors_made) == (0, 1)


def test_right_tags_that_miss_an_item_are_refused():
    with pytest.raises(relook.RelookError, match=r"2\.png"):
        reviewer_of({"1.png": ["a"], "2.png": ["a"]}, Truth({"1.png": ["a"]}))


def test_the_demo_wastes_under_a_fifth_of_a_random_orders_looks():
    demo = open_demo()
    with demo.project as project:
        project.index()
        outcome = simulate(project.review(), SimulatedReviewer(project, Truth(demo.truth)))
    assert outcome.errors == demo.errors > 100
    assert outcome.wasted_looks < 0.9 * (len(demo.truth) - demo.errors) / 5
