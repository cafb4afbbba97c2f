"""Plots of a run and of a study."""

import statistics

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import quaysim as qs
from experiment.toys import draw, line
from quaysim.examples.mm1 import mm1
from quaysim.report.charts.binning import bars_of
from report.models import gate


def test_a_histogram_shows_the_share_of_items_at_each_time():
    sim = qs.Simulator()
    moves = sim.tally("Moves", unit="lifts")
    for value in (1, 1, 2, 4):
        moves.add(value)
    figure = sim.result().plot("Moves")
    assert (figure.data[0].x, figure.data[0].y) == ((1, 2, 3, 4), (50, 25, 0, 25))
    assert (figure.layout.title.text, figure.layout.xaxis.title.text) == ("Moves", "Value (lifts)")


def test_an_even_spread_gives_even_bars():
    sim = qs.Simulator(time_unit="min")
    flow = sim.add_model(qs.Network()).arrivals("In", every=1, limit=3000)
    flow.then_delay("Drive", lambda number: 20 + 15 * (number + 0.5) / 3000).then_sink("Out")
    bars = sim.run().plot("Drive").data[0]
    assert bars.y[1:-2] == pytest.approx([100 * (bars.x[1] - bars.x[0]) / 15] * (len(bars.y) - 3), rel=0.02)


@given(st.lists(st.floats(-1e9, 1e9).map(lambda value: round(value, 6)), min_size=1, max_size=300))
def test_the_bars_hold_every_observation(values):
    bars = bars_of(qs.Estimate.of(values))
    assert sum(bars.shares) + bars.beyond == pytest.approx(1)
    assert bars.first <= min(values) + 1e-6
    assert min(bars.shares) >= 0
    assert len(bars.shares) <= 61


def test_a_series_keeps_its_area_and_shades_the_warm_up():
    result = mm1().run(until="10d", warmup="12h")
    figure = result.plot("Queue", "series")
    days, level = np.array(figure.data[0].x), np.array(figure.data[0].y[:-1])
    steps = result.series("Queue")
    area = ((steps["end"] - steps["start"]) * steps["mean"]).sum() / 1440
    assert np.diff(days) @ level == pytest.approx(area, rel=1e-4)
    assert np.diff(days)[days[1:] < 0.5].min() > 0.5 * np.diff(days).max()
    assert [(shape.x0, shape.x1) for shape in figure.layout.shapes if shape.type == "rect"] == [(0, 0.5)]
    assert figure.layout.xaxis.title.text == "Time (days)"


def test_what_cannot_be_plotted_is_refused():
    result = gate().run()
    with pytest.raises(qs.ModelError, match="'Gone' has no series"):
        result.plot("Gone", "series")
    with pytest.raises(qs.ModelError, match="histogram"):
        result.plot("Gone", "pie")


@pytest.fixture(scope="module")
def study():
    return qs.Experiment(line, {"x": [30, 10], "noise": [1, 2]}, replications=3).run(workers=1)


def test_a_study_plots_a_line_with_t_intervals_for_each_setting_of_the_other_parameters(study):
    draws = [draw(replication) for replication in range(3)]
    half = 4.302653 * statistics.stdev(draws) / 3**0.5
    for noise, trace in zip((1, 2), study.plot("Y").data, strict=True):
        assert (trace.name, trace.x) == (f"noise={noise}", (10, 30))
        assert trace.y == pytest.approx([x + noise * statistics.mean(draws) for x in (10, 30)], rel=1e-5)
        assert trace.error_y.array == pytest.approx([noise * half] * 2, rel=1e-5)
    assert [trace.name for trace in study.plot("Y", against="noise").data] == ["x=30", "x=10"]


def test_paired_differences_cancel_the_noise(study):
    figure = study.plot("Y", baseline={"x": 10})
    assert figure.layout.yaxis.ticktext == ("x=30, noise=1", "x=30, noise=2")
    assert figure.data[0].x == pytest.approx((20, 20))
    assert figure.data[0].error_x.array == pytest.approx((0, 0), abs=1e-9)


def test_a_parameter_that_is_not_varied_is_refused(study):
    with pytest.raises(qs.UnknownNameError, match="'nois' is not varied"):
        study.plot("Y", against="nois")
