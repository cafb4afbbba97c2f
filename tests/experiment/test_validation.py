"""A model beside observations that are made without it."""

import json
import math
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl
import pytest

import quaysim as qs
from quaysim.examples.mm1 import mm1
from quaysim.experiment.questions.observations import observed_mean, observed_quantile

MEANS = {"import": 10, "export": 20}


@qs.scenario(time_unit="min", until=3000, warmup=200)
def drive(sim, slower: float = 1):
    random = sim.random("times")
    trucks = sim.add_model(qs.Network()).arrivals("Trucks", every=1, item=qs.choice(dict.fromkeys(MEANS, 1)))
    road = trucks.then_delay("Road", lambda kind: random.exponential(slower * MEANS[kind]))
    road.node.split_by(lambda kind: kind)
    road.then_sink("Gone")
    sim.key_figure("Drive", "Road", unit="h")


def seen(means, size=20_000):
    random = np.random.default_rng(1)
    kinds = random.choice(list(means), size)
    return pl.DataFrame({"kind": kinds, "minutes": random.exponential([means[kind] for kind in kinds])})


def queue_waits(load, size, random):
    """Those of M/M/1 with a service time of 1, by Lindley's recursion, from a wait drawn in the steady state."""
    walk = np.cumsum(random.exponential(1, size) - random.exponential(1 / load, size))
    walk += random.exponential(1 / (1 - load)) * (random.random() < load)
    return walk - np.minimum(np.minimum.accumulate(walk), 0)


@pytest.fixture(scope="module")
def study():
    return qs.Experiment(drive, replications=8).run(workers=1)


@pytest.fixture(scope="module")
def result():
    return drive().run(until=12_000)


@pytest.mark.parametrize("subject", ["study", "result"])
def test_a_true_model_agrees(subject, request):
    checked = qs.validate(request.getfixturevalue(subject), seen(MEANS), ("Road", "time"), by="kind")
    assert checked.verdict == "agrees"
    rows = {row[:2]: row for row in checked.differences().rows()}
    assert len(rows) == 9
    for kind, mean in MEANS.items():
        for statistic, factor in {"mean": 1, "median": math.log(2), "90th percentile": math.log(10)}.items():
            assert rows[kind, statistic][3:5] == pytest.approx([mean * factor] * 2, rel=0.07)


def test_classes_can_differ_where_all_together_agree(study, tmp_path):
    checked = qs.validate(study, seen({"import": 20, "export": 10}), ("Road", "time"), by="kind")
    means = {row["class"]: row for row in checked.differences().filter(statistic="mean").to_dicts()}
    assert (checked.verdict, means[None]["verdict"], means["import"]["verdict"]) == ("differs", "agrees", "differs")
    assert means["import"]["low"] < -10 < means["import"]["high"]
    assert json.loads(json.dumps(checked.to_dict()))["verdict"] == "differs"
    checked.report(tmp_path / "report.html")
    assert "No, the model differs from the observations." in (tmp_path / "report.html").read_text(encoding="utf-8")
    observed, model = checked.plot("import").data
    assert (observed.x[49], model.x[2]) == pytest.approx([20 * math.log(2) / 60, 10 * math.log(2) / 60], rel=0.06)


def test_the_right_mean_with_the_wrong_spread_differs(result):
    assert qs.validate(result, [14, 16] * 200, ("Road", "time")).verdict == "differs"


def test_few_observations_decide_nothing(study):
    checked = qs.validate(study, seen(MEANS, 12)["minutes"], ("Road", "time"))
    assert checked.verdict == "undecided"
    assert "More observations would help most." in checked.message


def test_the_intervals_allow_for_one_wait_bringing_the_next():
    """An interval for independent values would hold the true mean in less than half of these."""
    random = np.random.default_rng(2)
    samples = [queue_waits(0.7, 2000, random) for _ in range(300)]
    truths = [(observed_mean, 0.7 / 0.3), (lambda values: observed_quantile(values, 0.5), math.log(1.4) / 0.3)]
    for interval_of, truth in truths:
        assert np.mean([each.low <= truth <= each.high for each in map(interval_of, samples)]) > 0.9


def test_every_form_of_the_same_observations_gives_the_same(result, tmp_path):
    # The clocks go forward an hour after this.
    start = datetime(2021, 3, 28, 1, tzinfo=ZoneInfo("Europe/Madrid"))
    (tmp_path / "seen.csv").write_text("Truck;Time\nA;30,0\nB;\nC;90,0\n")
    stamps = [{"in": start, "out": start.replace(minute=30)}, {"in": start, "out": start.replace(hour=3, minute=30)}]
    forms = [
        ([0.5, 1.5], {}),
        ([30, None, math.nan, 90], {"of": ("Road", "time")}),
        ([1800, 5400], {"unit": "s"}),
        ([timedelta(minutes=30), "1h 30min"], {}),
        ({"import": [0.5], "empty": [1.5]}, {}),
        (qs.read_table(tmp_path / "seen.csv"), {"column": "time", "unit": "min"}),
        (stamps, {"column": ("in", "out")}),
    ]
    for observed, options in forms:
        assert qs.validate(result, observed, **options).differences().row(0)[2:4] == (2, pytest.approx(60))


@pytest.mark.parametrize(
    ("observed", "options", "message"),
    [
        ([], {}, "no observed values"),
        ([1, "soon"], {}, "value 2 is 'soon'"),
        ([1, -2], {}, "not negative"),
        ("seen.csv", {}, "qs.read_table"),
        ({"reefer": [1]}, {}, "none of the classes 'reefer'"),
        ([{"a": 1, "b": 2}], {}, "Say which column"),
        ([1], {"of": ("Road", "time.p95")}, "name 'time' as the measure"),
        ([1], {"tolerance": 10}, "a share"),
    ],
)
def test_bad_observations_are_refused(result, observed, options, message):
    with pytest.raises(qs.QuaysimError, match=message):
        qs.validate(result, observed, **options)


def test_a_study_of_several_points_needs_to_be_told_which():
    study = qs.Experiment(drive, {"slower": [1, 2]}, replications=3, until=1000).run(workers=1)
    with pytest.raises(qs.ModelError, match="say which"):
        qs.validate(study, [1])
    assert qs.validate(study, [1], at={"slower": 2}).differences()["model"][0] == pytest.approx(30, rel=0.15)


def test_a_short_calm_stretch_of_a_busy_queue_does_not_condemn_a_true_model():
    study = qs.Experiment(mm1(load=0.8), replications=5, until=4000, warmup=200).run(workers=1)
    random = np.random.default_rng(3)
    verdicts = [qs.validate(study, queue_waits(0.8, 100, random), ("Queue", "time")).verdict for _ in range(60)]
    assert verdicts.count("differs") <= 3
