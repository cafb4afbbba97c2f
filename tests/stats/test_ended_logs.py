"""A run that goes on after its log has ended says which figures this lowers."""

import pytest

import quaysim as qs

CALLS = [{"arrival": 10 * call} for call in range(1, 101)]


def port(stay=8, log=CALLS, **options):
    sim = qs.Simulator(time_unit="h")
    net = sim.add_model(qs.Network())
    ships = net.arrivals("Ships", time="arrival", log=log, **options)
    ships.then_queue("Anchorage").then_service("Berth", stay).then_sink("Sailed")
    return sim, net


def diluted(result):
    return {path for warning in result.warnings if warning.category == "log_ended" for path in warning.parts}


def test_the_warning_and_the_mark_beside_the_utilization(tmp_path):
    result = port()[0].run(until=2000)
    (warning,) = result.warnings
    assert "The log of 'Ships' ended at 1,000 h, and 50% of the measured time came after" in warning
    assert diluted(result) == {"Berth"}
    assert (result["Berth"].utilization.mean, result["Berth"].utilization.reason) == (0.4, qs.Reason.DILUTED)
    assert next(line for line in result.table().splitlines() if line.startswith("Berth")).split()[-2:] == ["40.0", "v"]
    result.save(tmp_path / "run.json")
    assert qs.load(tmp_path / "run.json")["Berth"].utilization.reason is qs.Reason.DILUTED


@pytest.mark.parametrize("settings", [{}, {"until": 500}, {"until": 1030}])
def test_a_run_that_ends_about_when_its_log_does_is_not_diluted(settings):
    assert diluted(port()[0].run(**settings)) == set()


def test_a_berth_that_works_off_its_backlog_is_not_diluted():
    assert "Berth" not in diluted(port(stay=20)[0].run(until=2000))


def test_a_warm_up_that_outlasts_the_log():
    (warning,) = port()[0].run(until=3000, warmup=1500).warnings
    assert "100% of the measured time" in warning


def test_a_log_that_is_cut_by_a_limit_or_booked_into_slots():
    assert diluted(port(limit=50)[0].run(until=1000)) == {"Berth"}
    assert diluted(port(appointments=qs.Appointments(1, 1))[0].run(until=2000)) == {"Berth"}


def test_only_what_depends_on_the_log_is_named_and_loses_its_interval():
    sim, net = port(stay=qs.uniform(7, 9))
    net.arrivals("Trucks", rate=1).then_queue("Line").then_service("Gate", 0.3).then_sink("Out")
    result = sim.run(until=2000)
    assert diluted(result) == {"Berth"}
    assert result["Berth"].utilization.low is None
    assert result["Gate"].utilization.low < 0.3 < result["Gate"].utilization.high


def test_a_log_that_another_takes_over_from():
    sim = qs.Simulator(time_unit="h")
    net = sim.add_model(qs.Network())
    later = [{"arrival": call["arrival"] + 1000} for call in CALLS[::2]]
    ships = qs.join(
        "Ships", [net.arrivals("Winter", time="arrival", log=CALLS), net.arrivals("Spring", time="arrival", log=later)]
    )
    ships.then_queue("Anchorage").then_service("Berth", 8).then_sink("Sailed")
    assert diluted(sim.run(until=2000)) == set()
    assert diluted(sim.run(until=4000)) == {"Berth"}


def test_a_pool_that_only_the_logs_items_use():
    sim = qs.Simulator(time_unit="h")
    net = sim.add_model(qs.Network())
    ships = net.arrivals("Ships", time="arrival", log=CALLS).then_queue("Anchorage")
    ships.then_service("Berth", 8, needs=qs.Pool("Tugs", 2)).then_sink("Sailed")
    assert diluted(sim.run(until=2000)) == {"Berth", "Tugs"}
