"""The snapshot, the validator, the evaluator and the built-in solvers. Units are m, m/s and s."""

import dataclasses
import itertools
import math
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import quaysim as qs
from delivery.worlds import SOLVERS, UNITS, Yard
from quaysim.delivery.solvers.repair import repaired


@pytest.fixture
def committed():
    """Worked example 23: a vehicle carries p, and is committed to the waiting q. A second has nothing."""
    yard = Yard(vans=({}, {"at": (99, 99), "availability": (0, 1)}))
    yard.delivery.pick_up(yard.vans[0], yard.parcel((0, 0), (50, 0)))
    yard.parcel((10, 0), (20, 0))
    yard.sim.at(2, lambda: yard.sim.unregister(yard.parcel((0, 0), (0, 0))))
    return yard.snapshot(until=3)


@pytest.mark.parametrize(
    ("routes", "fault"),
    [
        (["pqq", ""], "must begin with Parcel#1, its committed stop"),
        (["qp", ""], "must list Parcel#1 twice"),
        (["qqq p", ""], "has ' ', which is not in the snapshot"),
        (["qq", "p"], "0 mentions of Parcel#0, which it carries"),
        (["qppq", ""], "2 mentions of Parcel#0"),
        (["qpq", "qq"], "RouteVehicle#1 has Parcel#1, which RouteVehicle#0 has too"),
        (["qpq"], "1 routes for 2 vehicles"),
    ],
)
def test_example_23_the_validator(committed, routes, fault):
    p, q = committed.vehicles[0].cargo[0], committed.waiting[0]
    assert qs.validate_schedule(committed, ((q, p, q), ())) == [[q, p, q], []]
    with pytest.raises(qs.SolverError, match=fault):
        qs.validate_schedule(committed, [[{"p": p, "q": q}.get(stop, stop) for stop in route] for route in routes])


def test_the_validator_refuses_overloads_and_forgotten_parcels():
    yard = Yard()
    yard.parcel((1, 0), (2, 0), size=0.6)
    yard.parcel((1, 0), (2, 0), size=0.6)
    snapshot = yard.snapshot()
    a, b = snapshot.waiting
    with pytest.raises(qs.SolverError, match="exceeds its capacity of 1 at the pickup of Parcel#1"):
        qs.validate_schedule(snapshot, [[a, b, a, b]])
    with pytest.raises(qs.SolverError, match="Parcel#1 is waiting but on no route"):
        qs.validate_schedule(snapshot, [[a, a]])


def test_a_snapshot_is_immutable_and_picklable(committed):
    copy = pickle.loads(pickle.dumps(committed))
    van = copy.vehicles[0]
    assert copy == committed
    assert (copy.time, copy.time_unit, copy.distance_unit, van.position.x) == (2, "s", "m", pytest.approx(2))
    assert copy.leg(van.home, copy.waiting[0].delivery.position, speed=3) == (6.666667, 20)
    with pytest.raises(dataclasses.FrozenInstanceError):
        van.speed = 2


def test_a_service_under_way_counts_as_done():
    yard = Yard()
    yard.parcel((0, 0), (5, 0), pickup_duration=10)
    yard.parcel_at(4, (1, 0), (2, 0))
    van = yard.snapshot(until=5).vehicles[0]
    assert (van.service_left, van.committed_stop, [parcel.name for parcel in van.cargo]) == (6, None, ["Parcel#0"])


def test_example_21_the_cost():
    sim, evaluations = qs.Simulator(time_unit="min"), []

    def solver(snapshot):
        evaluations.append(qs.evaluate_schedule(snapshot, [snapshot.waiting * 2]))
        return [snapshot.waiting * 2]

    for model in (qs.PlaneRoads(30, 30), qs.PickupDelivery(end=240), qs.Dispatcher(solver)):
        sim.add_model(model)
    sim.register(qs.Depot(at=(0, 0)))
    sim.register(qs.RouteVehicle(speed=30, availability=(0, 240)))
    sim.register(qs.Parcel((10, 0), (22.5, 0), pickup_window=(58, 60), pickup_duration=5, delivery_window=(202, 300)))
    sim.run(until=1)
    (found,) = evaluations
    assert (found.distance, found.driving_time, found.tardiness, found.overtime, found.cost) == (45, 90, 3, 7, 100)
    assert [stop[1:] for stop in found.routes[0].stops] == [("pickup", 20, 58, 63, 3), ("delivery", 88, 202, 202, 0)]
    assert found.routes[0].home_at == 247


@pytest.mark.parametrize(("is_hard", "end", "tardiness"), [(False, 10, 5), (True, 10.000001, 0), (True, 8.000001, 2)])
def test_a_hard_window_bounds_the_start_and_a_soft_one_the_end(is_hard, end, tardiness):
    yard = Yard(hard_windows=is_hard)
    yard.parcel((10, 0), (20, 0), pickup_window=(0, end), pickup_duration=5)
    snapshot = yard.snapshot()
    assert qs.evaluate_schedule(snapshot, [snapshot.waiting * 2]).tardiness == tardiness


