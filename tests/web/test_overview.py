"""What surrounds the cards, in a real browser: tags, history, audit, downloads and warnings."""

import csv
import io
import json
import os
import subprocess
import threading
import zipfile

import pytest
from PIL import Image
from playwright.sync_api import expect

import relook
from relook.images.indexer import Indexer
from relook.web.review_app import review_app
from tests.web.driving import Visitor, card, cards_of, open_review, press, save, shown_files, turn
from tests.web.photos import write_tags


@pytest.fixture
def show(photos, served, page):
    """Opens the photos as they are on disk by then, and shows them in the browser."""
    projects = []

    def open_it(source=photos.tags_file, **options):
        projects.append(relook.open(source, **(options or {"features": photos.features})))
        open_review(page, served(review_app(projects[-1])).url)
        return projects[-1]

    yield open_it
    for project in projects:
        project.close()


def test_choosing_a_tag_reviews_it_alone_until_none_is_left(show, page, photos):
    show()
    turn(page, page.get_by_role("button", name="red: 30 items").click)
    seen = []
    while files := shown_files(page):
        seen += files
        save(page)
    assert sorted(seen) == sorted(file for file, tag in photos.given.items() if tag == "red")
    expect(page.get_by_role("heading", name="No cards are left for red")).to_be_visible()
    expect(page.get_by_role("img", name="0 errors fixed in 30 cards")).to_be_visible()
    turn(page, page.get_by_role("button", name="Review all tags").click)
    assert len(shown_files(page)) == 24


def test_any_decision_can_be_changed_in_the_history(show, page, photos):
    project = show()
    confirmed, junk = photos.wrong[:2]
    card(page, junk).hover()
    press(page, "x")
    save(page)
    press(page, "h")
    page.locator(f'[data-item="{junk}"]').get_by_role("button", name="Exclude", pressed=True).click()
    expect(page.get_by_role("button", name="Exclude", pressed=False)).to_be_visible()
    page.get_by_label("Also show confirmed cards").check()
    page.get_by_label(f"New tag for {confirmed}").fill("grey")
    press(page, "Enter")
    expect(page.get_by_role("button", name="Remove grey")).to_be_visible()
    assert project.tags()[confirmed] == ["grey"]
    assert project.tags()[junk] == [photos.given[junk]]


def test_an_audit_shows_a_bound_beside_the_estimate(show, page):
    project = show()
    left = project.errors_left()
    expect(page.locator("#left")).to_contain_text(f"{left.low}–{left.high}")
    turn(page, page.get_by_role("button", name="Audit").click)
    save(page)
    # P(no error in 24 of 90) is 0.052 with 9 errors, and 0.037 with 10.
    expect(page.locator("#bound")).to_have_text(
        "With 95% confidence, under 10.1% of tags are wrong (0 found in 24 sampled)."
    )


