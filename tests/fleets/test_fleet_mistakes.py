"""Mistakes with fleets fail early, and name the place."""

import pytest

import quaysim as qs
from fleets.yards import KINDS, Yard, at, line


def test_a_fleet_without_roads():
    sim = qs.Simulator()
    sim.add_model(qs.Fleet("Tractors", at="Quay", speed=5))
    with pytest.raises(qs.ModelError, match=r"'Tractors': the fleet has no roads. Add a road model"):
        sim.build()


def test_a_fleet_that_was_not_added():
    yard = Yard()
    flow = yard.boxes([0]).then_transport(
        "Haul", qs.Fleet("Other", at=at(0), speed=1), origin=at(0), destination=at(10)
    )
    with pytest.raises(qs.ModelError, match=r"'Other': .*add_model"):
        yard.run(flow)


def test_a_fleet_in_two_simulators():
    yard, other = Yard(), qs.Simulator()
    yard.sim.build()
    other.add_model(line())
    other.add_model(yard.fleet)
    with pytest.raises(qs.ModelError, match="belongs to another simulator"):
        other.build()


def test_a_drive_without_roads():
    sim = qs.Simulator()
    flow = sim.add_model(qs.Network()).arrivals("Trucks", times=[0])
    flow.then_drive("Road", origin="A", destination="B", speed=1).then_sink("Gone")
    with pytest.raises(qs.ModelError, match="'Road': there are no roads"):
        sim.build()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("end", ["origin", "destination"])
@pytest.mark.parametrize("place", [(999, 0), qs.choice({at(10): 1, (999, 0): 1e-9})])
def test_a_place_that_is_not_on_the_map(kind, end, place):
    yard = Yard(kind)
    yard.finish(yard.carry(yard.boxes([0]), **{end: place}))
    with pytest.raises(qs.ModelError, match=f"'Haul': its {end} cannot be used.*999"):
        yard.sim.build()


@pytest.mark.parametrize("kind", KINDS)
def test_a_start_that_is_not_on_the_map(kind):
    with pytest.raises(qs.ModelError, match=r"'Fleet': the start of vehicle 1 cannot be used.*999"):
        Yard(kind, at=[at(0), at(999)]).sim.build()


@pytest.mark.parametrize("kind", ["CollisionPlaneRoads", "CollisionGraphRoads"])
@pytest.mark.parametrize("start", [at(20), [at(20), at(20)]])
def test_two_vehicles_on_one_spot(kind, start):
    with pytest.raises(qs.ModelError, match=r"'Fleet': vehicle 1 cannot start at \(20, 0\)"):
        Yard(kind, size=2, at=start).sim.build()


@pytest.mark.parametrize("kind", KINDS[2:])
@pytest.mark.parametrize(
    ("start", "origin", "destination", "message"),
    [
        (0, 50, 10, r"its destination <node \(10, 0\)> cannot be reached from its origin <node \(50, 0\)>"),
        (60, 50, 70, r"no vehicle of 'Fleet' can reach its origin \(50, 0\)"),
    ],
)
def test_a_place_that_cannot_be_reached(kind, start, origin, destination, message):
    yard = Yard(line(kind, two_way=False), at=at(start))
    yard.finish(yard.carry(yard.boxes([0]), origin=origin, destination=destination))
    with pytest.raises(qs.ModelError, match=f"'Haul': {message}"):
        yard.sim.build()


def test_a_vehicle_that_cannot_get_back():
    yard = Yard(line(two_way=False))
    with pytest.raises(
        qs.RunError, match=r"'Haul' at 50 s: <vehicle 0 of 'Fleet'> cannot fetch the item 1. There is no"
    ):
        yard.run(yard.carry(yard.boxes([0, 0])))


def test_a_function_that_gives_no_place():
    yard = Yard()
    with pytest.raises(qs.RunError, match=r"'Haul' at 3 s: the destination of 'box' cannot be used.*'Moon'"):
        yard.run(yard.carry(yard.boxes([3], ["box"]), destination=lambda box: "Moon"))


def test_an_error_in_a_function_keeps_its_type_and_gets_the_node():
    yard = Yard()
    with pytest.raises(ZeroDivisionError) as raised:
        yard.run(yard.carry(yard.boxes([3]), origin=10, load=lambda box: 1 / box))
    assert raised.value.__notes__ == ["In 'Haul' at 13 s."]


