from datetime import timedelta

import pytest

import quaysim as qs
from network.building import at, counts, lasting


@pytest.mark.parametrize(
    "time", [1.5, "90s", timedelta(seconds=90), qs.uniform("90s", 1.5), lambda _: "1min30s", lambda _: qs.gamma(1.5, 0)]
)
@pytest.mark.parametrize("node", ["then_delay", "then_service"])
def test_a_time_is_a_duration_a_distribution_or_a_function_that_gives_either(yard, node, time):
    assert yard.outcome(getattr(yard.send(a=1), node)("Stay", time)) == at(a=2.5)


def test_a_delay_holds_each_item_for_its_own_time(yard):
    assert yard.outcome(yard.send(a=0, b=1, c=2).then_delay("Road", lasting(a=9, b=3, c=0))) == at(c=2, b=4, a=9)
    road = yard.sim.result()["Road"]
    assert (road.time.mean, road.occupancy.mean, road.occupancy.max) == pytest.approx((4, 12 / 9, 2))
    assert road.utilization.mean is None


@pytest.mark.parametrize(
    ("servers", "expected"), [(1, at(a=4, b=8, c=12)), (2, at(a=4, b=5, c=8)), (None, at(a=4, b=5, c=6))]
)
def test_a_service_holds_as_many_items_as_it_has_servers(yard, servers, expected):
    assert yard.outcome(yard.send(a=0, b=1, c=2).then_queue("Queue").then_service("Gate", 4, servers)) == expected


def test_utilization_is_the_share_of_server_time_at_work_including_unfinished_work(yard):
    yard.send(a=0, b=1, c=8).then_service("Gate", 4, servers=2).then_sink("Out")
    gate = yard.run(10)["Gate"]
    assert (gate.utilization.mean, gate.utilization.max, gate.servers) == (0.5, 1, 2)
    assert counts(gate) == (3, 2, 0, 1)


def test_a_blocked_service_keeps_its_server_but_does_not_count_as_working(yard):
    first = yard.send(a=0, b=0, c=0).then_queue("Queue").then_service("First", 1)
    started = yard.record(first.node.on_enter)
    assert yard.outcome(first.then_service("Second", 5)) == at(a=6, b=11, c=16)
    assert started == at(a=0, b=1, c=6)
    figures = yard.sim.result()["First"]
    assert (figures.blocked.mean, figures.blocked.max, figures.time.mean) == pytest.approx((8 / 3, 4, 11 / 3))
    assert (figures.utilization.mean, figures.occupancy.mean) == pytest.approx((3 / 16, 11 / 16))


@pytest.mark.parametrize(("node", "settings"), [("then_delay", {}), ("then_service", {"servers": 3})])
def test_blocked_items_leave_in_the_order_in_which_they_finished(yard, node, settings):
    flow = getattr(yard.send(a=0, b=0, c=0), node)("Road", lasting(a=1, b=3, c=2), **settings)
    assert yard.outcome(flow.then_service("Gate", 5)) == at(a=6, c=11, b=16)
    assert yard.sim.result()["Road"].blocked.mean == 4


@pytest.mark.parametrize(("node", "settings", "passes"), [("then_delay", {}, 11), ("then_service", {"servers": 3}, 3)])
def test_a_blocked_item_holds_up_a_delay_but_not_the_other_servers_of_a_service(yard, node, settings, passes):
    flow = getattr(yard.send(a=0, b=1, c=2), node)("Road", 1, **settings)
    slow, free = flow.then_fork("Route", 2, by=lasting(a=0, b=0, c=1))
    slow.then_service("Inspection", 10).then_sink("Inspected")
    assert yard.outcome(free) == at(c=passes)


def test_blocking_spreads_back_and_clears_in_one_instant(yard):
    flow = yard.send(a=0, b=0, c=0, d=0).then_queue("Queue").then_service("First", 1).then_service("Second", 1)
    started = yard.record(yard.network["First"].on_enter)
    assert yard.outcome(flow.then_service("Third", 10)) == at(a=12, b=22, c=32, d=42)
    assert started == at(a=0, b=1, c=2, d=12)


def test_a_pump_moves_an_item_once_it_is_ready_and_the_way_is_open(yard):
    pump = yard.send(a=0, b=1, c=9).then_queue("Queue").then_pump("Pump")
    moved = yard.record(pump.node.on_leave)
    assert yard.outcome(pump.then_service("Gate", 3)) == at(a=3, b=6, c=12)
    assert moved == at(a=0, b=3, c=9)


def test_a_sinks_time_runs_from_the_items_arrival(yard):
    yard.send(a=10, b=11).then_delay("Road", 2).then_queue("Queue").then_service("Gate", 3).then_sink("Out")
    out = yard.run()["Out"]
    assert (counts(out), out.time.min, out.time.max) == ((2, 2, 0, 0), 5, 7)
