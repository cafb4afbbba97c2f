"""Makes the pictures in docs/pictures. It needs Playwright, Pillow and Chromium."""

import io
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect, sync_playwright

from quaysim.examples.terminal import terminal

PICTURES = Path(__file__).parents[1] / "docs" / "pictures"


def save(page, name):
    """With a palette, a picture takes a third of the room."""
    picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    picture.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(PICTURES / name, optimize=True)


@contextmanager
def watching(page, model, time, part):
    """The viewer, paused at a time, with a part's charts open."""
    command = [sys.executable, "-m", "quaysim", "view", model, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            page.goto(re.search(r"http\S+", server.stdout.readline())[0])
            page.get_by_label("Run to").fill(time)
            page.keyboard.press("Enter")
            expect(page.locator("#progress")).not_to_have_js_property("value", 0)
            expect(page.locator("#state")).to_have_text("Paused", timeout=120_000)
            page.locator("#overview").get_by_role("button", name=part, exact=True).click()
            page.wait_for_selector("#charts .main-svg")
            page.wait_for_timeout(500)
            yield
        finally:
            server.terminate()


def main():
    PICTURES.mkdir(exist_ok=True)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=shutil.which("chromium")) as app:
        page = app.new_page(viewport={"width": 1280, "height": 768})
        with watching(page, "terminal", "7d", "Entry queue"):
            save(page, "viewer.png")
        page.set_viewport_size({"width": 1280, "height": 1150})
        with tempfile.TemporaryDirectory() as folder:
            report = Path(folder, "report.html")
            terminal().run().report(report)
            page.goto(report.as_uri())
            page.wait_for_selector(".main-svg")
            save(page, "report.png")
        page.set_viewport_size({"width": 1280, "height": 860})
        page.emulate_media(color_scheme="dark")
        with watching(page, "container_terminal", "12h", "Vehicles"):
            save(page, "map.png")


if __name__ == "__main__":
    main()
