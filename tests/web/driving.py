"""Steps that a reviewer takes on the page."""

import time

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
        self._link = server.at("", reviewer)

    def request(self, path, **body):
        with connect(self._link) as http:
            return http.request("POST" if body else "GET", path, **body)

    def get(self, path):
        return self.request(path).raise_for_status().json()

    def post(self, path, **fields):
        return self.request(path, json=fields).raise_for_status().json()


def connect(link):
    root, token = link.split("?token=")
    # Plain HTTP on loopback: loading certificates would only cost time.
    return httpx.Client(base_url=f"{root}{token}/", timeout=120, trust_env=False, verify=False)


def view_of(http):
    """The current page, once there are features to draw it from."""
    while (view := http.get("api/page").raise_for_status().json())["waiting"]:
        time.sleep(0.02)
    return view


def cards_of(view):
    return [card for group in view["page"]["groups"] for card in group["cards"]]


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
