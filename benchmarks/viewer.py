"""What watching costs: `python viewer.py SHARED [rate] [frames] [memory]`. It needs Chromium and Playwright.

Rates are in wall time, with the page open in Chromium on the same machine. Nothing else should be running.
"""

import re
import shutil
import socket
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from urllib.parse import urlsplit

import psutil
from playwright.sync_api import sync_playwright
from timing import ENVIRONMENT, ROUNDS

import quaysim as qs
from quaysim.cli.loading import load_scenario

SECONDS = 5
# The times at which the markers are drawn, in milliseconds.
WATCH_FRAMES = """async (milliseconds) => {
    const context = document.getElementById("markers").getContext("2d");
    const clear = context.clearRect.bind(context);
    const times = [];
    context.clearRect = (...area) => (times.push(performance.now()), clear(...area));
    await new Promise((resolve) => setTimeout(resolve, milliseconds));
    delete context.clearRect;
    return times;
}"""


@contextmanager
def viewer(model, *options):
    command = [sys.executable, "-m", "quaysim", "view", str(model), *options, "--no-browser"]
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True, env=ENVIRONMENT) as process:
        try:
            yield process, re.search(r"http\S+", process.stdout.readline())[0]
        finally:
            process.terminate()


@contextmanager
def tab(address):
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=shutil.which("chromium")) as app:
        page = app.new_page(viewport={"width": 1366, "height": 768})
        page.goto(address)
        page.wait_for_selector("#overview button", timeout=120_000)
        yield page


def play(page, speed):
    page.get_by_label("Speed").select_option(label=speed)
    page.click("#play")
    page.wait_for_timeout(1000)


def unviewed_rate(model, settings):
    """Time units in each second, after a start that pays for imports and preparation."""
    clock, step = load_scenario(str(model), settings).start().model(qs.TimeModel), 1
    for seconds in (1, SECONDS):
        started, first = time.perf_counter(), clock.now
        while time.perf_counter() - started < seconds:
            before = time.perf_counter()
            clock.run(clock.now + step)
            step *= 2 if time.perf_counter() - before < 0.2 else 1
    return (clock.now - first) / (time.perf_counter() - started)


def viewed_rate(model, settings, part):
    options = [f"--set={setting}" for setting in settings]
    with viewer(model, *options, "--until", "10000y") as (_, address), tab(address) as page:
        page.locator("#overview button", has_text=part).first.click()
        page.wait_for_timeout(2000)
        play(page, "full speed")

        def reading():
            return page.request.get(f"{address}api/frame").json()["now"], time.perf_counter()

        first, started = reading()
        page.wait_for_timeout(1000 * SECONDS)
        last, ended = reading()
    return (last - first) / (ended - started)


def rate(shared):
    """At full speed, with a part's charts open."""
    models = [("mm1", [], "Queue"), ("terminal", [], "Stack"), ("taxis", [], "Parcels"), ("auction", [], "Comm")]
    for model, settings, part in [*models, (shared / "models" / "city.py", ["taxis=1000"], "Roads")]:
        rounds = [(unviewed_rate(model, settings), viewed_rate(model, settings, part)) for _ in range(ROUNDS)]
        unviewed, viewed = map(max, zip(*rounds, strict=True))
        yield f"{Path(model).stem}: viewed over unviewed rate (at least 0.5)", viewed / unviewed


def frames(shared):
    """Leuven with 1,000 taxis, at ten times real time."""
    city = shared / "models" / "city.py"
    with viewer(city, "--set", "taxis=1000", "--until", "1d") as (_, address), tab(address) as page:
        play(page, "10 s per second")
        for view, zooms in (("whole map", 0), ("zoomed in", 4)):
            for _ in range(zooms):
                page.get_by_label("Zoom in").click()
            page.wait_for_timeout(1000)
            times = page.evaluate(WATCH_FRAMES, 1000 * SECONDS)
            gaps = [later - earlier for earlier, later in pairwise(times)]
            yield f"Leuven, {view}: frames drawn per second", len(times) / SECONDS
            yield f"Leuven, {view}: ms between frames, 99th percentile", statistics.quantiles(gaps, n=100)[-1]


def memory(shared):
    """Leuven with 1,000 taxis, at full speed."""

    def growth():
        time.sleep(SECONDS)
        before = process.memory_info().rss
        time.sleep(6 * SECONDS)
        return (process.memory_info().rss - before) / 1e6

    with viewer(shared / "models" / "city.py", "--set", "taxis=1000", "--until", "1000y") as (process, address):
        with tab(address) as page:
            play(page, "full speed")
            yield f"MB gained in {6 * SECONDS} s, tab open", growth()
        yield f"MB gained in {6 * SECONDS} s, tab closed", growth()
        server = urlsplit(address)
        with socket.create_connection((server.hostname, server.port)) as stalled:
            stalled.sendall(f"GET /api/frame HTTP/1.1\r\nHost: {server.netloc}\r\n\r\n".encode() * 1000)
            yield f"MB gained in {6 * SECONDS} s, 1,000 frames asked for and none read", growth()


if __name__ == "__main__":
    measurements = {measure.__name__: measure for measure in (rate, frames, memory)}
    for name in sys.argv[2:] or measurements:
        for label, value in measurements[name](Path(sys.argv[1])):
            print(f"{label:66} {value:8.2f}", flush=True)
