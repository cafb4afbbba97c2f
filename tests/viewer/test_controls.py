"""Play, pause, step, speed and run to a time."""

from types import SimpleNamespace

import pytest

import quaysim as qs
from quaysim.kernel.real_time.pacer import Pacer
from quaysim.viewer.mailbox import BusyError, Mailbox
from viewer.watching import Watched


@qs.scenario(time_unit="min", until=100)
def gate(sim):
    trucks = sim.add_model(qs.Network()).arrivals("Trucks", times=[1, 2, 2])
    trucks.then_queue("Queue").then_service("Gate", 5).then_sink("Gone")


def test_it_starts_paused_and_steps_from_one_instant_to_the_next():
    with Watched(gate()) as watched:
        assert (watched.frame()["state"], watched.frame()["now"]) == ("paused", 0)
        frames = [watched.do("step") for _ in range(6)]
    assert [frame["now"] for frame in frames] == [1, 2, 6, 11, 16, 100]
    assert [frame["parts"]["Queue"][0] for frame in frames] == [0, 2, 1, 0, 0, 0]
    assert frames[-1]["state"] == "ended"


def test_a_step_is_a_tick_where_something_listens():
    class Listener(qs.TickListener):
        ticks = 0

        def tick(self, lapse):
            self.ticks += 1

    sim = qs.Simulator(tick=10)
    listener = sim.register(Listener())
    with Watched.simulator(sim) as watched:
        assert [(watched.do("step")["now"], listener.ticks) for _ in range(3)] == [(10, 1), (20, 2), (30, 3)]


def test_the_figures_at_a_time_are_those_of_a_run_that_ends_there():
    with Watched(gate()) as watched:
        frame = watched.do("run to", "4min")
        gate_figures = watched.figures("Gate")
    assert (frame["now"], frame["date"], frame["progress"]) == (4, "Day 1, Mon 00:04:00", 0.04)
    # It has been busy for three of the four minutes.
    assert {row[0]: row[1] for row in gate_figures["estimates"]}["In use (%)"] == "75.0"


@pytest.mark.parametrize(
    ("action", "value", "message"),
    [
        ("run to", "2", "has passed"),
        ("run to", "101", "the run ends after 1 h 40 min"),
        ("run to", "__import__('os')", "not a duration"),
        ("run to", "25:61", "is no time"),
        ("speed", -1, "A speed is a factor"),
        ("speed", "fast", "A speed is a factor"),
        ("rewind", None, "no command"),
    ],
)
def test_a_bad_command_is_refused_and_the_run_goes_on(action, value, message):
    with Watched(gate()) as watched:
        watched.do("run to", "3")
        with pytest.raises(qs.ModelError, match=message):
            watched.send(action, value)
        assert watched.finish()["parts"]["Gone"][0] == 3


def test_a_model_that_never_ends_can_be_played_and_paused():
    sim = qs.Simulator()
    sim.add_model(qs.Network()).arrivals("In", every=1).then_sink("Out")
    with Watched.simulator(sim) as watched:
        watched.send("speed", None)
        watched.send("play")
        watched.frame_when(lambda frame: frame["now"] > 1_000)
        paused = watched.do("pause")
        assert (paused["progress"], watched.frame()["now"]) == (None, paused["now"])


def test_a_real_time_model_keeps_its_pace_but_can_be_paused_and_run_ahead():
    @qs.scenario(until="1000h", real_time=100)
    def slow(sim):
        sim.add_model(qs.Network()).arrivals("In", every="1h").then_sink("Out")

    with Watched(slow()) as watched:
        watched.send("play")
        assert watched.frame_when(lambda frame: frame["now"] > 0)["isRealTime"]
        assert watched.do("pause")["now"] < 36_000
        assert watched.do("run to", "500h")["parts"]["Out"][0] == 500
        watched.send("play")
        assert watched.frame_when(lambda frame: frame["now"] > 500 * 3600)["now"] < 510 * 3600
        assert watched.do("run to", "1000h")["state"] == "ended"


def test_the_pace_follows_the_wall_clock_and_does_not_make_up_for_lost_time():
    wall = [0.0]
    pacer = Pacer(qs.TimeModel().ticker, 60, SimpleNamespace(now=lambda: wall[0]), print)
    pacer.start_schedule(0)
    wall[0] = 0.125
    assert pacer.due(0, most_owed=0.25) == 7_500_000
    wall[0] = 100
    assert pacer.due(7_500_000, most_owed=0.25) == pytest.approx(7_500_000 + 60e6 / 4)


