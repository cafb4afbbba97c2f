"""`drive_to`."""

import pytest

import quaysim as qs
from roads.worlds import FREE_MODELS, MODELS, A, B, C, D, Script, Steered, street, totals, xy

on_each = pytest.mark.parametrize("model", MODELS)
without_collisions = pytest.mark.parametrize("model", FREE_MODELS)


def trip(model, car=None, **settings):
    """A car on its way along the 100 m from A to C, and the list that gets its time of arrival."""
    sim, _ = street(model, **settings)
    car, arrivals = sim.register(car or Steered(A, 8)), []
    car.drive_to(C, then=lambda: arrivals.append(sim.now))
    return sim, car, arrivals


@on_each
def test_then_is_called_once_at_the_exact_time(model):
    sim, car, arrivals = trip(model)
    moves = []
    car.roads.events.subscribe(lambda event: moves.append((event.move.distance, event.move.time)), qs.Moved)
    sim.run(until=5)
    assert (xy(car), car.is_driving, tuple(car.roads.destination(car))) == (pytest.approx((40, 0)), True, C)
    sim.run(until=60)
    assert (arrivals, xy(car), car.is_driving, moves) == ([12.5], C, False, [(pytest.approx(100), 12.5)])


@on_each
def test_a_trip_may_begin_and_end_between_ticks(model):
    sim, _ = street(model, tick=60)
    car, arrivals = sim.register(qs.Mover(A, 8)), []
    sim.at(0.25, lambda: car.drive_to(B, then=lambda: arrivals.append(sim.now)))
    sim.run()
    assert arrivals == [4]


@on_each
def test_a_trip_begun_in_a_tick_starts_at_the_time_of_the_lapse(model):
    sim, _ = street(model)
    car, arrivals = sim.register(qs.Mover(A, 8)), []

    def tick(lapse):
        if lapse.start == 2:
            lapse.consume(0.5)
            car.drive_to(B, then=lambda: arrivals.append(sim.now))

    sim.register(Script(tick))
    sim.run(until=9)
    assert arrivals == [2.5 + 3.75]


@on_each
def test_rounding_does_not_add_up_over_a_chain_of_trips(model):
    sim, _ = street(model, tick=50)
    car, arrivals = sim.register(qs.Mover(A, 7)), []

    def turn():
        arrivals.append(sim.now)
        if len(arrivals) <= 100:
            car.drive_to(B if len(arrivals) % 2 else A, then=turn)

    turn()
    sim.run()
    assert arrivals == pytest.approx([legs * 30 / 7 for legs in range(101)], abs=0.51e-6, rel=0)


@on_each
def test_a_trip_to_where_it_is_ends_at_once_but_not_within_the_call(model):
    sim, _ = street(model)
    arrivals = []
    sim.register(qs.Mover(A, 0)).drive_to(A, then=lambda: arrivals.append(sim.now))
    assert arrivals == []
    sim.run()
    assert arrivals == [0]


@on_each
def test_a_new_trip_replaces_the_old(model):
    sim, car, arrivals = trip(model)
    sim.at(2, lambda: car.drive_to(B, then=lambda: arrivals.append(("B", sim.now))))
    sim.run(until=60)
    assert arrivals == [("B", 3.75)]


@on_each
@pytest.mark.parametrize("end", [lambda sim, car: car.stop(), lambda sim, car: sim.unregister(car)])
def test_a_trip_that_is_given_up_does_not_arrive_or_prolong_the_run(model, end):
    sim, car, arrivals = trip(model, qs.Mover(A, 8))
    sim.at(5, lambda: end(sim, car))
    result = sim.run()
    assert (arrivals, car.is_driving, result.duration) == ([], False, 5)
    assert totals(result) == (pytest.approx(40), 5)


@on_each
def test_the_speed_may_change_on_the_way(model):
    sim, car, arrivals = trip(model)
    for time, speed in [(5, 0), (20, 2), (25, 20)]:
        sim.at(time, lambda speed=speed: setattr(car, "speed", speed))
    sim.run(until=60)
    assert (arrivals, car.roads.odometer(car)) == ([25 + 50 / 20], (pytest.approx(100), 12.5))


