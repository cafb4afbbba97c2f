import pytest

import quaysim as qs
from quaysim.examples.auction import Caller, Jobs, Truck, auction


def test_the_nearest_truck_wins_and_drives_there_in_a_straight_line():
    sim = auction(trucks=0, per_hour=1e-6, reliability=1).start()
    jobs = sim.model(Jobs)
    far, near = sim.register(Truck(qs.Point(5, 0), jobs)), sim.register(Truck(qs.Point(0, 2), jobs))
    jobs.since[sim.register(Caller(at=(0, 0)))] = 0
    result = sim.run(until=10)
    assert (far.position, near.position) == (qs.Point(5, 0), qs.Point(0, 0))
    # Call, bid and award take a tick of 10 s each.
    assert result["Breakdowns"].measures["mean_wait"].value == pytest.approx(0.5 + 2 / 40 * 60)
    assert result["Comm"].measures["messages_sent"].value == 1 + 2 + 1 + 1


def test_a_poor_radio_delays_help_but_nearly_everyone_gets_it():
    good, poor = (auction(reliability=share).run(until="6h")["Breakdowns"] for share in (1, 0.7))
    assert good.entered == poor.entered == pytest.approx(20 * 6, rel=0.25)
    assert poor.left > 0.85 * poor.entered
    assert poor.measures["mean_wait"].value > good.measures["mean_wait"].value
