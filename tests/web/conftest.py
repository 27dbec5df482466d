import subprocess
import sys
from contextlib import ExitStack
from dataclasses import dataclass

import pytest
from playwright.sync_api import expect, sync_playwright

import relook
from relook.web.server import running
from tests.web.browser import find_browser, launch
from tests.web.photos import make_photos

PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browsers():
    """Gives a browser for each set of flags. Playwright's event loop must not outlive the module."""
    if find_browser() is None:
        pytest.skip("no Chromium or Chrome is on PATH")
    with sync_playwright() as playwright:
        started = {}

        def get(flags):
            if flags not in started:
                started[flags] = launch(playwright, *flags)
            return started[flags]

        yield get


@pytest.fixture
def new_page(browsers):
    """Opens pages, and fails the test on an uncaught error or a breach of the content security policy."""
    contexts, problems = [], []

    def open_page(*flags, **options):
        context = browsers(flags).new_context(**{"viewport": {"width": 1440, "height": 900}, **options})
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda error: problems.append(error.error.stack))
        context.on(
            "console", lambda line: "Content Security Policy" in line.text and problems.append(line.text)
        )
        contexts.append(context)
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert not problems


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def served():
    """Serves an app behind the real guards until the test ends."""
    with ExitStack() as stack:
        yield lambda app, **options: stack.enter_context(running(app, **options))


@dataclass
class Command:
    process: subprocess.Popen
    url: str

    def kill(self):
        self.process.kill()
        self.process.wait()


@pytest.fixture
def command():
    """Starts a real command that serves a page, and reads the address that it prints."""
    started = []

    def start(*arguments, port=0, **options):
        line = [sys.executable, "-m", "relook", *map(str, arguments), "--no-browser", "--port", str(port)]
        process = subprocess.Popen(line, stdout=subprocess.PIPE, text=True, **options)
        started.append(Command(process, process.stdout.readline().strip()))
        assert "http" in started[-1].url, "The command printed no address."
        return started[-1]

    yield start
    for one in started:
        one.kill()
        one.process.stdout.close()


@pytest.fixture
def photos(tmp_path):
    return make_photos(tmp_path / "photos")


@pytest.fixture
def project(photos):
    with relook.open(photos.tags_file, features=photos.features) as opened:
        yield opened
