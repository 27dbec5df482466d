"""Steps that a reviewer takes on the page."""

import httpx
from playwright.sync_api import expect


def open_review(page, url):
    page.goto(url)
    page.wait_for_selector("#cards[data-page]")
    wait_for_pictures(page)


def wait_for_pictures(page):
    """On a busy machine the page stops waiting for them, and a card with no picture is not confirmed."""
    page.locator(".picture img").evaluate_all("all => Promise.allSettled(all.map(image => image.decode()))")


def turn(page, act):
    """Does something that brings another page of cards, and waits for it."""
    cards = page.locator("#cards")
    before = cards.get_attribute("data-page")
    act()
    expect(cards).not_to_have_attribute("data-page", before)
    wait_for_pictures(page)


def save(page):
    turn(page, lambda: page.keyboard.press("Enter"))


def card(page, file):
    return page.locator(f'.card[data-file="{file}"]')


def shown_files(page):
    return page.locator(".card").evaluate_all("cards => cards.map(card => card.dataset.file)")


class Visitor:
    """A reviewer without a browser, who makes the page's own requests."""

    def __init__(self, server, reviewer=None):
        self._address = lambda path: server.at(path, reviewer)

    def request(self, path, **body):
        # Plain HTTP on loopback: loading certificates would only cost time.
        method = "POST" if body else "GET"
        return httpx.request(method, self._address(path), trust_env=False, verify=False, timeout=60, **body)

    def get(self, path):
        return self.request(path).raise_for_status().json()

    def post(self, path, **fields):
        return self.request(path, json=fields).raise_for_status().json()


def cards_of(view):
    return [card for group in view["page"]["groups"] for card in group["cards"]]


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
