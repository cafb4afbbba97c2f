import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import quaysim as qs
from delivery.worlds import Scripted, World


def late_day(**options):
    world = World(**options)
    world.add(qs.Depot((0, 0)))
    vehicle = world.add(qs.RouteVehicle(speed=10, availability=(0, 5000)))
    world.add(qs.Vehicle((9, 9)))
    terms = {"pickup_window": (0, 2200), "pickup_duration": 500, "delivery_window": (0, 3000), "delivery_duration": 300}
    parcel = world.parcel((20, 0), (35, 0), **terms)
    world.parcel((1, 1))
    world.delivery.decline()
    vehicle.route = [parcel, parcel]
    return world


def test_the_figures_of_a_late_day():
    # Pickup from 2000 to 2500, delivery from 4000 to 4300, home at 7800.
    world = late_day(end="5s")
    result = world.run(10_000)
    assert world.measures("Parcels") == {
        "announced": 3,
        "accepted": 2,
        "pickups": 1,
        "deliveries": 1,
        "pickup_tardiness": 300,
        "delivery_tardiness": 1300,
        "tardiness": 1600,
    }
    assert world.measures("Vehicles") == {
        "total": 2,
        "moved": 1,
        "home": 2,
        "distance": pytest.approx(70),
        "loaded_distance": pytest.approx(15),
        "driving_time": 7000,
        "empty_time": 2000 + 3500,
        "loaded_time": 1500,
        "handling_time": 500 + 300,
        "idle_time": 2 * 10_000 - 7800,
        "overtime": 7000 - 5000,
        "simulated_time": 10_000,
    }
    parcels, wait, ride = (result[label] for label in ("Parcels", "Wait for pickup", "Ride"))
    assert (parcels.entered, parcels.left, parcels.lost, parcels.inside) == (3, 1, 1, 1)
    assert (parcels.time.mean, wait.time.mean, ride.time.mean) == (4300, 2000, 2300)
    assert (wait.occupancy.mean, ride.occupancy.mean) == pytest.approx((1.2, 0.23))
    assert result["Vehicles"].utilization.mean == pytest.approx(7800 / 20_000)


def test_a_warm_up_is_left_out():
    result = late_day().run(10_000, warmup=3000)
    assert (result["Wait for pickup"].occupancy.mean, result["Ride"].occupancy.mean) == pytest.approx((1, 1300 / 7000))
    assert result["Vehicles"].utilization.mean == pytest.approx(4800 / 14_000)
    assert (result["Vehicles"].distance, result["Vehicles"].measures["total"].value) == pytest.approx((45, 2))


@pytest.mark.parametrize(("end", "overtime"), [(None, None), (7500, 0), (9000, 0)])
def test_no_overtime_without_an_arrival_after_the_end(end, overtime):
    assert late_day(end=end).run(10_000)["Vehicles"].measures["overtime"].value == overtime


def test_overtime_counts_the_last_trip_home():
    world = World(end=1000)
    vehicle = world.add(qs.Vehicle(speed=10))
    for time in (0, 5000):
        world.sim.at(time, lambda: vehicle.drive_to((12, 0), then=lambda: vehicle.drive_to((0, 0))))
    world.run()
    assert world.measures("Vehicles")["overtime"] == 7000 - 1000


@pytest.mark.parametrize(("away", "is_home"), [(0.00009, True), (0.00011, False)])
def test_home_is_near_the_start(away, is_home):
    world = World()
    vehicle = world.add(qs.Vehicle())
    vehicle.drive_to((away, 0))
    world.run()
    assert world.delivery.is_home(vehicle) == is_home


def test_distance_outlasts_leaving_the_road_and_the_model():
    world = World()
    vehicle = world.add(qs.Vehicle())
    for _ in range(2):
        vehicle.drive_to((3, 4))
        world.run()
        world.roads.remove(vehicle)
        world.roads.add(vehicle, (0, 0))
    world.sim.unregister(vehicle)
    assert [world.measures("Vehicles")[name] for name in ("distance", "total", "home")] == [10, 1, 0]


