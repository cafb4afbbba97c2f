"""What all five road models do alike."""

import math
import runpy
from collections import deque
from dataclasses import dataclass

import numpy as np
import pytest

import quaysim as qs
from roads.worlds import METRES, MODELS, A, B, C, D, Steered, lapse, state, street, street_model, totals, xy


@pytest.fixture(params=MODELS)
def model(request):
    return request.param


class Sign(qs.RoadUser):
    pass


def test_a_move_uses_distance_over_speed_and_leaves_the_rest(model):
    sim, roads = street(model)
    car, budget = sim.register(qs.Mover(A, 7)), lapse(10)
    move = roads.move_to(car, B, budget)
    assert (move.arrived, move.distance, move.time, xy(car)) == (True, 30, round(30 / 7, 6), B)
    assert [tuple(point) for point in move.waypoints] == [B]
    car.speed = 2
    move = roads.move_to(car, C, budget)
    assert (move.arrived, move.distance, budget.left) == (False, pytest.approx(2 * (10 - 30 / 7)), 0)
    assert tuple(roads.destination(car)) == C


@pytest.mark.parametrize("speed", [7, 11])  # the time to B is rounded down for one, and up for the other
def test_with_no_time_left_a_move_is_zero(model, speed):
    sim, roads = street(model)
    car, budget = sim.register(qs.Mover(A, speed)), lapse(9)
    assert roads.move_to(car, B, budget).arrived
    budget.consume_all()
    move = roads.move_to(car, C, budget)
    assert (move.arrived, move.distance, move.time, xy(car)) == (False, 0, 0, B)


def test_speed_zero_moves_and_consumes_nothing(model):
    sim, roads = street(model)
    car, budget = sim.register(qs.Mover(A, 0)), lapse(1)
    assert (roads.move_to(car, B, budget).distance, budget.left) == (0, 1)


def test_an_object_serves_as_a_place(model):
    sim, roads = street(model)
    sign = sim.register(Sign(B))
    other, car = sim.register(Sign(sign)), sim.register(qs.Mover(A, 10))
    assert roads.move_to(car, other, lapse(3)).arrived
    assert (roads.objects_at(sign), roads.objects_at(B, Sign)) == ([other, car], [sign, other])


@pytest.mark.parametrize("container", [list, deque])
def test_follow_path_removes_what_it_reaches(model, container):
    sim, roads = street(model)
    car, path = sim.register(qs.Mover(A, 10)), container([B, C, D])
    move = roads.follow_path(car, path, lapse(11))
    assert (move.arrived, move.waypoints, list(path), xy(car)) == (False, [B, C], [D], pytest.approx((100, 10)))
    assert (roads.follow_path(car, path, lapse(11)).time, len(path)) == (4, 0)


def test_a_result_keeps_its_waypoints(model):
    sim, roads = street(model)
    car = sim.register(qs.Mover(A, 10))
    first = roads.move_to(car, B, lapse(3))
    roads.follow_path(car, [C], lapse(7))
    second = roads.move_to(car, D, lapse(5))
    car.drive_to(C)
    sim.run()
    assert (len(first.waypoints), len(second.waypoints)) == (1, 1)


def test_rounding_does_not_add_up_over_short_segments(model):
    sim, roads = street(model)
    car = sim.register(qs.Mover(A, 7))
    move = roads.follow_path(car, [(x / 100, 0) for x in range(1, 3001)], lapse(10))
    assert move.time == round(30 / 7, 6)


def test_units_are_independent():
    sim = qs.Simulator(time_unit="min", tick="1min")
    sim.add_model(qs.PlaneRoads(distance_unit="nmi", speed_unit="m/s"))
    ship = sim.register(Steered((0, 0), 5))
    ship.goal = (3, 4)
    sim.run(until="1h")
    assert ship.arrival == pytest.approx(5 * 1852 / 5 / 60)


