from collections import Counter
from datetime import timedelta

import numpy as np
import pytest
from scipy import stats

import quaysim as qs


def drawn(distribution, count=40_000):
    return np.array(distribution.samples(np.random.default_rng(1), count))


@pytest.mark.parametrize(
    "supplier",
    [
        qs.uniform(0, 1),
        qs.uniform_int(-1000, 1000),
        qs.normal(),
        qs.normal(low=-2, clamp=True),
        qs.normal(3, 2, low=0, keep_mean=True),
        qs.rounded(qs.normal(0, 1000)),
        qs.checked(qs.normal(), lambda value: value > 0),
    ],
    ids=repr,
)
def test_equal_input_gives_equal_output(supplier):
    values = [supplier(seed) for seed in range(-10, 10)]
    assert values == [supplier(seed) for seed in range(-10, 10)]
    assert len(set(values)) > 15


def test_a_constant_ignores_its_input():
    assert [qs.constant("reefer")(seed) for seed in (0, 7)] == ["reefer", "reefer"]


def test_uniform_integers_include_both_ends():
    counts = Counter(drawn(qs.uniform_int(-1, 2)).tolist())
    assert counts == pytest.approx(dict.fromkeys([-1, 0, 1, 2], 10_000), rel=0.04)
    assert (qs.uniform_int(5, 5)(0), type(qs.uniform_int(5, 5)(0))) == (5, int)


def test_checked_draws_again_until_a_value_passes():
    values = drawn(qs.checked(qs.uniform(0, 1), lambda value: value > 0.8), 2000)
    assert (values.min() > 0.8, values.mean()) == (True, pytest.approx(0.9, abs=0.005))


def test_checked_gives_up_after_its_tries():
    seen = []
    with pytest.raises(qs.RunError, match="7 tries"):
        qs.checked(qs.normal(), seen.append, tries=7)(0)
    assert len(seen) == 7


def test_in_turn_yields_its_items_and_then_fails():
    supplier = qs.in_turn(iter([3, None, 1]))
    assert [supplier(0) for _ in range(3)] == [3, None, 1]
    with pytest.raises(qs.RunError, match="run out after 3"):
        supplier(0)


def test_normal_is_standard_by_default():
    assert stats.kstest(drawn(qs.normal()), "norm").pvalue > 0.01


def test_clamping_piles_the_tails_on_the_bounds():
    clamped = qs.normal(low=-1, high=0.5, clamp=True)
    values = drawn(clamped)
    assert (values == -1).mean() == pytest.approx(stats.norm.cdf(-1), abs=0.01)
    assert (values == 0.5).mean() == pytest.approx(stats.norm.sf(0.5), abs=0.01)
    singles = [clamped(seed) for seed in range(50)]
    assert (min(singles), max(singles)) == (-1, 0.5)


@pytest.mark.parametrize("clamp", [False, True])
@pytest.mark.parametrize(("mean", "std", "low"), [(3, 4, 0), (-1, 1, -2), (50, 1, 0), (2, 0, 1)])
def test_keep_mean_hits_the_target(mean, std, low, clamp):
    values = drawn(qs.normal(mean, std, low=low, clamp=clamp, keep_mean=True))
    assert values.min() >= low
    assert values.mean() == pytest.approx(mean, abs=4 * std / 200)


def test_keep_mean_works_with_times():
    times = qs.normal("3 min", "4 min", low=0, keep_mean=True).samples(np.random.default_rng(1), 20_000)
    assert sum(times, timedelta()).total_seconds() / len(times) == pytest.approx(180, rel=0.02)


def test_integer_forms_round_to_the_nearest():
    assert drawn(qs.rounded(qs.in_turn([1.4, 1.6, -1.6])), 3).tolist() == [1, 2, -2]
    zeros = (drawn(qs.rounded(qs.normal()), 10_000) == 0).mean()
    assert zeros == pytest.approx(stats.norm.cdf(0.5) - stats.norm.cdf(-0.5), abs=0.02)


@pytest.mark.parametrize(
    ("time", "mean"),
    [
        (lambda: qs.constant("2 min"), 120),
        (lambda: qs.uniform_int(4, 4), 4),
        (lambda: qs.in_turn([1, 2, "1 min"]), 21),
        (lambda: qs.rounded(qs.in_turn([1.2, 2.2, 2.9])), 2),
        (lambda: qs.checked(qs.uniform_int(1, 5), lambda value: value == 3), 3),
        (lambda: qs.normal(0, 0.1, low=2, clamp=True), 2),
    ],
)
def test_suppliers_serve_as_times(time, mean):
    sim = qs.Simulator()
    sim.add_model(qs.Network()).arrivals("In", times=[0, 1, 2]).then_delay("Wait", time()).then_sink("Out")
    assert sim.run()["Wait"].time.mean == pytest.approx(mean)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: qs.uniform_int(3, 2), "rising order"),
        (lambda: qs.uniform_int(0, 2.5), "high must be a whole number"),
        (lambda: qs.normal(low=1, high=0, clamp=True), "low cannot be above high"),
        (lambda: qs.normal(keep_mean=True), "needs low, and no high"),
        (lambda: qs.normal(1, 1, 0, 5, keep_mean=True), "needs low, and no high"),
        (lambda: qs.normal(0, 1, low=0, keep_mean=True), "must be above low"),
        (lambda: qs.normal(1, 100, low=0, keep_mean=True), "qs.gamma"),
        (lambda: qs.checked(3, bool), "not a distribution"),
        (lambda: qs.checked(qs.normal(), 3), "must be a function"),
        (lambda: qs.rounded(qs.exponential("1 min"))(0), "plain numbers"),
        (lambda: qs.in_turn(3), "iterable"),
    ],
)
def test_mistakes_say_what_is_wrong(mistake, message):
    with pytest.raises(qs.ModelError, match=message):
        mistake()
