"""Steps that a reviewer takes on the page."""

from playwright.sync_api import expect


def open_review(page, url):
    page.goto(url)
    page.wait_for_selector("#cards[data-page]")


def turn(page, act):
    """Does something that brings another page of cards, and waits for it."""
    cards = page.locator("#cards")
    before = cards.get_attribute("data-page")
    act()
    expect(cards).not_to_have_attribute("data-page", before)


def save(page):
    turn(page, lambda: page.keyboard.press("Enter"))


def card(page, file):
    return page.locator(f'.card[data-file="{file}"]')


def shown_files(page):
    return page.locator(".card").evaluate_all("cards => cards.map(card => card.dataset.file)")
