import pytest

import quaysim as qs
from quaysim.examples.road_works import Truck, road_works

BY_BRIDGE, BY_RING = 10 / 40 * 60, 14 / 40 * 60


@pytest.mark.parametrize(
    ("closes_at", "times"),
    [(1, [BY_RING, BY_RING, BY_BRIDGE]), (5, [BY_BRIDGE, BY_RING, BY_RING])],
    ids=["before the bridge", "on the bridge"],
)
def test_a_truck_takes_the_ring_while_the_bridge_is_closed(closes_at, times):
    sim = road_works(trucks=1, closes_at=closes_at, closed_for=40).start()
    sim.run(until=60)
    assert sim.model(qs.RoadModel).objects(Truck)[0].trip_times == pytest.approx(times)


def test_every_trip_is_by_the_bridge_or_by_the_ring():
    result = road_works().run()
    assert (result["Trips"].time.min, result["Trips"].time.max) == pytest.approx((BY_BRIDGE, BY_RING))
    minutes = sum(8 * 60 - 3 * number for number in range(10))
    assert result["Roads"].measures["distance"].value == pytest.approx(minutes / 60 * 40)
