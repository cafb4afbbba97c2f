from dataclasses import dataclass, replace

import pytest

import quaysim as qs

HOME = (0, 0)
FLEET = [qs.AddDepot(-1, HOME), qs.AddVehicle(-1, HOME, speed=60)]
# 5 minutes there, a pickup from 5 to 7 that is due by 6, 4 minutes on, and 3 minutes home, by minute 14 at best.
ERRAND = qs.Problem(
    [*FLEET, qs.AddParcel(0, (3, 4), (3, 0), pickup_window=(0, 6), pickup_duration=2)], window=(0, 12), time_unit="min"
)


@dataclass(frozen=True)
class Storm(qs.TimedEvent):
    pass


def play(problem, until=None, **clock):
    sim = qs.Simulator(**({"time_unit": "min", "tick": "30s"} | clock))
    controller = problem.add_to(sim)
    sim.add_model(qs.Dispatcher())
    return sim.run(until), controller


def figures(result):
    return {name: measure.value for name, measure in result["Problem"].measures.items()}


def test_events_fire_in_the_first_tick_at_or_after_their_time():
    problem = qs.Problem([Storm(1001), Storm(1000), Storm(0), Storm(-1)], stop=qs.TimeLimit(5000), time_unit="ms")
    sim, fired, emitted = qs.Simulator(time_unit="ms"), [], []
    controller = problem.add_to(sim, {Storm: lambda storm: fired.append((storm.time, sim.now))})
    controller.events.subscribe(emitted.append)
    sim.build()
    assert fired == [(-1, 0)]
    assert sim.run().duration == 5000
    assert fired == [(-1, 0), (0, 0), (1000, 1000), (1001, 2000)]
    assert emitted == [qs.ProblemStarted(0), *problem.events, qs.ProblemFinished(2000)]


def test_a_type_without_a_handler_fails_before_the_run():
    with pytest.raises(qs.ModelError, match="Storm has no handler"):
        qs.Problem([Storm(5)]).add_to(qs.Simulator())


def test_a_handler_can_replace_a_built_in_one():
    sim, seen = qs.Simulator(tick="1min"), []
    controller = ERRAND.add_to(sim, {qs.AddParcel: seen.append})
    sim.run()
    assert (seen, controller.delivery.count()) == (ERRAND.parcels, 0)


def test_the_fleet_can_be_of_ones_own_class():
    class Van(qs.RouteVehicle):
        pass

    sim = qs.Simulator()
    controller = qs.Problem([qs.AddVehicle(-1, HOME, 7, 3, can_divert=True)]).add_to(sim, vehicle=Van)
    sim.build()
    (van,) = controller.delivery.vehicles
    assert (type(van), van.speed, van.capacity, van.can_divert) == (Van, 7, 3, True)


@pytest.mark.parametrize("time_unit", ["ms", "min", "h"])
def test_figures_are_the_same_in_any_time_unit(time_unit):
    result, _ = play(ERRAND, time_unit=time_unit, tick="45s")
    # Overtime goes by the start of the tick in which minute 14 falls, which is 13.5.
    expected = {"vehicles": 1, "distance": 12, "tardiness": 1, "overtime": 1.5, "cost": 14.5, "valid": 1, "feasible": 1}
    assert figures(result) == pytest.approx(expected | {"rejected": 0})


def test_with_soft_windows_a_service_after_hours_is_feasible():
    result, controller = play(replace(ERRAND, window=(0, 1)))
    assert (figures(result)["feasible"], controller.violations()) == (1, [])


def test_weights():
    result, _ = play(replace(ERRAND, weights=(2, 10, 100)), tick="45s")
    assert figures(result)["cost"] == pytest.approx(2 * 12 + 10 * 1 + 100 * 1.5)


