"""Ships come by a weekly timetable, late or early, and know their windows."""

import os

import pytest

import quaysim as qs

TIMETABLE = [
    {"service": "AE1", "window": "Mon 06:00 - Tue 02:00", "length": 300, "late": "10h"},
    {"service": "FE2", "window": "Mon 20:00", "length": 300, "late": "-3h"},
]


def calls_of(services, weeks=2, **options):
    sim, calls = qs.Simulator(time_unit="h", seed=1, **options), []
    sim.add_model(qs.Network()).arrivals("Ships", source=services).then_sink("Come").on_enter(calls.append)
    return calls, sim.run(until=f"{weeks}w")


def test_a_call_knows_its_window_and_whether_it_has_kept_it():
    calls, _ = calls_of(qs.LinerServices("Lines", TIMETABLE, lateness=lambda row: row["late"]))
    seen = [(call["service"], call.window, call.window_end, call.arrival, call.on_window) for call in calls]
    first_week = [("AE1", 6, 26, 16, False), ("FE2", 20, None, 17, True)]
    assert seen == [*first_week, ("AE1", 174, 194, 184, False), ("FE2", 188, None, 185, True)]


def test_the_wait_counts_from_the_later_of_window_and_arrival():
    sim, services = qs.Simulator(time_unit="h"), qs.LinerServices("Lines", TIMETABLE, lateness=lambda row: row["late"])
    ships = sim.add_model(qs.Network()).arrivals("Ships", source=services, limit=2).then_queue("Anchorage")
    berth = qs.Quay("Quay", 400).berth(lambda call: call["length"])
    ships.then_delay("Alongside", 10, needs=berth, priority=lambda call: not call.on_window).then_sink("Sailed")
    lines = sim.run()["Lines"]
    assert (lines.wait.mean, lines.measures["on_window"].value) == ((0 + 6) / 2, 0.5)


def test_the_share_on_window_follows_from_the_lateness():
    rows = [{"service": f"S{day}", "window": f"{day} 08:00"} for day in ("Mon", "Wed", "Fri", "Sat")]
    calls, result = calls_of(qs.LinerServices("Lines", rows, lateness=qs.normal(mean="4h", std="30h")), weeks=250)
    assert [call.arrival for call in calls] == sorted(call.arrival for call in calls)
    assert result["Lines"].measures["on_window"].value == pytest.approx(0.5, abs=0.05)


def test_another_service_leaves_the_draws_of_the_first_as_they_were():
    def arrivals(rows):
        calls, _ = calls_of(qs.LinerServices("Lines", rows, lateness=qs.exponential(mean=5)), weeks=4)
        return [call.arrival for call in calls if call["service"] == "FE2"]

    assert arrivals(TIMETABLE) == arrivals(TIMETABLE[1:])


def test_a_timetable_from_a_file_keeps_to_local_time(tmp_path):
    (path := tmp_path / "windows.csv").write_text(
        "Berth windows\n\nService;Day;ETA\nAE1;Monday;06:00\nFE2;Tue, Fri;14:30\n"
    )
    services = qs.LinerServices("Lines", qs.read_table(path), window=("day", "eta"))
    calls, _ = calls_of(services, start="2021-03-22", zone="Europe/Madrid")
    assert [call.window for call in calls] == [6, 38.5, 110.5, 173, 205.5, 277.5]


def test_a_run_with_no_end_is_refused():
    sim = qs.Simulator()
    sim.add_model(qs.Network()).arrivals("Ships", source=qs.LinerServices("Lines", TIMETABLE)).then_sink("Come")
    with pytest.raises(qs.ModelError, match="would never end"):
        sim.run()


@pytest.mark.parametrize(
    ("timetable", "message"),
    [
        ("windows.csv", "qs.read_table"),
        ([], "no rows"),
        ([{"eta": "Mon 06:00"}], "no column 'window'"),
        ([{"window": "06:00"}], "row 1 .* is not a day with a time"),
        ([{"window": None}], "row 1 .* is not a day with a time"),
        ([{"window": "Mun 06:00"}], "row 1 .* not a day"),
    ],
)
def test_a_faulty_timetable_is_refused(timetable, message):
    with pytest.raises(qs.ModelError, match=f"'Lines'.*{message}"):
        qs.LinerServices("Lines", timetable)


@pytest.mark.parametrize("window", ["Tue 1430", "TUE 14h30", "Tuesday 2:30 pm", "Tue. 14.30"])
def test_a_window_as_timetables_write_it(window):
    calls, _ = calls_of(qs.LinerServices("Lines", [{"window": window}]), weeks=1)
    assert [call.window for call in calls] == [24 + 14.5]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it needs os.fork")
def test_a_look_ahead_does_not_know_how_late_the_next_ships_are():
    sim, calls = qs.Simulator(time_unit="h", seed=1), []
    rows = [{"service": "AE1", "window": "Mon 06:00"}, {"service": "FE2", "window": "Fri 06:00"}]
    services = qs.LinerServices("Lines", rows, lateness=qs.uniform(0, 80))
    sim.add_model(qs.Network()).arrivals("Ships", source=services).then_sink("Come").on_enter(calls.append)
    sim.run(until=16)
    assert calls == []

    def arrivals(copy):
        share = copy.run(until=190)["Lines"].measures["on_window"].value
        assert share == sum(call.on_window for call in calls) / len(calls)
        return [call.arrival for call in calls if call.window < 168]

    overdue, due_later = zip(*sim.look_ahead(arrivals, futures=6), strict=True)
    assert len(set(overdue)) == len(set(due_later)) == 6
    assert 16 <= min(overdue) < max(overdue) <= 86


def test_the_calls_after_the_warm_up_are_counted():
    sim = qs.Simulator(time_unit="h")
    sim.add_model(qs.Network()).arrivals("Ships", source=qs.LinerServices("Lines", TIMETABLE)).then_sink("Come")
    assert sim.run(until="5w", warmup="2w")["Lines"].entered == 3 * len(TIMETABLE)
