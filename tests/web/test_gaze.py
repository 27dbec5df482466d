import json
import math
import time
from contextlib import ExitStack
from types import SimpleNamespace

import httpx
import numpy as np
import pytest
from playwright.sync_api import expect

from relook.gaze.live.health import Health
from relook.ranking.default import DefaultRanker
from relook.web.gaze_review import with_gaze
from relook.web.review_app import review_app
from tests.gaze.live.trackers import eventually
from tests.web.browser import QUIET, find_browser
from tests.web.driving import open_review, save, shown_files
from tests.web.gazing import centre, near, tracked


@pytest.fixture
def review(project, served):
    """Serves the review with a source of gaze, and gives the server and its watcher."""
    with ExitStack() as stack:

        def start(source, page_size=6):
            app = review_app(project, page_size=page_size)
            watcher = stack.enter_context(with_gaze(app, source))
            return served(app), watcher

        yield start


@pytest.fixture
def told(monkeypatch):
    """Holds the feedback that the default ranker last learned from."""
    latest, learn = SimpleNamespace(), DefaultRanker.learn

    def noting(ranker, feedback):
        latest.feedback = feedback
        learn(ranker, feedback)

    monkeypatch.setattr(DefaultRanker, "learn", noting)
    return latest


def state(page):
    return page.locator(".gaze-state")


def answers(project):
    return {entry.item: entry for entry in project.history()}


def post(server, **body):
    return httpx.post(server.at("api/gaze/samples"), json=body, trust_env=False, verify=False, timeout=60)


def test_after_the_dots_an_unseen_card_comes_back_and_a_stared_one_waits(page, review, project, told):
    with tracked(page) as (eyes, tracker):
        eyes.offset = (0.1, -0.08)
        open_review(page, review(tracker.source)[0].url)
        expect(state(page)).to_have_text("Gaze unchecked")
        eyes.place = None
        save(page)
        assert len(answers(project)) == 6
        page.keyboard.press("c")
        eyes.follow_dots()
        expect(page.locator(".toast")).to_contain_text("Accurate to about 0.")
        expect(state(page)).to_have_text("Gaze on")

        cards = page.locator(".card")
        eyes.look(cards.nth(0))
        save(page)
        files = shown_files(page)
        for number in range(4):
            eyes.look(cards.nth(number))
        eyes.look(cards.nth(4), 4000)
        save(page)
    saved = answers(project)
    assert files[5] not in saved
    assert files[5] in {card.file for card in project.review(page_size=999).next_page().cards}
    assert [saved[file].answer for file in files[1:5]] == ["confirmed"] * 3 + ["second look"]
    assert 0 < told.feedback.gaze[-1] < 0.5
    assert np.isnan(told.feedback.gaze[:6]).all()


def test_a_tracker_that_drops_out_and_returns_never_interrupts(page, review, project):
    with tracked(page) as (eyes, tracker):
        server, watcher = review(tracker.source)
        watcher.health = Health(passed=True)
        open_review(page, server.url)
        expect(state(page)).to_have_text("Gaze on")
        script, tracker.script = tracker.script, lambda: []
        tracker.drop()
        expect(state(page)).to_have_text("Waiting for gaze")
        page.wait_for_timeout(1000)
        save(page)
        assert [decision.answer for decision in answers(project).values()] == ["confirmed"] * 6

        tracker.script = script
        expect(state(page)).to_have_text("Gaze on")
        expect(page.locator(".gaze-point")).to_be_hidden()
        page.keyboard.press("g")
        eyes.aim(300, 200)
        expect(page.locator(".gaze-point")).to_be_visible()
        eventually(lambda: near(centre(page.locator(".gaze-point")), (300, 200), 8))


def test_the_pointer_is_named_a_stand_in_and_needs_no_check(page, command, photos, project):
    arguments = (photos.tags_file, "--features", photos.features, "--page-size", 4, "--gaze", "pointer")
    open_review(page, command("review", *arguments).url)
    expect(state(page)).to_have_text("Pointer as stand-in")
    cards = page.locator(".card")
    cards.nth(0).hover()
    save(page)
    files = shown_files(page)
    for number in range(3):
        cards.nth(number).hover()
        page.wait_for_timeout(500)
    save(page)
    assert set(files) - set(answers(project)) == {files[3]}
    expect(page.locator(".toast")).to_contain_text("1 card that you did not look at")


