import pytest

import quaysim as qs
from delivery.worlds import UNITS, World


def fleet(settings=None, **options):
    world = World(**options)
    world.add(qs.Depot((0, 0)))
    vehicle = world.add(qs.RouteVehicle(speed=10))
    for name, value in (settings or {}).items():
        setattr(vehicle, name, value)
    return world, vehicle


def street(kind):
    return kind(qs.Graph.grid(11, 1, cell_size=10), **UNITS), lambda x: (x // 10, 0)


def plane(kind):
    return kind(100, 100, **UNITS), lambda x: (x, 0)


@pytest.mark.parametrize(
    ("make", "kind"),
    [(plane, qs.PlaneRoads), (plane, qs.CollisionPlaneRoads)]
    + [(street, kind) for kind in (qs.GraphRoads, qs.DynamicGraphRoads, qs.CollisionGraphRoads)],
)
def test_a_round_trip_on_every_road_model(make, kind):
    roads, place = make(kind)
    world, vehicle = fleet({"availability": (0, 20_000)}, roads=roads)
    parcel = world.parcel(place(20), place(50), pickup_duration=250, delivery_duration=1100)
    vehicle.route = [parcel, parcel]
    world.run(30_000)
    assert world.times(qs.PickupStarted, qs.PickupEnded, qs.DeliveryEnded) == [2000, 2250, 2250 + 3000 + 1100]
    figures = world.measures("Vehicles")
    assert (figures["distance"], figures["driving_time"], figures["home"]) == (pytest.approx(100), 10_000, 1)


def test_it_leaves_in_the_tick_that_gets_it_there_for_the_opening():
    world, vehicle = fleet(policy="strict")
    parcel = world.parcel((25, 0), (40, 0), pickup_window=(6200, 7000), pickup_duration=1000)
    vehicle.route = [parcel]
    seen = []
    for _ in range(8):
        world.sim.step()
        seen.append((vehicle.activity, vehicle.position.x))
    assert seen == [
        *[("waiting", 0)] * 3,  # 6200 - 2500 lies in the fourth tick
        *[("driving", 10), ("driving", 20), ("waiting for opening", 25), ("serving", 25), ("waiting", 25)],
    ]
    assert (world.times(qs.PickupStarted), vehicle.route) == ([6200], ())


def test_it_leaves_at_once_if_it_is_late_and_times_the_delivery_too():
    world, vehicle = fleet()
    parcel = world.parcel((25, 0), (40, 0), pickup_window=(1000, 9000), delivery_window=(8000, 9000))
    vehicle.route = [parcel, parcel]
    world.run(6000)
    assert vehicle.position.x == 25
    world.run(9000)
    assert world.times(qs.PickupStarted, qs.DeliveryStarted) == [2500, 8000]


def test_a_change_of_speed_moves_the_departure():
    world, vehicle = fleet()
    vehicle.route = [world.parcel((20, 0), pickup_window=(9000, 99_000))]
    world.run(1000)
    vehicle.speed = 4
    world.run(20_000)
    assert world.times(qs.PickupStarted) == [9000]


@pytest.mark.parametrize(("parking", "after_a_tick", "end"), [(None, 15, 0), ((50, 0), 35, 50)])
def test_it_drives_home_for_the_end_of_its_availability(parking, after_a_tick, end):
    world, vehicle = fleet({"availability": (0, 10_000), "parking": parking})
    vehicle.route = [world.parcel((25, 0))]
    places = [(world.run(time), vehicle.position.x)[1] for time in (7000, 8000, 10_000)]
    assert (places, vehicle.activity) == ([25, after_a_tick, end], "waiting")


def test_routes_that_cannot_be_followed_are_refused():
    world, vehicle = fleet()
    waiting, carried, done = world.parcel(), world.carried(vehicle), world.carried(vehicle)
    taken = world.carried(world.add(qs.Vehicle()))
    world.delivery.deliver(vehicle, done)
    vehicle.route = [waiting, carried, waiting]
    for route, message in [([waiting] * 3, "3 times"), ([carried] * 2, "2 times"), ([done], "delivered")]:
        with pytest.raises(qs.ModelError, match=message):
            vehicle.route = route
    with pytest.raises(qs.ModelError, match=r"in cargo \(Vehicle#1\)"):
        vehicle.route = [taken]
    assert vehicle.route == (waiting, carried, waiting)


def test_it_needs_a_depot():
    world = World()
    world.add(qs.RouteVehicle())
    with pytest.raises(qs.ModelError, match=r"needs a qs\.Depot"):
        world.run(1000)


def under_way(until=1000, **settings):
    world, vehicle = fleet(settings)
    far, near = world.parcel((50, 0), (60, 0), pickup_duration=2000), world.parcel((20, 0))
    vehicle.route = [far, far]
    world.run(until)
    return world, vehicle, far, near


def test_it_cannot_be_diverted_by_default():
    _, vehicle, far, near = under_way()
    for route in ([near, far], []):
        with pytest.raises(qs.ModelError, match="committed to Parcel#0"):
            vehicle.route = route
    vehicle.route = [far, near]
    assert (vehicle.committed_stop, vehicle.route) == (far, (far, near))


def test_a_deferred_route_begins_once_the_stop_is_served():
    world, vehicle, far, near = under_way(defers_routes=True)
    vehicle.route = [near, far, far]
    assert vehicle.route == (far, far)
    world.run(20_000)
    assert world.times(qs.PickupStarted, qs.DeliveryStarted) == [5000, 7000 + 3000, 10_000 + 4000]


def test_a_diversion_turns_it_at_once():
    world, vehicle, _, near = under_way(can_divert=True)
    vehicle.route = [near]
    world.run(9000)
    assert world.times(qs.PickupStarted) == [2000]


def test_a_service_is_never_interrupted():
    _, vehicle, far, near = under_way(6000, can_divert=True)
    with pytest.raises(qs.ModelError, match="committed"):
        vehicle.route = [near]
    vehicle.route = [far, near, far]
    assert vehicle.activity == "serving"


def test_it_passes_over_a_parcel_that_is_gone():
    world, vehicle, far, near = under_way()
    vehicle.route = [far, far, near]
    world.sim.unregister(far)
    world.run(9000)
    assert (world.times(qs.PickupStarted), vehicle.route) == ([2000], ())


def test_a_subclass_can_hold_it_up_on_the_way():
    class Van(qs.RouteVehicle):
        def tick(self, lapse):
            if lapse.now == 3000:
                lapse.consume(400)
            if lapse.now != 1000:
                super().tick(lapse)

    world = World()
    world.add(qs.Depot((0, 0)))
    world.add(Van(speed=10)).route = [world.parcel((50, 0))]
    world.run(9000)
    assert world.times(qs.PickupStarted) == [5000 + 1000 + 400]
