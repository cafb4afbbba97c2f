"""Watching changes no result, however a run is paused, stepped and read."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import quaysim as qs
from network.random_networks import HORIZON, RandomNetwork
from network.random_operations import RandomOperations
from quaysim.cli.loading import load_function
from quaysim.cli.shipped import shipped_examples
from viewer.watching import Watched


def pester(watched, times):
    """Look at everything at these times, and a few steps after each. Then run to the end."""
    for time in times:
        frame = watched.frame()
        if frame["state"] == "paused" and frame["now"] < time:
            watched.do("run to", str(time))
        for _ in range(3):
            watched.do("step")
            watched.figures()
    return watched.finish()


@pytest.mark.parametrize("name", shipped_examples())
def test_a_shipped_example(name):
    until = {"mm1": "1d", "warehouse": "10min"}.get(name, "5h")
    unwatched = load_function(name)().run(until, seed=3)
    with Watched(load_function(name)(), seed=3, until=until) as watched:
        frame = pester(watched, [unwatched.duration * share for share in (0.013, 0.21, 0.5, 0.77)])
        assert (frame["state"], frame["error"]) == ("ended", "")
        assert watched.run.result == unwatched


@settings(max_examples=40)
@given(
    st.sampled_from([RandomNetwork, RandomOperations]),
    st.integers(0, 10_000),
    st.lists(st.integers(1, 2 * HORIZON).map(lambda halves: halves / 2), max_size=3).map(sorted),
)
def test_a_random_network_and_the_calls_of_its_functions(kind, seed, times):
    plain, model = kind(seed), kind(seed)
    try:
        unwatched = plain.sim.run(until=HORIZON)
    except qs.RunError:
        unwatched = None
    with Watched.simulator(model.sim, until=HORIZON) as watched:
        frame = pester(watched, times)
        assert watched.run.result == unwatched
        assert (frame["state"] == "failed") if unwatched is None else (model.calls == plain.calls)


class Moody(qs.ContainerNode):
    """Draws a random number whenever it is asked whether it is open."""

    def admits(self, item):
        return self.random.random() < 0.7

    def receive(self, visit):
        self.after(self.random.random(), self.output.offer, visit)


@qs.scenario(until=200)
def touchy(sim):
    tonnes, draws = sim.level("Tonnes", 0.1), sim.random("tonnes")
    network = sim.add_model(qs.Network())
    queue = network.arrivals("In", every=qs.exponential(mean=0.3)).then_queue("Queue")
    queue.node.on_enter(lambda _: tonnes.add(draws.normal()))
    queue.then(Moody("Moody")).then_sink("Out")
    network.stock("Heap", 5_000).then_service("Digger", qs.exponential(mean=1)).then_sink("Dug")


def test_no_channel_is_asked_and_no_meter_is_disturbed():
    with Watched(touchy()) as watched:
        pester(watched, [0.7 + 9.1 * step for step in range(20)])
        assert watched.run.result == touchy().run()


@qs.scenario
def change_of_mind(sim):
    """The trip that is given up would have ended long after the last thing that happens."""
    sim.add_model(qs.PlaneRoads(100, 100, distance_unit="m", speed_unit="m/s"))
    mover = sim.register(qs.Mover(at=(0, 0), speed=1))
    mover.drive_to((100, 0))
    sim.at(10, lambda: mover.drive_to((10, 5)))


def test_a_run_with_no_end_stops_at_its_last_event():
    with Watched(change_of_mind()) as watched:
        pester(watched, [3, 50])
        assert watched.run.result.duration == 15
        assert watched.run.result == change_of_mind().run()


def test_a_model_starts_once_and_may_stop_itself():
    heard = []

    @qs.scenario(until=100)
    def stopper(sim):
        sim.events.subscribe(heard.append)
        sim.add_model(qs.Network()).arrivals("In", every=1).then_sink("Out")
        sim.at(20.5, sim.stop)

    with Watched(stopper()) as watched:
        frame = pester(watched, [4, 9])
    assert (frame["state"], frame["now"], watched.run.result["Out"].left) == ("ended", 20.5, 20)
    assert [(type(event).__name__, event.time) for event in heard] == [("Started", 0), ("Stopped", 20.5)]


@pytest.mark.parametrize("warmup", [30, "auto"])
def test_a_scenario_with_a_warm_up(warmup):
    @qs.scenario(until=400, warmup=warmup)
    def gate(sim):
        trucks = sim.add_model(qs.Network()).arrivals("Trucks", every=qs.exponential(mean=7))
        trucks.then_queue("Queue").then_service("Gate", 5).then_sink("Gone")

    with Watched(gate()) as watched:
        assert [watched.do("run to", str(time))["now"] for time in (29, 30, 30.001)] == [29, 30, 30.001]
        pester(watched, [100, 200, 201])
        assert watched.run.result == gate().run()
        assert watched.run.result.warmup > 0
