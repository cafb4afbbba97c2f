"""Users' own movers on roads where fleets are under traffic control."""

import pytest

import quaysim as qs
from fleets.lanes import Site, graph_of
from fleets.test_traffic_control import corridor, two_ways


class Patrol(qs.Mover):
    def go_round(self, stops):
        self.drive_to(stops[0], then=lambda: self.go_round(stops[1:] + stops[:1]))


def test_a_fleet_drives_round_a_parked_mover():
    site = Site(two_ways()).haul("Fleet", ["P"], [(0, "P", "B")])
    site.sim.register(qs.Mover(at="M", speed=1))
    site.run()
    assert site.times == [170]


def test_a_fleet_waits_until_a_mover_has_gone():
    site = Site(corridor()).haul("Fleet", ["West"], [(0, "West", "East")])
    mover = site.sim.register(qs.Mover(at="Middle", speed=1))
    site.sim.at(100, lambda: mover.drive_to("Siding"))
    site.run()
    assert site.times == [pytest.approx(100 + 5 + 55, abs=1)]


def test_a_mover_waits_for_a_fleet_vehicle():
    site = Site(corridor()).haul("Fleet", ["Middle"], [(0, "Middle", "East")], load=100)
    mover = site.sim.register(qs.Mover(at="West", speed=1))
    mover.drive_to("Siding")
    site.sim.run(until=99)
    assert mover.position.x == pytest.approx(45)
    site.run()
    assert mover.position.node == "Siding"


def test_an_idle_fleet_vehicle_goes_to_its_parking_place_for_a_mover():
    site = Site(corridor()).haul("Fleet", ["Siding"], [(0, "Middle", "Middle")], load=100)
    site.sim.register(qs.Mover(at="West", speed=1)).drive_to("East")
    result = site.sim.run(until=1000)
    assert [mover.position.node for mover in site.roads.objects()] == ["Siding", "East"]
    assert result["Roads"].measures["distance"].value == pytest.approx(10 + 10 + 100)


@pytest.mark.parametrize("seed", range(3))
def test_they_share_a_one_way_loop_without_overlap(seed):
    points = {"A": (0, 0), "B": (40, 0), "C": (47, 0), "D": (47, 30), "E": (20, 30), "F": (0, 30)}
    homes = {"P": (-10, 10), "Q": (-10, 20)}
    site = Site(graph_of(points | homes, "ABCDEFA", "FPA", "FQA", two_way=False), seed)
    site.haul("Fleet", homes, [(0, "B", "E")] * 12, speed=3, load=qs.exponential(mean=10))
    patrol = site.sim.register(Patrol(at="D", speed=2))
    patrol.go_round("FD")
    site.run()
    assert site.roads.odometer(patrol)[0] > 500


def test_a_circle_through_a_mover_is_reported():
    site = Site(qs.Graph.grid(2, 1, 8)).haul("Fleet", [(0, 0)], [(0, (0, 0), (1, 0))])
    site.sim.register(qs.Mover(at=(1, 0), speed=1)).drive_to((0, 0))
    with pytest.raises(qs.DeadlockError, match=r"in a circle: <vehicle 0 of 'Fleet'> at node \(0, 0\), Mover"):
        site.sim.run()


def test_a_mover_cannot_meet_a_fleet_vehicle_head_on_or_be_put_in_its_place():
    site = Site(corridor()).haul("Fleet", ["West"], [(0, "West", "East")])
    site.sim.run(until=3)
    for place in ("West", site.roads.point_on("Middle", "West", 20)):
        with pytest.raises(qs.ModelError, match="held by another vehicle"):
            site.sim.register(qs.Mover(at=place, speed=1))
    mover = site.sim.register(qs.Mover(at="Middle", speed=1))
    mover.drive_to("West")
    with pytest.raises(qs.DeadlockError, match="<vehicle 0 of 'Fleet'> is coming the other way"):
        site.sim.run()


def test_a_fleet_vehicle_cannot_be_steered_or_removed():
    site = Site(corridor()).haul("Fleet", ["West"], [(0, "West", "East")])
    site.sim.run(until=3)
    [vehicle] = site.fleets["Fleet"].vehicles
    for act in (lambda: site.roads.move_to(vehicle, "West", qs.TimeLapse(0, 1)), lambda: site.roads.remove(vehicle)):
        with pytest.raises(qs.ModelError, match="goes where its network sends it"):
            act()
    site.run()
    assert site.times == [100]
