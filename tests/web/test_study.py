import csv

import httpx
import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

import relook
from relook.cli.study import app
from relook.gaze import read_viewings
from relook.gaze.live import open_tracker
from relook.study.folder import Study
from relook.study.report import write_report
from relook.study.sitting import Sitting
from relook.web.study import study_app
from tests.speech.voices import spoken
from tests.web.gazing import load_speech_model, tracked
from tests.web.microphone import listening_page
from tests.web.photos import write_tags

YES = {"helpful": True, "reliable": True, "fast": True}


@pytest.fixture
def study(photos, tmp_path):
    """Red images, among which half are green. A task is one page that shows its whole pool."""
    write_tags(photos.tags_file, photos.truth)
    options = f"--out {tmp_path / 'study'} --tag red --other green --pool 2 --pages 1 --page-size 4"
    CliRunner().invoke(app, ["new", str(photos.tags_file), *options.split()], catch_exceptions=False)
    return Study(tmp_path / "study")


@pytest.fixture
def at_task(study, photos):
    """A sitting in which the earlier tasks have been passed without a mark."""
    project = relook.open(photos.tags_file, ":memory:")
    with project, Sitting(study, project, study.enrol("ann", project.tags())) as sitting:

        def skip_to(number):
            for _ in range(number):
                sitting.finish_page(sitting.page().id, 1000)
                sitting.answer(sitting.task_number, YES)
            return sitting

        yield skip_to


def green(page):
    """In the test photos, every third from the second is green."""
    expect(page.locator("figure")).to_have_count(4)
    ids = [int(figure.get_attribute("data-id")) for figure in page.locator("figure").all()]
    return [page.locator(f'figure[data-id="{id}"]') for id in ids if id % 3 == 1]


def report(study, name):
    write_report(study, study.folder / "report")
    return list(csv.DictReader((study.folder / "report" / f"{name}.csv").read_text().splitlines()))


def test_a_baseline_task_survives_a_crash_and_reaches_the_report(study, command, page):
    run = ("study", "run", study.folder, "--participant", "ann", "--gaze", "pointer")
    first = command(*run)
    page.goto(first.url)
    page.get_by_role("button", name="Start").click()
    green(page)[0].locator("select").select_option("green")
    expect(page.locator("figure.wrong")).to_have_count(1)
    first.kill()

    page.goto(command(*run).url)
    page.get_by_role("button", name="Start").click()
    expect(green(page)[0].locator("select")).to_have_value("green")
    green(page)[1].locator("select").select_option("green")
    page.get_by_role("button", name="Next page").click()
    for question, answer in enumerate(("Yes", "No", "Yes")):
        page.locator("fieldset").nth(question).get_by_label(answer).check()
    page.get_by_role("button", name="Send").click()
    expect(page.locator("#place")).to_have_text("Task 2 of 6")

    (task,), (answers,) = report(study, "tasks"), report(study, "answers")
    assert [task[name] for name in ("variant", "corrected", "fixed", "participants")] == [
        "baseline",
        "2",
        "2",
        "real",
    ]
    assert [answers[name] for name in YES] == ["1", "0", "1"]


def test_an_implicit_task_takes_a_click_a_word_and_the_trackers_gaze(
    study, at_task, served, new_page, tmp_path
):
    # The microphone is open during the dots, so the word is repeated until well after them.
    page = listening_page(new_page, tmp_path, *[spoken("green")] * 40, gap_s=2)
    with tracked(page) as (eyes, gazepoint), open_tracker(gazepoint.source) as tracker:
        url = served(study_app(at_task(2), tracker)).url
        load_speech_model(url)
        page.goto(url)
        page.get_by_role("button", name="Start").click()
        eyes.follow_dots()
        wanted = green(page)[0]
        for figure in page.locator("figure").all():
            eyes.look(figure, 300)
        eyes.look(wanted, 1500)
        wanted.locator(".picture").click()
        expect(wanted.locator("figcaption span")).to_have_text("green")
        page.get_by_role("button", name="Next page").click()
        expect(page.locator("fieldset")).to_have_count(3)

    record = study.participants()[0].tasks[2].pages[0]
    ((item, tag),) = record.changes("red").items()
    assert tag == "green" and max(record.gaze, key=record.gaze.get) == item
    task = report(study, "tasks")[2]
    assert (task["variant"], task["fixed"], task["pages_with_gaze"]) == ("implicit", "1", "1")
    folder = study.folder / "report" / "gaze"
    (viewing,) = read_viewings(folder / "fixations.csv", folder / "items.csv", labelled=True)
    assert viewing.items[viewing.features()[:, 0].argmax()] == item and viewing.relevant.sum() == 2


def test_a_refused_microphone_keeps_the_task_from_starting(at_task, served, new_page):
    with open_tracker("pointer") as tracker:
        server = served(study_app(at_task(1), tracker))
        deaf = new_page()
        deaf.goto(server.url)
        deaf.get_by_role("button", name="Start").click()
        expect(deaf.get_by_role("alert")).to_contain_text("microphone")
        expect(deaf.locator("figure")).to_have_count(0)


def test_the_page_is_never_told_a_right_tag_and_bad_requests_are_refused(at_task, served):
    with (
        open_tracker("pointer") as tracker,
        httpx.Client(trust_env=False, verify=False, timeout=60) as client,
    ):
        server = served(study_app(at_task(0), tracker))
        page = client.get(server.at("api/study")).json()["page"]
        assert all(image.keys() == {"id", "wrong", "tag"} and not image["wrong"] for image in page["images"])
        mark = {"page": page["id"], "image": page["images"][0]["id"], "how": "click", "at_ms": 5}
        changes = ({"image": 10**6}, {"page": "task9-page9"}, {"at_ms": -1}, {})
        statuses = [
            client.post(server.at("api/study/mark"), json=mark | change).status_code for change in changes
        ]
        assert statuses == [400, 409, 422, 200]