def test_a_dispatch_function_that_gives_no_vehicle():
    yard = Yard(dispatch=lambda box, idle: 0)
    with pytest.raises(qs.RunError, match="dispatch= gave 0, but it must give one of the idle vehicles"):
        yard.run(yard.carry(yard.boxes([0])))


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"size": 0}, "size must be a whole number of at least 1"),
        ({"size": 1.5}, "size must be a whole number"),
        ({"size": 10**9}, "size can be at most 100,000"),
        ({"size": qs.steps({0: 1, 5: -1})}, "size must be a whole number"),
        ({"size": 3, "at": ["A", "B"]}, "3 vehicles, but at= lists 2"),
        ({"speed": 0}, "speed must be a finite number above zero"),
        ({"speed": "5 m/s"}, "speed must be a finite number above zero"),
        ({"dispatch": "closest"}, "dispatch cannot be 'closest'"),
        ({"dispatch": lambda idle: idle[0]}, "dispatch must take two arguments"),
        ({"breakdowns": 5}, "breakdowns= takes qs.Breakdowns"),
    ],
)
def test_a_bad_setting_of_a_fleet(setting, message):
    with pytest.raises(qs.ModelError, match=f"'Fleet': .*{message}"):
        qs.Fleet("Fleet", **{"at": "A", "speed": 1} | setting)


def test_a_level_that_asks_for_more_vehicles_than_have_a_start():
    drivers = qs.Level("Drivers", 1)
    yard = Yard(size=drivers, at=[at(0), at(10)])
    yard.sim.at(5, lambda: drivers.set(3))
    with pytest.raises(qs.RunError, match=r"'Fleet' at 5 s: size.* can be at most 2"):
        yard.run(yard.carry(yard.boxes([0])))


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"origin": None}, "it needs origin="),
        ({"destination": lambda: 0}, "destination must take one argument"),
        ({"load": -1}, "load"),
        ({"unload_needs": "crane"}, "needs= takes a qs.Pool"),
    ],
)
def test_a_bad_setting_of_a_transport(setting, message):
    yard = Yard()
    with pytest.raises(qs.ModelError, match=f"'Haul'.*{message}"):
        yard.carry(yard.boxes([0]), **setting)


@pytest.mark.parametrize(("speed", "error"), [(0, qs.ModelError), (lambda truck: -1, qs.RunError)])
def test_a_bad_speed_of_a_drive(speed, error):
    yard = Yard()
    with pytest.raises(error, match=r"'Road'.*speed.*above zero"):
        yard.run(yard.boxes([0]).then_drive("Road", origin=at(0), destination=at(10), speed=speed))


def test_items_that_hold_the_vehicles_which_they_wait_for_are_a_deadlock():
    yard = Yard()
    stacked = yard.carry(yard.boxes([0, 0]), "In").then_service("Check", 500)
    with pytest.raises(qs.DeadlockError, match=r"'In' -> 'Check'|'Check' -> 'In'"):
        yard.run(yard.carry(stacked, "Out", 50, 0))


def test_a_crane_that_is_held_while_its_vehicle_waits_for_it_is_a_deadlock():
    yard, crane = Yard(), qs.Pool("Crane", 1)
    lifted = yard.boxes([0, 0]).then_service("Lift", 5, needs=crane)
    with pytest.raises(qs.DeadlockError, match="'Crane'"):
        yard.run(yard.carry(lifted, origin=10, load_needs=crane))


def test_a_loop_of_transports_with_no_way_out_needs_an_end():
    yard = Yard()
    back = yard.network.connection()
    yard.carry(qs.join("Join", [yard.boxes([0]), back]).then_queue("Again")).then_connect(back)
    with pytest.raises(qs.ModelError, match="would never end"):
        yard.sim.run()


def two_transports_that_need_a_held_crane(vehicles):
    yard, crane = Yard(size=vehicles), qs.Pool("Crane", 1)

    def work(boxes):
        return yard.carry(boxes.then_delay("Lift", 10).then_queue("Lifted"), "Away")

    yard.finish(yard.boxes([0]).then_subnetwork("Work", work, needs=crane))
    for name in ("First", "Second"):
        yard.finish(yard.carry(yard.boxes([1], label=f"{name} box"), name, load=5, load_needs=crane), f"{name} done")
    return yard


def test_a_deadlock_is_found_when_the_vehicles_are_split_between_transports():
    with pytest.raises(qs.DeadlockError, match="'Crane'"):
        two_transports_that_need_a_held_crane(vehicles=2).sim.run()
    yard = two_transports_that_need_a_held_crane(vehicles=3)
    yard.sim.run()
    assert yard.times == [60, 115, 120]


@pytest.mark.parametrize("start", [(at(0), at(10)), [0, 0]])
def test_a_tuple_and_a_list_of_starts_are_told_apart(start):
    with pytest.raises(qs.ModelError, match="a tuple is one position, and a list has one for each"):
        Yard(at=start).sim.run()