def test_equal_runs_are_equal_whatever_their_wall_time():
    first, second = late_day(), late_day()
    assert first.run(9000) == second.run(9000)
    assert first.delivery.wall_time > 0


def test_levels_follow_time_and_not_the_order_of_the_vehicles():
    world = World()
    for start in (700, 100):
        vehicle, parcel = world.add(Scripted()), world.parcel(delivery_duration=200)
        vehicle.steps[start] = lambda lapse, pair=(vehicle, parcel): [world.delivery.serve(*pair, lapse) for _ in "ab"]
    riding = world.run(1000)["Ride"].occupancy
    assert (riding.max, riding.mean) == (1, pytest.approx(0.4))


points = st.tuples(st.integers(0, 30), st.integers(0, 30))
orders = st.tuples(points, points, st.integers(0, 3), st.integers(0, 2500), st.integers(0, 2500))


@settings(max_examples=40)
@given(st.lists(orders, min_size=1, max_size=6), st.sampled_from([70, 1000, 60_000]), st.randoms(use_true_random=False))
def test_random_routes_conserve_parcels_keep_to_capacity_and_take_exact_times(terms, tick, rng):
    world, expected, stops = World(tick=tick), {}, {}
    world.add(qs.Depot((0, 0)))
    for number, (at, to, size, loading, unloading) in enumerate(terms):
        parcel = world.parcel(at, to, size=size, pickup_duration=loading, delivery_duration=unloading)
        stops.setdefault(number % 2, []).extend([parcel, parcel])
    for route in stops.values():
        rng.shuffle(route)
        time, here, load, most = 0, (0, 0), 0, 0
        for index, parcel in enumerate(route):
            is_pickup = route.index(parcel) == index
            there = parcel.at if is_pickup else parcel.to
            time += math.dist(here, there) * 100 + (parcel.pickup_duration if is_pickup else parcel.delivery_duration)
            here, load = there, load + (parcel.size if is_pickup else -parcel.size)
            most, expected[parcel, is_pickup] = max(most, load), time
        world.add(qs.RouteVehicle(speed=10, capacity=most)).route = route

    def check(event):
        carried = [parcel for vehicle in world.delivery.vehicles for parcel in vehicle.cargo]
        assert len(carried) == world.delivery.count("in cargo", "delivering")
        assert len(world.roads.objects(qs.Parcel)) == world.delivery.count("available")
        assert world.delivery.count() == len(terms)
        assert event.vehicle.load == sum(parcel.size for parcel in event.vehicle.cargo) <= event.vehicle.capacity

    world.delivery.events.subscribe(check)
    result = world.run(max(expected.values()) + 100)
    ends = [event for event in world.events if isinstance(event, qs.PickupEnded | qs.DeliveryEnded)]
    found = {(event.parcel, isinstance(event, qs.PickupEnded)): event.time for event in ends}
    assert found == pytest.approx(expected, abs=0.002)
    for part in (result["Parcels"], result["Wait for pickup"], result["Ride"]):
        assert (part.left, part.inside) == (len(terms), 0)
        assert part.occupancy.mean * result.duration == pytest.approx(part.time.mean * part.left)


def test_a_vehicle_that_leaves_in_the_tick_in_which_its_service_began_has_not_worked():
    world = World()
    world.add(qs.Vehicle())
    vehicle, parcel = world.add(Scripted()), world.parcel(pickup_duration=5000)
    vehicle.steps[600] = lambda lapse: (world.delivery.pick_up(vehicle, parcel, lapse), world.sim.unregister(vehicle))
    assert (world.run(2000)["Vehicles"].utilization.mean, parcel.state) == (0, "available")


def test_an_order_cannot_be_declined_before_the_model_is_in_use():
    with pytest.raises(qs.ModelError, match="not in use yet"):
        qs.PickupDelivery().decline()
