"""Operations whose answers are known exactly. Times are in minutes."""

import numpy as np
import pytest

import quaysim as qs
from network.building import Yard
from network.long_runs import assert_agrees, long_run, runs


@long_run
def test_impatient_items_follow_erlang_a():
    deaths = [min(n, 5) / 5 + max(n - 5, 0) / 10 for n in range(1, 200)]
    weights = np.cumprod([1, *(1 / rate for rate in deaths)])
    waiting = weights @ np.maximum(np.arange(200) - 5, 0) / weights.sum()
    assert waiting == pytest.approx(1.4613, abs=1e-4)

    def build(network):
        line = network.arrivals("In", rate=1).then_queue("Line", patience=qs.exponential(mean=10))
        line.then_service("Desk", qs.exponential(mean=5), 5).then_sink("Out")

    lines = [result["Line"] for result in runs(build, 200_000)]
    assert_agrees([line.occupancy.mean for line in lines], waiting)
    assert_agrees([line.lost / line.entered for line in lines], waiting / 10)


@long_run
def test_sized_claims_are_lost_as_kaufman_and_roberts_say():
    classes, weights = {1: 2, 4: 1}, [1.0]
    for used in range(1, 11):
        weights.append(sum(load * size * weights[used - size] for size, load in classes.items() if size <= used) / used)
    lost = {size: sum(weights[-size:]) / sum(weights) for size in classes}
    assert lost == pytest.approx({1: 0.06316, 4: 0.28351}, abs=1e-5)

    def build(network):
        pool = qs.Pool("Pool", 10)
        for size, load in classes.items():
            flow = network.arrivals(f"In {size}", rate=load, when_blocked="lose")
            flow.then_delay(f"Stay {size}", qs.exponential(mean=1), needs={pool: size}).then_sink(f"Out {size}")

    results = runs(build, 100_000)
    for size in classes:
        assert_agrees([result[f"In {size}"].lost / result[f"In {size}"].entered for result in results], lost[size])
    carried = sum(size * load * (1 - lost[size]) for size, load in classes.items())
    assert_agrees([result["Pool"].utilization.mean for result in results], carried / 10)


@long_run
def test_preemption_gives_each_class_its_time():
    def build(network):
        line = network.arrivals("In", rate=0.8, item=qs.choice({0: 1, 1: 1})).then_queue("Line")
        line.then_service("Desk", qs.exponential(mean=1), priority=int, preempt=True).then_sink("Out").split_by(int)

    results = runs(build, 300_000)
    assert_agrees([result["Out [0]"].time.mean for result in results], 1 / (1 - 0.4))
    assert_agrees([result["Out [1]"].time.mean for result in results], 1 / ((1 - 0.4) * (1 - 0.8)))


@long_run
@pytest.mark.parametrize("by", ["busy", "clock"])
def test_a_server_that_fails_works_for_its_share_of_the_time(by):
    def build(network):
        breakdowns = qs.Breakdowns(every=qs.exponential(mean=90), repair=qs.exponential(mean=10), by=by)
        jobs = network.stock("Jobs", 10**9, "tokens")
        jobs.then_service("Crane", qs.exponential(mean=2), breakdowns=breakdowns).then_sink("Out")

    results = runs(build, 1_000_000)
    assert_agrees([result["Out"].entered / 1_000_000 for result in results], 0.45)
    assert_agrees([result["Crane"].measures["downtime"].value / 1_000_000 for result in results], 0.1)


@long_run
def test_intervals_under_a_daily_peak_cover_the_mean_without_counting_the_peak_as_noise():
    """With unlimited servers, the mean number inside is the mean rate times the stay, whatever the peaks."""
    levels = []
    for seed in range(200):
        yard = Yard(seed=seed)
        flow = yard.network.arrivals("In", rate=qs.steps({0: 0.1, "8h": 1, "16h": 0.1}, repeat="1d"))
        flow.then_delay("Stay", 5).then_sink("Out")
        levels.append(yard.run("14d")["Stay"].occupancy)
    given = [level for level in levels if level.low is not None]
    assert len(given) > 180
    assert 0.91 < np.mean([level.low <= 2 <= level.high for level in given]) < 0.995
    # The number of arrivals is Poisson, which fixes how wide a t interval is. Ours add a little for unseen peaks.
    width = 2 * 2.16 * 2 / np.sqrt(0.4 * 14 * 1440)
    assert 0.9 * width < np.mean([level.high - level.low for level in given]) < 1.3 * width


def test_a_run_of_few_periods_has_no_interval_and_says_why():
    yard = Yard()
    flow = yard.network.arrivals("In", rate=0.05).then_queue("Line")
    flow.then_service("Desk", qs.exponential(mean=5), qs.weekly({"Mon-Sat": 1}, otherwise=0)).then_sink("Out")
    result = yard.run("30d")
    assert result["Out"].time.low is None
    assert any("fewer than 8 periods" in warning for warning in result.warnings)