def test_a_second_tab_leaves_the_tracker_alone_until_asked(new_page, review):
    first, second = new_page(), new_page()
    url = review("post")[0].url
    open_review(first, url)
    expect(state(first)).to_have_text("Waiting for gaze")
    open_review(second, url)
    expect(state(second)).to_have_text("Gaze in another tab")
    state(second).click()
    second.get_by_role("button", name="Use it here").click()
    expect(state(second)).to_have_text("Waiting for gaze")
    expect(state(first)).to_have_text("Gaze in another tab")


def test_posted_samples_are_taken_in_pixels_or_fractions(review):
    server, watcher = review("post")
    lost = {"t_ms": 1, "x": None, "y": None}
    assert post(server, samples=[{"t_ms": 0, "x": 5, "y": 6, "pupil": 3}, lost]).status_code == 204
    post(server, units="fractions", samples=[{"t_ms": 2, "x": 0.5, "y": 0.25}]).raise_for_status()
    held = watcher.buffer.between(-np.inf, np.inf)
    np.testing.assert_array_equal([held.x, held.y], [[5, np.nan, 960], [6, np.nan, 270]])


def test_the_panel_gives_an_address_that_takes_samples(page, review):
    open_review(page, review("post")[0].url)
    expect(state(page)).to_have_text("Waiting for gaze")
    state(page).click()
    address = page.locator(".gaze-detail").inner_text().split()[-1]

    def arrives():
        sample = {"t_ms": time.time() * 1000, "x": 5, "y": 6}
        httpx.post(address, json={"samples": [sample]}, trust_env=False, verify=False, timeout=60)
        return state(page).inner_text() == "Gaze unchecked"

    eventually(arrives)


def test_bad_or_too_many_posted_samples_get_a_reason(review):
    server, _ = review("post")
    assert "t_ms" in post(server, samples=[{"x": 1, "y": 2}]).json()["error"]
    most = [{"t_ms": n, "x": 1, "y": 2} for n in range(10_000)]
    assert post(server, samples=[*most, most[0]]).status_code == 422
    refusal = next(reply for _ in range(50) if (reply := post(server, samples=most)).status_code != 204)
    assert (refusal.status_code, refusal.headers["retry-after"]) == (429, "1")
    assert "--gaze post" in post(review("pointer")[0], samples=most[:1]).json()["error"]


def test_the_mapping_holds_through_zoom_density_scrolling_and_a_moved_window(browsers, review, tmp_path):
    """A real window, zoomed to 125% on a screen of double density. The browser's own events are the truth."""
    (tmp_path / "profile/Default").mkdir(parents=True)
    zoom = {"partition": {"default_zoom_level": {"x": math.log(1.25, 1.2)}}}
    (tmp_path / "profile/Default/Preferences").write_text(json.dumps(zoom))
    flags = (
        "--screen-info={0,0 3840x2160 devicePixelRatio=2}",
        "--window-size=1200,800",
        "--window-position=90,50",
    )
    server, watcher = review("post", page_size=80)
    with browsers(()).browser_type.launch_persistent_context(
        tmp_path / "profile", executable_path=find_browser(), no_viewport=True, args=[*QUIET, *flags]
    ) as context:
        page = context.pages[0]
        open_review(page, server.url)
        assert page.evaluate("devicePixelRatio") == 2.5
        page_id = page.locator("#cards").get_attribute("data-page")
        window = context.new_cdp_session(page)
        page.evaluate(
            "addEventListener('mousemove', (event) => (window.at = [event.screenX, event.screenY]))"
        )

        def believed(number):
            left, top, width, height = eventually(lambda: watcher.recording(page_id)).rects[number]
            return left + width / 2, top + height / 2

        def check(number):
            """The pointer moves only after the server has been asked, so it cannot have helped."""
            page.wait_for_timeout(1000)
            place = believed(number)
            page.mouse.move(*centre(page.locator(".card").nth(number)))
            return near(place, 2 * np.array(page.evaluate("at")), 6)

        assert check(0)
        assert watcher.screen == (3840, 2160)
        bounds = {"left": 500, "top": 220, "width": 900, "height": 700}
        window.send(
            "Browser.setWindowBounds", {**window.send("Browser.getWindowForTarget"), "bounds": bounds}
        )
        assert check(1)
        last = page.locator(".card").count() - 1
        before = believed(last)
        page.locator(".card").last.scroll_into_view_if_needed()
        assert check(last)
        assert believed(last)[1] < before[1] - 200
