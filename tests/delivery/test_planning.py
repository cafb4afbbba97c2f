"""What a dispatcher plans by, and when: weights, vetoes, own attributes, rejections, intervals and depots."""

import enum
import itertools
import math
import pickle
import random
from dataclasses import dataclass, replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import quaysim as qs
from delivery.worlds import SOLVERS, Yard

# A kilometre takes a minute.
FLEET = (qs.AddDepot(-1, at=(0, 0)), qs.AddVehicle(-1, at=(0, 0), speed=60))


def problem_of(*events, **terms):
    return qs.Problem(events, roads=qs.PlaneArea(60, 60), time_unit="min", **{"window": (0, 200), **terms})


def run(problem, solver="insertion", time_unit="min", **options):
    sim = qs.Simulator(time_unit=time_unit, tick="1 min")
    problem.add_to(sim)
    sim.add_model(qs.Dispatcher(solver, **options))
    return sim.run()


def score(result, name="cost"):
    return result["Problem"].measures[name].value


# Weights.


@pytest.mark.parametrize("solver", ["insertion", "improve"])
@pytest.mark.parametrize(("tardiness", "cost"), [(0.5, 20 + 0.5 * 10), (10, 40)])
def test_a_second_vehicle_is_sent_if_that_costs_less_than_being_late(solver, tardiness, cost):
    # Two vehicles drive 20 minutes each. One drives 20 in all, but the stops take 10, so one ends 10 late.
    parcel = qs.AddParcel(-1, at=(10, 0), to=(0, 0), pickup_window=(0, 20), pickup_duration=10)
    problem = problem_of(*FLEET, FLEET[1], parcel, parcel, weights=(1, tardiness, 1))
    assert score(run(problem, solver, **SOLVERS[solver])) == pytest.approx(cost)


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.tuples(*[st.sampled_from([0, 0.3, 1, 20])] * 3))
def test_insertion_takes_the_place_that_is_cheapest_by_the_weights(seed, weights):
    rng = random.Random(seed)
    yard = Yard(vans=[{"availability": (0, 300)}] * 2, weights=weights)
    for time in (0, 0, 0, 5):
        places = [(rng.uniform(0, 99), rng.uniform(0, 99)) for _ in range(2)]
        yard.parcel_at(time, *places, delivery_window=(0, rng.uniform(50, 300)))
    snapshot = yard.snapshot(until=7)

    def cost(routes):
        found = qs.evaluate_schedule(snapshot, routes)
        times = found.driving_time, found.tardiness, found.overtime
        assert found.cost == pytest.approx(math.fsum(w * time for w, time in zip(weights, times, strict=True)))
        return found.cost

    [new], costs = snapshot.unassigned, []
    for number, vehicle in enumerate(snapshot.vehicles):
        gaps = range(vehicle.committed_stop is not None, len(vehicle.route) + 1)
        for first, second in itertools.combinations_with_replacement(gaps, 2):
            routes = [list(each.route) for each in snapshot.vehicles]
            routes[number].insert(second, new)
            routes[number].insert(first, new)
            costs.append(cost(routes))
    assert cost(qs.cheapest_insertion(snapshot)) == pytest.approx(min(costs), abs=1e-3)


def test_pyvrp_does_not_save_a_vehicle_at_a_higher_cost_if_windows_are_soft():
    far_end = qs.AddDepot(-1, at=(50, 0)), qs.AddVehicle(-1, at=(50, 0), speed=60)
    parcels = qs.AddParcel(-1, at=(1, 0), to=(2, 0)), qs.AddParcel(-1, at=(49, 0), to=(48, 0))
    assert score(run(problem_of(*FLEET, *far_end, *parcels), "pyvrp", iterations=50)) == pytest.approx(4 + 4)


