import html
import re
from dataclasses import replace
from datetime import datetime
from pathlib import Path, PureWindowsPath

import pytest
from playwright.sync_api import expect

import quaysim as qs
from browser import browser, page  # noqa: F401
from quaysim.report.diagram.sheets import print_sheets
from quaysim.report.text.settings import spelled_setting


@pytest.fixture
def words(tmp_path):
    def read(result):
        result.report(file := tmp_path / "run.html", overwrite=True)
        body = file.read_text(encoding="utf-8").partition("<body>")[2].partition("</footer>")[0]
        return " ".join(html.unescape(re.sub(r"<script.*?</script>|<[^>]*>", " ", body)).split())

    return read


def result_of(*parts, **more):
    return qs.Result({part.path: part for part in parts}, 100, "min", datetime(2021, 3, 1), 0, **more)


def line(week):
    return qs.Figures("Road", "queue", occupancy=qs.Estimate(sum(week) / 168, week=tuple(week)))


def test_the_hours_in_which_the_waiting_falls_are_named():
    # 88 hours with 9 waiting, and 80 with 1: 792 of 872.
    week = [1 if hour < 120 and 6 <= hour % 24 < 22 else 9 for hour in range(168)]
    said = "91% of the waiting in 'Road' falls between 22:00 and 06:00 or at weekends, which is 52% of the time."
    assert said in " ".join(str(result_of(line(week))).split())
    assert "falls" not in str(result_of(line([2 + hour % 2 for hour in range(168)])))


def test_a_thin_night_shift_shows_although_the_gate_is_idle_on_average(words):
    sim = qs.Simulator(time_unit="min")
    staff = qs.weekly({"Mon-Fri 06:00-22:00": 3}, otherwise=1)
    trucks = sim.add_model(qs.Network()).arrivals("Trucks", rate=12, per="h").then_queue("Outside")
    trucks.then_service("Gate", qs.exponential(mean=4), servers=staff).then_sink("In")
    text = words(sim.run("28d"))
    assert re.search(r"9\d% of the waiting in Outside falls between 2[23]:00 and 0[67]:00 or at weekends", text)


@pytest.mark.parametrize(("half_width", "marks"), [(0.02, 1), (0.06, 2)])
def test_parts_whose_intervals_overlap_are_not_ranked(half_width, marks):
    parts = [
        qs.Figures(label, "service", servers=1, utilization=qs.Estimate(at, low=at - half_width, high=at + half_width))
        for label, at in (("In", 0.7), ("Out", 0.8))
    ]
    text = str(result_of(*parts))
    assert (text.count("<<\n"), "too close to rank" in " ".join(text.split())) == (marks, marks == 2)


def port():
    """A ship every 600 min, each with 3 moves of 100 min. Boxes lie in a yard until a truck comes."""
    sim = qs.Simulator(time_unit="min")
    network = sim.add_model(qs.Network())
    ships = network.arrivals("Ships", every=600).then_queue("Anchorage")
    ships.then_each("Work", 3, lambda moves: moves.then_service("Crane", 100)).then_sink("Sailed")
    yard = network.arrivals("Boxes", every=10).then_queue("Yard")
    network.arrivals("Trucks", every=11).then_queue("Road").then_match("Collect", yard).then_sink("Gone")
    return sim


def test_a_report_leads_with_no_inner_sink_and_calls_no_storage_a_wait(words):
    opening = words(port().run(3000)).partition("All figures")[0].partition("Where the time goes")[0]
    assert "reached Sailed" in opening
    assert not re.search(r"reached \S*Parts done|(wait in|Mean wait .{0,80}) Yard|Yard has the most", opening)


def test_a_key_figure_keeps_its_unit_and_its_items_their_name(words):
    sim = port()
    sim.name_items("ship", at="Ships")
    sim.key_figure("Stay", "Sailed", unit="h")
    text = words(sim.run(3000))
    assert "Stay 5.00 h or 300 min" in text
    assert "4 ships reached Sailed , or 1.92 a day. From arrival, that took 5.00 h each time." in text
    assert "5.00 h from arrival" in text


@pytest.mark.parametrize("declares", [False, True])
def test_a_tile_says_that_it_is_overloaded(words, declares):
    sim = qs.Simulator(time_unit="min")
    trucks = sim.add_model(qs.Network()).arrivals("Trucks", every=qs.exponential(mean=1)).then_queue("Road")
    trucks.then_service("Gate", 2).then_sink("In")
    if declares:
        sim.key_figure("Turn time", "In")
    assert re.search(r"(Turn time|from arrival) \d+ min \(overloaded", words(sim.run(1000)).partition("Findings")[0])


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (5.537068395875394, "5.53707"),
        (1200.0, "1200"),
        (Path("/home/anna/Port X/calls.csv"), "calls.csv"),
        (PureWindowsPath(r"C:\Users\anna\maps"), "maps"),
        (["data/2024.csv", "data/2025.csv"], "[2024.csv, 2025.csv]"),
        ("Log('/home/anna/calls.csv')", "Log('calls.csv')"),
        *((text, text) for text in ("km/h", "Site/Gate", "1/2.5", "Europe/Madrid", "/")),
    ],
)
def test_a_client_sees_short_numbers_and_names_of_files(value, shown):
    assert spelled_setting(value) == shown


def test_no_folder_of_the_modeller_is_in_a_report(words):
    path = "/home/anna/calls.csv"
    text = words(result_of(parameters={"calls": Path(path)}, warnings=(f"{path} has gaps.",)))
    assert ("anna" in text, text.count("calls.csv")) == (False, 2)


