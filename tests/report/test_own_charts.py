import math

import plotly.graph_objects as go
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import quaysim as qs
from quaysim.report.charts.own_charts import own_chart


class Quay(qs.Model):
    def __init__(self):
        self.plan = qs.ChartRecorder("Berth plan", "Position (m)", y_range=(0, 600))

    def report(self):
        yield qs.Figures("Quay", charts=[self.plan.chart()])


def test_a_parts_chart_is_saved_and_drawn(tmp_path):
    sim = qs.Simulator(time_unit="h")
    quay = sim.add_model(Quay())
    quay.plan.box("Feeders", (24, 96), (100, 300), "<Anna>")
    quay.plan.segment("Tugs", (0, 240), (0, 600))
    early = sim.run(240)
    quay.plan.mark("Late", 1, 1)
    early.save(tmp_path / "run.json")
    result = qs.load(tmp_path / "run.json")
    assert result == early
    box, segment, label = result.plot("Quay").data
    assert (box.x, box.y) == ((1, 4, 4, 1, 1, None), (100, 100, 300, 300, 100, None))
    assert (segment.x, label.text, label.x) == ((0, 10, None), ("&lt;Anna&gt;",), (2.5,))
    assert result.plot("Quay", "Berth plan").layout.xaxis.title.text == "Time (days)"
    result.report(tmp_path / "run.html", charts={"Cost": go.Figure(go.Bar(x=["a"], y=[4711]))})
    page = (tmp_path / "run.html").read_text(encoding="utf-8")
    assert page.index('"y": [4711]') < page.index("Quay: Berth plan")


def test_a_users_chart_has_two_axes():
    sim = qs.Simulator(time_unit="min")
    power = sim.chart("Power", "Charge (%)", right_title="Load (kW)")
    power.step("Grid", 0, 600, on_right=True)
    power.line("Charge", 0, 20)
    power.line("Charge", 50, 80)
    grid, charge = sim.run(50).plot("Power").data
    assert (grid.x, grid.y, grid.yaxis, charge.y, charge.yaxis) == ((0, 50), (600, 600), "y2", (20, 80), "y")


@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.integers(3000, 9000), st.integers(0, 2999), st.floats(0.001, 1))
def test_a_long_line_stays_small_and_keeps_its_ends_and_its_peak(length, peak, speed):
    recorder = qs.ChartRecorder("Stock")
    for x in range(length):
        recorder.line("Coal", x, 50 if x == peak else math.sin(speed * x))
    (line,) = recorder.chart().layers
    assert len(line.x) <= 1000
    assert (line.x[0], line.x[-1], line.x[line.y.index(50)]) == (0, length - 1, peak)


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 30), min_size=1, max_size=40), st.none() | st.integers(1, 50))
def test_no_box_is_missing_from_what_is_shown(stays, span):
    recorder, boxes = qs.ChartRecorder("Plan", most=10, span=span), set()
    for end, stay in enumerate(stays):
        recorder.box("Ships", (end - stay, end), (0, 1))
        boxes.add((end - stay, end))
    chart = recorder.chart()
    shown = set(zip(chart.layers[0].x[::2], chart.layers[0].x[1::2], strict=True))
    start = chart.x_range[0] if chart.x_range else -math.inf
    assert len(shown) <= 10
    assert {box for box in boxes if box[1] > start} <= shown


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: qs.ChartLayer("bars", "A", [], []), "kind cannot be 'bars'"),
        (lambda: qs.ChartLayer("boxes", "A", [1], [1]), "two for each shape"),
        (lambda: qs.ChartRecorder("Tide").line("Water", 0, math.nan), "'Tide' takes finite numbers"),
        (lambda: qs.Figures("Quay", charts=[qs.ChartRecorder("Plan")]), r"recorder.chart\(\)"),
    ],
)
def test_slips_are_named(make, message):
    with pytest.raises(qs.ModelError, match=message):
        make()


def test_a_label_is_broken_into_lines_to_fit_its_box():
    boxes = qs.ChartLayer("boxes", "Ships", [0, 5, 10, 11, 20, 100], [0, 9, 0, 9, 0, 9], ["MSC Anna"] * 3)
    labels = own_chart(qs.ChartData("Berths", [boxes]), "h")["data"][-1]
    assert labels["text"] == ["MSC<br>Anna", "", "MSC Anna"]