def test_pyvrp_saves_vehicles_that_carry_one_parcel_at_a_time():
    rng = random.Random(1)
    places = [(rng.uniform(0, 60), rng.uniform(0, 60)) for _ in range(300)]
    parcels = [qs.AddParcel(-1, at=places.pop(), to=places.pop(), size=1) for _ in range(150)]
    fleet = qs.AddDepot(-1, at=(30, 30)), *[qs.AddVehicle(-1, at=(30, 30), speed=60)] * 20
    problem = problem_of(*fleet, *parcels, window=(0, 480), hard_windows=True)
    first, best = run(problem), run(problem, "pyvrp", iterations=100)
    assert score(best, "feasible") == 1
    assert score(best, "distance") < 0.97 * score(first, "distance")
    assert score(best, "vehicles") <= score(first, "vehicles")


@pytest.mark.parametrize(
    ("terms", "most"), [({"capacity": 1}, 1), ({"capacity": 2}, 2), ({"capacity": 6, "size": 2}, 3)]
)
def test_the_capacity_of_a_generated_problem_limits_the_parcels_aboard(terms, most):
    sim, loads = qs.Simulator(time_unit="min", tick="1 min"), []
    controller = qs.generate_problem(1, orders=40, length="1h", vehicles=1, **terms).add_to(sim)
    controller.delivery.events.subscribe(lambda event: loads.append(len(event.vehicle.cargo)), qs.PickupEnded)
    sim.add_model(qs.Dispatcher())
    sim.run()
    assert max(loads) == most


# Vetoes.


class Picky(qs.Parcel):
    def __init__(self, at, to, allows):
        super().__init__(at, to)
        self.allows = allows

    def can_be_picked_up(self, vehicle, time):
        return self.allows(vehicle, time)


def pickups(yard):
    found = []
    yard.delivery.events.subscribe(found.append, qs.PickupStarted)
    return found


@pytest.mark.parametrize("solver", SOLVERS)
@settings(max_examples=5)
@given(seed=st.integers(0, 10**6))
def test_each_parcel_gets_a_vehicle_that_it_allows(solver, seed):
    rng, yard = random.Random(seed), Yard(solver, vans=[{"speed": 20}] * 3, **SOLVERS[solver])
    events = pickups(yard)
    for _ in range(8):
        allowed = rng.sample(yard.vans, rng.randint(1, 2))
        places = [(rng.uniform(0, 99), rng.uniform(0, 99)) for _ in range(2)]
        yard.sim.register(Picky(*places, lambda vehicle, time, allowed=allowed: vehicle in allowed))
    assert yard.sim.run(until=200)["Parcels"].left == len(events) == 8
    assert yard.measure("Dispatcher", "solves") == 1


def test_a_parcel_that_refuses_everyone_is_fetched_once_it_is_released():
    yard = Yard()
    events = pickups(yard)
    yard.sim.register(Picky((10, 0), (20, 0), lambda vehicle, time: time >= 30))
    assert any("refuses every vehicle" in str(warning) for warning in yard.sim.run(until=20).warnings)
    assert not any("refuses" in str(warning) for warning in yard.sim.run(until=100).warnings)
    assert [event.time for event in events] == [30 + 10]


def test_a_pickup_that_is_refused_on_the_spot_goes_to_another_vehicle():
    yard = Yard(vans=({}, {"speed": 0.5}))
    events = pickups(yard)
    yard.sim.register(Picky((9.5, 0), (20, 0), lambda vehicle, time: time < 5 or vehicle is yard.vans[1]))
    yard.sim.run(until=100)
    assert [(event.vehicle, event.time) for event in events] == [(yard.vans[1], 10 + 19)]


def test_a_solver_may_not_give_a_parcel_to_a_vehicle_that_it_refuses():
    yard = Yard(lambda snapshot: [snapshot.waiting * 2, []], vans=({}, {}))
    yard.sim.register(Picky((1, 0), (2, 0), lambda vehicle, time: vehicle is yard.vans[1]))
    with pytest.raises(qs.SolverError, match=r"Picky#0, whose can_be_picked_up\(\) refuses it"):
        yard.sim.run(until=2)


# Own attributes.


