"""No misuse crashes or hangs the interpreter, and the likely slips get a clear error."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import quaysim as qs
from quaysim.experiment.contents.fingerprint import fingerprint

ENVIRONMENT = os.environ | {"PYTHONPATH": str(Path(qs.__file__).parents[1])}


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], env=ENVIRONMENT, capture_output=True, text=True, timeout=900)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="each case needs a process that may die")
def test_wrong_values_and_hooks_that_interfere_neither_crash_nor_hang():
    ended = python(str(Path(__file__).with_name("misuse.py")), "13")
    assert ended.returncode == 0, ended.stderr
    assert [line for line in ended.stdout.splitlines() if "\tHANG" in line or "\tCRASH" in line] == []


def test_a_limit_of_a_device_cannot_be_deleted():
    program = (
        "import quaysim as qs; s = qs.Simulator(); s.add_model(qs.Comm()); del s.register(qs.CommUser()).device.range"
    )
    assert "has no deleter" in python("-c", program).stderr


@pytest.mark.parametrize("base", [qs.Network, qs.Comm, qs.PlaneRoads, qs.PickupDelivery, qs.TimeModel, qs.Fleet])
def test_a_model_that_forgets_super_init_is_told_so(base):
    class Mine(base):
        def __init__(self):
            self.own = 1

    with pytest.raises(qs.ModelError, match=r"Mine.__init__ must call super\(\).__init__"):
        qs.Simulator().add_model(Mine())


@pytest.mark.parametrize("event", [qs.UserAdded, qs.UserRemoved])
def test_an_entity_cannot_be_unregistered_on_its_way_in_or_out(event):
    sim = qs.Simulator()
    sim.add_model(qs.Comm()).events.subscribe(lambda happened: sim.unregister(happened.user), event)
    with pytest.raises(qs.ModelError, match="taking it in or letting it go"):
        sim.unregister(sim.register(qs.CommUser()))


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        (lambda: qs.Simulator(time_unit=60), "60 is not a time unit"),
        (lambda: qs.Simulator(start="0001-01-01 00:00+01:00"), "outside the years"),
        (lambda: qs.Simulator().model(qs.Network()), "must be a class"),
        (lambda: qs.Simulator().counter("Fuel", 5), "unit must be text"),
        (lambda: qs.exponential(1)(np.random.default_rng()), "must be a whole number"),
        (lambda: qs.gamma(1e-300, 1), "too far apart"),
        (lambda: qs.Graph.grid(10**6, 10**6), "at most 10,000,000 cells"),
        (lambda: qs.Graph.grid(2, 2, cell_size=10**400), "finite number"),
        (lambda: qs.write_dot("map.dot", qs.Graph()), "must be a qs.Graph"),
        (lambda: qs.read_graph(None), "name of a file"),
        (lambda: qs.read_log("a\0.csv", time="at"), "name of a file"),
        (lambda: qs.PushInput(print, print), "is its node"),
        (lambda: qs.Configuration("Mine", models=qs.Network), "models must be a list"),
        (lambda: qs.Problem.from_json(Path("problem.json")), "must be text"),
    ],
)
def test_a_slip_gets_a_clear_error(slip, message):
    with pytest.raises(qs.QuaysimError, match=message):
        slip()


@pytest.mark.parametrize("times", [qs.empirical([1, 2]), qs.choice({1: 1, 2: 3}), qs.constant(1)], ids=repr)
def test_using_a_distribution_leaves_its_fingerprint_as_it_was(times):
    before = fingerprint(times)
    sim = qs.Simulator()
    sim.add_model(qs.Network()).arrivals("In", every=times, limit=2).then_sink("Out")
    sim.run()
    assert fingerprint(times) == before != fingerprint(qs.empirical([1, 3]))


@pytest.mark.parametrize("module", ["lazy_loader", "numpy", "traceback", "cyclopts"])
def test_ctrl_c_while_the_command_line_loads_shows_no_traceback(module):
    program = f"""
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(lambda event, details: event == "import" and details[0] == {module!r} and signal.raise_signal(2))
from quaysim.cli import main
sys.exit(main())
"""
    ended = python("-c", program, "run", "mm1", "--until", "1")
    assert ended.returncode != 0
    assert ended.stderr == ""