def test_the_cost_of_a_gendreau_day():
    # 45 km at 30 km/h; a pickup of 5 minutes from minute 58 that is due by 60; and home within the tick from 247.
    parcel = qs.AddParcel(-1, (15, 0), (22.5, 0), 0, (58, 60), (202.001, None), pickup_duration=5, delivery_duration=0)
    events = [qs.AddDepot(-1, HOME), qs.AddVehicle(-1, HOME, speed=30), parcel, qs.TimeOut(240)]
    problem = qs.Problem(events, qs.PlaneArea(30, 1), (0, 240), qs.TimedOut() & qs.AllDelivered(), "min")
    assert figures(play(problem)[0])["cost"] == pytest.approx(90 + 3 + 7)


@pytest.mark.parametrize(
    ("stop", "end", "valid"),
    [
        (qs.TimeLimit(3), 3, 0),
        (qs.TimedOut(), 20.5, 1),
        (qs.AllDelivered(), 14, 1),
        (qs.AllDelivered() & qs.TimeLimit(30), 30, 1),
        (qs.AllDelivered() | qs.TimeLimit(9), 9, 0),
        (qs.AnyTardiness(), 5, 0),
        (~qs.AnyTardiness(), 0.5, 0),
        (qs.TimeLimit(1000), 1000, 1),
    ],
)
def test_stop_conditions(stop, end, valid):
    result, _ = play(replace(ERRAND, events=(*ERRAND.events, qs.TimeOut(20)), stop=stop))
    assert (result.duration, figures(result)["valid"], figures(result)["feasible"]) == (end, valid, valid)


def test_all_delivered_waits_for_parcels_to_come():
    problem = qs.Problem([*FLEET, qs.AddParcel(30, (3, 4), (3, 0))], window=(0, 10), time_unit="min")
    assert play(problem)[0].duration == 30 + 5 + 4 + 3


def test_a_run_that_is_cut_short_says_what_is_left():
    _, controller = play(ERRAND, until=6)
    assert controller.violations() == [
        "Parcels not delivered: 1.",
        "Vehicles not home: 1.",
        "The stop condition has not been met.",
    ]


def test_a_run_in_which_nobody_drives_is_given_up():
    sim = qs.Simulator(tick="1min")
    ERRAND.add_to(sim)
    result = sim.run()
    assert figures(result)["valid"] == 0
    assert "that a qs.Dispatcher or your own code gives them routes" in result.warnings[0]


def test_a_limit_is_multiplied_under_a_vehicle():
    roads = qs.MapArea.of(qs.Graph.grid(2, 1, cell_size=10, speed_limit=60))
    events = [*FLEET, qs.AddParcel(-1, HOME, (1, 0)), qs.MultiplyLimit(4, HOME, (1, 0), 0.5)]
    problem = qs.Problem(events, roads, (0, 60), time_unit="min")
    # 4 km at 60 km/h, 6 at 30, and 10 back at 60. The second run starts from the first limit again.
    assert [figures(play(problem)[0])["cost"] for _ in range(2)] == pytest.approx([4 + 12 + 10] * 2)


def test_another_tick_than_the_problems_is_pointed_out():
    assert "meant for a tick of 1 min" in play(replace(ERRAND, tick=1))[0].warnings[0]


def test_a_problem_for_real_time_needs_such_a_clock():
    with pytest.raises(qs.ModelError, match="real_time=True"):
        play(replace(ERRAND, real_time=True))


def test_an_event_in_the_next_tick_forces_real_time():
    sim = qs.Simulator(real_time=1e6)
    qs.Problem([qs.TimeOut(9.5)], stop=qs.TimedOut()).add_to(sim)
    pacer = sim.model(qs.TimeModel).pacer
    sim.at(2.5, pacer.to_full_speed)
    sim.run()
    assert [(switch.time, switch.is_real_time) for switch in pacer.switches] == [(3, False), (10, True)]


@qs.scenario(time_unit="h", tick="45s")
def errand(sim, fine=1):
    replace(ERRAND, weights=(1, fine, 0)).add_to(sim)
    sim.add_model(qs.Dispatcher())


def test_a_sweep_has_the_cost():
    runs = qs.Experiment(errand, vary={"fine": [1, 5]}, replications=1).run(workers=1).runs()
    assert runs.filter(label="Problem", measure="cost")["value"].to_list() == pytest.approx([12 + 1, 12 + 5])
