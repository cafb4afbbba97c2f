"""A page in real Chromium. Import both fixtures where they are needed: `from browser import browser, page`."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

LAPTOP = {"width": 1366, "height": 768}
# In milliseconds. Tests wait for conditions, so this only says how soon one that fails gives up.
PATIENCE = 120_000

expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path) as chromium:
        yield chromium


@pytest.fixture
def page(browser):
    """A laptop's window. An error in its console fails the test, unless the test takes it out of `page.errors`."""
    with browser.new_context(viewport=LAPTOP) as context:
        context.set_default_timeout(PATIENCE)
        page = context.new_page()
        page.errors = []
        page.on("pageerror", lambda error: page.errors.append(str(error)))
        page.on("console", lambda message: page.errors.append(message.text) if message.type == "error" else None)
        yield page
        assert page.errors == []
