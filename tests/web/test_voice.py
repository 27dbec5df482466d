import base64

import pytest
from playwright.sync_api import expect

import relook
from benchmarks.common import DATA
from relook.loading.files import cache_folder
from relook.speech.audio import read_clip
from relook.study.demo import open_demo
from relook.web.review_app import review_app
from relook.web.voice import VoiceOptions, add_voice
from tests.speech.voices import recorded, spoken
from tests.web.driving import Visitor, card, open_review, save, shown_files
from tests.web.microphone import listening_page, turn_on

FAKE_MICROPHONE = "--use-fake-device-for-media-stream"
# Chromium has no flag that takes its microphones away.
NO_DEVICE = "navigator.mediaDevices.getUserMedia = () => Promise.reject({name: 'NotFoundError'})"


@pytest.fixture
def digits():
    demo = open_demo()
    with demo.project:
        yield demo


@pytest.fixture
def server(served, digits):
    return served(add_voice(review_app(digits.project, page_size=8), digits.project, VoiceOptions()))


def test_a_spoken_digit_becomes_the_demo_images_saved_tag(command, new_page, tmp_path):
    recordings = recorded(DATA, "seven")
    page = listening_page(new_page, tmp_path, read_clip(recordings[0]) if recordings else spoken("seven"))
    demo = command("demo", "--project", tmp_path / "project")
    open_review(page, demo.url)
    file = page.locator('.card:not([data-tag="seven"])').first.get_attribute("data-file")
    card(page, file).locator(".picture").click()
    page.get_by_role("button", name="Microphone").focus()
    card(page, file).hover()
    page.keyboard.press("Enter")

    expect(card(page, file).locator(".note")).to_have_text("“seven”")
    page.keyboard.press("Escape")
    save(page)
    demo.kill()
    with relook.open(cache_folder("demo") / "tags.csv", tmp_path / "project") as project:
        assert project.tags()[file] == ["seven"]


def test_speech_goes_to_the_card_it_began_on_and_commands_save_the_page(server, digits, new_page, tmp_path):
    page = listening_page(new_page, tmp_path, spoken("golden retriever"), spoken("skip"), spoken("next page"))
    open_review(page, server.url)
    first, second, third = shown_files(page)[:3]
    # A tag made on this page, and not saved yet, can be spoken at once.
    card(page, third).hover()
    page.keyboard.press("t")
    page.keyboard.type("golden retriever\n")
    card(page, first).hover()
    page.evaluate(
        """(file) => new MutationObserver(([{target}], observer) => {
            if (!target.matches(".hearing")) return;
            observer.disconnect();
            document.querySelector(`.card[data-file="${file}"] .picture`).focus();
        }).observe(document.getElementById("voice"), {attributeFilter: ["class"]})""",
        second,
    )
    page_id = page.locator("#cards").get_attribute("data-page")
    turn_on(page)

    expect(page.locator("#cards")).not_to_have_attribute("data-page", page_id)
    assert digits.project.tags()[first] == ["golden retriever"]
    assert {entry.item: entry.answer for entry in digits.project.history()}[second] == "skipped"


def test_holding_the_key_talks_and_sound_alikes_are_offered(server, digits, new_page, tmp_path):
    digits.project.revise(digits.project.collection.items[0], tags=["flour", "flower"])
    page = listening_page(new_page, tmp_path, spoken("flower"))
    open_review(page, server.url)
    chosen = page.locator(".card").first
    chosen.hover()
    page.wait_for_selector("#voice")
    page.keyboard.down("v")
    page.wait_for_function("() => document.querySelector('#voice progress').value > 0.5")
    page.wait_for_timeout(1500)
    expect(chosen.locator(".note")).to_be_empty()
    page.keyboard.up("v")

    expect(chosen.locator(".note")).to_have_text("“flour” or “flower”?")
    expect(page.locator("#chooser [role=option]").first).to_contain_text("flour")
    expect(page.locator(".card.changed")).to_have_count(0)


def test_add_keeps_the_cards_tag_through_a_choice_of_sound_alikes(server, digits, new_page, tmp_path):
    digits.project.revise(digits.project.collection.items[0], tags=["flour", "flower"])
    page = listening_page(new_page, tmp_path, spoken("add flower"))
    open_review(page, server.url)
    file = shown_files(page)[0]
    before = digits.project.tags()[file]
    card(page, file).hover()
    turn_on(page)
    page.locator("#chooser [role=option]", has_text="flower").click()
    save(page)
    assert sorted(digits.project.tags()[file]) == sorted([*before, "flower"])


