import pytest

import quaysim as qs
from quaysim.examples.taxis import taxis


def test_a_ride_takes_as_long_as_the_grid_says():
    # Two different nodes of an n by n grid are 2n/3 blocks apart on average.
    driving = 2 * 21 / 3 * 0.25 / 30 * 60
    assert taxis().run(until="24h")["Ride"].time.mean == pytest.approx(driving + 1.25, rel=0.04)


def test_more_taxis_shorten_the_wait_for_the_same_calls():
    few, many = (taxis(taxis=n).run(until="4h", warmup=0)["Wait for pickup"] for n in (12, 30))
    assert few.entered == many.entered
    assert many.time.mean < few.time.mean / 2


def test_passengers_who_have_arrived_are_not_kept():
    sim = taxis().start()
    assert sim.run(until="2h")["Passengers"].inside == sim.model(qs.PickupDelivery).count()


def test_it_runs_on_a_real_map(shared):
    parcels = taxis(city=shared / "data" / "maps" / "piedmont.graphml").run(until="4h", warmup=0)["Passengers"]
    assert parcels.left == pytest.approx(4 * 60, rel=0.2)
