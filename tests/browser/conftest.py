"""Chromium, and the built site both as a folder and under a sub-path of a server."""

import os
import shutil
from contextlib import ExitStack

import pytest
from browser.visit import LEAN, Visit, served
from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 60_000  # enough for a busy machine
expect.set_options(timeout=PATIENCE_MS)


# Not for the session: while Playwright runs, other tests cannot start an event loop.
@pytest.fixture(scope="module")
def chromium():
    names = ("chromium", "chromium-browser", "google-chrome", "chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        (pytest.fail if "CI" in os.environ else pytest.skip)("Chromium is not on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=LEAN)


@pytest.fixture(scope="module")
def addresses(site):
    with served(site) as address:
        yield {"folder": f"{site.resolve().as_uri()}/", "server": address}


@pytest.fixture
def visit(chromium, site, addresses):
    """Return a function that opens a page of the site in a new window."""
    with ExitStack() as windows:

        def open_page(name, *, source="folder", phone=False, theme="light", folder=None):
            base = windows.enter_context(served(folder)) if folder else addresses[source]
            viewport = {"width": 375, "height": 667} if phone else {"width": 1280, "height": 800}
            window = chromium.new_context(viewport=viewport, color_scheme=theme, has_touch=phone)
            window.set_default_timeout(PATIENCE_MS)
            return Visit(windows.enter_context(window).new_page(), folder or site, base, name)

        yield open_page