def test_remove_takes_the_one_sound_alike_that_the_card_has(server, page):
    open_review(page, server.url)
    removed = page.evaluate(
        """async () => {
            const { obey } = await import("./static/voice/obeying.js");
            const removed = [];
            const review = {removeTag: (card, tag) => removed.push(tag), note() {}};
            const heard = {tag: null, command: "remove", candidates: ["flour", "flower"], refusal: "alike"};
            for (const other of ["bee", "flour"]) await obey(review, {tags: [other, "flower"]}, heard);
            return removed;
        }"""
    )
    assert removed == ["flower"]


def test_a_card_whose_speech_is_still_being_heard_is_not_confirmed_by_a_save(
    server, digits, new_page, tmp_path
):
    page = listening_page(new_page, tmp_path, spoken("seven"))
    open_review(page, server.url)
    page.route("**/api/voice/hear", lambda route: None)
    first, second = shown_files(page)[:2]
    card(page, first).hover()
    with page.expect_request("**/api/voice/hear"):
        turn_on(page)
    save(page)
    answered = {entry.item for entry in digits.project.history()}
    assert second in answered
    assert first not in answered


@pytest.mark.parametrize(
    ("flags", "script", "message"),
    [
        ((FAKE_MICROPHONE, "--deny-permission-prompts"), "", "The microphone was refused"),
        ((), NO_DEVICE, "No microphone was found"),
        ((), "Object.defineProperty(window, 'isSecureContext', {value: false})", "localhost or over HTTPS"),
    ],
)
def test_without_a_microphone_there_is_a_plain_message_and_the_keys_work(
    server, new_page, flags, script, message
):
    page = new_page(*flags)
    page.add_init_script(script or "0")
    open_review(page, server.url)
    page.get_by_role("button", name="Microphone").click()
    expect(page.locator(".toast")).to_contain_text(message)
    expect(page.get_by_role("button", name="Microphone")).to_have_attribute("aria-pressed", "false")
    save(page)


def test_a_model_that_cannot_be_loaded_is_named_on_the_page(served, digits, new_page, tmp_path):
    server = served(add_voice(review_app(digits.project), digits.project, VoiceOptions(model=str(tmp_path))))
    page = new_page(FAKE_MICROPHONE, "--use-fake-ui-for-media-stream")
    open_review(page, server.url)
    turn_on(page)
    expect(page.locator(".toast")).to_contain_text("--speech-model")
    save(page)


@pytest.mark.parametrize(
    ("pcm", "rate_hz", "cause"),
    [
        (b"abc", 16000, "half a sample"),
        (bytes(2 * 8000 * 31), 8000, "longer than 30 s"),
        (bytes(800), 0, "rate"),
    ],
    ids=["odd", "overlong", "rate"],
)
def test_bad_audio_gets_one_clear_line(server, pcm, rate_hz, cause):
    body = {"samples": base64.b64encode(pcm).decode(), "rate_hz": rate_hz}
    response = Visitor(server).request("api/voice/hear", json=body)
    assert response.status_code == 400
    assert cause in response.json()["error"]


def test_utterances_are_cut_by_loudness_and_clicks_and_long_talk_are_passed_over(server, page):
    room, voice = [0.003], [0.1]
    levels = room * 50 + voice + room * 49 + voice * 20 + room * 10 + voice * 10 + room * 60
    levels += (voice * 15 + room * 5) * 20 + room * 40
    open_review(page, server.url)
    cuts = page.evaluate(
        """async (levels) => {
            const { Utterances } = await import("./static/voice/utterances.js");
            const cuts = [];
            const end = (cut) => cuts.push(cut && [cut.startMs, cut.endMs]);
            const utterances = new Utterances({start() {}, end});
            utterances.automatic = true;
            for (const [n, level] of levels.entries())
                utterances.feed({samples: Float32Array.of(level, -level), endMs: 20 * (n + 1)});
            return cuts;
        }""",
        levels,
    )
    assert cuts == [[2000, 2800], None]
