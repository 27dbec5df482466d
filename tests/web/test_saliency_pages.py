import csv
import subprocess

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from typer.testing import CliRunner

import relook
from relook import saliency
from relook.cli.app import app
from relook.core.errors import RelookError
from relook.gaze.live import Recording
from relook.gaze.samples import Fixations, Samples
from relook.web.gaze_photos import check_on_photos
from relook.web.gaze_review import with_gaze
from relook.web.review_app import review_app
from relook.web.saliency_record import Sitting, read_earlier
from relook.web.saliency_view import Viewer, view_app
from tests.web.driving import open_review
from tests.web.gazing import tracked

SPOTS = np.random.default_rng(3).uniform(0.2, 0.8, (10, 2))
DEGREE = 40


def spotted(spot, size=(320, 240)):
    """A plain picture with one striking thing in it, at `spot` in fractions of its size."""
    rows, columns = np.mgrid[: size[1], : size[0]]
    away = np.hypot(columns - spot[0] * size[0], rows - spot[1] * size[1]) / size[0]
    pixels = np.full((*away.shape, 3), 150, np.uint8)
    for radius, colour in ((0.06, (220, 20, 20)), (0.04, (255, 255, 255)), (0.02, (0, 0, 0))):
        pixels[away < radius] = colour
    return Image.fromarray(pixels)


def viewing(points, rect=(200, 100, 1200, 900), watched=True):
    starts_ms = 300.0 * np.arange(len(points))
    fixations = Fixations.of(starts_ms, starts_ms + 250, *np.transpose(points))
    return Recording([0], np.array([rect], float), Samples.join([]), fixations, watched)


@pytest.fixture
def pictures(tmp_path):
    folder = tmp_path / "pictures"
    folder.mkdir()
    spotted(SPOTS[0]).save(folder / "wide.png")
    spotted(SPOTS[1], (200, 400)).save(folder / "tall.png")
    return folder


def test_recording_saves_fixations_in_image_pixels_and_repeats_a_lost_image(
    page, command, pictures, tmp_path
):
    out, held = tmp_path / "fixations.csv", []
    with tracked(page) as (eyes, tracker):
        options = ("--images", pictures, "--out", out, "--observer", "ada", "--gaze", tracker.source)
        recorder = command("saliency", "record", *options, "--seconds", 2, stderr=subprocess.PIPE)
        page.goto(recorder.url)
        # Requests are held back until the eyes are in place, however slow the machine.
        page.route("**/api/record/images/0", lambda route: held.append(route), times=1)
        page.get_by_role("button", name="Start").click()
        page.route("**/api/record", lambda route: held.append(route), times=1)
        while not held:
            expect(page.locator(".gaze-cross")).to_be_visible()
        assert page.evaluate("Boolean(document.fullscreenElement)")
        eyes.place = None
        held.pop().continue_()
        while not held:
            page.wait_for_timeout(100)
        width, height = page.viewport_size["width"], page.viewport_size["height"]
        eyes.aim(width / 2 - height / 8, 0.75 * height)
        held.pop().continue_()
        expect(page.locator("#words")).to_contain_text("2 of 2 images are saved")
        assert "relook saliency calibrate" in recorder.process.communicate(timeout=60)[1]
    assert recorder.process.returncode == 0
    with out.open() as table:
        rows = list(csv.DictReader(table))
    assert [rows[0]["image"], rows[-1]["image"]] == ["wide.png", "tall.png"]  # The lost one came again, last.
    rows.sort(key=lambda row: float(row["duration_ms"]))
    longest = {(row["image"], row["observer"]): (float(row["x"]), float(row["y"])) for row in rows}
    assert longest == {
        ("wide.png", "ada"): pytest.approx((130, 180), abs=2),
        ("tall.png", "ada"): pytest.approx((50, 300), abs=2),
    }


def test_a_recording_adds_to_an_earlier_one_and_gives_up_after_three_tries(pictures, tmp_path):
    out = tmp_path / "fixations.csv"
    out.write_text("image,observer,x,y,duration_ms\nwide.png,bo,1,2,300\n")
    sitting = Sitting(saliency.list_images(pictures), "ada", out, read_earlier(out))
    for failure in (None, viewing([(800, 550)], watched=False), viewing([(5, 5)])):
        assert not sitting.take(0, failure)
    assert sitting.take(1, viewing([(800, 550)]))
    assert sitting.take(1, viewing([(800, 550)]))  # The page may send it twice.
    assert (sitting.given_up, list(sitting.waiting)) == (["tall.png"], [])
    saved = saliency.read_fixations(out)
    assert (saved.observers, saved.xy.tolist()) == (["bo", "ada"], [[1, 2], [160, 120]])


