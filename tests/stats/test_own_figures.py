"""Warm-up, figures by key, series, and the user's own counters, tallies, levels and measures."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import quaysim as qs


@pytest.fixture
def sim():
    return qs.Simulator()


def three_jobs(sim):
    """They come at 0, 1 and 2, and leave at 4, 8 and 12."""
    jobs = sim.add_model(qs.Network()).arrivals("In", source=[(0, "a"), (1, "b"), (2, "a")])
    queue = jobs.then_queue("Queue")
    return queue.node, queue.then_service("Server", 4).then_sink("Out")


def test_at_the_cut_levels_carry_on_and_an_item_that_straddles_it_counts_whole(sim):
    three_jobs(sim)
    result = sim.run(until=15, warmup=5)
    queue, server = result["Queue"], result["Server"]
    assert (result.warmup, result.duration) == (5, 10)
    assert (result["In"].entered, queue.entered, queue.left, result["Out"].entered) == (0, 1, 1, 2)
    assert (queue.time.mean, queue.occupancy.mean, queue.occupancy.max) == (6, 0.3, 1)
    assert (result["Out"].time.mean, server.utilization.mean) == (8.5, 0.7)
    assert (server.busy_time, server.duty_time, result.busy_time) == (7, 10, 7)


def test_a_warm_up_is_taken_off_the_distance_driven(sim):
    sim.add_model(qs.PlaneRoads(100, 100, distance_unit="m", speed_unit="m/s"))
    sim.register(qs.Mover(at=(0, 0), speed=2)).drive_to((100, 0))
    assert sim.run(until=30, warmup=10).distance == pytest.approx(40)


def test_a_series_covers_the_warm_up_too_and_keeps_the_area(sim):
    three_jobs(sim)
    series = sim.run(until=15, warmup=5).series("Queue")
    assert (series["start"][0], series["end"][-1]) == (0, pytest.approx(15))
    assert len(series) <= 256
    assert ((series["end"] - series["start"]) * series["mean"]).sum() == pytest.approx(3 + 6)


def test_figures_split_by_key(sim):
    for node in three_jobs(sim):
        node.split_by(str.upper)
    result = sim.run()
    assert (result["Queue [A]"].left, result["Queue [A]"].time.mean, result["Queue [B]"].time.mean) == (2, 3, 3)
    assert result["Queue [A]"].occupancy.mean == 0.5
    assert (result["Out [A]"].time.mean, result["Out [B]"].time.mean) == (7, 7)


def test_a_key_with_endless_values_is_refused(sim):
    sim.add_model(qs.Network()).arrivals("In", every=1).then_sink("Out").split_by(lambda number: number)
    with pytest.raises(qs.RunError, match=r"'Out'.*fewer classes"):
        sim.run(until=2000)


@given(st.lists(st.floats(-1e9, 1e9), min_size=2, max_size=200), st.floats(0, 1))
def test_a_tally_agrees_with_numpy(values, share):
    sim = qs.Simulator()
    tally = sim.tally("Lateness", unit="min")
    for value in values:
        tally.add(value)
    figures = sim.run()["Lateness"]
    estimate = figures.value
    assert (figures.unit, estimate.min, estimate.max) == ("min", min(values), max(values))
    assert (estimate.mean, estimate.std) == pytest.approx((np.mean(values), np.std(values, ddof=1)), abs=1e-4)
    near = np.quantile(values, np.clip([share - 1e-9, share + 1e-9], 0, 1), method="inverted_cdf")
    assert any(estimate.quantile(share) == pytest.approx(value, rel=0.01) for value in near)


def test_a_level_is_weighted_by_time_and_a_counter_adds_up(sim):
    store, fuel = sim.level("Store", initial=10, unit="t"), sim.counter("Fuel", unit="l")
    for time, amount in ((2, -4), (4, 100), (4, -100), (8, 2.5)):
        sim.at(time, lambda amount=amount: (store.add(amount), fuel.add(abs(amount))))
    result = sim.run(until=10, warmup=3)
    assert result["Store"].value.mean == pytest.approx((6 * 5 + 8.5 * 2) / 7)
    assert (result["Store"].value.max, store.value, result["Fuel"].value.mean) == (8.5, 8.5, 202.5)


def test_a_node_can_follow_a_level_of_the_simulator_which_is_reported_once(sim):
    staff = sim.level("Staff")
    jobs = sim.add_model(qs.Network()).arrivals("In", times=[1])
    jobs.then_queue("Queue").then_service("Desk", 2, servers=staff).then_sink("Out")
    sim.at(4, lambda: staff.set(1))
    result = sim.run(until=10)
    assert (result["Queue"].time.mean, result["Staff"].value.mean) == (3, 0.6)


def test_a_level_of_names_needs_no_network(sim):
    tide = sim.level("Tide", "low")
    sim.at(3, lambda: tide.set("high"))
    shares = sim.run(until=4)["Tide"].measures
    assert (shares["share_low"].value, shares["share_high"].value) == (0.75, 0.25)


def test_a_level_of_another_simulator_is_refused(sim):
    sim.add_model(qs.Network()).add(qs.Simulator().level("Stock"))
    with pytest.raises(qs.ModelError, match="'Stock' is part of another run"):
        sim.run(until=1)


def test_a_measure_is_worked_out_from_the_result_and_from_earlier_measures(sim):
    three_jobs(sim)
    sim.measure("Cost", lambda result: 2 * result["Server"].duty_time + 3 * result["Server"].busy_time, unit="EUR")
    sim.measure("Cost per job", lambda result: result["Cost"].value.mean / result["Out"].entered)
    result = sim.run(until=15)
    assert (result["Cost"].value.mean, result["Cost"].unit, result["Cost per job"].value.mean) == (66, "EUR", 22)


def test_own_figures_refuse_what_is_no_number_and_labels_that_are_taken(sim):
    three_jobs(sim)
    with pytest.raises(qs.ModelError, match="'Fuel' takes finite numbers"):
        sim.counter("Fuel").add(float("nan"))
    with pytest.raises(qs.ModelError, match="labelled 'Fuel' already"):
        sim.tally("Fuel")
    sim.tally("Queue")
    with pytest.raises(qs.ModelError, match="Two parts report as 'Queue'"):
        sim.run()


@pytest.mark.parametrize("stops", [True, False])
def test_a_run_that_ends_within_its_warm_up_fails(sim, stops):
    three_jobs(sim)
    if stops:
        sim.at(3, sim.stop)
    with pytest.raises(qs.RunError, match="over before its warm-up"):
        sim.run(until=200 if stops else None, warmup=100)
