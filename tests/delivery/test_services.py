import pytest

import quaysim as qs
from delivery.worlds import Scripted, World


def test_example_15_a_long_service_resumes_before_the_vehicles_own_tick():
    world = World()
    vehicle, parcel = world.add(Scripted()), world.parcel(size=1, pickup_duration=2500)
    vehicle.steps[600] = lambda lapse: world.delivery.pick_up(vehicle, parcel, lapse)
    world.run(2000)
    assert (vehicle.state, parcel.state, vehicle.service_left) == ("picking up", "picking up", 1100)
    assert (parcel in world.roads, vehicle.load, vehicle.cargo, parcel.carrier) == (False, 0, [], vehicle)
    world.run(4000)
    assert vehicle.left == [1000, 0, 0, 900]
    assert world.times(qs.PickupStarted, qs.PickupEnded) == [600, 3100]
    assert (vehicle.state, parcel.state, vehicle.load, vehicle.service_left) == ("idle", "in cargo", 1, 0)


@pytest.mark.parametrize("duration", [0, 100, 400])
def test_a_service_that_fits_ends_at_once(duration):
    world, lapse = World(), qs.TimeLapse(0, 400, "ms")
    vehicle, parcel = world.add(qs.Vehicle()), world.parcel(pickup_duration=duration)
    world.delivery.pick_up(vehicle, parcel, lapse)
    assert (parcel.state, lapse.left) == ("in cargo", 400 - duration)


def test_load_stays_until_the_delivery_ends():
    world = World()
    vehicle = world.add(qs.Vehicle())
    parcel = world.carried(vehicle, size=1, delivery_duration=1500)
    world.delivery.serve(vehicle, parcel)
    world.run(1499)
    assert (vehicle.state, parcel.state, vehicle.load) == ("delivering", "delivering", 1)
    world.run(1500)
    assert (vehicle.state, parcel.state, vehicle.load, parcel.carrier) == ("idle", "delivered", 0, None)
    assert [type(event) for event in world.events] == [
        *(qs.VehicleAdded, qs.ParcelAdded, qs.ParcelAvailable),
        *(qs.PickupStarted, qs.PickupEnded, qs.DeliveryStarted, qs.DeliveryEnded),
    ]


@pytest.mark.parametrize(("capacity", "load", "size", "fits"), [(7, 4.5, 2.5, 1), (7, 4.5, 2.6, 0), (0.3, 0.1, 0.2, 1)])
def test_example_16_capacity(capacity, load, size, fits):
    world = World()
    vehicle = world.add(qs.Vehicle(capacity=capacity))
    world.carried(vehicle, size=load)
    assert world.delivery.can_pick_up(vehicle, world.parcel(size=size)) == fits


@pytest.mark.parametrize(
    ("policy", "allowed"),
    [
        ("strict", [False, True, False]),
        ("tardy_allowed", [False, True, True]),
        ("liberal", [True, True, True]),
        (lambda time, begin, end: time < end, [True, True, False]),
    ],
)
def test_example_17_policies_test_only_the_start(policy, allowed):
    world = World(policy=policy)
    vehicle = world.add(qs.Vehicle())
    waiting = world.parcel(pickup_window=(300, 700), pickup_duration=5000)
    carried = world.carried(vehicle, delivery_window=(300, 700), delivery_duration=5000)
    lapses = [qs.TimeLapse(start, 1000, "ms") for start in (299, 300, 700)]
    assert [world.delivery.can_pick_up(vehicle, waiting, lapse) for lapse in lapses] == allowed
    assert [world.delivery.can_deliver(vehicle, carried, lapse) for lapse in lapses] == allowed


def test_an_announced_parcel_can_be_picked_up_outside_the_vehicles_availability():
    world = World()
    parcel = world.carried(world.add(qs.Vehicle(availability=(5000, 6000))), pickup_window=(2000, 3000))
    world.run(4000)
    assert (parcel.state, world.times(qs.ParcelAvailable)) == ("in cargo", [])


class Stubborn(qs.Parcel):
    def can_be_picked_up(self, vehicle, time):
        return self.size == 0

    def can_be_delivered(self, vehicle, time):
        return False


def off_road(world, entity):
    world.roads.remove(entity)
    return entity


def busy(world, vehicle):
    world.carried(vehicle, pickup_duration=10)
    return vehicle


def driving(vehicle):
    vehicle.drive_to((9, 9))
    return vehicle


def loaded(world, vehicle, parcel):
    world.delivery.pick_up(vehicle, world.add(parcel))
    return parcel