@pytest.mark.parametrize(
    ("earlier", "listed", "reason"),
    [
        ("file,tags\na.png,cat\n", "wide.png", "not an earlier recording"),
        ("image,observer,x,y,duration_ms\nwide.png,me,1,2,3\n", "\nWIDE.png\n", "already holds every image"),
        ("", "other.png", 'no image "other.png"'),
    ],
)
def test_a_recording_that_would_lose_or_repeat_work_is_refused(pictures, tmp_path, earlier, listed, reason):
    out, names = tmp_path / "out.csv", tmp_path / "list.txt"
    out.write_text(earlier)
    names.write_text(listed)
    arguments = ["saliency", "record", "--images", pictures, "--out", out, "--list", names, "--no-browser"]
    with pytest.raises(RelookError, match=reason):
        CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert out.read_text() == earlier


def test_a_dropped_image_shows_each_map_and_its_real_fixations(page, served, pictures, tmp_path):
    name = "<b>ada</b>"
    looks = saliency.Fixations("wide.png", [name, name, name, "bo"], [(160, 120), (60, 50), (70, 60), (9, 9)])
    person = saliency.calibrate(looks, pictures, observer=name)
    page.goto(served(view_app(Viewer(saliency.load_cohort(), [person], looks), {})).url)
    page.set_input_files("#file", {"name": "notes.png", "mimeType": "image/png", "buffer": b"not a picture"})
    expect(page.locator("#problem")).to_contain_text("notes.png")

    drop = """(bytes) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([Uint8Array.from(bytes)], "Wide.PNG"));
        document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
    }"""
    page.evaluate(drop, list((pictures / "wide.png").read_bytes()))
    expect(page.locator("figure h2")).to_have_text(["Universal", name, f"{name} less universal"])
    assert [figure.locator("circle").count() for figure in page.locator("figure").all()] == [4, 3, 3]
    layer = tmp_path / "layer.png"
    layer.write_bytes(page.request.get(page.locator(".heat").first.evaluate("image => image.src")).body())
    green = np.asarray(Image.open(layer))[..., 1]
    peak = np.unravel_index(green.argmax(), green.shape)
    assert np.divide(peak, green.shape)[::-1] == pytest.approx(SPOTS[0], abs=0.07)

    Image.fromarray(np.random.default_rng(0).integers(0, 255, (900, 1800, 3), np.uint8)).save(
        tmp_path / "big.png"
    )
    page.set_input_files("#file", tmp_path / "big.png")
    expect(page.locator("figure svg").first).to_have_attribute("viewBox", "0 0 1800 900")


def test_photos_find_a_tracker_s_offset_and_fail_gaze_that_ignores_them():
    rng, photos = np.random.default_rng(0), [spotted(spot) for spot in SPOTS]
    looks = [(200, 100) + spot * (1200, 900) + rng.normal(0, 20, (6, 2)) for spot in SPOTS]
    check, dx, dy = check_on_photos(photos, [viewing(xy + np.array([80, -60])) for xy in looks], DEGREE)
    assert check.passed
    assert (dx, dy) == pytest.approx((80, -60), abs=DEGREE / 2)
    assert not check_on_photos(photos, [viewing(xy) for xy in looks[::-1]], DEGREE)[0].passed
    assert check_on_photos(photos, [viewing(looks[0])] + [None] * 9, DEGREE)[0][:3] == (False, 1, 10)


def test_a_review_checks_its_tracker_on_ten_of_its_own_photos(page, served, tmp_path):
    for number, spot in enumerate(SPOTS):
        (tmp_path / "own" / "ab"[number % 2]).mkdir(parents=True, exist_ok=True)
        spotted(spot).save(tmp_path / "own" / "ab"[number % 2] / f"{number}.png")
    with relook.open(tmp_path / "own", features=np.eye(10)) as project, tracked(page) as (eyes, tracker):
        eyes.offset = (0.05, 0.06)
        review = review_app(project)
        with with_gaze(review, tracker.source) as watcher:
            open_review(page, served(review).url)
            page.locator(".gaze-state").click()
            page.get_by_role("button", name="Check with photos").click()
            picture = page.locator(".gaze-stage img")
            for _ in SPOTS:
                eyes.place = (0.5, 0.5)
                box, file = picture.bounding_box(), picture.get_attribute("src")
                number = int(project.collection.path(int(file.rpartition("/")[2])).stem)
                page.wait_for_timeout(200)
                eyes.aim(*(SPOTS[number] * (box["width"], box["height"]) + (box["x"], box["y"])))
                picture.wait_for(state="detached")
            expect(page.locator(".toast")).to_contain_text("Gaze fits the photos")
            expect(page.locator(".gaze-state")).to_have_text("Gaze on")
            eyes.aim(700, 400)
            page.wait_for_timeout(500)
            assert watcher.point(watcher.buffer.newest_ms) == pytest.approx((700, 400), abs=30)
