"""Each action on the review page, timed in Chromium from the key to the frame that shows its result."""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks.common import DATA, print_table, timed
from benchmarks.page_servers import Synthetic, serving
from tests.web.browser import launch
from tests.web.driving import open_review

PAGES = 20
READING_MS = 700
"""The simulated reviewer's time on a page, in which the next pages' images load."""

NEW_PAGE = "$('#cards').dataset.page !== before && all('.picture img').every(image => image.complete)"
STOPWATCH = """async () => {
  const $ = (selector) => document.querySelector(selector);
  const all = (selector) => [...document.querySelectorAll(selector)];
  const send = (event) => document.activeElement.dispatchEvent(event);
  const key = (key) => send(new KeyboardEvent("keydown", {key, bubbles: true, cancelable: true}));
  const type = (text) => ((document.activeElement.value = text), send(new Event("input")));
  const [before, start] = [$("#cards").dataset.page, performance.now()];
  ACT;
  do await new Promise(requestAnimationFrame); while (!(DONE));
  await new Promise((resolve) => setTimeout(resolve));
  return performance.now() - start;
}"""

ON_EACH_PAGE = {
    "mark a card, and open its menu": ("$('.wrong .picture').click()", "!$('#chooser').hidden"),
    "search all tags": ("type('a')", "true"),
    "take a suggestion": ("type(''); key('1')", "$('#chooser').hidden"),
    "accept a group": ("$('.accept').click()", "true"),
}
NOW_AND_THEN = {
    "zoom": ("key('ArrowRight'); key('z')", "$('.frame img').src.endsWith('full')"),
    "open the history": ("key('h')", "$('[data-item]')"),
    "change a past decision": (
        "$('[data-item] [aria-pressed=false]').click()",
        "$('[data-item] [aria-pressed=true]')",
    ),
    "undo": ("$('dialog').close(); $('[aria-label=Undo]').click()", "$('#cards').ariaBusy === 'false'"),
    "review one tag": ("$('[data-tag] .scope').click()", NEW_PAGE),
    "start an audit": ("$('[aria-label=Audit]').click()", NEW_PAGE),
    "rename a tag": (
        "$('.rename').click(); $('dialog input').value += '2'; $('dialog form').requestSubmit()",
        "!$('dialog[open]')",
    ),
    "download the tags": ("$('.toast').textContent = ''; key('d')", "$('.toast').textContent"),
    "download the report": ("$('.toast').textContent = ''; key('r')", "$('.toast').textContent"),
}


def stopwatch(page: Page, act: str, done: str) -> float:
    return page.evaluate(STOPWATCH.replace("ACT", act).replace("DONE", done))


def measure(page: Page, url: str) -> dict[str, str]:
    open_review(page, url)
    times_ms = defaultdict(list)
    times_ms["reload"].append(1000 * timed(lambda: open_review(page, url))[1])
    for _ in range(PAGES):
        if page.locator(".wrong").count():
            for name, steps in ON_EACH_PAGE.items():
                times_ms[name].append(stopwatch(page, *steps))
        page.locator("#cards").evaluate("cards => cards.scrollTo(0, cards.scrollHeight)")
        page.wait_for_timeout(READING_MS)
        times_ms["Enter, until the next page's images show"].append(stopwatch(page, "key('Enter')", NEW_PAGE))
    for name, steps in NOW_AND_THEN.items():
        page.wait_for_timeout(READING_MS)
        if name not in ("change a past decision", "undo"):
            page.keyboard.press("Escape")
        times_ms[name].append(stopwatch(page, *steps))
    return {
        name: f"{np.median(times):.0f}" + (f" ({np.percentile(times, 95):.0f})" if len(times) > 1 else "")
        for name, times in times_ms.items()
    }


def command_for(name: str, scratch: Path) -> list[object]:
    if name == "demo":
        return ["demo"]
    if name == "large":
        return Synthetic(100_000, 1000).command(scratch)
    return ["review", DATA / name / "tags.csv", "--project", scratch]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("collections", nargs="*", default=["demo", "large"], help="or dogs, or voc2007")
    columns = {}
    with sync_playwright() as playwright:
        browser = launch(playwright)
        for name in parser.parse_args().collections:
            with (
                tempfile.TemporaryDirectory() as scratch,
                serving(*command_for(name, Path(scratch))) as [url],
            ):
                page = browser.new_page(viewport={"width": 1440, "height": 900})
                columns[name] = measure(page, url)
                page.close()
    actions = next(iter(columns.values()))
    print_table(
        ["ms: median (95th percentile)", *columns], ([a, *(c[a] for c in columns.values())] for a in actions)
    )


if __name__ == "__main__":
    main()