places = st.tuples(st.integers(0, 5), st.integers(0, 5))
windows = st.tuples(st.integers(0, 40), st.integers(1, 30)).map(lambda pair: (pair[0], sum(pair)))
parcels = st.fixed_dictionaries(
    {"at": places, "to": places, "size": st.sampled_from([0, 0.1, 0.2, 1]), "pickup_window": windows}
    | {"delivery_window": windows, "pickup_duration": st.integers(0, 4), "delivery_duration": st.integers(0, 4)}
)
van = st.fixed_dictionaries({"speed": st.sampled_from([1, 3]), "capacity": st.sampled_from([0.3, 1, 2])})
fleets = st.lists(van, max_size=2).map(lambda vans: [{**van, "availability": (0, 50)} for van in [*vans, {}]])
timed_parcels = st.lists(st.tuples(st.integers(0, 30), parcels), min_size=1, max_size=7)


def roads_of(is_graph):
    return qs.GraphRoads(qs.Graph.grid(6, 6), **UNITS) if is_graph else None


@pytest.mark.parametrize("solver", SOLVERS)
@settings(max_examples=25)
@given(fleets, timed_parcels, st.booleans(), st.booleans(), st.booleans())
def test_every_solver_gets_every_parcel_delivered(solver, vans, orders, is_graph, is_hard, can_divert):
    yard = Yard(solver, vans, roads_of(is_graph), hard_windows=is_hard, **SOLVERS[solver])
    for vehicle in yard.vans:
        vehicle.can_divert = can_divert
    for time, terms in orders:
        yard.parcel_at(time, **terms)
    yard.sim.run(until=350)
    assert yard.delivery.count("delivered") == len(orders)
    assert yard.measure("Dispatcher", "solves") == len({time for time, _ in orders})


@settings(max_examples=50)
@given(fleets, st.lists(parcels, min_size=1, max_size=7), st.booleans())
def test_the_evaluator_agrees_with_driving(vans, orders, is_graph):
    yard, starts = Yard(vans=vans, roads=roads_of(is_graph)), {}
    for kind, event in (("pickup", qs.PickupStarted), ("delivery", qs.DeliveryStarted)):
        yard.delivery.events.subscribe(lambda e, kind=kind: starts.update({(names[e.parcel], kind): e.time}), event)
    names = {yard.parcel(**terms): f"Parcel#{number}" for number, terms in enumerate(orders)}
    snapshot = yard.snapshot(until=350)
    planned = qs.evaluate_schedule(snapshot, qs.cheapest_insertion(snapshot))
    times = {(stop.parcel.name, stop.kind): stop.start for route in planned.routes for stop in route.stops}
    assert times == pytest.approx(starts, abs=1e-4)
    assert planned.tardiness == pytest.approx(yard.measure("Parcels", "tardiness"), abs=1e-3)
    assert planned.distance == pytest.approx(yard.measure("Vehicles", "distance"))
    assert planned.driving_time == pytest.approx(yard.measure("Vehicles", "driving_time"), abs=1e-4)


def cost_if_valid(snapshot, schedule):
    try:
        return qs.evaluate_schedule(snapshot, schedule).cost
    except qs.SolverError:
        return math.inf


@settings(max_examples=40)
@given(fleets, st.lists(parcels, max_size=5), parcels, st.integers(1, 25))
def test_insertion_is_as_cheap_as_trying_every_place(vans, earlier, latest, time):
    yard = Yard(vans=vans)
    for terms in earlier:
        yard.parcel(**terms)
    yard.parcel_at(time, **latest)
    snapshot = yard.snapshot(until=time + 1)
    (new,), routes = snapshot.unassigned, [vehicle.route for vehicle in snapshot.vehicles]
    cheapest = min(
        cost_if_valid(snapshot, [*routes[:v], (*route[:i], new, *route[i:j], new, *route[j:]), *routes[v + 1 :]])
        for v, route in enumerate(routes)
        for i, j in itertools.combinations_with_replacement(range(len(route) + 1), 2)
    )
    assert cost_if_valid(snapshot, qs.cheapest_insertion(snapshot)) == pytest.approx(cheapest, abs=1e-5)


def scattered(solver, seed, count=8, **options):
    yard = Yard(solver, seed=seed, **options)
    stops = [((37 * n) % 97, (n * n * 11) % 89) for n in range(1, 2 * count + 1)]
    for at, to in zip(stops[::2], stops[1::2], strict=True):
        yard.parcel(at, to)
    yard.sim.run(until=2000)
    return yard.measure("Vehicles", "distance"), stops