def test_queries(model):
    sim, roads = street(model)
    car = sim.register(qs.Mover(A, 1))
    b, c, d = (sim.register(Sign(place)) for place in (B, C, D))
    assert roads.objects() == [car, b, c, d]
    assert roads.objects(Sign, lambda sign: sign.position.x > 50) == [c, d]
    assert (roads.nearest(c, 2), roads.nearest(C), roads.nearest(car, 9, Sign)) == ([d, b], [c], [b, c, d])
    assert (roads.within(car, 30), roads.within(car, 30.001)) == ([], [b])
    assert roads.in_rectangle(C, B) == [b, c]
    way = roads.route(car, c, speed=8)
    assert (way.length, way.time, tuple(way.points[0]), tuple(way.points[-1])) == (100, pytest.approx(12.5), A, C)
    assert roads.follow_path(car, way.points, lapse(100)).arrived


def test_a_snapshot_does_not_follow_later_moves(model):
    sim, roads = street(model)
    car = sim.register(qs.Mover(A, 10))
    snapshot = roads.snapshot()
    roads.move_to(car, B, lapse(9))
    assert [tuple(position) for position in snapshot.positions] == [A]
    assert snapshot.route(A, C, 10).time == pytest.approx(10)


def test_events_and_figures(model):
    sim, roads = street(model)
    events = []
    roads.events.subscribe(events.append)
    car = sim.register(qs.Mover(A, 10))
    move = roads.follow_path(car, [B, C], lapse(5))
    sim.unregister(car)
    assert events == [qs.ObjectAdded(car), qs.Moved(car, move), qs.ObjectRemoved(car)]
    figures = sim.result()["Roads"]
    assert (figures.entered, figures.left, car.position) == (1, 1, None)
    assert totals(sim.result()) == (pytest.approx(50), 5)


REFUSED = {
    "adding twice": lambda roads, car, budget: roads.add(car, B),
    "adding nowhere": lambda roads, car, budget: roads.add(Sign(), (-1, 7)),
    "adding what is no road user": lambda roads, car, budget: roads.add("sign", B),
    "removing the absent": lambda roads, car, budget: roads.remove(Sign(B)),
    "moving the absent": lambda roads, car, budget: roads.move_to(qs.Mover(B, 1), C, budget),
    "moving a static object": lambda roads, car, budget: roads.move_to(roads.objects(Sign)[0], C, budget),
    "moving to the absent": lambda roads, car, budget: roads.move_to(car, Sign(B), budget),
    "moving nowhere": lambda roads, car, budget: roads.move_to(car, (-1, 7), budget),
    "moving to None": lambda roads, car, budget: roads.move_to(car, None, budget),
    "moving to NaN": lambda roads, car, budget: roads.move_to(car, qs.Point(math.nan, 0), budget),
    "an empty path": lambda roads, car, budget: roads.follow_path(car, [], budget),
    "an empty budget": lambda roads, car, budget: roads.follow_path(car, [B], lapse(0)),
    "a late bad waypoint": lambda roads, car, budget: roads.follow_path(car, [B, C, (-1, 7)], budget),
    "driving nowhere": lambda roads, car, budget: car.drive_to((-1, 7)),
    "a then that is no function": lambda roads, car, budget: car.drive_to(D, then=5),
    "a negative speed": lambda roads, car, budget: setattr(car, "speed", -1),
    "a negative radius": lambda roads, car, budget: roads.within(car, -1),
}


@pytest.mark.parametrize("call", REFUSED)
def test_a_refused_call_changes_nothing(model, call):
    sim, roads = street(model)
    car, budget, arrivals = sim.register(qs.Mover(A, 10)), lapse(5), []
    sim.register(Sign(D))
    car.drive_to(C, then=lambda: arrivals.append(sim.now))
    sim.run(until=2)
    before = state(roads), roads.objects()
    with pytest.raises(qs.QuaysimError):
        REFUSED[call](roads, car, budget)
    assert (state(roads), roads.objects(), budget.left, car.speed) == (*before, 5, 10)
    sim.run()
    assert arrivals == [10]


