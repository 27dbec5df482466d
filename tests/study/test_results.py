import pytest
from scipy.stats import ttest_rel

from relook.study.design import VARIANTS, Design
from relook.study.records import Mark, PageRecord, Participant, Task
from relook.study.results import score, tables


def test_a_worked_task_gives_the_papers_measures():
    pool = {
        "1": ["sheep"],
        "2": ["bus"],
        "3": ["boat"],
        "4": ["dog"],
        "5": ["dog", "sofa"],
        "6": ["dog"],
        "7": ["bus"],
    }
    marks = [
        *(
            Mark("1", "click"),
            Mark("1", "speech"),
            Mark("1", "speech", "sheep"),
            Mark("1", "speech"),
        ),  # fixed
        *(Mark("2", "click"), Mark("2", "speech", "boat"), Mark("2", "speech", "bus")),  # fixed
        Mark("3", "click"),  # found, but never named
        Mark("4", "speech", "horse"),  # spoiled
        Mark("5", "speech", "sofa"),  # changed, and still right
        *(Mark("6", "speech", "bus"), Mark("6", "clear")),  # taken back
    ]
    found = score("ann", 1, Task("explicit", "dog", pool, [PageRecord(list(pool), marks, 30_000)]))
    assert (found.corrected, found.wrong_shown, found.fixed, found.spoiled) == (5, 4, 2, 1)
    assert (found.annotations, found.efficiency, found.seconds_per_fix) == (8, 1 / 8, 15)


def task(variant, tag, corrected, answers=None, duration_ms=1000.0):
    pool = {str(item): ["other"] for item in range(40)}
    marks = [Mark(str(item), "menu", "other") for item in range(corrected)]
    return Task(variant, tag, pool, [PageRecord(list(pool), marks, duration_ms)], answers)


def test_table_3_averages_by_person_and_by_tag_and_tests_the_pairs():
    counts = {"ann": (16, 23, 24), "bo": (22, 21, 22), "cy": (19, 27, 26)}
    yes = {"helpful": True, "reliable": False, "fast": True}
    people = [
        Participant(
            1,
            name,
            False,
            [
                task(v, t, n + extra, yes)
                for v, n in zip(VARIANTS, own, strict=True)
                for t, extra in (("a", -1), ("b", 1))
            ],
        )
        for name, own in counts.items()
    ]
    people.append(Participant(4, "unfinished", False, [task("baseline", "a", 3, duration_ms=None)]))
    found = tables(Design(["a", "b"], ["other"], pages=1), people)
    assert found["table3a"].rows == [*([n, *own] for n, own in counts.items()), ["average", 19, 71 / 3, 24]]
    assert found["table3b"].rows[0] == pytest.approx(["a", 18, 68 / 3, 23])
    expected = ttest_rel([16, 22, 19], [23, 21, 27]).pvalue
    assert found["table3c"].rows[0] == pytest.approx(["baseline", "explicit", 3, 14 / 3, expected])
    assert found["table3d"].rows[0][2] == 2
    assert found["variants"].rows[1] == pytest.approx(["explicit", 6, 71 / 3, 71 / 3, 1, 6 / 142, 1, 0, 1])
