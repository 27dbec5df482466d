import csv
import json

import pytest

import relook
from relook.core.errors import RelookError, StalePageError
from relook.study.design import Design
from relook.study.folder import Study
from relook.study.records import Mark
from relook.study.report import write_report
from relook.study.simulated_participants import simulate_participants
from relook.study.sitting import Sitting
from tests.web.photos import COLOURS, make_photos, write_tags

YES = {"helpful": True, "reliable": True, "fast": True}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    photos = make_photos(tmp_path_factory.mktemp("study") / "photos", 60)
    write_tags(photos.tags_file, photos.truth)
    with relook.open(photos.tags_file, ":memory:") as opened:
        yield opened


@pytest.fixture
def study(tmp_path, project):
    design = Design(list(COLOURS), list(COLOURS), pool=16, pages=2, page_size=8)
    return Study.create(tmp_path / "study", design, project.tags())


def sit(study, project, name="ann"):
    study = Study(study.folder)
    return Sitting(study, project, study.enrol(name, project.tags()))


def correct(sitting, gaze={}):  # noqa: B006
    page, task = sitting.page(), sitting.task
    for card in page.cards:
        if task.tag not in task.pool[card.item]:
            sitting.mark(page.id, Mark(card.item, "speech", task.pool[card.item][0]))
    sitting.finish_page(page.id, 1000, gaze)
    return [card.item for card in page.cards]


def skip_task(sitting):
    correct(sitting), correct(sitting)
    sitting.answer(sitting.task_number, YES)


def test_a_restart_at_any_step_goes_on_with_the_same_pages_and_marks(study, project):
    with sit(study, project) as sitting:
        skip_task(sitting)
        correct(sitting)
        before = (study.folder / "participants" / "001.json").read_text()
        page = sitting.page()
        sitting.mark(page.id, Mark(page.cards[0].item, "click"))
    with sit(study, project, "ANN") as sitting:
        assert (sitting.task.variant, sitting.page_id) == ("explicit", "task2-page2")
        assert sitting.task.pages[1].changes(sitting.task.tag) == {page.cards[0].item: None}
    # Stopped before the page was drawn, the ranker draws the same one from the saved clicks.
    (study.folder / "participants" / "001.json").write_text(before)
    with sit(study, project) as sitting:
        assert [card.item for card in sitting.page().cards] == [card.item for card in page.cards]


def test_gaze_is_kept_only_in_the_implicit_variant(study, project):
    with sit(study, project) as sitting:
        for _ in range(3):
            for _ in range(2):
                correct(sitting, dict.fromkeys(sitting.task.pool, 0.5))
            sitting.answer(sitting.task_number, YES)
    tasks = study.participants()[0].tasks[:3]
    assert [(task.variant, len(task.pages[0].gaze)) for task in tasks] == [
        ("baseline", 0),
        ("explicit", 0),
        ("implicit", 8),
    ]


def test_steps_out_of_turn_are_refused_and_change_nothing(study, project):
    with sit(study, project) as sitting:
        shown = correct(sitting)
        page = sitting.page()
        with pytest.raises(StalePageError):
            sitting.finish_page("task1-page1", 5)
        with pytest.raises(StalePageError):
            sitting.answer(0, YES)
        for mark in (Mark(shown[0], "click"), Mark(page.cards[0].item, "menu", "purple")):
            with pytest.raises(RelookError, match="not on this page"):
                sitting.mark(page.id, mark)
        with pytest.raises(RelookError, match="already being run"):
            sit(study, project)
    first, second = study.participants()[0].tasks[0].pages
    assert (first.duration_ms, second.marks) == (1000, [])


def test_a_failed_save_is_not_remembered_as_done(study, project, monkeypatch):
    def full(participant):
        raise OSError("No space left on device")

    with sit(study, project) as sitting:
        page = sitting.page()
        monkeypatch.setattr(sitting.study, "save", full)
        with pytest.raises(OSError, match="No space"):
            sitting.finish_page(page.id, 5)
        assert sitting.page_id == page.id


def test_simulated_participants_are_labelled_and_gain_from_feedback(study, project):
    simulate_participants(study, project, 3)
    text = write_report(study, study.folder / "report")
    assert text.startswith("3 simulated participants")
    for name in ("table3a", "table3b", "table3c", "table3d", "variants", "tasks"):
        rows = list(csv.DictReader((study.folder / "report" / f"{name}.csv").read_text().splitlines()))
        assert {row["participants"] for row in rows} == {"simulated"}
    shown = {
        v: sum(int(r["wrong_shown"]) for r in rows if r["variant"] == v) / 6
        for v in ("baseline", "explicit", "implicit")
    }
    # Chance shows 8 wrong images in 16, and a perfect ranker 12.
    assert 6.5 < shown["baseline"] < 9.5 and min(shown["explicit"], shown["implicit"]) > 10.5
    assert (study.folder / "report" / "corrected.png").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(RelookError, match="never mixed"):
        study.enrol("ann", project.tags())


@pytest.mark.parametrize(
    ("change", "message"), [({"version": 2}, "later Relook"), ({"tasks": 3}, 'damaged at "tasks"')]
)
def test_a_file_that_cannot_be_read_whole_is_refused(study, project, change, message):
    study.enrol("ann", project.tags())
    file = study.folder / "participants" / "001.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | change))
    with pytest.raises(RelookError, match=message):
        study.participants()
