"""Runs that start with items in the network, and copies of networks that look ahead."""

import os
from statistics import mean

import pytest

import quaysim as qs


def port(capacity=None, **service):
    sim = qs.Simulator(time_unit="h")
    network, berths = sim.add_model(qs.Network()), qs.Pool("Berths", units=["North", "South"])
    sailed = []

    def inside(ships):
        waiting = ships.then_queue("Anchorage", patience=30)
        at_berth = waiting.then_service("Berth", 10, None, needs=berths, **service)
        at_berth.node.on_enter(lambda ship: sailed.append((ship, berths.unit_of(ship), sim.now)))
        return at_berth

    network.arrivals("Ships", times=[1], item="New").then_queue("Out").then_subnetwork(
        "Port", inside, capacity
    ).then_sink("Sailed")
    return sim, network, berths, sailed


@pytest.mark.parametrize("service", [{}, {"priority": lambda ship: 0, "preempt": True}])
def test_items_go_on_from_where_they_were_seen(service):
    sim, network, berths, sailed = port(capacity=5, **service)
    network.start_with("Anchorage", "Late", spent=1)
    network.start_with("Anchorage", "Early", spent=3, age=4)
    network.start_with("Anchorage", "Tired", spent=29)
    network.start_with("Berth", "A", spent=4)
    network.start_with("Berth", "B", spent=9, left=2, units={berths: "North"})
    result = sim.run()
    assert sailed[2:] == [("Early", "North", 2), ("Late", "South", 6), ("New", "North", 12)]
    assert (result["Anchorage"].lost, result["Port"].occupancy.max) == (1, 5)
    assert result["Anchorage"].time.mean == pytest.approx((5 + 7 + 11) / 3)
    assert result["Berth"].time.mean == pytest.approx((11 + 4 * 10) / 5)
    assert result["Sailed"].time.mean == pytest.approx((11 + 10 + 16 + 17 + 21) / 5)


def test_an_item_in_a_queue_before_a_free_server_goes_on_at_once():
    sim = qs.Simulator()
    network = sim.add_model(qs.Network())
    network.arrivals("Cars", times=[]).then_queue("Line").then_service("Gate", 2).then_sink("Gone")
    for spent in (1, 5):
        network.start_with("Line", "car", spent=spent)
    assert sim.run()["Line"].time.mean == (5 + 3) / 2


def test_the_time_that_is_left_is_drawn_given_the_time_that_was_spent():
    sim = qs.Simulator()
    network = sim.add_model(qs.Network())
    network.arrivals("Boxes", times=[]).then_delay("Dwell", qs.uniform(0, 10)).then_sink("Gone")
    for _ in range(500):
        network.start_with("Dwell", "box", spent=6)
    assert sim.run()["Dwell"].time.mean == pytest.approx(8, abs=0.2)


@pytest.mark.parametrize(
    ("label", "options", "message"),
    [
        ("Berth", lambda berths: {}, "not free at time 0"),
        ("Berth", lambda berths: {"units": {berths: "West"}}, "not among the units"),
        ("Anchorage", lambda berths: {"units": {berths: "North"}}, "needs nothing of"),
        ("Anchorage", lambda berths: {"left": 1}, "left= is for"),
        ("Anchorage", lambda berths: {"spent": 2, "age": 1}, "age is less"),
        ("Sailed", lambda berths: {}, "not in 'Sailed'"),
        ("Berht", lambda berths: {}, "Did you mean 'Berth'"),
    ],
)
def test_a_state_that_cannot_be_is_refused(label, options, message):
    sim, network, berths, _ = port()
    for ship in "AB":
        network.start_with("Berth", ship)
    network.start_with(label, "C", **options(berths))
    with pytest.raises(qs.QuaysimError, match=message):
        sim.build()


needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="it needs os.fork")


@needs_fork
@pytest.mark.parametrize("service", [{}, {"breakdowns": qs.Breakdowns(every=1e6, repair=1)}])
def test_each_future_ends_the_services_under_way_in_its_own_way(service):
    sim = qs.Simulator()
    network, ends = sim.add_model(qs.Network()), {}
    served = network.arrivals("Boxes", times=[0] * 1000).then_service("Work", qs.uniform(0, 10), 2000, **service)
    served.then_sink("Gone").on_enter(lambda box: ends.update({box: sim.now}))
    network.start_with("Work", "known", left=50)
    sim.run(6)
    ends.clear()

    def future(copy):
        copy.run()
        return ends.pop("known"), dict(ends)

    futures = [*sim.look_ahead(future, futures=2), future(sim)]
    assert [known for known, _ in futures] == [50] * 3
    assert [mean(each.values()) for _, each in futures] == pytest.approx([8] * 3, abs=0.2)
    assert len({each[min(each)] for _, each in futures}) == 3


@needs_fork
@pytest.mark.parametrize(
    "timing",
    [
        lambda sim: {"every": qs.exponential(mean=1)},
        lambda sim: {"rate": qs.steps({0: 3, 20: 1}, repeat=500)},
        lambda sim: {"rate": sim.level("Rate", 1)},
    ],
)
def test_each_future_has_its_own_arrivals_from_the_very_next(timing):
    sim, came = qs.Simulator(), []
    sink = sim.add_model(qs.Network()).arrivals("Cars", **timing(sim)).then_sink("Gone")
    sink.on_enter(lambda _: came.append(sim.now))
    sim.run(530)
    came.clear()

    def future(copy):
        copy.run(930)
        return came[0], len(came)

    firsts, counts = zip(*sim.look_ahead(future, futures=3), future(sim), strict=True)
    assert len(set(firsts)) == 4
    assert counts == pytest.approx([400] * 4, abs=70)