REFUSALS = [
    ("pick_up", lambda w, v: (v, w.parcel((1, 0))), "Drive there first"),
    ("pick_up", lambda w, v: (off_road(w, v), w.parcel()), "vehicle is not on the road"),
    ("pick_up", lambda w, v: (v, off_road(w, w.parcel())), "it is not on the road"),
    ("pick_up", lambda w, v: (v, w.carried(v)), "must be announced or available"),
    ("pick_up", lambda w, v: (busy(w, v), w.parcel()), "still picking up"),
    ("pick_up", lambda w, v: (driving(v), w.parcel()), "is driving"),
    ("pick_up", lambda w, v: (v, w.parcel(size=2)), "capacity of 1"),
    ("pick_up", lambda w, v: (v, w.parcel(pickup_window=(5, 9))), "policy forbids"),
    ("pick_up", lambda w, v: (v, w.add(Stubborn((0, 0), (0, 0), size=1))), "can_be_picked_up"),
    ("pick_up", lambda w, v: (v, qs.Parcel((0, 0), (0, 0))), "not registered"),
    ("pick_up", lambda w, v: (w.parcel(), v), "order of the arguments"),
    ("deliver", lambda w, v: (v, w.parcel()), "does not carry"),
    ("deliver", lambda w, v: (v, w.carried(w.add(qs.Vehicle()))), r"in cargo \(Vehicle#1\)"),
    ("deliver", lambda w, v: (v, w.carried(v, (1, 0))), "its destination at"),
    ("deliver", lambda w, v: (v, w.carried(v), busy(w, v))[:2], "still picking up"),
    ("deliver", lambda w, v: (v, w.carried(v, delivery_window=(5, 9))), "policy forbids"),
    ("deliver", lambda w, v: (v, loaded(w, v, Stubborn((0, 0), (0, 0)))), "can_be_delivered"),
    ("drop", lambda w, v: (v, w.parcel()), "does not carry"),
    ("drop", lambda w, v: (v, w.carried(v), busy(w, v))[:2], "still picking up"),
    ("put_in", lambda w, v: (v, w.parcel()), "it is on the road"),
    ("put_in", lambda w, v: (v, off_road(w, w.parcel(pickup_window=(5, 9)))), "must be available"),
    ("put_in", lambda w, v: (off_road(w, v), off_road(w, w.parcel())), "container is not on the road"),
    ("put_in", lambda w, v: (w.add(qs.Depot((1, 1))), off_road(w, w.parcel(size=1))), "capacity of 0"),
    ("put_in", lambda w, v: (v, off_road(w, w.parcel(size=1)), w.carried(v, size=1, pickup_duration=9))[:2], "taken"),
]


@pytest.mark.parametrize(("call", "prepare", "message"), REFUSALS)
def test_a_refused_call_says_why_and_changes_nothing(call, prepare, message):
    world = World(policy="strict")
    vehicle = world.add(qs.Vehicle())
    arguments = prepare(world, vehicle)

    def state():
        parcels = [(parcel.state, parcel.position) for parcel in world.delivery.parcels()]
        return world.sim.result(), parcels, vehicle.state, vehicle.cargo, len(world.events)

    before = state()
    with pytest.raises(qs.ModelError, match=message):
        getattr(world.delivery, call)(*arguments)
    assert state() == before


def test_a_vehicle_cannot_drive_off_during_a_service():
    world = World()
    with pytest.raises(qs.ModelError, match="cannot drive off"):
        driving(busy(world, world.add(qs.Vehicle())))


def test_a_drop_ignores_windows_and_leaves_the_parcel_available():
    world = World(policy="strict")
    vehicle = world.add(qs.Vehicle(speed=10))
    parcel = world.carried(vehicle, (50, 50), delivery_window=(0, 1), delivery_duration=700)
    world.events.clear()
    vehicle.drive_to((3, 4), then=lambda: world.delivery.drop(vehicle, parcel))
    world.run(600)
    assert (vehicle.state, parcel.state) == ("delivering", "delivering")
    world.run(2000)
    assert [(type(event), event.time) for event in world.events] == [
        (qs.DeliveryStarted, 500),
        (qs.ParcelAvailable, 1200),
    ]
    assert (parcel.state, tuple(parcel.position), vehicle.cargo) == ("available", (3, 4), [])
    assert (world.measures("Parcels")["tardiness"], world.measures("Parcels")["deliveries"]) == (0, 0)


def test_a_parcel_is_put_straight_into_a_container():
    world = World()
    depot, parcel = world.add(qs.Depot((9, 9), capacity=2)), off_road(world, world.parcel(size=2))
    world.delivery.put_in(depot, parcel)
    assert (parcel.state, parcel.carrier, depot.cargo, depot.load) == ("in cargo", depot, [parcel], 2)
    assert (world.delivery.parcels("in cargo"), world.delivery.count("available", "announced")) == ([parcel], 0)


def test_the_trace_has_exact_times():
    world, rows = World(), []
    world.delivery.trace(rows.append)
    vehicle, parcel = world.add(Scripted()), world.parcel(pickup_duration=2500)
    vehicle.steps[600] = lambda lapse: world.delivery.serve(vehicle, parcel, lapse)
    world.run(4000)
    assert [tuple(row) for row in rows] == [
        (0, "Vehicles", "new vehicle", "Scripted#0", qs.Point(0, 0)),
        (0, "Parcels", "new parcel", "Parcel#0", ""),
        (0, "Parcels", "available", "Parcel#0", ""),
        (600, "Parcels", "pickup start", "Parcel#0", "Scripted#0"),
        (3100, "Parcels", "pickup end", "Parcel#0", "Scripted#0"),
    ]


def test_a_service_or_an_opening_that_is_called_off_does_not_prolong_the_run():
    world = World()
    vehicle = world.add(qs.Vehicle())
    late, rejected = (world.parcel(pickup_window=(50_000, 60_000)) for _ in range(2))
    world.delivery.pick_up(vehicle, world.parcel(pickup_duration=90_000))
    world.sim.at(1500, lambda: [world.sim.unregister(entity) for entity in (vehicle, late)])
    world.sim.at(2500, lambda: world.delivery.reject(rejected))
    assert world.run().duration == 2500
