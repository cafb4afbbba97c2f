from datetime import datetime

import pytest

import quaysim as qs


@qs.scenario(time_unit="min", until="1h", start="2021-03-01")
def gate(sim, gap=10, servers=1):
    """Trucks at a gate."""
    flow = sim.add_model(qs.Network()).arrivals("Trucks", every=gap).then_queue("Queue")
    flow.then_service("Gate", qs.uniform(1, 2), servers).then_sink("Out")


def test_a_result_records_the_scenario_its_settings_and_all_its_parameters():
    result = gate(servers=2).run(seed=4)
    assert (result.name, result.parameters, result.seed) == ("gate", {"gap": 10, "servers": 2}, 4)
    assert (result.duration, result.time_unit, result.start) == (60, "min", datetime(2021, 3, 1))
    assert (result["Trucks"].entered, result["Gate"].servers) == (6, 2)


@pytest.mark.parametrize(("until", "trucks"), [(0, 0), (30, 6), ("2h", 24), ("2021-03-02", 288)])
def test_until_overrides_the_scenarios_own(until, trucks):
    assert gate(5).run(until)["Trucks"].entered == trucks


def test_each_run_is_built_afresh_and_depends_only_on_its_seed():
    scenario = gate()
    assert scenario.run() == scenario.run()
    assert scenario.run(seed=1)["Gate"] != scenario.run(seed=2)["Gate"]


def test_start_gives_a_built_simulator_at_time_zero():
    sim = gate().start(seed=3)
    assert (sim.now, sim.model(qs.Network)["Queue"].inside) == (0, 0)
    assert sim.run() == gate().run(seed=3)


def test_start_finds_mistakes_in_the_model():
    loose = qs.scenario(lambda sim: sim.add_model(qs.Network()).arrivals("Trucks", every=1))
    with pytest.raises(qs.ModelError, match="'Trucks' go nowhere"):
        loose().start()


def test_a_bare_decorator_counts_seconds_and_runs_until_nothing_is_left():
    @qs.scenario
    def alarm(sim, *, time, **others):
        sim.at(time, lambda: None)

    assert alarm(time="2 min", colour="red").run().duration == 120
    with pytest.raises(qs.ModelError, match=r"alarm.*'time'"):
        alarm()


def test_a_scenario_keeps_its_functions_name_and_description():
    assert (gate.__name__, gate.__doc__, repr(gate(5))) == ("gate", "Trucks at a gate.", "gate(gap=5, servers=1)")


@pytest.mark.parametrize(("name", "advice"), [("server", "Did you mean 'servers'"), ("x", "'gap', 'servers'")])
def test_an_unknown_parameter_gets_a_suggestion(name, advice):
    with pytest.raises(qs.UnknownNameError, match=advice):
        gate(**{name: 2})


@pytest.mark.parametrize("wrong", [lambda: None, lambda *, sim: None, "min"])
def test_a_scenario_is_a_function_of_the_simulator(wrong):
    with pytest.raises(qs.ModelError, match="first parameter is the simulator"):
        qs.scenario(wrong)