@on_each
def test_speed_as_a_class_attribute(model):
    class Truck(qs.Mover):
        speed = 8

    sim, _, arrivals = trip(model, Truck(A))
    sim.at(5, lambda: setattr(Truck, "speed", 40))
    sim.run()
    assert arrivals == [5 + 60 / 40]


@on_each
def test_speed_as_a_property(model):
    class Truck(qs.Mover):
        is_loaded = True
        speed = property(lambda self: 8 if self.is_loaded else 40)

    sim, truck, arrivals = trip(model, Truck(A))
    sim.at(5, lambda: setattr(truck, "is_loaded", False))
    sim.run()
    assert arrivals == [5 + 60 / 40]


@on_each
@pytest.mark.parametrize("stops_first", [False, True])
def test_steering_takes_over_without_gaining_time(model, stops_first):
    class Fickle(Steered):
        def tick(self, lapse):
            if lapse.start == 2:
                self.goal = B
                if stops_first:
                    self.stop()
            super().tick(lapse)

    sim, car, arrivals = trip(model, Fickle(A, 8))
    sim.run(until=60)
    assert (arrivals, car.arrival) == ([], 3.75)


@on_each
def test_a_trip_takes_over_from_steering_without_gaining_time(model):
    class Handing(qs.Mover):
        def tick(self, lapse):
            if not self.is_driving and self.position.x < 30 and self.roads.move_to(self, B, lapse).arrived:
                self.drive_to(C, then=lambda: arrivals.append(sim.now))

    sim, _ = street(model)
    arrivals = []
    sim.register(Handing(A, 8))
    sim.run(until=60)
    assert arrivals == [12.5]


@without_collisions
def test_a_trip_needs_no_ticks(model):
    sim, _, arrivals = trip(model, qs.Mover(A, 8), tick="1us")
    sim.step()
    assert arrivals == [12.5]


@without_collisions
def test_a_position_is_exact_for_the_time_at_which_it_is_asked(model):
    sim, car, _ = trip(model, tick=20)
    seen = []

    def look(lapse=None, after=0):
        if after:
            lapse.consume(after)
        seen.append((car.position.x, car.roads.within(A, 50) == [car]))

    sim.register(Script(lambda lapse: look(lapse, 10), look))
    sim.register(Script(lambda lapse: look(lapse, 1)))
    sim.at(5, look)
    sim.run(until=20)
    assert seen == [(pytest.approx(80), False), (pytest.approx(8), True), (100, False), (pytest.approx(40), True)]


@without_collisions
def test_looking_ahead_does_not_move_the_place_where_it_stops(model):
    sim, car, _ = trip(model, tick=20)
    sim.register(Script(after_tick=lambda lapse: car.position))
    sim.at(5, car.stop)
    sim.run(until=40)
    assert xy(car) == pytest.approx((40, 0))


@pytest.mark.parametrize("model", [qs.CollisionPlaneRoads, qs.CollisionGraphRoads])
def test_a_blocked_trip_goes_on_once_there_is_room(model):
    sim, car, arrivals = trip(model)
    parked = sim.register(qs.Mover(B, 1))
    sim.at(20, lambda: sim.unregister(parked))
    sim.run(until=60)
    gap = 0.2 if model is qs.CollisionPlaneRoads else 2.25
    assert arrivals == [pytest.approx(20 + (70 + gap) / car.speed)]


def test_an_error_in_then_says_who_arrived_and_when():
    sim, _ = street(qs.PlaneRoads)
    sim.register(qs.Mover(C, 10)).drive_to(D, then=lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError, match="When a Mover arrived, at 5 s"):
        sim.run()


def test_a_mover_that_is_not_registered_cannot_drive():
    with pytest.raises(qs.ModelError, match="Register it first"):
        qs.Mover(A, 1).drive_to(B)


def test_a_trip_that_is_given_up_does_not_keep_the_shifts_going():
    sim = qs.Simulator(time_unit="h")
    sim.add_model(qs.PlaneRoads(2000, 10))
    jobs = sim.add_model(qs.Network()).arrivals("Job", times=[0]).then_queue("Waiting")
    jobs.then_service("Work", 1, servers=qs.steps({0: 1, 4: 2}, repeat=8)).then_sink("Done")
    mover = sim.register(qs.Mover(at=(0, 0), speed=1))
    mover.drive_to((1000, 0))
    sim.at(0.5, mover.stop)
    assert sim.run().duration == 1