@pytest.mark.parametrize(
    ("start", "typed", "hours"),
    [
        (None, "Day 2", 24),
        (None, "10:30", 10.5),
        (None, "1:00", 25),
        (None, "day 3 6:00", 54),
        (None, "Day 2, Tue 00:30:00", 24.5),
        (None, "Wed", 48),
        ("2021-03-27 06:00", "Day 2", 18),
        # The clocks go forward on the 28th.
        ("2021-03-27 06:00", "Sun 2021-03-28 06:00:00 CEST", 23),
        ("2021-03-27 06:00", "07:00", 24),
    ],
)
def test_run_to_takes_a_time_as_the_clock_shows_it(start, typed, hours):
    sim = qs.Simulator(time_unit="h", start=start, zone=start and "Europe/Madrid")
    with Watched.simulator(sim, until=100) as watched:
        watched.do("run to", "2h")
        assert watched.do("run to", typed)["now"] == hours


@pytest.mark.parametrize(("failing", "now"), [("build", None), ("event", 7), ("live", 100)])
def test_an_error_of_the_model_is_in_the_frame(failing, now):
    def fail(where):
        if where == failing:
            raise ZeroDivisionError(f"in {where}")
        return ()

    class Own(qs.Model):
        def live(self):
            return fail("live")

    @qs.scenario(until=100)
    def faulty(sim):
        fail("build")
        sim.add_model(Own())
        sim.at(7, lambda: fail("event"))

    with Watched(faulty()) as watched:
        frame = watched.finish()
    assert f"ZeroDivisionError: in {failing}" in frame["error"]
    assert frame.get("now") == now


def test_questions_do_not_pile_up_while_the_model_is_busy():
    mailbox, calls = Mailbox(), []
    futures = {mailbox.ask("frame", None, lambda: calls.append("frame")) for _ in range(1_000)}
    with pytest.raises(BusyError):
        [mailbox.ask("figures", path, list) for path in range(1_000)]
    mailbox.answer()
    assert (len(futures), calls) == (1, ["frame"])


@pytest.mark.parametrize("action", ["pause", "play"])
def test_closing_a_run_stops_its_clock(action):
    sim, stops = qs.Simulator(), []
    sim.events.subscribe(stops.append, qs.Stopped)
    sim.add_model(qs.Network()).arrivals("In", every=1).then_sink("Out")
    with Watched.simulator(sim) as watched:
        watched.send(action)
    assert len(stops) == 1


def test_the_causes_of_waiting_are_shares_of_all_waiting():
    class Own(qs.Model):
        def report(self):
            yield qs.Figures("Anchorage", entered=10, left=10, waited_for={"Quay": 3.0, "Tide": 1.0})
            yield qs.Figures("Lock", entered=40, left=40, waited_for={"Tide": 2.0})

    sim = qs.Simulator()
    sim.add_model(Own())
    with Watched.simulator(sim, until=10) as watched:
        assert watched.figures()["headline"]["causes"] == [["Items wait for", [["Tide", "75%"], ["Quay", "25%"]]]]
    sim = qs.Simulator()
    sim.add_model(Own())
    sim.name_items("ship", at="Anchorage")
    sim.name_items("barge", at="Lock")
    with Watched.simulator(sim, until=10) as watched:
        causes = watched.figures()["headline"]["causes"]
    assert causes == [["Ships wait for", [["Quay", "75%"]]], ["Barges wait for", [["Tide", "100%"]]]]


def test_a_queue_that_grows_during_the_warm_up_is_not_yet_called_overload():
    @qs.scenario(until=9000, warmup=3000)
    def slow(sim):
        trucks = sim.add_model(qs.Network()).arrivals("Trucks", every=qs.exponential(mean=2))
        trucks.then_queue("Queue").then_service("Gate", 4).then_sink("Gone")

    with Watched(slow()) as watched:
        early, late = ((watched.do("run to", time), watched.figures()["headline"])[1] for time in ("2900", "8000"))
    assert (early["warnings"], early["isWarmingUp"], late["isWarmingUp"]) == ([], True, False)
    assert "Overload" in late["warnings"][0]
