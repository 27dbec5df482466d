"""Marking and saving cards, in a real browser."""

import csv
import re

import numpy as np
import pytest
from playwright.sync_api import expect

import relook
from relook.web.review_app import review_app
from tests.web.driving import card, open_review, press, save, shown_files, turn
from tests.web.photos import write_tags


@pytest.fixture
def url(project, served):
    return served(review_app(project)).url


@pytest.fixture
def review(page, url):
    open_review(page, url)
    return page


def changed(project, photos):
    return {file: tags for file, tags in project.tags().items() if tags != [photos.given[file]]}


def test_fixes_outlive_a_killed_server_and_the_export_holds_exactly_them(
    photos, command, cli, page, tmp_path
):
    arguments = ("review", photos.tags_file, "--features", photos.features)
    first = command(*arguments)
    open_review(page, first.url)
    for file in photos.wrong:
        card(page, file).locator(".picture").click()
        page.get_by_role("option", name=photos.truth[file]).first.click()
    save(page)
    unsent = shown_files(page)[0]
    card(page, unsent).locator(".picture").click()
    first.kill()

    open_review(page, command(*arguments).url)
    expect(page.locator("#fixed b")).to_have_text("9")
    cli("export", photos.tags_file, "--to", tmp_path / "clean.csv")
    with (tmp_path / "clean.csv").open(newline="") as table:
        assert {row["file"]: row["tags"] for row in csv.DictReader(table)} == photos.truth

    turn(page, lambda: page.keyboard.press("u"))
    expect(page.locator("#fixed b")).to_have_text("0")
    expect(page.locator(".card.changed")).to_have_count(9)


def test_each_kind_of_answer_is_saved_as_given(review, project, photos):
    by_key, by_caption, searched, new, removed, unsure, junk, regretted, *_ = photos.wrong
    for file, keys in (
        (by_key, ["1"]),
        (searched, [*photos.truth[searched][1:].upper(), "Enter"]),
        (new, [*"sky 2", "Enter"]),
        (removed, ["Delete"]),
    ):
        card(review, file).locator(".picture").click()
        press(review, *keys)
    card(review, by_caption).locator(".suggestion").click()
    for file, answer in ((unsure, "Unsure"), (junk, "Exclude"), (regretted, "Keep")):
        card(review, file).locator(".picture").click()
        review.get_by_role("option", name=answer).click()
    save(review)

    fixed = {file: [photos.truth[file]] for file in (by_key, by_caption, searched)}
    assert changed(project, photos) == fixed | {new: ["sky 2"], removed: []}
    answers = {entry.item: entry.answer for entry in project.history()}
    assert [answers[file] for file in (unsure, junk, regretted)] == ["skipped", "excluded", "confirmed"]
    assert len(answers) == 24


def test_a_page_is_reviewed_by_keyboard_alone(review, project, photos):
    first, second, third, *_ = shown_files(review)
    press(review, "?")
    expect(review.get_by_role("dialog", name="Keys")).to_contain_text("Skip as unsure")
    press(review, "Escape", "ArrowRight", "z")
    expect(review.get_by_role("dialog", name=first).locator("img[src$='/full']")).to_be_visible()
    press(review, "Escape", "Space", *"grey", "Enter", "ArrowRight", "s", "ArrowRight", "x", "ArrowDown")
    assert review.locator(".indicated").bounding_box()["y"] > card(review, third).bounding_box()["y"]
    save(review)
    assert changed(project, photos) == {first: ["grey"]}
    assert {e.item: e.answer for e in project.history(changes_only=True)} == {
        first: "changed",
        second: "skipped",
        third: "excluded",
    }


def test_one_action_accepts_a_groups_suggestions_and_one_undoes_it(review):
    group = review.locator(".group").first
    suggested = [text.removesuffix("?") for text in group.locator(".suggestion").all_inner_texts()]
    group.locator(".accept").click()
    expect(group.locator(".answer")).to_have_text([f"→ {tag}" for tag in suggested])
    press(review, "u")
    expect(review.locator(".changed")).to_have_count(0)


def test_one_key_accepts_the_whole_pages_suggestions_and_no_unlikely_one(review, project, photos):
    press(review, "Shift+A")
    save(review)
    assert changed(project, photos) == {file: [photos.truth[file]] for file in photos.wrong}


def test_cards_are_stepped_through_and_answered_while_zoomed(review):
    first, second, *_ = shown_files(review)
    card(review, first).hover()
    press(review, "z", "ArrowRight")
    expect(review.get_by_role("dialog")).to_have_accessible_name(second)
    press(review, "s")
    expect(review.locator("dialog")).to_have_count(0)
    expect(review.locator(".skipped")).to_have_attribute("data-file", second)


def test_a_cards_menu_shows_typical_images_of_the_highlighted_tag(review, project, photos):
    card(review, photos.wrong[0]).locator(".picture").click()
    for tag in ("green", "blue"):
        review.get_by_role("combobox").fill(tag)
        expect(review.locator(".typical")).to_have_text(f"Typical {tag}")
        ids = review.locator(".typical img").evaluate_all("all => all.map(i => +i.src.split('/').at(-1))")
        assert [photos.truth[project.collection.files[id]] for id in ids] == [tag] * 3


def test_a_double_click_saves_one_page(review, project):
    turn(review, review.locator("#save").click)
    review.locator("#save").dispatch_event("click", {"detail": 2})
    expect(review.locator("#cards")).to_have_attribute("aria-busy", "false")
    assert len(project.history()) == 24


def test_a_second_tag_outlasts_a_fix_where_all_other_images_have_one(project, photos, served, page):
    file = photos.wrong[0]
    project.revise(file, [photos.given[file], "square"])
    open_review(page, served(review_app(project, tag=photos.given[file], page_size=40)).url)
    card(page, file).locator(".picture").click()
    press(page, *photos.truth[file], "Enter")
    save(page)
    assert project.tags()[file] == ["square", photos.truth[file]]


