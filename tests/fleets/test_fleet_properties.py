"""Fleets with random settings, against a plain calculation and against what must always hold."""

import json
import math
import random
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import quaysim as qs
from fleets.yards import STOPS, Yard, at, measures
from uncompiled import printed_uncompiled

stops = st.sampled_from(STOPS)
kinds = st.sampled_from(["PlaneRoads", "GraphRoads", "DynamicGraphRoads"])
_ON_DUTY = ("idle", "empty", "loaded", "handling", "waiting", "held_up", "blocked")


def by_hand(starts, jobs, is_nearest):
    """When each job is done. The fractions in the handling times keep two vehicles from coming free at once."""
    vehicles, clock, ends = [(0.0, number, place) for number, place in enumerate(starts)], 0.0, []
    for arrival, origin, destination, handling in jobs:
        clock = max(clock, arrival, min(vehicles)[0])
        idle = sorted(vehicle for vehicle in vehicles if vehicle[0] <= clock)
        chosen = min(idle, key=lambda vehicle: abs(vehicle[2] - origin)) if is_nearest else idle[0]
        ends.append(clock + abs(chosen[2] - origin) + handling + abs(destination - origin))
        vehicles[chosen[1]] = ends[-1], chosen[1], destination
    return ends


@given(
    kinds,
    st.lists(stops, min_size=1, max_size=5),
    st.lists(st.tuples(st.integers(0, 400), stops, stops), min_size=1, max_size=6),
    st.booleans(),
)
def test_jobs_end_when_a_plain_calculation_says(kind, starts, calls, is_nearest):
    jobs = [(*call, 0.5 ** (number + 1)) for number, call in enumerate(sorted(calls))]
    yard = Yard(kind, at=list(map(at, starts)), dispatch="nearest" if is_nearest else "longest_idle")
    boxes = yard.boxes([job[0] for job in jobs], jobs)
    yard.run(
        yard.carry(boxes, origin=lambda job: at(job[1]), destination=lambda job: at(job[2]), load=lambda job: job[3])
    )
    assert sorted(yard.done) == sorted(zip(by_hand(starts, jobs, is_nearest), jobs, strict=True))


def random_yard(seed):
    """Two transports on one fleet, with any of shifts, breakdowns, a shared crane and blocking."""
    pick = random.Random(seed).choice
    size = pick([1, 3, qs.steps({0: 3, 70: 1, 130: 0, 170: 2}, repeat=200)])
    failures = qs.Breakdowns(
        every=pick([30, qs.exponential(mean=60)]), repair=pick([0, 20]), by=pick(["busy", "clock"])
    )
    kind = pick(["PlaneRoads", "GraphRoads", "DynamicGraphRoads"])
    yard = Yard(kind, seed=seed, size=size, speed=pick([1, 3]), breakdowns=pick([None, failures]))
    crane, anywhere = qs.Pool("Crane", pick([1, 2])), qs.empirical(list(map(at, STOPS)))
    flow = yard.network.arrivals("Boxes", every=pick([10, qs.exponential(mean=40)]), limit=25).then_queue("Quay")
    for label in ("In", "Out"):
        handling = {"load": pick([0, 10, qs.uniform(0, 9)]), "unload": pick([0, 10])}
        needs = {"load_needs": pick([None, crane]), "unload_needs": pick([None, crane])}
        flow = yard.carry(flow, label, pick([0, anywhere]), pick([30, anywhere]), **handling, **needs)
        flow = flow.then_service(f"After {label}", pick([0, 50])).then_queue(f"Past {label}")
    yard.finish(flow)
    return yard


def figures(seed):
    return random_yard(seed).sim.run().to_dict()


@settings(max_examples=60)
@given(st.integers(0, 10**6))
def test_every_job_is_done_and_all_time_is_accounted_for(seed):
    yard = random_yard(seed)
    result = yard.sim.run()
    fleet, spent = result["Fleet"], measures(result)
    assert (result["Done"].entered, fleet.left, fleet.inside) == (25, 50, 0)
    at_work = sum(spent[f"{name}_time"] for name in _ON_DUTY[1:-1])
    assert fleet.busy_time == pytest.approx(at_work)
    assert spent["distance"] == pytest.approx(result.distance)
    speed = yard.fleet.vehicles[0].speed
    assert spent["distance"] / speed == pytest.approx(spent["empty_time"] + spent["loaded_time"], abs=1e-3)
    assert spent["loaded_distance"] / speed == pytest.approx(spent["loaded_time"], abs=1e-3)
    if not isinstance(yard.roads, qs.PlaneRoads):
        assert 10 * result.edges()["passed"].sum() == pytest.approx(spent["distance"])
    if "overtime" not in spent:
        in_all = sum(spent[f"{name}_time"] for name in _ON_DUTY) + spent.get("downtime", 0)
        assert in_all == pytest.approx(fleet.duty_time) == pytest.approx(fleet.servers * result.duration)


@settings(max_examples=15)
@given(st.integers(0, 10**6))
def test_vehicles_never_jump_and_watching_them_changes_nothing(seed):
    unwatched, yard = random_yard(seed), random_yard(seed)
    expected = unwatched.sim.run(until=700)
    yard.sim.build()
    before = [vehicle.position for vehicle in yard.fleet.vehicles]
    for time in range(7, 701, 7):
        yard.sim.model(qs.TimeModel).run(time)
        if time % 70 == 0:
            yard.sim.result()
        now = [vehicle.position for vehicle in yard.fleet.vehicles]
        assert max(map(math.dist, before, now)) <= 7 * yard.fleet.vehicles[0].speed + 1e-5
        before = now
    assert (yard.done, yard.sim.result()) == (unwatched.done, expected)


@pytest.mark.skipif(not qs.compiled, reason="it compares the compiled engine with the source")
def test_the_source_gives_the_same_figures_uncompiled():
    assert printed_uncompiled(__file__, 12) == json.loads(json.dumps(list(map(figures, range(12)))))


if __name__ == "__main__":
    print(json.dumps(list(map(figures, range(int(sys.argv[1]))))))