def test_a_solver_sees_copies_of_plain_attributes():
    class Grade(enum.StrEnum):
        COLD = "cold"

    class Reefer(qs.Parcel):
        priority = 2

    yard = Yard()
    parcel = yard.sim.register(Reefer((1, 0), (2, 0)))
    parcel.grade, parcel.marks, parcel.owner, yard.vans[0].has_plug = Grade.COLD, {"a": [1]}, yard.sim, True
    snapshot = yard.snapshot()
    parcel.marks["a"].append(2)
    for seen in (snapshot, pickle.loads(pickle.dumps(snapshot))):
        assert seen.waiting[0].attributes == {"priority": 2, "grade": "cold", "marks": {"a": [1]}}
        assert (seen.waiting[0].priority, seen.vehicles[0].has_plug) == (2, True)
    with pytest.raises(AttributeError, match="Reefer#0 has no attribute 'owner' in the snapshot"):
        _ = snapshot.waiting[0].owner


# Rejecting and putting off.


@dataclass(frozen=True)
class Paid(qs.AddParcel):
    price: float = 0


PAID = problem_of(*FLEET, Paid(-1, at=(5, 0), to=(10, 0), price=9), Paid(-1, at=(50, 0), to=(0, 0), price=1))


@pytest.fixture
def well_paid():
    def solver(snapshot):
        route = [stop for parcel in snapshot.waiting if parcel.price > 5 for stop in (parcel, parcel)]
        plan = qs.RoutePlan([route], rejected=(parcel for parcel in snapshot.waiting if parcel.price <= 5))
        price = math.inf if snapshot.rejection_cost is None else 7
        assert qs.evaluate_schedule(snapshot, plan).cost == pytest.approx((20 + price) * 60)
        return plan

    return solver


@pytest.mark.parametrize("timeout", [None, 60])
def test_a_rejected_order_is_lost_and_costs_its_price(well_paid, timeout):
    problem = qs.Problem.from_json(replace(PAID, rejection_cost=7).to_json(), types=[Paid])
    result = run(problem, well_paid, "s", timeout=timeout)
    assert [score(result, name) for name in ("cost", "rejected", "feasible")] == pytest.approx([20 + 7, 1, 1])
    parcels = result["Parcels"]
    assert (parcels.entered, parcels.left, parcels.lost, parcels.measures["accepted"].value) == (2, 1, 1, 1)


def test_rejecting_gives_no_cost_unless_it_has_a_price(well_paid):
    result = run(PAID, well_paid, "s")
    assert (score(result), score(result, "valid")) == (None, 0)
    assert any("rejection_cost" in str(warning) for warning in result.warnings)


def test_a_problem_that_was_saved_without_a_rejection_cost_opens():
    old = qs.generate_problem(1).to_json().replace(', "rejection_cost": null', "")
    assert "rejection_cost" not in old
    assert qs.Problem.from_json(old) == qs.generate_problem(1)


@pytest.mark.parametrize(
    ("retry_at", "options", "times"), [(None, {}, [0, 1, 2, 3]), (3, {}, [0, 3]), (None, {"every": 5}, [0, 5])]
)
def test_a_postponed_order_is_offered_again(retry_at, options, times):
    def not_yet(snapshot):
        if snapshot.time >= 3:
            return qs.cheapest_insertion(snapshot)
        return qs.RoutePlan([[]], postponed=snapshot.waiting, retry_at=retry_at)

    yard = Yard(not_yet, **options)
    yard.parcel((1, 0), (2, 0))
    assert yard.sim.run(until=20)["Parcels"].time.mean == times[-1] + 2
    assert [snapshot.time for snapshot in yard.snapshots] == times


def test_only_waiting_parcels_on_no_route_can_be_left_out():
    yard = Yard()
    yard.parcel((1, 0), (2, 0))
    snapshot = yard.snapshot()
    p = list(snapshot.waiting)
    for plan in (qs.RoutePlan([p * 2], rejected=p), qs.RoutePlan([[]], rejected=p, postponed=p)):
        with pytest.raises(qs.SolverError, match="Parcel#0 cannot be rejected or postponed"):
            qs.validate_schedule(snapshot, plan)