def test_near_duplicates_whose_tags_disagree_point_to_each_other(photos, served, page):
    vectors = np.load(photos.features)
    vectors[4] = vectors[3]
    with relook.open(photos.tags_file, features=vectors) as project:
        open_review(page, served(review_app(project)).url)
        one, other = card(page, "images/3.png"), card(page, "images/4.png")
        expect(other.locator(".duplicate")).to_have_text(one.locator(".duplicate").inner_text())
        one.hover()
        expect(page.locator(".twin")).to_have_attribute("data-file", "images/4.png")


def test_with_several_tags_an_answer_changes_only_the_tag_asked_about(photos, served, page):
    tags = {file: f"{tag};square" for file, tag in photos.truth.items()}
    tags |= {"images/0.png": "square", "images/1.png": "green;blue;square"}
    write_tags(photos.tags_file, tags)
    with relook.open(photos.tags_file, features=photos.features) as project:
        open_review(page, served(review_app(project)).url)
        missing = page.get_by_role("group", name="also show red?")
        missing.locator(card(page, "images/0.png")).locator(".picture").click()
        card(page, "images/1.png").locator(".picture").click()
        press(page, "Enter")
        save(page)
        assert project.tags()["images/0.png"] == ["square", "red"]
        assert project.tags()["images/1.png"] == ["green", "square"]


def test_the_next_page_is_drawn_with_its_images_loaded(review):
    before = shown_files(review)
    save(review)
    assert not set(before) & set(shown_files(review))
    assert (
        review.locator(".picture img").evaluate_all("all => all.map(i => i.naturalWidth > 0)") == [True] * 24
    )


def test_cards_that_were_never_on_screen_are_neither_confirmed_nor_accepted(new_page, url, project):
    page = new_page(viewport={"width": 800, "height": 420})
    open_review(page, url)
    first, *_, last = shown_files(page)
    expect(page.locator("#below")).to_be_visible()
    press(page, "Shift+A")
    save(page)
    decided = {entry.item for entry in project.history()}
    assert first in decided and last not in decided
    assert 0 < len(project.changes()) < 9


def test_a_hierarchical_tag_shows_as_many_levels_as_tell_it_apart(photos, served, page):
    paths = {"red": "Colour|Warm|Red", "green": "Colour|Cool|Sea", "blue": "Place|Sea"}
    write_tags(photos.tags_file, {file: paths[tag] for file, tag in photos.given.items()})
    with relook.open(photos.tags_file, features=photos.features, tag_separator=";") as project:
        open_review(page, served(review_app(project)).url)
        expect(page.locator("#tags [data-tag] .name")).to_have_text(["Cool|Sea", "Red", "Place|Sea"])
        card(page, "images/0.png").get_by_text("Red?").click()
        save(page)
        assert project.tags()["images/0.png"] == ["Colour|Warm|Red"]


def test_a_reload_keeps_the_marks_of_an_unsent_page(review, photos):
    file = photos.wrong[0]
    card(review, file).locator(".suggestion").click()
    review.reload()
    expect(review.locator(".changed")).to_have_count(1)
    expect(card(review, file).locator(".answer")).to_have_text(f"→ {photos.truth[file]}")


def test_a_failed_save_says_so_and_sending_again_saves_once(review, project, photos):
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    card(review, photos.wrong[0]).locator(".suggestion").click()
    review.route("**/api/submit", lose_the_answer, times=1)
    press(review, "Enter")
    expect(review.get_by_role("alert")).to_contain_text("Not saved, but your marks are kept")
    expect(review.locator(".changed")).to_have_count(1)
    save(review)
    expect(review.get_by_role("alert", include_hidden=True)).to_be_empty()
    assert len(project.history()) == 24
    assert list(changed(project, photos)) == [photos.wrong[0]]


def test_a_stale_tab_overwrites_nothing_and_is_told(review, new_page, url, project, photos):
    file = photos.wrong[0]
    stale = new_page()
    open_review(stale, url)
    card(review, file).locator(".suggestion").click()
    save(review)
    card(stale, file).locator(".picture").click()
    press(stale, *"grey", "Enter")
    save(stale)
    expect(stale.get_by_role("alert")).to_contain_text("Nothing was saved")
    assert changed(project, photos) == {file: [photos.truth[file]]}
    assert shown_files(stale) == shown_files(review)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_controls_have_names_and_text_has_contrast(new_page, url, photos, scheme):
    page = new_page(color_scheme=scheme)
    open_review(page, url)
    card(page, photos.wrong[0]).locator(".picture").click()
    nodes = page.context.new_cdp_session(page).send("Accessibility.getFullAXTree")["nodes"]
    controls = [
        n for n in nodes if n.get("role", {}).get("value") in ("button", "combobox", "option", "group")
    ]
    assert len(controls) > 40
    assert all(node["name"]["value"] for node in controls)

    pairs = [
        (ink, paper)
        for ink in ("text", "muted", "accent")
        for paper in ("bg", "panel", "sunken", "accent-soft")
    ]
    for tone in ("accent", "good", "warn", "bad"):
        pairs += [(tone, f"{tone}-soft"), ("on-accent", tone)]
    for pair in pairs:
        darker, lighter = sorted(luminance(page, token) for token in pair)
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, pair  # WCAG 2's level AA.


def luminance(page, token):
    page.evaluate("token => document.head.style.color = `var(--${token})`", token)
    channels = re.findall(r"\d+", page.evaluate("getComputedStyle(document.head).color"))
    linear = [((int(channel) / 255 + 0.055) / 1.055) ** 2.4 for channel in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]
