import os
import subprocess
import sys

import pytest

import quaysim as qs
from roads.worlds import METRES, Steered, lapse, xy


def plane(model=qs.PlaneRoads, **options):
    sim = qs.Simulator(time_unit="ms")
    return sim, sim.add_model(model(**options))


@pytest.mark.parametrize(("max_speed", "kilometres"), [(50, 50 / 3600), (None, 0.02)])
def test_worked_example_3_a_maximum_speed(max_speed, kilometres):
    sim, _ = plane(max_speed=max_speed)
    car = sim.register(Steered((0, 0), 72))
    car.goal = (10, 0)
    sim.step()
    assert xy(car) == pytest.approx((kilometres, 0))


def test_worked_example_4_arrival_within_a_tick():
    sim, _ = plane(**METRES)
    car = sim.register(Steered((0, 0), 4))
    car.goal = (3, 4)
    sim.step()
    assert xy(car) == pytest.approx((2.4, 3.2))
    sim.step()
    assert (car.position, car.arrival) == (qs.Point(3, 4), 2000 - 750)


def test_the_default_rectangle_includes_its_borders():
    sim, roads = plane()
    assert [xy(sim.register(qs.RoadUser(corner))) for corner in roads.bounds()] == [(0, 0), (10, 10)]
    with pytest.raises(qs.ModelError, match="outside the plane"):
        sim.register(qs.RoadUser((10.000001, 5)))


def test_random_positions_fill_the_rectangle():
    sim, roads = plane(width=4, height=2, origin=(-1, 5))
    xs, ys = zip(*(roads.random_position(sim.random("x")) for _ in range(2000)), strict=True)
    assert (min(xs), max(xs), min(ys), max(ys)) == pytest.approx((-1, 3, 5, 7), abs=0.03)


@pytest.mark.parametrize(("short", "arrives"), [(0.9e-6, True), (1.1e-6, False)])
def test_a_move_snaps_within_a_micrometre(short, arrives):
    sim, roads = plane(speed_unit="m/s")
    car, budget = sim.register(qs.Mover((0, 0), 1)), lapse(1)
    assert (roads.move_to(car, ((1 + short) / 1000, 0), budget).arrived, budget.left) == (arrives, 0)


@pytest.mark.parametrize("option", [{"width": 0}, {"max_speed": -1}, {"radius": 0}, {"speed_unit": "km"}], ids=str)
def test_bad_options(option):
    with pytest.raises(qs.ModelError, match="CollisionPlaneRoads"):
        qs.CollisionPlaneRoads(**option)


@pytest.mark.parametrize(("speed", "ticks"), [(0.5, 5), (50, 1)])
def test_worked_example_5_discs_stop_when_they_touch(speed, ticks):
    sim, _ = plane(qs.CollisionPlaneRoads, radius=1, max_speed=speed, **METRES)
    car = sim.register(Steered((2, 5), speed))
    car.goal = (10, 5)
    sim.register(qs.Mover((6.2, 5), 0))
    sim.run(until=1000 * (ticks - 1))
    assert car.position.x < 4.1
    sim.step()
    assert xy(car) == pytest.approx((4.2, 5))


def test_a_blocked_disc_loses_its_budget_and_may_back_away_or_go_on_once_there_is_room():
    sim, roads = plane(qs.CollisionPlaneRoads, radius=1, **METRES)
    car, parked, budget = sim.register(qs.Mover((2, 5), 1)), sim.register(qs.Mover((6, 5), 0)), lapse(60)
    sim.register(qs.RoadUser((3, 5)))
    assert (roads.move_to(car, (10, 5), budget).distance, budget.left) == (2, 0)
    assert roads.move_to(car, (1, 5), lapse(60)).arrived
    sim.unregister(parked)
    assert roads.move_to(car, (10, 5), lapse(60)).arrived


def test_only_movers_occupy_and_are_refused():
    sim, roads = plane(qs.CollisionPlaneRoads)
    sim.register(qs.Mover((5, 5), 1))
    sim.register(qs.RoadUser((5, 5)))
    sim.register(qs.RoadUser((1, 1)))
    assert [roads.is_occupied(point) for point in [(5.199, 5), (5.2, 5), (1, 1)]] == [True, False, False]
    with pytest.raises(qs.ModelError, match="occupied"):
        sim.register(qs.Mover((5.199, 5), 1))


def test_points_can_be_freed_deep_within_other_objects():
    """Python puts off freeing what is nested deeply, in a header that only objects known to its collector have."""
    code = "from quaysim import Point\nchain = None\nfor k in range(999): chain = [Point(k, k), chain]\ndel chain"
    done = subprocess.run([sys.executable, "-c", code], env=os.environ | {"PYTHONMALLOC": "debug"}, check=False)
    assert done.returncode == 0