@pytest.mark.parametrize("solver", ["improve", "pyvrp"])
def test_the_searches_find_the_shortest_tour_of_a_small_problem(solver):
    distance, stops = scattered(solver, 0, count=4, iterations=200, vans=[{"availability": (0, 1500)}])
    tours = (
        order
        for order in itertools.permutations(range(8))
        if all(order.index(n) < order.index(n + 1) for n in (0, 2, 4, 6))
    )
    paths = ([(0, 0), *(stops[n] for n in order), (0, 0)] for order in tours)
    assert distance == pytest.approx(min(sum(itertools.starmap(math.dist, itertools.pairwise(path))) for path in paths))


@pytest.mark.parametrize("solver", ["random", "improve", "pyvrp"])
def test_a_seed_gives_the_same_run_again(solver):
    assert scattered(solver, 1, **SOLVERS[solver]) == scattered(solver, 1, **SOLVERS[solver])


def test_another_seed_gives_other_random_routes():
    assert scattered("random", 1) != scattered("random", 2)


@pytest.mark.parametrize("solver", ["insertion", "improve", "pyvrp"])
def test_hard_windows_put_the_fewest_vehicles_before_the_least_distance(solver):
    yard = Yard(solver, [{"availability": (0, 900)}] * 2, hard_windows=True, **SOLVERS[solver])
    for at, opens in (((50, 0), 50), ((0, 1), 200), ((50, 0), 400)):
        yard.parcel(at, at, pickup_window=(opens, opens + 5))
    yard.sim.run(until=1000)
    assert (yard.measure("Vehicles", "moved"), yard.measure("Parcels", "tardiness")) == (1, 0)
    assert yard.measure("Vehicles", "distance") == pytest.approx(100 + 2 * math.hypot(50, 1))


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_parcel_that_fits_no_vehicle_is_named(solver):
    yard = Yard(solver)
    yard.parcel((1, 1), (2, 2), size=5)
    with pytest.raises(qs.SolverError, match="Parcel#0 has a size of 5, which fits in no vehicle"):
        yard.sim.run(until=1)


def test_the_parcels_of_a_vehicle_that_leaves_go_to_another():
    yard = Yard(vans=({}, {"speed": 0.5}))
    parcel = yard.parcel((3, 0), (20, 0))
    yard.sim.at(10, lambda: yard.sim.unregister(yard.vans[0]))
    yard.sim.run(until=60)
    assert (parcel.state, yard.snapshots[-1].waiting[0].pickup.position.x) == ("delivered", pytest.approx(10))


def test_legs_follow_an_edited_graph():
    roads = qs.DynamicGraphRoads(qs.Graph.grid(4, 2), **UNITS)
    yard = Yard(roads=roads)
    yard.parcel((0, 0), (3, 0), pickup_window=(50, 60))
    yard.sim.at(2, lambda: roads.graph.remove_edge((1, 0), (2, 0)))
    yard.parcel_at(3, (0, 0), (0, 0))
    yard.sim.run(until=5)
    assert [snapshot.leg((0, 0), (3, 0), 1).length for snapshot in yard.snapshots] == [3, 5]


def solve_instance(path, solver, **budget):
    problem = qs.read_instance(path)
    sim = qs.Simulator(time_unit=problem.time_unit, tick=problem.tick)
    problem.add_to(sim)
    sim.add_model(qs.Dispatcher(solver, hard_windows=problem.hard_windows, **budget))
    return {name: measure.value for name, measure in sim.run()["Problem"].measures.items()}


def test_pyvrp_reaches_the_best_known_solution_of_lc101(shared):
    found = solve_instance(shared / "data/li_lim/lc101.txt", "pyvrp", iterations=300)
    assert (found["feasible"], found["vehicles"], found["distance"]) == (1, 10, pytest.approx(828.9369, rel=0.01))


def test_insertion_has_the_published_cost_on_gendreau_1_240_24_and_improve_is_cheaper(shared):
    path = shared / "data/gendreau06/req_rapide_1_240_24"
    plain, improved = solve_instance(path, "insertion"), solve_instance(path, "improve", iterations=10)
    assert (plain["valid"], improved["valid"], plain["cost"]) == (1, 1, pytest.approx(979.90, abs=0.005))
    assert improved["cost"] < 979.90


def test_repair_puts_the_committed_stop_first(committed):
    p, q = committed.vehicles[0].cargo[0], committed.waiting[0]
    assert repaired(qs.RoutePlan([[p, p, q, q], []]), committed).routes == [[q, p, q], []]


@pytest.mark.parametrize("is_hard", [False, True])
def test_repair_drops_a_schedule_that_would_break_hard_windows(is_hard):
    yard = Yard(hard_windows=is_hard)
    yard.vans[0].can_divert = True
    yard.parcel((1, 0), (20, 0), delivery_window=(0, 25))
    yard.parcel((50, 0), (60, 0))
    yard.sim.at(2, lambda: yard.sim.unregister(yard.parcel((0, 0), (0, 0))))
    now = yard.snapshot(until=3)
    far, urgent = now.parcels
    plan = repaired(qs.RoutePlan([[far, far, urgent]]), now)
    assert (plan and plan.routes) == (None if is_hard else [[far, far, urgent]])
