"""The dispatcher with users' solvers, in line and in a worker process. Units are m, m/s and s."""

import os
import time

import psutil
import pytest

import quaysim as qs
from quaysim.kernel.real_time.affinity import usable_processors


class HurriedWall:
    """Each sleep takes a moment, which lets the worker get on, and counts in full."""

    seconds = 0.0

    def now(self):
        return self.seconds

    def sleep(self, seconds):
        time.sleep(0.001)
        self.seconds += seconds + 1e-9

    def wake(self):
        pass


class Town(qs.TickListener):
    """Two vans and one parcel. `script` is a generator that is advanced after each tick, and ends the run."""

    def __init__(self, solver, real_time=False, **options):
        self.sim = qs.Simulator()
        self.sim.add_model(qs.TimeModel(real_time=real_time, wall_clock=HurriedWall()))
        self.sim.add_model(qs.PlaneRoads(100, 100, distance_unit="m", speed_unit="m/s"))
        self.sim.add_model(qs.PickupDelivery())
        self.sim.add_model(qs.Dispatcher(solver, **options))
        self.sim.register(qs.Depot(at=(0, 0)))
        self.vans = [self.sim.register(qs.RouteVehicle(speed=1)) for _ in range(2)]
        self.parcel = self.sim.register(qs.Parcel((3, 0), (9, 0), delivery_window=(1e6, 2e6)))

    def run(self, script=None):
        self.script = script or self.until(lambda: False)
        self.sim.register(self)
        self.sim.run()

    def until(self, condition):
        give_up = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < give_up
            yield

    def after_tick(self, lapse):
        if next(self.script, "ended"):
            self.sim.stop()

    def count(self, name):
        return next(iter(self.sim.model(qs.Dispatcher).report())).measures[name].value


@pytest.fixture(autouse=True)
def _no_process_is_left():
    before = set(psutil.Process().children())
    yield
    assert set(psutil.Process().children()) <= before