def test_an_entity_that_another_model_refuses_leaves_no_trace(model):
    class Customs(qs.Model):
        accepts = Sign

        def register(self, entity):
            raise qs.ModelError("No signs.")

    sim, roads = street(model)
    sim.add_model(Customs())
    with pytest.raises(qs.ModelError, match="No signs"):
        sim.register(Sign(A))
    assert (roads.objects(), sim.result()["Roads"].entered) == ([], 0)


@pytest.mark.parametrize("number", [int, np.int64, np.float32, np.float64])
def test_any_kind_of_number_will_do(model, number):
    sim, roads = street(model, tick=number(1))
    car, budget = sim.register(qs.Mover((number(0), number(0)), number(7))), lapse(number(3))
    budget.consume(number(1))
    roads.move_to(car, qs.Point(number(30), number(0)), budget)
    assert (xy(car), type(car.position.x)) == (pytest.approx((14, 0), rel=1e-12), float)
    assert roads.within(np.array([0, 0], dtype=number), number(15)) == roads.nearest(A, number(1)) == [car]
    assert roads.route(A, B, number(7)).time == pytest.approx(30 / 7, rel=1e-12)
    car.speed = number(4)
    car.drive_to(np.array(B, dtype=number))
    assert sim.run().duration >= 3 + 4
    assert xy(car) == B


def test_a_forgotten_super_init(model):
    class Truck(qs.Mover):
        def __init__(self, **attributes):
            for name, value in attributes.items():
                setattr(self, name, value)

    sim, roads = street(model)
    with pytest.raises(qs.ModelError, match=r"no position.*super"):
        sim.register(Truck(speed=5))
    with pytest.raises(qs.ModelError, match="speed of a Truck"):
        sim.register(Truck(at=A))
    assert roads.move_to(sim.register(Truck(at=A, speed=5)), B, lapse(2)).distance == pytest.approx(10)


@pytest.mark.parametrize("options", [{}, {"frozen": True}, {"slots": True}], ids=str)
def test_dataclass_agents(model, options):
    @dataclass(**options)
    class Truck(qs.Mover):
        at: tuple
        speed: float
        plate: str

    sim, roads = street(model)
    first, twin = sim.register(Truck(A, 10, "x")), Truck(A, 10, "x")
    first.drive_to(C)
    sim.run()
    sim.register(twin)
    assert (xy(first), xy(twin)) == (C, A)
    sim.unregister(twin)
    assert (first in roads, twin in roads) == (True, False)


def test_a_road_user_needs_roads():
    with pytest.raises(qs.ModelError, match="needs a road model"):
        qs.Simulator().register(qs.Mover(A, 1))


def test_a_wrapper_takes_the_place_of_the_roads(model):
    class Tolls(qs.WrappingModel):
        paid = 0

        def move_to(self, mover, target, lapse):
            move = self.inner.move_to(mover, target, lapse)
            self.paid += move.distance
            return move

    sim = qs.Simulator()
    tolls = sim.add_model(Tolls(street_model(model)))
    car = sim.register(Steered(A, 8))
    car.goal = C
    result = sim.run(until=20)
    assert car.roads is tolls is sim.model(qs.RoadModel)
    assert (car in tolls, car.arrival, tolls.paid) == (True, 12.5, pytest.approx(100))
    assert result["Roads"].measures["distance"].value == pytest.approx(100)


def test_a_model_serves_one_simulator():
    roads, first, second = qs.PlaneRoads(**METRES), qs.Simulator(), qs.Simulator()
    first.add_model(roads)
    second.add_model(roads)
    first.build()
    with pytest.raises(qs.ModelError, match="another simulator"):
        second.build()


def test_the_shared_plane_model(shared):
    result = runpy.run_path(str(shared / "models" / "plane.py"))["plane"](vehicles=10).run(until="30min")
    # At each arrival, a roamer gives up the rest of that second.
    assert 0.99 * 10 * 25 < result["Roads"].measures["distance"].value < 10 * 25


def test_the_shared_city_model(shared):
    result = runpy.run_path(str(shared / "models" / "city.py"))["city"](taxis=10).run(until="6min")
    assert 10 * 3 < result["Roads"].measures["distance"].value < 10 * 5.001
