import pytest

import quaysim as qs


@pytest.mark.parametrize(("patience", "room"), [(None, 0), (1000, 0), (1000, 1)])
def test_patience_does_not_hide_the_wait_for_a_vehicle(patience, room):
    sim, site = qs.Simulator(), qs.Graph()
    site.add_node("A", 0, 0)
    site.add_node("B", 60, 0)
    site.add_edge("A", "B", two_way=True)
    sim.add_model(qs.GraphRoads(site, distance_unit="m", speed_unit="m/s"))
    fleet = sim.add_model(qs.Fleet("Fleet", at="A", speed=1))
    line = sim.add_model(qs.Network()).arrivals("In", times=[0, 0, 0]).then_queue("Line", patience=patience)
    line = line.then_queue("Front", room)
    line.then_transport("Haul", fleet, origin="A", destination="B").then_sink("Out")
    last = 180 - 60 * room  # it counts from when the item moves up to the front
    assert sim.run()["Fleet"].measures["wait_for_vehicle"].value == pytest.approx((0 + 60 + last) / 3)
