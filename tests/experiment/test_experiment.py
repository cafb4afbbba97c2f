import functools
from dataclasses import dataclass

import numpy as np
import pandas as pd
import polars as pl
import psutil
import pytest
from scipy import stats

import quaysim as qs
from experiment.toys import draw, fragile, gate, line, lines, pick


def test_each_replication_is_the_run_that_it_would_be_alone():
    study = qs.Experiment(gate, {"servers": [1, 2]}, replications=2, seed=7, until=300, warmup=50).run(workers=2)
    runs = study.runs()
    assert runs.columns == ["servers", "label", "measure", "replication", "value"]
    alone = [gate(servers=n).run(300, 7, 50, replication=k) for n in (1, 2) for k in (0, 1)]
    assert pick(runs, "Gone", "time")["value"].to_list() == [result["Gone"].time.mean for result in alone]
    assert pick(runs, "Gone", "time.p95")["value"].to_list() == [r["Gone"].time.quantile(0.95) for r in alone]
    assert pick(runs, "Gate", "utilization")["value"].to_list() == [r["Gate"].utilization.mean for r in alone]
    assert pick(runs, "Queue", "entered")["value"].to_list() == [r["Queue"].entered for r in alone]


def test_a_listed_point_has_defaults_for_what_it_leaves_out():
    experiment = qs.Experiment(line, [{"x": 1}, {"noise": 0}], fixed={"x": 5})
    assert experiment.points == [{"x": 1, "noise": 1}, {"x": 5, "noise": 0}]


@pytest.mark.parametrize("sample", [pl.DataFrame, pd.DataFrame, list])
def test_a_sample_keeps_its_order_and_its_repeated_points_which_are_run_once(sample, tmp_path):
    xs = [3, 1, 3, 2, 1]
    experiment = qs.Experiment(line, sample([{"x": x, "noise": 0.0} for x in xs]), replications=2)
    study = experiment.run(workers=1, store=tmp_path / "store")
    assert pick(study.summary(), "Y").select("x", "mean").rows() == [(x, x) for x in xs]
    assert (len(experiment), len(qs.load(tmp_path / "store"))) == (6, 6)
    assert pick(study.compare({"x": 1}), "Y")["mean"].to_list() == [2, 2, 1]
    assert study.best(minimize=("Y", "value")).rivals == ()
    study.save(tmp_path / "saved")
    more = qs.Experiment(line, [{"x": x, "noise": 0.0} for x in (2, 7)], replications=2)
    more.run(workers=1, store=tmp_path / "saved")
    assert pick(qs.load(tmp_path / "saved").summary(), "Y")["mean"].to_list() == [*xs, 7]


@dataclass
class Bell:
    loudness: int


class Belfry(qs.Model):
    def __init__(self):
        self.events = qs.Events()


@qs.scenario(until=1)
def town(sim, loudness=1):
    sim.at(0, lambda: sim.model(Belfry).events.emit(Bell(loudness)))


def test_two_configurations_three_scenarios_four_replications_twice_are_48_runs():
    def hearing(factor):
        return {Bell: lambda bell, sim: setattr(sim.model(Belfry), "heard", factor * bell.loudness)}

    experiment = qs.Experiment(
        {"a": town(1), "b": town(2), "c": town(3)},
        configurations=[qs.Configuration("near", [Belfry], hearing(10)), qs.Configuration("far", [Belfry], hearing(1))],
        replications=4,
        repeats=2,
        post_process=lambda sim, _: {"Heard": sim.model(Belfry).heard},
    )
    seen = []
    study = experiment.run(workers=1, progress=seen.append)
    assert len(experiment) == len(study) == 48
    assert seen == [(done, 48, 0) for done in range(49)]
    assert study.runs().columns == ["scenario", "configuration", "label", "measure", "replication", "repeat", "value"]
    assert study.summary().select("scenario", "configuration", "mean").rows() == [
        (name, configuration, factor * loudness)
        for loudness, name in enumerate("abc", 1)
        for configuration, factor in (("near", 10), ("far", 1))
    ]


def test_order_decides_which_run_comes_next_and_a_dry_run_does_none(tmp_path):
    diary = tmp_path / "diary"
    experiment = functools.partial(
        qs.Experiment, fragile, {"fault": ["a", "b"]}, replications=2, fixed={"diary": str(diary)}
    )
    plan = experiment().dry_run(tmp_path / "store")
    assert plan.rows() == [("a", 0, False), ("b", 0, False), ("a", 1, False), ("b", 1, False)]
    assert list(tmp_path.iterdir()) == []
    experiment(order=["point"]).run(workers=1)
    assert lines(diary) == ["a 0", "a 1", "b 0", "b 1"]


def test_a_closure_runs_and_no_run_sees_what_another_did():
    visits = []

    @functools.cache
    def base():
        return 100

    @qs.scenario(until=1)
    def counting(sim, step):
        visits.append(step())
        sim.measure("Y", lambda _: base() + sum(visits))

    runs = qs.Experiment(counting, {"step": [lambda: 1, lambda: 2]}, replications=2).run(workers=1).runs()
    assert pick(runs, "Y").select("step", "value").rows() == [("<lambda>", 101)] * 2 + [("<lambda> #2", 102)] * 2
    assert visits == []


