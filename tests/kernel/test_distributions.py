import math
import pickle
from collections import Counter
from datetime import timedelta

import numpy as np
import pytest
from scipy import stats

import quaysim as qs

LOG_VARIANCE = math.log(1 + (2 / 6) ** 2)

# Each makes a distribution from a function that writes a size.
FAMILIES = {
    "exponential": (lambda t: qs.exponential(mean=t(6)), stats.expon(scale=6)),
    "erlang": (lambda t: qs.erlang(mean=t(6), k=3), stats.erlang(3, scale=2)),
    "gamma": (lambda t: qs.gamma(mean=t(6), std=t(3)), stats.gamma(4, scale=1.5)),
    "lognormal": (
        lambda t: qs.lognormal(mean=t(6), std=t(2)),
        stats.lognorm(math.sqrt(LOG_VARIANCE), scale=6 * math.exp(-LOG_VARIANCE / 2)),
    ),
    "normal": (lambda t: qs.normal(mean=t(20), std=t(2)), stats.norm(20, 2)),
    "bounded normal": (lambda t: qs.normal(t(6), t(2), low=t(5), high=t(10)), stats.truncnorm(-0.5, 2, 6, 2)),
    "uniform": (lambda t: qs.uniform(t(2), t(5)), stats.uniform(2, 3)),
    "triangular": (lambda t: qs.triangular(t(1), t(2), t(5)), stats.triang(0.25, 1, 4)),
    "weibull": (lambda t: qs.weibull(1.5, t(4)), stats.weibull_min(1.5, scale=4)),
}


def assert_follows(values, reference):
    assert stats.kstest(values, reference.cdf).pvalue > 1e-3


def times_in_a_delay(time, count=2000):
    sim, ends = qs.Simulator(time_unit="min"), []
    sink = sim.add_model(qs.Network()).stock("Stock", count).then_delay("Road", time).then_sink("Out")
    sink.on_enter(lambda _: ends.append(sim.now))
    sim.run()
    return ends


@pytest.mark.parametrize("family", FAMILIES)
def test_samples_follow_the_distribution(family):
    make, reference = FAMILIES[family]
    distribution, rng = make(float), np.random.default_rng(1)
    assert_follows([distribution.sample(rng) for _ in range(2000)], reference)
    assert_follows(distribution.samples(rng, 20_000), reference)


@pytest.mark.parametrize("family", FAMILIES)
def test_parameters_with_units_give_timedeltas(family):
    make, reference = FAMILIES[family]
    values = make("{} min".format).samples(np.random.default_rng(1), 2000)
    assert_follows([value / timedelta(minutes=1) for value in values], reference)


@pytest.mark.parametrize("size", [int, lambda n: f"{60 * n}s", lambda n: timedelta(minutes=n) if n % 2 else n])
@pytest.mark.parametrize("family", FAMILIES)
def test_a_node_draws_its_times_from_the_distribution(family, size):
    make, reference = FAMILIES[family]
    assert_follows(times_in_a_delay(make(size)), reference)


@pytest.mark.parametrize("family", FAMILIES)
def test_a_function_of_the_item_may_give_a_distribution(family):
    make, reference = FAMILIES[family]
    assert_follows(times_in_a_delay(lambda _: make("{} min".format), 500), reference)


def test_a_frozen_scipy_distribution_serves_as_a_time_and_follows_the_seed():
    frozen = stats.beta(2, 5, scale=10)
    assert_follows(times_in_a_delay(frozen), frozen)
    assert_follows(times_in_a_delay(lambda _: frozen, 300), frozen)
    assert times_in_a_delay(frozen, 10) == times_in_a_delay(frozen, 10)


@pytest.mark.parametrize("family", [qs.gamma, qs.lognormal, qs.normal])
def test_mean_and_std_are_those_of_the_values(family):
    values = family(mean=6, std=2).samples(np.random.default_rng(1), 100_000)
    assert (np.mean(values), np.std(values)) == pytest.approx((6, 2), rel=0.015)


def test_a_normal_is_standard_by_default():
    assert_follows(qs.normal().samples(np.random.default_rng(1), 5000), stats.norm)


@pytest.mark.parametrize("distribution", [qs.choice({1: 2, "9 min": 0, "2 min": 6}), qs.empirical([1, *["2 min"] * 3])])
def test_listed_values_come_in_proportion(distribution):
    for counted, common in [
        (Counter(distribution.samples(np.random.default_rng(1), 2000)), "2 min"),
        (Counter(times_in_a_delay(distribution)), 2),
    ]:
        assert counted.keys() == {1, common}
        assert stats.binomtest(counted[common], 2000, 0.75).pvalue > 1e-3


@pytest.mark.parametrize(
    "distribution", [qs.gamma(3, 0), qs.lognormal(3, 0), qs.normal(3, 0), qs.uniform(3, 3), qs.triangular(3, 3, 3)]
)
def test_a_distribution_without_spread_is_a_constant(distribution):
    assert distribution(1) == pytest.approx(3)
    assert times_in_a_delay(distribution, 2) == [3, 3]


def test_called_with_a_seed_a_distribution_gives_equal_values_for_equal_seeds():
    supplier = qs.uniform(2, 5)
    values = [supplier(seed) for seed in range(-500, 500)]
    assert values == [qs.uniform(2, 5)(seed) for seed in range(-500, 500)]
    assert_follows(values, stats.uniform(2, 3))


@pytest.mark.parametrize("family", FAMILIES)
def test_a_distribution_can_be_sent_to_another_process(family):
    distribution = FAMILIES[family][0](float)
    assert pickle.loads(pickle.dumps(distribution))(7) == distribution(7)


@pytest.mark.parametrize(
    ("family", "parameters", "message"),
    [
        (qs.exponential, [-1], "mean cannot be negative"),
        (qs.exponential, [math.nan], "mean must be a finite number"),
        (qs.exponential, ["6 moons"], "not a time unit"),
        (qs.erlang, [1, 0], "k must be a whole number"),
        (qs.gamma, [0, 1], "above zero"),
        (qs.lognormal, [1, -1], "std cannot be negative"),
        (qs.normal, [0, 1, 50, 60], "Widen"),
        (qs.uniform, ["1h", "5 min"], "rising order"),
        (qs.triangular, [1, 5, 3], "rising order"),
        (qs.weibull, [0, 1], "shape"),
        (qs.empirical, [[]], "at least one value"),
        (qs.choice, [{"a": 0}], "not all zero"),
        (qs.choice, [["a", "b"]], "a weight for each value"),
    ],
)
def test_bad_parameters_are_refused_at_once(family, parameters, message):
    with pytest.raises(qs.ModelError, match=f"{family.__name__}.*{message}"):
        family(*parameters)
