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

from quaysim import Network
from quaysim.examples.terminal import terminal

PICTURES = Path(__file__).parents[1] / "docs" / "pictures"

expect.set_options(timeout=120_000)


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
            expect(page.locator("#state")).to_have_text("Paused")
            page.locator("#overview").get_by_role("button", name=part, exact=True).click()
            page.wait_for_selector("#charts .main-svg")
            page.wait_for_timeout(500)
            yield
        finally:
            server.terminate()


def draw_the_readme_port(page):
    readme = (PICTURES.parents[1] / "README.md").read_text(encoding="utf-8")
    model = {"__name__": "port"}
    exec(re.search(r'title="port.py"\n(.*?)```', readme, re.DOTALL)[1], model)
    sim = model["port"]().start()
    berth_chart = sim.run(until="1y").plot("Quay")
    # The site plan is of the run's last moment, so go on until the quay is full and a ship waits.
    while sim.model(Network)["Anchorage"].inside != 1 or sim.model(Network)["Alongside"].inside < 3:
        sim.run(until=sim.now + 7)
    with tempfile.TemporaryDirectory() as folder:
        report, chart = Path(folder, "report.html"), Path(folder, "chart.html")
        sim.result().report(report)
        page.goto(report.as_uri())
        save(page.locator("#site > svg"), "site-plan.png")
        berth_chart.write_html(chart, config={"displayModeBar": False})
        page.goto(chart.as_uri())
        save(page.locator(".main-svg").first, "berth-chart.png")


def main():
    PICTURES.mkdir(exist_ok=True)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=shutil.which("chromium")) as app:
        page = app.new_page(viewport={"width": 1280, "height": 768})
        page.set_default_timeout(120_000)
        draw_the_readme_port(page)
        with watching(page, "terminal", "7d", "Entry queue"):
            save(page, "viewer.png")
        page.set_viewport_size({"width": 1280, "height": 1150})
        with tempfile.TemporaryDirectory() as folder:
            report = Path(folder, "report.html")
            terminal().run().report(report)
            page.goto(report.as_uri())
            page.wait_for_selector(".main-svg")
            save(page, "report.png")
        page.set_viewport_size({"width": 1366, "height": 860})
        page.emulate_media(color_scheme="dark")
        with watching(page, "container_terminal", "3d22h", "Vehicles"):
            save(page, "map.png")


if __name__ == "__main__":
    main()
