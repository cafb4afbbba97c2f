"""Processes that wait for vehicles."""

import pytest

import quaysim as qs


@pytest.fixture
def sim():
    sim = qs.Simulator()
    sim.add_model(qs.PlaneRoads(100, 100, distance_unit="m", speed_unit="m/s"))
    return sim


def test_a_trip_ends_on_arrival_or_when_the_mover_is_stopped(sim):
    mover = sim.register(qs.Mover(at=(0, 0), speed=2))

    def body():
        first = (yield mover.drive_to((30, 40))), sim.now
        sim.after(5, mover.stop)
        return first, ((yield mover.drive_to((0, 0))), sim.now)

    process = sim.process(body())
    sim.run()
    assert process.value == ((True, 25), (False, 30))


def test_only_the_time_until_a_vehicle_is_free_counts_as_waiting_for_the_fleet(sim):
    fleet = sim.add_model(qs.Fleet("Tractors", at=[(0, 0)], speed=1))

    def box():
        return (yield fleet.carry((0, 0), (10, 0), load=2)), sim.now

    boxes = [sim.process(box(), "Boxes") for _ in range(2)]
    result = sim.run()
    assert [each.value for each in boxes] == [(True, 12), (True, 34)]
    assert result["Boxes"].waited_for == {"Tractors": 6}
    assert qs.Link("Boxes", "Tractors", "uses") in result.description.links
