from dataclasses import replace

import pytest

import quaysim as qs

PUBLISHED = [
    ("li_lim/lc101.txt", "li_lim/lc101.sol", 10, 828.9369),
    ("li_lim/lc201.txt", "li_lim/lc201.sol", 3, 591.5566),
    ("li_lim/lr101.txt", "li_lim/lr101.sol", 19, 1650.7992),
    ("li_lim/lc1_10_1.txt", "li_lim/lc1_10_1.sol", 100, 42488.657),
    ("sartori_buriol/bar-n100-1.txt", "sartori_buriol/bar-n100-1.6_732.txt", 6, 732),
]


def static(*parcels, roads=None, home=(0, 0), end=100):
    events = [qs.AddDepot(-1, home), *[qs.AddVehicle(-1, home, speed=60, capacity=10)] * 2, *parcels]
    return qs.Problem(events, roads or qs.PlaneArea(), (0, end), time_unit="min", hard_windows=True, weights=(1, 0, 0))


def errand(closes=None, to=(3, 0)):
    return qs.AddParcel(-1, (3, 4), to, 6, (0, closes), pickup_duration=2, delivery_duration=1, tasks=(1, 2))


def drive(problem, routes, tick="10min"):
    sim = qs.Simulator(tick=tick)
    controller = problem.add_to(sim)
    sim.add_model(qs.FixedRoutes(routes))
    return {name: measure.value for name, measure in sim.run()["Problem"].measures.items()}, controller.violations()


@pytest.mark.parametrize(("instance", "solution", "vehicles", "cost"), PUBLISHED)
@pytest.mark.parametrize("tick", ["10min", "433s"])
def test_published_solutions(shared, instance, solution, vehicles, cost, tick):
    problem, routes = qs.read_instance(shared / "data" / instance), qs.read_solution(shared / "data" / solution)
    figures, violations = drive(problem, routes, tick)
    expected = {"vehicles": vehicles, "distance": cost, "cost": cost, "tardiness": 0, "overtime": 0}
    assert figures == pytest.approx(expected | {"rejected": 0, "valid": 1, "feasible": 1}, abs=5e-5)
    assert violations == []


def test_two_swapped_stops_name_the_late_one(shared):
    routes = qs.read_solution(shared / "data/li_lim/lc101.sol")
    routes[0][:2] = reversed(routes[0][:2])
    figures, violations = drive(qs.read_instance(shared / "data/li_lim/lc101.txt"), routes)
    assert (figures["valid"], figures["feasible"]) == (1, 0)
    # Task 78 opens at 109. Task 81 is 3 away and takes 90, and task 104 is 3 back.
    assert violations[0] == "Task 104 is late: vehicle 1 starts it at 205 min, and its window ends at 170 min."


@pytest.mark.parametrize("tick", ["7s", "1min", "3h"])
def test_a_window_bounds_the_start_and_includes_its_end(tick):
    assert drive(static(errand(closes=5)), [[1, 2]], tick)[1] == []
    figures, violations = drive(static(errand(closes=4.999999)), [[], [1, 2]], tick)
    assert violations == ["Task 1 is late: vehicle 2 starts it at 5 min, and its window ends at 4.999999 min."]
    assert (figures["tardiness"], figures["feasible"]) == pytest.approx((1e-6, 0))


@pytest.mark.parametrize("tick", ["7s", "1min", "3h"])
@pytest.mark.parametrize(("to", "home_at"), [((3, 0), 5 + 2 + 4 + 1 + 3), ((0, 0), 5 + 2 + 5 + 1)])
def test_coming_home_late_is_exact(tick, to, home_at):
    assert drive(static(errand(to=to), end=home_at), [[1, 2]], tick)[1] == []
    figures, violations = drive(static(errand(to=to), end=home_at - 0.01), [[1, 2]], tick)
    assert violations == ["Vehicle 1 is late: it is home 0.01 min after its availability ends."]
    assert figures["overtime"] == pytest.approx(0.01)


def test_a_matrix_is_kept_to_where_a_detour_is_shorter():
    roads = qs.MatrixArea([[0, 20, 1], [9, 0, 0], [7, 1, 0]])
    problem = static(qs.AddParcel(-1, 1, 2, tasks=(1, 2)), roads=roads, home=0)
    assert drive(problem, [[1, 2]])[0]["cost"] == 20 + 0 + 7
    sim = qs.Simulator(time_unit="min")
    controller = problem.add_to(sim)
    sim.build()
    assert controller.roads.snapshot().route(0, 1, 60).time == pytest.approx(20)


@pytest.mark.parametrize(
    ("routes", "faults"),
    [
        ([[1, 2, 3, 4], [], []], []),
        ([[1, 3, 2, 4]], ["Task 3 takes the load on route 1 to 12, over the capacity of 10."]),
        ([[1, 2], [3]], ["Task 4 is on no route."]),
        ([[1, 2, 2], [3, 4]], ["Task 2 is visited 2 times."]),
        ([[1, 2, 9], [3, 4]], ["Task 9 is not in the problem."]),
        ([[1, 2], [4, 3]], ["Task 4 comes before its pickup, task 3, on route 2."]),
        ([[1, 2, 3], [4]], ["Task 4 is on route 2, but its pickup, task 3, is on another."]),
        ([[1, 2], [], [3, 4]], ["There are 3 routes for 2 vehicles."]),
    ],
)
def test_routes_that_cannot_be_driven(routes, faults):
    assert qs.check_routes(static(errand(), replace(errand(), tasks=(3, 4))), routes) == faults


def test_such_routes_are_refused_before_the_run():
    with pytest.raises(qs.ModelError, match="Task 2 is on no route"):
        drive(static(errand()), [[1]])


def test_parcels_that_come_later_need_a_solver():
    with pytest.raises(qs.ModelError, match="announced before the run"):
        qs.check_routes(static(replace(errand(), time=1)), [[1, 2]])