def test_what_is_printed_is_short():
    part = qs.Figures("Q", "queue", entered=2, left=2, time=qs.Estimate.of([1 / 3, 2 / 3]))
    assert repr(part) == "Figures('Q', entered=2, left=2, lost=0, inside=0, time.mean=0.5)"
    assert repr(part.time) == "Estimate(mean=0.5, std=0.2357, min=0.3333, max=0.6667)"
    rest = replace(part, measures={"overtime": qs.Measure(-1.05e-15), "jobs": qs.Measure(2)})
    text = str(result_of(rest, name="gate", parameters={"rate": 5.537068395875394}))
    assert ("rate=5.53707)" in text, "overtime 0;" in text) == (True, True)


def test_a_right_to_left_label_is_closed_off_from_the_numbers():
    assert "שער\u200e " in str(result_of(qs.Figures("שער", "queue", entered=12, left=12)))


@pytest.mark.parametrize(("width", "height"), [(801, 300), (1077, 1426), (3000, 2500)])
def test_every_box_of_a_large_diagram_is_whole_on_some_sheet(width, height):
    sheets = print_sheets(width, height)
    assert all(across <= 800 and down <= 1000 for _, _, across, down in sheets)
    for x in range(0, width - 250, 37):
        for y in range(0, height - 50, 41):
            assert any(a <= x <= a + across - 250 and b <= y <= b + down - 50 for a, b, across, down in sheets)


def test_axis_titles_fit_on_a_phone_and_a_large_diagram_can_be_read_on_paper(page, tmp_path):  # noqa: F811
    sim = qs.Simulator()
    flow = sim.add_model(qs.Network()).arrivals("Trucks", every=1)
    for step in range(50):
        flow = flow.then_delay(f"Step {step} of a rather long way", 1)
    flow.then_sink("Gone")
    sim.chart("Tide", "Depth " * 12, x_title="Distance along the fairway from the pilot station (km)").line("A", 0, 1)
    sim.run(100).report(tmp_path / "run.html")
    page.set_viewport_size({"width": 340, "height": 700})
    page.goto((tmp_path / "run.html").as_uri())
    chart = page.locator(".chart").first
    frame, across, up = (each.bounding_box() for each in (chart, chart.locator(".xtitle"), chart.locator(".ytitle")))
    assert frame["x"] <= across["x"] <= across["x"] + across["width"] <= frame["x"] + frame["width"]
    assert frame["y"] <= up["y"] <= up["y"] + up["height"] <= frame["y"] + frame["height"]
    page.set_viewport_size({"width": 680, "height": 1000})
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    scales = page.locator("#model svg:visible").evaluate_all("all => all.map(svg => svg.getScreenCTM().a)")
    assert min(scales) * 11 * 0.75 >= 6.9


def test_the_waits_of_many_boxes_do_not_crowd_out_that_of_a_few_ships(words):
    sim = qs.Simulator(time_unit="min")
    network = sim.add_model(qs.Network())
    for label, count in {"Ships": 2, "Boxes": 300, "Reefers": 300, "Empties": 300}.items():
        items = network.arrivals(label, times=[0] * count).then_queue(f"{label} in line")
        items.then_service(f"{label} served", 2).then_sink(f"{label} done")
    sim.name_items("box")
    sim.name_items("ship", at="Ships")
    assert "The wait in Ships in line is 1.00 min on average" in words(sim.run())


def test_each_sort_of_item_has_its_own_chart_of_where_the_time_goes(words):
    sim = qs.Simulator(time_unit="min")
    network = sim.add_model(qs.Network())
    ships = network.arrivals("Ships", every=600).then_delay("Sail in", 60)
    ships.then_each("Work", 3, lambda moves: moves.then_service("Crane", 100).then_delay("Haul", 5)).then_sink("Sailed")
    sim.name_items("ship")
    sim.name_items("box", at=["Work/Crane", "Work/Haul"])
    chart = words(sim.run(3000)).partition("Where the time goes")[2].partition("The mean time of one visit")[0]
    assert re.search(r"ships Sail in .*60.0 min Work .*305 min boxes .*Crane .*100 min .*Haul .*5.00 min", chart)


def test_slight_waits_get_no_sentence(words):
    def timed(label, kind, mean):
        return qs.Figures(label, kind, entered=10, left=10, time=qs.Estimate(mean, min=0, max=2 * mean))

    text = words(result_of(timed("Road", "queue", 20), timed("Barrier", "queue", 0.5), timed("Gone", "sink", 60)))
    assert ("wait in Road" in text, "wait in Barrier" in text) == (True, False)
    assert "falls" not in str(result_of(line([0.4 * (hour >= 120) for hour in range(168)])))


def test_a_report_charts_the_causes_of_a_wait_and_its_week(page, tmp_path):  # noqa: F811
    sim = qs.Simulator(time_unit="h")
    pilots, tugs = qs.Pool("Pilots", qs.weekly({"Mon-Fri": 1}, otherwise=0)), qs.Pool("Tugs", 1)
    network = sim.add_model(qs.Network())
    ships = network.arrivals("Ships", every=qs.exponential(mean=6)).then_queue("Anchorage")
    ships.then_delay("Tow", 2, needs=[pilots, tugs]).then_sink("In")
    network.arrivals("Barges", every=9).then_queue("Moorings").then_delay("Push", 3, needs=tugs).then_sink("Away")
    sim.run("4w").report(tmp_path / "run.html")
    page.goto((tmp_path / "run.html").as_uri())
    causes, week = page.locator("#waiting figure", has_text="Anchorage").all()
    expect(causes.locator(".ytick")).to_have_text(["Tugs", "Pilots"])  # from the bottom up
    expect(week.locator(".xtick")).to_have_text(["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"])