def test_precision_adds_replications_until_it_is_met():
    study = qs.Experiment(line, {"x": [10, 20]}, replications=3, precision=0.03, of=("Y", "value")).run(workers=1)
    values = 10 + np.array([draw(k) for k in range(study.replications)])
    assert stats.t.ppf(0.975, len(values) - 1) * stats.sem(values) <= 0.03 * values.mean()
    # About (1.96 / 0.3) ** 2 = 43 are needed, and no round more than doubles the count.
    assert 20 <= study.replications <= 100
    assert len(study) == 2 * study.replications


def test_a_precision_that_is_not_met_is_reported():
    study = qs.Experiment(line, replications=2, precision=1e-6, of=("Y", "value"), max_replications=5).run(workers=1)
    with pytest.warns(qs.StudyWarning, match="After 5 replications, value at 'Y' is not known"):
        study.summary()


def test_runs_that_raise_hang_or_die_are_reported_and_the_rest_go_on(tmp_path):
    faults = ["none", "raise", "hang", "die", "die once"]
    fixed = {"diary": str(tmp_path / "diary")}
    study = qs.Experiment(fragile, {"fault": faults}, replications=3, seed=4, fixed=fixed, time_limit=2).run(workers=2)
    assert [(each.parameters, each.replication) for each in study.failures] == [({"fault": f}, 1) for f in faults[1:4]]
    raised, hung, died = study.failures
    assert "ValueError: no crane" in raised.error
    assert "toys.py" in raised.traceback
    assert raised.command.endswith("--set fault=raise --seed 4 --replication 1")
    assert "time limit of 2 s" in hung.error
    assert "killed its worker" in died.error
    assert "3 of 15 runs failed" in str(study)
    assert raised.command in str(study)
    with pytest.warns(qs.StudyWarning, match="3 of 15 runs failed"):
        values = pick(study.runs(), "Y")["value"].to_list()
    assert values == [0, 1, 2, *[0, None, 2] * 3, 0, 1, 2]


def test_a_function_chooses_between_retry_and_include_and_retries_are_bounded(tmp_path):
    diary = tmp_path / "diary"
    study = qs.Experiment(
        fragile,
        {"fault": ["once", "raise"]},
        replications=2,
        fixed={"diary": str(diary)},
        on_error=lambda failure: "retry" if "no crane" in failure.error else "include",
        retries=3,
    ).run(workers=1)
    assert [failure.parameters for failure in study.failures] == [{"fault": "raise"}]
    assert (lines(diary).count("once 1"), lines(diary).count("raise 1")) == (2, 4)


def test_abort_raises_at_once_and_ends_the_other_workers():
    experiment = qs.Experiment(fragile, {"fault": ["hang", "raise"]}, replications=2, on_error="abort")
    with pytest.raises(qs.RunError, match="fault=raise, replication 1 failed: ValueError: no crane"):
        experiment.run(workers=2)
    assert [
        child for child in psutil.Process().children() if "quaysim.kernel.workers" in " ".join(child.cmdline())
    ] == []
    with pytest.raises(ValueError, match="no crane"):
        experiment.run_alone(point=1, replication=1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"vary": {"server": [1]}}, "no parameter 'server'. Did you mean 'servers'"),
        ({"fixed": {"speed": 1}}, "no parameter 'speed'"),
        ({"vary": {"servers": range(3, 1)}}, "no values for 'servers'"),
        ({"vary": {"servers": 3}}, "list of values"),
        ({"vary": np.ones((2, 2))}, "a data frame with a column for each parameter"),
        ({"vary": pd.DataFrame(np.ones((2, 2)))}, "must be that of a parameter"),
        ({"vary": []}, "list of points"),
        ({"vary": {"servers": [1, 1]}}, "servers=1 more than once"),
        ({"vary": {"servers": [1]}, "fixed": {"servers": 2}}, "both fixed and varied"),
        ({"vary": {"servers": [1, -1]}}, "With servers=-1: "),
        ({"replications": 0}, "replications must be"),
        ({"replications": 10**9}, "at most 10,000,000 runs"),
        ({"warmup": "200 min"}, "leaves nothing of a run of 200 min"),
        ({"configurations": []}, "at least one qs.Configuration"),
        ({"precision": 0.1}, "of takes a label and a measure"),
        ({"precision": 0.1, "of": ("Gone", "tme")}, "Did you mean 'time'"),
        ({"order": ["seed"]}, "order cannot be 'seed'"),
        ({"on_error": "ignore"}, "on_error cannot be 'ignore'"),
        ({"time_limit": 0}, "more than 0"),
        ({"inputs": ["nowhere.csv"]}, "nowhere.csv, which does not exist"),
        ({"fixed": {"service": (each for each in ())}}, "cannot be sent to a worker"),
    ],
)
def test_bad_input_fails_before_anything_is_written(arguments, message, tmp_path):
    with pytest.raises(qs.QuaysimError, match=message):
        qs.Experiment(gate, **arguments).run(workers=1, store=tmp_path / "store")
    assert list(tmp_path.iterdir()) == []


def test_an_experiment_needs_a_scenario():
    with pytest.raises(qs.ModelError, match="at least one scenario"):
        qs.Experiment([])
