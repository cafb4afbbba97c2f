import gc
import weakref
from dataclasses import dataclass
from datetime import timedelta

import pytest

import quaysim as qs
from delivery.worlds import World


def test_the_defaults():
    world = World()
    parcel, vehicle, depot = world.parcel((1, 2), (3, 4)), world.add(qs.Vehicle()), world.add(qs.Depot((5, 5)))
    assert (parcel.size, parcel.pickup_duration, parcel.delivery_duration, parcel.announced_at) == (0, 0, 0, 0)
    assert parcel.pickup_window == parcel.delivery_window == vehicle.availability == qs.TimeWindow.ALWAYS
    assert (vehicle.speed, vehicle.capacity, vehicle.state, depot.capacity) == (50, 1, "idle", 0)
    assert [tuple(entity.position) for entity in world.roads.objects()] == [(1, 2), (0, 0), (5, 5)]
    assert (world.delivery.parcels(), world.delivery.vehicles, world.delivery.depots) == ([parcel], [vehicle], [depot])


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ({"size": -1}, "size"),
        ({"size": float("nan")}, "size"),
        ({"pickup_duration": -1}, "pickup_duration"),
        ({"delivery_duration": "soon"}, "delivery_duration"),
        ({"announced_at": 5, "pickup_window": (4, 9)}, "after its pickup window opens"),
        ({"delivery_window": 5}, "delivery_window must be"),
    ],
)
def test_a_parcel_with_impossible_terms_cannot_be_made(terms, message):
    with pytest.raises(qs.ModelError, match=message):
        qs.Parcel((0, 0), (1, 1), **terms)


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ({"to": (1, 1), "announced_at": "2s", "pickup_window": (1000, 9000)}, "after its pickup window opens"),
        ({"to": (500, 1)}, "to: .* outside the plane"),
        ({}, "no destination"),
    ],
)
def test_a_refused_parcel_leaves_no_trace(terms, message):
    world, parcel = World(), qs.Parcel((0, 0), **terms)
    with pytest.raises(qs.ModelError, match=message):
        world.add(parcel)
    assert (parcel.state, world.roads.objects(), world.events) == (None, [], [])
    assert world.sim.result()["Parcels"].entered == 0


def test_what_another_model_refuses_is_not_counted():
    class Fussy(qs.Model):
        accepts = qs.RoadUser

        def register(self, entity):
            raise qs.ModelError("no")

    world = World()
    world.sim.add_model(Fussy())
    for entity in (qs.Parcel((0, 0), (1, 1)), qs.Vehicle()):
        with pytest.raises(qs.ModelError, match="no"):
            world.add(entity)
    assert {(part.entered, part.lost, part.inside) for part in world.run(5).nodes.values()} == {(0, 0, 0)}


def test_class_attributes_and_durations_in_any_form():
    class Van(qs.Vehicle):
        speed, capacity = 20, 4

    class Box(qs.Parcel):
        size, pickup_duration, delivery_duration = 4, "1.5s", timedelta(seconds=2)

    world = World()
    van, box = world.add(Van()), world.add(Box((0, 0), (30, 40)))
    world.delivery.pick_up(van, box, then=lambda: van.drive_to(box.to, then=lambda: world.delivery.deliver(van, box)))
    world.run(9000)
    assert world.times(qs.PickupEnded, qs.DeliveryEnded) == [1500, 1500 + 2500 + 2000]


def test_dataclasses_that_are_equal_are_still_two_parcels():
    @dataclass
    class Box(qs.Parcel):
        at: tuple = (0, 0)
        to: tuple = (1, 1)

    @dataclass
    class Van(qs.Vehicle):
        capacity: int = 3

    world = World()
    van, first, second = world.add(Van()), world.add(Box()), world.add(Box())
    world.delivery.pick_up(van, second)
    assert (van.capacity, first.state, second.state) == (3, "available", "in cargo")


@pytest.mark.parametrize("kind", [qs.Vehicle, type("Van", (qs.Vehicle,), {"capacity": 4})])
def test_capacity_is_fixed_once_registered(kind):
    vehicle = kind()
    vehicle.capacity = 7
    World().add(vehicle)
    with pytest.raises(qs.ModelError, match="fixed once"):
        vehicle.capacity = 8
    assert vehicle.capacity == 7


def test_missing_models_are_named():
    sim = qs.Simulator()
    sim.add_model(qs.PlaneRoads())
    with pytest.raises(qs.ModelError, match=r"needs qs\.PickupDelivery"):
        sim.register(qs.Vehicle())
    sim = qs.Simulator()
    sim.add_model(qs.PickupDelivery())
    with pytest.raises(qs.ModelError, match="PickupDelivery needs RoadModel"):
        sim.build()


@pytest.mark.parametrize(("opens", "available"), [(0, 0), (2300, 3000), (3000, 3000)])
def test_example_18_available_at_the_first_tick_from_the_opening(opens, available):
    world = World()
    parcel = world.parcel(pickup_window=(opens, 9000))
    assert parcel.state == ("announced" if opens else "available")
    world.run(5000)
    assert (parcel.state, world.times(qs.ParcelAvailable)) == ("available", [available])


def test_unregistered_parcels_are_let_go():
    world = World()
    vehicle = world.add(qs.Vehicle())
    parcel = world.carried(vehicle)
    world.delivery.deliver(vehicle, parcel)
    world.sim.unregister(parcel)
    assert (parcel.state, world.delivery.count()) == ("delivered", 0)
    reference = weakref.ref(parcel)
    del parcel
    world.events.clear()
    gc.collect()
    assert reference() is None


def test_a_parcel_that_is_unregistered_in_service_is_lost_and_the_service_runs_out():
    world, done = World(), []
    vehicle, parcel = world.add(qs.Vehicle()), world.parcel(size=1, pickup_duration=500)
    world.delivery.pick_up(vehicle, parcel, then=lambda: done.append(world.sim.now))
    world.sim.unregister(parcel)
    assert (world.run()["Parcels"].lost, done, vehicle.load, parcel.state) == (1, [500], 0, None)


def test_an_unregistered_vehicle_leaves_its_parcels_where_it_was():
    world = World()
    vehicle = world.add(qs.Vehicle((3, 3)))
    parcels = [world.carried(vehicle), world.carried(vehicle, pickup_duration=500)]
    world.sim.unregister(vehicle)
    world.run(1000)
    assert [(parcel.state, tuple(parcel.position)) for parcel in parcels] == [("available", (3, 3))] * 2