def test_in_line_the_last_schedule_of_a_class_that_yields_is_applied():
    class Fickle:
        def __call__(self, snapshot):
            yield [snapshot.waiting * 2, []]
            yield [[], snapshot.waiting * 2]

    town = Town(Fickle)
    town.run(iter(()))
    assert [van.route for van in town.vans] == [(), (town.parcel, town.parcel)]
    assert (town.count("solves"), town.count("applied")) == (1, 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"solver": "insert"}, "Did you mean 'insertion'"),
        ({"solver": 3}, "must be a name, a function or a class"),
        ({"seconds": 0}, "seconds must be a number of real seconds"),
        ({"iterations": 0.5}, "iterations must be a whole number"),
        ({"timeout": "1s"}, "timeout must be a number"),
        ({"solver": len, "seconds": 1}, "are for the built-in solvers"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(qs.ModelError, match=f"Dispatcher: .*{message}"):
        qs.Dispatcher(**arguments)


@pytest.mark.parametrize(
    ("solver", "message"),
    [
        (lambda snapshot: 1 / 0, "'<lambda>', given the snapshot of 0 s, raised ZeroDivisionError"),
        (lambda snapshot: None, "invalid schedule. A schedule must be a list of routes, not None"),
        (lambda snapshot: (schedule for schedule in ()), "ended without a schedule"),
    ],
)
def test_failures_in_line(solver, message):
    with pytest.raises(qs.SolverError, match=message):
        Town(solver).run()


@pytest.mark.parametrize(
    ("solver", "options", "message"),
    [
        (lambda snapshot: 1 / 0, {"real_time": True}, "(?s)raised ZeroDivisionError.*in <lambda>"),
        (lambda snapshot: [[], []], {"real_time": True}, "Parcel#0 is waiting but on no route"),
        (lambda snapshot: os._exit(7), {"real_time": True}, "has died: its process ended with exit code 7"),
        (lambda snapshot: time.sleep(999), {"real_time": True, "timeout": 0.1}, "passed the timeout of 0.1 s"),
        (lambda snapshot: time.sleep(999), {"timeout": 0.1}, "passed the timeout of 0.1 s"),
    ],
)
def test_failures_in_a_worker(solver, options, message):
    with pytest.raises(qs.SolverError, match=message):
        Town(solver, **options).run()


def test_a_timeout_does_not_change_a_simulated_run():
    def distance(**options):
        town = Town("random", **options)
        for n in range(6):
            town.sim.at(5 * n, lambda n=n: town.sim.register(qs.Parcel((n, 7), (9, n))))
        return town.sim.run(until=200)["Vehicles"].distance

    assert distance(timeout=60) == distance()


def test_ctrl_c_ends_a_busy_worker():
    town = Town(lambda snapshot: time.sleep(999), real_time=True)

    def script():
        yield
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        town.run(script())


def test_full_speed_resumes_two_ticks_after_solving_until_a_parcel_comes():
    town, ticks = Town("insertion", real_time=True), {}

    def script():
        pacer = town.clock.pacer
        yield from town.until(lambda: town.count("applied"))
        ticks["applied"] = town.sim.now
        yield from town.until(lambda: not pacer.is_real_time)
        ticks["added"] = town.sim.now
        town.sim.register(qs.Parcel((1, 1), (2, 2)))
        yield from town.until(lambda: pacer.is_real_time)

    town.run(script())
    fast, paced = list(town.clock.pacer.switches)[:2]
    assert (fast.is_real_time, paced.is_real_time, paced.time) == (False, True, ticks["added"] + 1)
    assert fast.time >= ticks["applied"] + 3


@pytest.mark.parametrize(("second_van", "outcome"), [(False, "repaired"), (True, "dropped")])
def test_a_schedule_that_the_world_has_overtaken(tmp_path, second_van, outcome):
    picked_up = tmp_path / "picked up"

    def solver(snapshot):
        yield qs.cheapest_insertion(snapshot)
        while not picked_up.exists():
            time.sleep(0.001)
        if snapshot.waiting:
            yield [[], snapshot.waiting * 2] if second_van else [snapshot.waiting * 2, []]

    town = Town(solver, real_time=True)

    def script():
        yield from town.until(lambda: town.parcel.state == "in cargo")
        assert town.clock.pacer.is_real_time
        picked_up.touch()
        yield from town.until(lambda: town.count(outcome))

    town.run(script())
    assert [van.route for van in town.vans] == [(town.parcel,), ()]
    assert (town.count("repaired") + town.count("dropped"), town.count("solves")) == (1, 1 + second_van)


@pytest.mark.parametrize("nap", [0.001, 999])
def test_a_newer_problem_cancels_the_solver_even_if_it_sleeps(tmp_path, nap):
    started = tmp_path / "started"

    def solver(snapshot):
        started.touch()
        while len(snapshot.waiting) == 1:
            time.sleep(nap)
        return qs.cheapest_insertion(snapshot)

    town = Town(solver, real_time=True)

    def script():
        yield from town.until(started.exists)
        town.sim.register(qs.Parcel((1, 1), (2, 2)))
        yield from town.until(lambda: town.count("applied"))

    town.run(script())
    assert (town.count("solves"), town.count("applied"), sum(len(van.route) for van in town.vans)) == (2, 1, 4)


@pytest.mark.skipif(len(usable_processors()) < 2, reason="it needs affinity and two processors")
def test_the_worker_keeps_off_the_clocks_processor(tmp_path):
    report = tmp_path / "processors"

    def solver(snapshot):
        print("A solver may print.")
        report.write_text(str(sorted(os.sched_getaffinity(0))))
        return qs.cheapest_insertion(snapshot)

    town, (first, *others) = Town(solver, real_time=True), sorted(usable_processors())
    town.sim.model(qs.TimeModel).pacer.pin(first)
    town.run(town.until(lambda: town.count("applied")))
    assert report.read_text() == str(others)
