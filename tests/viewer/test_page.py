"""The page, in real Chromium. The `page` fixture fails a test on any error in the console."""

import re

import pytest
from playwright.sync_api import expect

from viewer.pages import box, button, restart, run_to

GATE = """
@qs.scenario(time_unit="min", until=10_000)
def gate(sim, gates: int = 1, label: str = "Gate", fails_at: float = 1e6):
    trucks = sim.add_model(qs.Network()).arrivals("Trucks", every=2)
    trucks.then_queue("Queue").then_service(label, 3, servers=gates).then_service("Exit", 5).then_sink("Gone")
    sim.at(fails_at, lambda: 1 / 0)
"""
# The middle of all that is drawn on the markers' canvas, as a share of its width.
WHERE_MARKERS_ARE = """() => {
    const canvas = document.getElementById("markers");
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    let [sum, count] = [0, 0];
    for (let pixel = 0; pixel < data.length / 4; pixel++) {
        if (data[4 * pixel + 3]) [sum, count] = [sum + (pixel % canvas.width), count + 1];
    }
    return sum / count / canvas.width;
}"""


@pytest.fixture
def watch(view, page):
    """Opens the viewer. The page is left before its server is, and has asked nothing of any other."""
    asked = []
    page.on("request", lambda request: asked.append(request.url))

    def watch(model, *options):
        watch.address = view(model, *options)
        page.goto(watch.address)
        expect(page.locator("#fields input").first).to_be_visible()

    yield watch
    page.goto("about:blank")
    assert [url for url in asked if not url.startswith(watch.address)] == []


def wait_for_markers(page, condition):
    page.wait_for_function(f"() => {{ const x = ({WHERE_MARKERS_ARE})(); return {condition}; }}", polling=100)


def test_step_play_pause_and_run_to(watch, page):
    watch(GATE)
    elapsed = page.locator("#elapsed")
    button(page, "Step").click()
    expect(elapsed).to_contain_text("2 min")
    expect(box(page, "Gate")).to_contain_text("1 of 1 busy")

    # The second truck is finished at 8 minutes, and the exit is taken until 10.
    run_to(page, "9")
    expect(box(page, "Gate")).to_contain_text("1 blocked")
    expect(box(page, "Queue")).to_contain_text("2 waiting")
    expect(page.locator(".wire.closed")).to_have_count(2)
    expect(page.locator(".wire.blocked")).to_have_count(1)

    button(page, "Play").click()
    expect(elapsed).not_to_contain_text("9 min of")
    button(page, "Pause").click()
    expect(page.locator("#state")).to_have_text("Paused")
    paused_at = elapsed.inner_text()
    for _ in range(3):
        page.wait_for_event("response", lambda response: "/api/frame" in response.url)
    assert elapsed.inner_text() == paused_at

    run_to(page, "1")
    expect(page.locator("#notice")).to_contain_text("has passed")
    page.get_by_label("Speed").select_option(label="full speed")
    button(page, "Play").click()
    expect(page.locator("#state")).to_have_text("Ended")
    expect(box(page, "Trucks")).to_contain_text("5,000 arrived")


def test_the_form_restarts_the_model_and_errors_show(watch, page):
    watch(GATE)
    restart(page, gates="many")
    expect(page.locator("#mistake")).to_contain_text("gates: expected a whole number")
    restart(page, gates="0")
    expect(page.locator("#mistake")).to_contain_text("'Gate': servers")
    restart(page, gates="3", fails_at="30")
    expect(box(page, "Gate")).to_contain_text("0 of 3 busy")
    expect(page.locator("#error")).to_be_hidden()
    run_to(page, "40")
    expect(page.locator("#error")).to_contain_text(re.compile(r'model.py", line \d+.*ZeroDivisionError', re.DOTALL))
    expect(page.locator("#elapsed")).to_contain_text("30 min")


def test_a_label_stays_text(watch, page):
    label = '<script>"; } <img src=x>'
    watch(GATE, "--set", f"label={label}")
    run_to(page, "100")
    expect(page.locator("#diagram .label").nth(2)).to_have_text(label)
    page.locator("#overview").get_by_role("button", name=label).click()
    expect(page.locator("#part")).to_have_text(label)
    expect(page.locator("#charts .js-plotly-plot")).to_have_count(2)
    assert page.locator("body script, body img").count() == 0


def test_the_keyboard_folds_lanes_and_opens_a_node(watch, page):
    watch("terminal")
    page.keyboard.press(".")
    expect(box(page, "Trucks")).to_contain_text("1 arrived")
    page.keyboard.press("Space")
    expect(page.locator("#state")).to_have_text("Playing")
    run_to(page, "1d")
    expect(page.locator("#date")).to_have_text("Day 2, Tue 00:00:00")

    expect(box(page, "Crane")).to_contain_text("of 29 busy")
    box(page, "Crane").focus()
    page.keyboard.press("Enter")
    expect(page.locator("#part")).to_have_text("Crane 0-28 (29 lanes)")
    expect(page.locator("#charts")).to_contain_text("Time inside (min)")
    expect(page.locator("#charts")).to_contain_text("Time (hours)")
    page.keyboard.press("Escape")
    expect(page.locator("#details")).to_be_hidden()

    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(box(page, "Crane")).to_have_count(29)
    page.keyboard.press("Enter")
    expect(box(page, "Crane")).to_have_count(1)
    button(page, "Fold Site").click()
    expect(page.locator("[data-box]")).to_have_count(4)
    expect(box(page, "Site")).to_contain_text("of 30 inside")


def test_a_vehicle_moves_on_the_map_beside_the_diagram(watch, page):
    watch("haul")
    expect(box(page, "Tractors")).to_contain_text("0 of 1 busy")
    wait_for_markers(page, "x < 0.15")
    # It leaves at 40 s and needs 120 s, so at 100 s it is half-way.
    run_to(page, "100")
    wait_for_markers(page, "Math.abs(x - 0.5) < 0.02")
    expect(page.locator("#map-legend")).to_contain_text("driving loaded1")

    page.locator("#map").press("ArrowRight")
    wait_for_markers(page, "x < 0.45")
    scale = page.locator("#scale").inner_text()
    for _ in range(3):
        page.keyboard.press("+")
    expect(page.locator("#scale")).not_to_have_text(scale)
    button(page, "Fit the map").click()
    wait_for_markers(page, "Math.abs(x - 0.5) < 0.02")
    button(page, "Play").click()
    wait_for_markers(page, "x > 0.6")


def test_a_users_own_model_shows_like_a_built_in_one(watch, page):
    watch("""
        class Silo(qs.Model):
            def describe(self):
                return [qs.Part("Silo"), qs.Part("Ship"), qs.Link("Silo", "Ship")]

            def live(self):
                yield qs.Status("Silo", 1200, 5000, "t")
                yield qs.RoadMap((0, 0), (100, 100), "m")
                yield qs.Marker("buoy", 50, 50, "<b>Buoy</b>")

        @qs.scenario(until=10)
        def own(sim):
            sim.add_model(Silo())
    """)
    expect(box(page, "Silo")).to_contain_text("1,200 of 5,000 t")
    expect(page.locator("#map-legend")).to_contain_text("<b>Buoy</b>")
    box(page, "Ship").click()
    expect(page.locator("#about")).to_have_text("It reports no figures.")
