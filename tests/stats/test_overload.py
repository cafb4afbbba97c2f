"""Overload, runs that are too short, and what a study makes of them."""

from itertools import cycle

import pytest

import quaysim as qs


def categories(result):
    return [warning.category for warning in result.warnings]


@qs.scenario(time_unit="h", until=500)
def quay(sim, berths: int = 1, is_random: bool = True):
    """About 50 ships, which bring work for two berths. Tankers have a jetty of their own."""
    network = sim.add_model(qs.Network())
    ships = network.arrivals(
        "Ships", every=qs.erlang(mean=10, k=4) if is_random else 10, item=qs.in_turn(cycle(["a", "b"]))
    )
    stay = qs.uniform(18, 22) if is_random else 20
    call = ships.then_subnetwork("Call", lambda flow: flow.then_queue("Anchorage").then_service("Berth", stay, berths))
    call.then_sink("Sailed").split_by(lambda kind: kind)
    network.arrivals("Tankers", every=10).then_service("Jetty", qs.uniform(4, 6) if is_random else 5).then_sink("Gone")


@pytest.mark.parametrize("is_random", [True, False])
def test_overload_is_seen_with_50_ships_and_reaches_the_figures_after_it(is_random):
    result = quay(is_random=is_random).run()
    assert (result.warnings[0].category, result.warnings[0].parts) == ("overload", ("Call/Anchorage",))
    growing = {path for path in result if result[path].time.reason is qs.Reason.GROWING}
    assert growing - {"Call"} == {"Call/Anchorage", "Sailed", "Sailed [a]", "Sailed [b]"}


def test_50_ships_with_berths_to_spare_are_no_overload():
    assert not any("overload" in categories(quay(berths=3).run(seed=seed)) for seed in range(20))


@pytest.mark.parametrize(("until", "said"), [(5, "no item has finished"), (14, "no item has finished, and 2 are")])
def test_a_run_in_which_nothing_has_finished_is_too_short(until, said):
    warning = quay(is_random=False).run(until=until).warnings[0]
    assert warning.category == "too_short"
    assert said in warning


def test_a_small_run_that_came_to_its_end_is_not_too_short():
    sim = qs.Simulator()
    sim.add_model(qs.Network()).arrivals("In", times=[1]).then_delay("Trip", 2).then_sink("Out")
    assert sim.run(until=100).warnings == ()


@qs.scenario(time_unit="h", until=60)
def bar(sim, depth: float = 13):
    """At the lesser depth, three ships in four never get in."""
    ships = sim.add_model(qs.Network()).arrivals("Ships", every=5, item=qs.in_turn(cycle([9, 12, 12, 12])))
    ships.then_gate("Bar", qs.steps({0: depth}), test=lambda draught, water: draught <= water).then_sink("In")


@pytest.mark.parametrize(
    ("experiment", "name", "sink", "sound"),
    [
        (qs.Experiment(bar, vary={"depth": [10, 13]}, replications=2), "depth", "In", 13),
        (qs.Experiment(quay, vary={"berths": [1, 3]}, replications=3), "berths", "Sailed", 3),
    ],
)
def test_a_broken_design_is_never_clearly_the_best(experiment, name, sink, sound):
    best = experiment.run(workers=1).best(minimize=name, subject_to=[(sink, "time", "<=", 1000)])
    if best[name] != sound:
        assert not best.is_clear
    assert f"{name}={sound}" in str(best)


def test_a_rise_within_one_period_of_a_schedule_may_be_a_peak():
    def warning(clerks, until):
        sim = qs.Simulator(time_unit="h")
        trucks = sim.add_model(qs.Network()).arrivals("Trucks", every=0.2).then_queue("Road")
        trucks.then_service("Gate", 0.25, servers=qs.weekly({"Sat-Sun": clerks}, otherwise=1)).then_sink("In")
        return [each.finding for each in sim.run(until).warnings if each.category == "overload"]

    # One truck an hour is left over on weekdays. Three clerks clear those at the weekend, and none do not.
    assert warning(3, "4d")[0].startswith("Overload, or a peak")
    assert warning(3, "28d") == []
    assert warning(0, "28d")[0].startswith("Overload:")
