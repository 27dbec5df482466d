"""Starting the Chromium or Chrome that is on PATH. No browser is ever downloaded."""

import shutil

NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
QUIET = (
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)


def find_browser():
    return next(filter(None, map(shutil.which, NAMES)), None)


def launch(playwright, *flags):
    executable = find_browser()
    if executable is None:
        raise RuntimeError("No Chromium or Chrome is on PATH.")
    return playwright.chromium.launch(executable_path=executable, args=[*QUIET, *flags])
