"""The manual's search works when the site is opened from disk."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from browser import browser, page  # noqa: F401

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Without the docstrings, which take most of the time to build."""
    folder = tmp_path_factory.mktemp("manual")
    shutil.copytree(ROOT / "docs", folder / "docs")
    settings = (ROOT / "mkdocs.yml").read_text(encoding="utf-8")
    without = settings[: settings.index("  - mkdocstrings:")] + settings[settings.index("\nnav:") :]
    (folder / "mkdocs.yml").write_text(without, encoding="utf-8")
    subprocess.run([sys.executable, "-m", "zensical", "build"], cwd=folder, check=True, capture_output=True)
    return folder / "site"


@pytest.mark.parametrize(
    ("start", "words"),
    [("index.html", "shift pattern"), ("tutorial.html", "night shift"), ("reference/roads.html", "opening hours")],
)
def test_a_search_from_disk_leads_to_the_guide(site, page, start, words):  # noqa: F811
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto((site / start).as_uri())
    page.locator(".md-search__button").click()
    page.get_by_role("combobox").fill(words)
    found = page.locator(f'ol a[href^="{(site / "schedules.html").as_uri()}"]').first
    found.click()
    expect(page.locator("h1")).to_contain_text("opening hours")
    assert [address for address in fetched if not address.startswith("file:")] == []
