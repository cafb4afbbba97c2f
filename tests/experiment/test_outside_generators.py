"""Replications share no draws, wherever the generator comes from."""

import random
import sys

import numpy as np
import pytest

import quaysim as qs
from quaysim.cli.loading import load_function

MODEL = """
import random
from random import expovariate, random as uniform
import numpy as np
from numpy.random import exponential
from scipy import stats
import quaysim as qs
import early_helper

UNSEEDED, SEEDED, OWN = np.random.default_rng(), np.random.default_rng(1), random.Random(1)
LEGACY, MIXED, GAMMA = np.random.RandomState(1), np.random.RandomState(np.random.PCG64(1)), stats.gamma(2)

class Weather:
    rng = np.random.Generator(np.random.Philox(1))

def late():
    import late_helper
    return late_helper.rng.random() + late_helper.draw()

@qs.scenario(until=1)
def port(sim, x=0, given=np.random.default_rng(1)):
    draws = [
        UNSEEDED.random, SEEDED.random, OWN.random, LEGACY.normal, MIXED.normal, GAMMA.rvs, Weather.rng.random,
        lambda: expovariate(1), uniform, exponential, lambda: random.random(), lambda: np.random.random(),
        lambda: SEEDED.spawn(1)[0].random(), given.random, lambda: early_helper.rng.random(), late,
    ]
    for number, draw in enumerate(draws):
        sim.measure(f"Draw {number}", lambda _, value=float(draw()): value)
"""
HELPER = "import random, numpy\nrng, draw = numpy.random.default_rng(1), random.Random(1).random\n"


@pytest.fixture
def port(tmp_path, monkeypatch):
    for name, source in {"drawing_model": MODEL, "early_helper": HELPER, "late_helper": HELPER}.items():
        (tmp_path / f"{name}.py").write_text(source)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    yield load_function(str(tmp_path / "drawing_model.py"))
    for name in ("drawing_model", "early_helper", "late_helper"):
        sys.modules.pop(name, None)


def test_each_draws_anew_in_every_replication_and_repeat_and_alike_at_every_point_and_on_any_worker(port):
    experiment = qs.Experiment(port, {"x": [1, 2]}, replications=3, repeats=2)
    runs = experiment.run(workers=2).runs()
    first, second = (runs.filter(x=x)["value"] for x in (1, 2))
    assert first.n_unique() == 16 * 3 * 2
    assert first.equals(second)
    assert experiment.run(workers=1).runs().equals(runs)

    before = random.getstate(), np.random.get_state()[1].tolist()
    alone = experiment.run_alone(point=0, replication=2, repeat=1)
    assert [part.value.mean for part in alone.nodes.values()] == first[-16:].to_list()
    assert (random.getstate(), np.random.get_state()[1].tolist()) == before


def test_the_command_of_a_failed_run_repeats_its_draws():
    experiment = qs.Experiment(unlucky, replications=2)
    failure = experiment.run(workers=1).failures[0]
    with pytest.raises(ValueError, match=failure.error.split()[2]):
        eval(failure.command)


@qs.scenario(until=1)
def unlucky(sim):
    def fail():
        raise ValueError(f"drew {random.random()}")

    sim.at(0, fail)
