"""What watching costs: `python viewer.py SHARED [rate] [frames] [memory]`. It needs Chromium and Playwright.

The page is open in Chromium on the same machine. Nothing else should be running.
"""

import re
import shutil
import socket
import statistics
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from urllib.parse import urlsplit

import psutil
from playwright.sync_api import sync_playwright
from timing import ENVIRONMENT, ROUNDS

import quaysim as qs
from quaysim.cli.loading import load_function, read_settings

SECONDS = 5
FOR_EVER = "5000y"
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


def rates(now, process, wait):
    """Time units in each second of wall time, and of the process's CPU time."""
    readings = []
    for seconds in (1, SECONDS):
        wait(seconds)
        readings.append((now(), time.perf_counter(), sum(process.cpu_times()[:2])))
    simulated, wall, cpu = (last - first for first, last in zip(*readings, strict=True))
    return simulated / wall, simulated / cpu


def unviewed_rates(model, settings):
    function = load_function(str(model))
    clock = function(**read_settings(function, settings)).start().model(qs.TimeModel)

    def run_for(seconds):
        threading.Timer(seconds, clock.stop).start()
        clock.run(FOR_EVER)

    return rates(lambda: clock.now, psutil.Process(), run_for)


def viewed_rates(model, settings, part):
    options = [f"--set={setting}" for setting in settings]
    with viewer(model, *options, "--until", FOR_EVER) as (process, address), tab(address) as page:
        play(page, "full speed")
        page.locator("#overview button", has_text=part).first.click()
        page.wait_for_timeout(3000)
        return rates(lambda: page.request.get(f"{address}api/frame").json()["now"], process, time.sleep)


def rate(shared):
    """At full speed, with a part's figures and charts open."""
    models = [("mm1", [], "Queue"), ("terminal", [], "Stack"), ("taxis", [], "Passengers"), ("auction", [], "Comm")]
    models += [("warehouse", [], "Robots"), (shared / "models" / "city.py", ["taxis=1000"], "Roads")]
    models += [("container_terminal", [], "Yard")]
    for model, settings, part in models:
        rounds = [(*unviewed_rates(model, settings), *viewed_rates(model, settings, part)) for _ in range(ROUNDS)]
        wall, cpu, viewed_wall, viewed_cpu = map(max, zip(*rounds, strict=True))
        yield f"{Path(model).stem}: viewed over unviewed rate, in wall time (at least 0.75)", viewed_wall / wall
        yield f"{Path(model).stem}: the same, in the server's CPU time", viewed_cpu / cpu


def frames(shared):
    """Leuven with 1,000 taxis, and a site plan with 1,000 vehicles, at ten times real time."""
    yield from _frames_of("Leuven", shared / "models" / "city.py", "--set", "taxis=1000")
    yield from _frames_of("Site plan", Path(__file__).with_name("busy_site.py"))


def _frames_of(name, *model):
    with viewer(*model, "--until", "1d") as (_, address), tab(address) as page:
        play(page, "10 s per second")
        for view, zooms in (("whole map", 0), ("zoomed in", 4)):
            for _ in range(zooms):
                page.get_by_label("Zoom in").click()
            page.wait_for_timeout(1000)
            times = page.evaluate(WATCH_FRAMES, 1000 * SECONDS)
            gaps = [later - earlier for earlier, later in pairwise(times)]
            yield f"{name}, {view}: frames drawn per second", len(times) / SECONDS
            yield f"{name}, {view}: ms between frames, 99th percentile", statistics.quantiles(gaps, n=100)[-1]


def memory(shared):
    """Leuven with 1,000 taxis, at full speed."""

    def growth():
        time.sleep(SECONDS)
        before = process.memory_info().rss
        time.sleep(6 * SECONDS)
        return (process.memory_info().rss - before) / 1e6

    with viewer(shared / "models" / "city.py", "--set", "taxis=1000", "--until", FOR_EVER) as (process, address):
        with tab(address) as page:
            play(page, "full speed")
            yield f"MB gained in {6 * SECONDS} s, tab open", growth()
        yield f"MB gained in {6 * SECONDS} s, tab closed", growth()
        server = urlsplit(address)
        with socket.create_connection((server.hostname, server.port)) as stalled:
            stalled.sendall(f"GET {server.path}api/frame HTTP/1.1\r\nHost: {server.netloc}\r\n\r\n".encode() * 1000)
            yield f"MB gained in {6 * SECONDS} s, 1,000 frames asked for and none read", growth()


if __name__ == "__main__":
    measurements = {measure.__name__: measure for measure in (rate, frames, memory)}
    for name in sys.argv[2:] or measurements:
        for label, value in measurements[name](Path(sys.argv[1])):
            print(f"{label:66} {value:8.2f}", flush=True)
