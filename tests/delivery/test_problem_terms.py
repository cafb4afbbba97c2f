"""A problem's own terms hold whoever plans its routes."""

import pytest

import quaysim as qs


@qs.scenario(time_unit="min", tick="30s")
def errand(sim, speed=30, shift=None, hard_windows=False, solver="insertion"):
    """A round trip of 12 km, with the pickup 5 km from home."""
    events = [
        qs.AddDepot(-1, at=(0, 0)),
        qs.AddVehicle(-1, at=(0, 0), speed=speed, availability=shift),
        qs.AddParcel(0, at=(3, 4), to=(3, 0), pickup_window=(0, 30)),
    ]
    qs.Problem(events, window=(0, 15), time_unit="min", hard_windows=hard_windows).add_to(sim)
    sim.add_model(qs.Dispatcher(solver))


def test_an_unfinished_run_has_no_cost_and_says_so():
    result = errand(speed=5).run(until=30)
    assert result["Problem"].measures["cost"].value is None
    assert any(warning.startswith("Unfinished") for warning in result.warnings)


def test_a_design_that_does_not_finish_is_not_the_best():
    study = qs.Experiment(errand, vary={"speed": [5, 30]}, replications=2, until=40).run(workers=1)
    assert study.best(minimize=("Problem", "cost")).point == {"speed": 30}


def test_a_vehicle_does_not_work_before_its_shift():
    measures = errand(shift=(40, 100), hard_windows=True).run()["Problem"].measures
    # Registered in the tick at 40, it first acts in the next one.
    assert (measures["tardiness"].value, measures["feasible"].value) == (pytest.approx(40.5 + 10 - 30), 0)


def test_a_warm_up_takes_nothing_off_the_score():
    assert errand().run(warmup=5)["Problem"].measures["distance"].value == pytest.approx(12)


@pytest.mark.parametrize("hard_windows", [True, False])
def test_the_dispatcher_takes_the_kind_of_window_from_the_problem(hard_windows):
    seen = []

    def solver(snapshot):
        seen.append(snapshot.hard_windows)
        return qs.cheapest_insertion(snapshot)

    errand(hard_windows=hard_windows, solver=solver).run()
    assert set(seen) == {hard_windows}
