import csv
from itertools import groupby

import numpy as np
from playwright.sync_api import expect

import relook
from benchmarks.common import DATA
from tests.speech.voices import spoken
from tests.web.driving import card, open_review, shown_files
from tests.web.gazing import load_speech_model, tracked
from tests.web.microphone import listening_page, turn_on

COUNT_WORDS = """() => {
    window.words = 0;
    new MutationObserver((changes) => {
        const began = ({oldValue, target}) => target.matches(".hearing") && !oldValue.includes("hearing");
        window.words += changes.some(began);
    }).observe(document.getElementById("voice"), {attributeFilter: ["class"], attributeOldValue: true});
}"""


def recorded_fixations():
    """A real observer's 500 Hz samples within fixations, each about its own centre. None without the data."""
    path = DATA / "gaze/events/lund2013_images.csv"
    if not path.exists():
        return None
    with path.open() as table:
        rows = [row for row in csv.DictReader(table) if row["trial"] == "TH34_img_Europe"]
    runs = [list(run) for label, run in groupby(rows, lambda row: row["label_mn"]) if label == "fixation"]
    places = [np.array([(row["x"], row["y"]) for row in run], float) for run in runs]
    return np.concatenate([run - run.mean(axis=0) for run in places]) / (1024, 768)


def test_a_page_is_corrected_and_saved_by_gaze_and_voice_alone(command, new_page, photos, tmp_path):
    """The recording's fixations are moved onto the cards, and streamed as a Gazepoint would send them."""
    with relook.open(photos.tags_file, ":memory:", features=photos.features) as preview:
        first_page = [one.file for one in preview.review(page_size=12).next_page().cards]
    to_fix = [file for file in first_page if file in photos.wrong][:3]
    words = [*(photos.truth[file] for file in to_fix), "next page"]
    assert len(to_fix) == 3

    page = listening_page(new_page, tmp_path, *map(spoken, words), gap_s=3.0)
    with tracked(page, recorded_fixations(), rate_hz=500) as (eyes, tracker):
        options = ("--features", photos.features, "--page-size", 12, "--gaze", tracker.source)
        review = command("review", photos.tags_file, *options)
        load_speech_model(review.url)
        open_review(page, review.url)
        assert sorted(shown_files(page)) == sorted(first_page)
        page_id = page.locator("#cards").get_attribute("data-page")
        expect(page.locator(".gaze-state")).to_have_text("Gaze unchecked")
        page.wait_for_selector("#voice")
        page.evaluate(COUNT_WORDS)
        turn_on(page)
        for said, file in enumerate(to_fix):
            # Each word has only just begun when the eyes leave for the next card.
            eyes.look(card(page, file), ms=0)
            page.wait_for_function(f"() => window.words > {said}")
        eyes.aim(5, 5)
        expect(page.locator("#cards")).not_to_have_attribute("data-page", page_id)
    review.kill()

    with relook.open(photos.tags_file, features=photos.features) as project:
        changed = {file: tags for file, tags in project.tags().items() if tags != [photos.given[file]]}
    assert changed == {file: [photos.truth[file]] for file in to_fix}