# When it plans.


@pytest.mark.parametrize(("on_change", "times"), [(True, [3, 10, 12, 20]), (False, [10, 20])])
def test_it_plans_at_intervals(on_change, times):
    yard = Yard(every="10s", on_change=on_change)
    for time in (2.5, 11.5):
        yard.parcel_at(time, (50, 0), (60, 0))
    yard.sim.run(until=25)
    assert [snapshot.time for snapshot in yard.snapshots] == times


@pytest.mark.parametrize("computing_time", ["5s", lambda snapshot: 5])
def test_a_plan_waits_for_its_computing_time_and_new_orders_for_the_next(computing_time):
    yard = Yard(vans=({}, {"at": (90, 0)}), computing_time=computing_time)
    events = pickups(yard)
    yard.parcel((10, 0), (0, 0), pickup_window=(0, 1))
    yard.parcel_at(1.5, (80, 0), (0, 0), pickup_window=(0, 1))
    yard.sim.run(until=30)
    assert [snapshot.time for snapshot in yard.snapshots] == [0, 5]
    assert [event.time for event in events] == [5 + 10, 10 + 10]


@settings(max_examples=6)
@given(st.integers(0, 10**6), st.sampled_from([None, 7]), st.sampled_from([2, 15]))
def test_a_slow_solver_still_delivers_everything(seed, every, computing_time):
    problem = qs.generate_problem(seed, length="1h", orders=12, vehicles=3, capacity=2, depots=[(0, 0), (5, 5)])
    result = run(problem, "improve", iterations=5, every=every, computing_time=computing_time)
    assert (score(result, "valid"), result["Parcels"].left) == (1, len(problem.parcels))


@pytest.mark.parametrize(
    ("options", "fault"),
    [
        ({"on_change": False}, "never plan"),
        ({"every": 0}, "every: it must be above zero"),
        ({"computing_time": "soon"}, "computing_time"),
        ({"weights": (1, 1)}, "3 numbers"),
        ({"weights": (1, 2, 1), "hard_windows": True}, "Leave out weights="),
    ],
)
def test_options_that_cannot_act_are_refused(options, fault):
    with pytest.raises(qs.ModelError, match=fault):
        Yard(**options)


def test_a_computing_time_is_refused_in_real_time():
    sim = qs.Simulator(real_time=True)
    PAID.add_to(sim)
    sim.add_model(qs.Dispatcher(computing_time=1))
    with pytest.raises(qs.ModelError, match="Leave out computing_time="):
        sim.build()


# Depots and studies.


@pytest.mark.parametrize("solver", ["insertion", "improve", "pyvrp"])
def test_each_vehicle_returns_to_its_own_depot_though_it_ends_near_another(solver):
    far_end = qs.AddDepot(-1, at=(50, 0)), qs.AddVehicle(-1, at=(50, 0), speed=60, capacity=2)
    problem = problem_of(*FLEET, *far_end, qs.AddParcel(-1, at=(45, 0), to=(5, 0), size=2))
    result = run(problem, solver, **SOLVERS[solver])
    assert (score(result), result["Vehicles"].measures["home"].value) == (pytest.approx(90), 2)


def test_a_study_leads_with_the_cost():
    @qs.scenario(time_unit="min", tick="1 min")
    def day(sim, vehicles: int = 1):
        qs.generate_problem(sim.random("Orders"), length="1h", orders=6, vehicles=vehicles).add_to(sim)
        sim.add_model(qs.Dispatcher())

    study = qs.Experiment(day, vary={"vehicles": [1, 2]}, replications=2).run(workers=1)
    headings = next(line.split() for line in str(study).splitlines() if line.lstrip().startswith("vehicles "))
    assert headings[:2] == ["vehicles", "cost"]