def test_the_download_holds_the_saved_fixes(show, page, photos):
    show()
    file = photos.wrong[0]
    card(page, file).locator(".suggestion").click()
    save(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download", exact=True).click()
    assert download.value.suggested_filename == "tags.csv"
    with download.value.path().open(newline="") as table:
        assert dict(list(csv.reader(table))[1:]) == photos.given | {file: photos.truth[file]}


def test_look_alike_tags_are_merged_and_tags_renamed_each_as_one_undoable_action(show, page, photos):
    write_tags(photos.tags_file, photos.given | {"images/3.png": "Red"})
    project = show()
    page.get_by_role("button", name="Merge 2 look-alike tags?").click()
    page.get_by_role("button", name="Merge", exact=True).click()
    expect(page.locator("#tags [data-tag] .name")).to_have_text(["blue", "green", "red"])
    page.get_by_role("button", name="Rename red").click()
    press(page, *"crimson", "Enter")
    expect(page.locator("#tags [data-tag] .name")).to_have_text(["blue", "crimson", "green"])
    assert project.tags()["images/3.png"] == ["crimson"]
    expect(page.locator("dialog")).to_have_count(0)
    for _ in range(2):
        turn(page, lambda: press(page, "u"))
    assert project.tags()["images/3.png"] == ["Red"]


def test_a_conflict_is_shown_and_settled(show, page, photos):
    with relook.open(photos.tags_file, features=photos.features) as earlier:
        earlier.revise("images/0.png", ["red"])
    write_tags(photos.tags_file, photos.given | {"images/0.png": "blue"})
    project = show()
    page.get_by_role("button", name="1 conflict").click()
    page.get_by_role("button", name="Take the file’s: blue").click()
    expect(page.locator("#attention")).to_be_empty()
    assert project.tags()["images/0.png"] == ["blue"]


def test_an_unreadable_image_is_listed_and_is_not_confirmed(show, page, photos):
    file = photos.wrong[0]
    (photos.tags_file.parent / file).write_bytes(b"")
    project = show()
    save(page)
    page.get_by_role("button", name="1 unreadable image").click()
    expect(page.get_by_role("dialog")).to_contain_text(file)
    assert file not in {entry.item for entry in project.history()}
    assert project.tags()[file] == [photos.given[file]]


def test_a_vocabulary_tags_the_untagged_and_they_stay_marked_until_confirmed(photos, command, page, tmp_path):
    write_tags(photos.tags_file, {file: tag * (n < 80) for n, (file, tag) in enumerate(photos.truth.items())})
    (vocabulary := tmp_path / "tags.txt").write_text("red\ngreen\nblue\n")
    started = command("review", photos.tags_file, "--features", photos.features, "--vocabulary", vocabulary)
    open_review(page, started.url)
    expect(page.locator("#unconfirmed")).to_contain_text("10 images")
    badged = {}
    while shown_files(page):
        marked = page.locator(".card:has(.machine)")
        badged |= marked.evaluate_all("all => all.map(card => [card.dataset.file, card.dataset.tag])")
        save(page)
    assert badged == dict(list(photos.truth.items())[80:])
    expect(page.locator("#unconfirmed")).to_have_count(0)
    expect(page.locator("#advice")).to_contain_text("You can stop here")


def write_coco(folder):
    """Each image has a red half and a blue half, with a box on each."""
    picture = Image.new("RGB", (800, 400), "red")
    picture.paste("blue", (400, 0, 800, 400))
    picture.save(folder / "halves.png")
    boxes = [
        {"id": n, "image_id": 1, "category_id": 1, "bbox": [100 + 400 * (n % 2), 100 + n, 100, 100]}
        for n in range(4)
    ]
    images = [{"id": 1, "file_name": "halves.png", "width": 800, "height": 400}]
    categories = [{"id": 1, "name": "red"}, {"id": 2, "name": "blue"}]
    (folder / "coco.json").write_text(
        json.dumps({"images": images, "annotations": boxes, "categories": categories})
    )
    return folder / "coco.json"


def test_a_box_card_shows_its_crop_and_a_fix_changes_that_box(show, page, tmp_path):
    (tmp_path / "boxes").mkdir()
    show(write_coco(tmp_path / "boxes"), encoder="pixels", text_encoder=None)
    picture = page.locator('.card[data-id="1"] .picture')
    crop = Image.open(io.BytesIO(picture.screenshot())).convert("RGB")
    red, _, blue = crop.getpixel((crop.width // 2, crop.height // 2))
    assert blue > 200 > red
    picture.click()
    press(page, *"blue", "Enter")
    save(page)
    with page.expect_download() as download:
        press(page, "d")
    assert [box["category_id"] for box in json.loads(download.value.path().read_text())["annotations"]] == [
        1,
        2,
        1,
        1,
    ]


def test_a_format_of_many_files_downloads_as_a_zip(photos, served, tmp_path):
    folder = tmp_path / "voc"
    (folder / "Annotations").mkdir(parents=True)
    (photos.tags_file.parent / "images").rename(folder / "JPEGImages")
    box = "<bndbox><xmin>1</xmin><ymin>1</ymin><xmax>30</xmax><ymax>30</ymax></bndbox>"
    xml = f"<annotation><filename>0.png</filename><object><name>green</name>{box}</object></annotation>"
    (folder / "Annotations" / "0.xml").write_text(xml)
    with relook.open(folder, encoder="pixels", text_encoder=None) as project:
        project.revise(project.collection.items[0], ["red"])
        archive = zipfile.ZipFile(
            io.BytesIO(Visitor(served(review_app(project))).request("api/download").content)
        )
    [name] = [name for name in archive.namelist() if name.endswith("0.xml")]
    assert b"<name>red</name>" in archive.read(name)


def test_class_folders_with_names_that_are_not_utf8_are_reviewed_and_download_as_a_table(
    photos, served, tmp_path
):
    odd = os.fsdecode(b"caf\xe9")
    for number, tag in enumerate([odd, odd, "plain", "plain"]):
        (tmp_path / "classes" / tag).mkdir(parents=True, exist_ok=True)
        (photos.tags_file.parent / f"images/{number}.png").rename(
            tmp_path / "classes" / tag / f"{odd}{number}.png"
        )
    with relook.open(tmp_path / "classes", encoder="pixels", text_encoder=None) as project:
        project.index()
        visitor = Visitor(served(review_app(project)))
        view = visitor.get("api/page")
        plain = next(card for card in cards_of(view) if card["tag"] == "plain")
        target = next(card["tag"] for card in cards_of(view) if card["tag"] != "plain")
        visitor.post("api/submit", page=view["page"]["id"], changes={plain["id"]: [target]})
        assert project.tags()[plain["item"]] == [target]
        assert visitor.get("api/history")["entries"] and visitor.request("api/report").is_success
        assert visitor.request("api/download").content.count(b"\n") == 5


def test_the_page_opens_while_features_are_computed_and_shows_their_progress(
    photos, served, page, monkeypatch
):
    go_on = threading.Event()
    first_pass = Indexer.first_pass

    def held_back(self, progress):
        progress("Looking at images", 30, 90)
        go_on.wait(60)
        first_pass(self, progress)

    monkeypatch.setattr(Indexer, "first_pass", held_back)
    with relook.open(photos.tags_file, encoder="pixels", text_encoder=None) as project:
        page.goto(served(review_app(project)).url)
        expect(page.locator("#cards")).to_contain_text("30 of 90")
        go_on.set()
        expect(page.locator(".card")).to_have_count(24)


def test_a_model_that_cannot_be_downloaded_is_named_on_the_page(photos, served, page, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with relook.open(photos.tags_file, encoder="absent/model") as project:
        page.goto(served(review_app(project)).url)
        expect(page.locator("#cards .notice")).to_contain_text("pass --encoder with a folder")


def test_a_model_that_cannot_be_downloaded_ends_the_command_with_one_line(photos, command):
    offline = os.environ | {"HF_HUB_OFFLINE": "1"}
    started = command(
        "review", photos.tags_file, "--encoder", "absent/model", env=offline, stderr=subprocess.PIPE
    )
    [line] = started.process.communicate(timeout=120)[1].strip().splitlines()
    assert line.startswith('Could not download the model "absent/model"')
    assert started.process.returncode == 1


def test_the_demo_works_offline_and_shows_the_looks_saved(command, page):
    open_review(page, command("demo", env=os.environ | {"HF_HUB_OFFLINE": "1"}).url)
    for accept in page.locator(".accept:visible").all():
        accept.click()
    marked = page.locator(".changed").count()
    assert marked > 12
    save(page)
    expect(page.locator("#fixed b")).to_have_text(str(marked))
    expect(page.locator("#saved")).to_contain_text("looks saved over a random order")
