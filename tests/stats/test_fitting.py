"""Fitting distributions to samples whose source is known."""

from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import quaysim as qs
from quaysim.kernel.errors import ModelError


@pytest.fixture
def rng():
    return np.random.default_rng(3)


def draws(distribution):
    return distribution.samples(np.random.default_rng(0), 20_000)


@pytest.mark.parametrize(
    ("name", "law"),
    [
        ("exponential", stats.expon(scale=5)),
        ("gamma", stats.gamma(3, scale=2)),
        ("lognormal", stats.lognorm(0.8, scale=4)),
        ("weibull", stats.weibull_min(2, scale=7)),
        ("normal", stats.norm(-1, 3)),
        ("uniform", stats.uniform(2, 5)),
        ("triangular", stats.triang(0.2, 1, 5)),
    ],
)
def test_the_source_is_found_and_its_code_makes_it_again(rng, name, law):
    fits = qs.fit(law.rvs(4000, random_state=rng))
    assert (fits[0].name, fits[0].fits, fits.best) == (name, True, fits[name].distribution)
    for distribution in (fits.best, eval(fits[0].code)):
        assert stats.kstest(draws(distribution), law.cdf).statistic < 0.025


def test_the_parameters_and_distance_are_those_of_scipy(rng):
    values = rng.gamma(2, 3, 300)
    law = stats.gamma(*stats.gamma.fit(values, floc=0))
    fit = qs.fit(values)["gamma"]
    assert fit.distance == pytest.approx(stats.kstest(values, law.cdf).statistic, abs=1e-4)
    assert fit.bic == pytest.approx(2 * np.log(300) - 2 * law.logpdf(values).sum(), abs=1e-3)


def test_coarse_rounding_and_its_zeros_do_not_hide_the_source(rng):
    fits = qs.fit(rng.exponential(1.5, 50_000).round())
    assert (fits[0].name, fits[0].fits) == ("exponential", True)
    assert np.mean(draws(fits.best)) == pytest.approx(1.5, rel=0.03)
    assert "rounded to 1\n" in str(fits)


def test_a_huge_sample_does_not_reject_a_harmless_difference(rng):
    assert qs.fit(rng.gamma(1.03, 1, 200_000))["exponential"].fits


def test_the_test_allows_for_fitted_parameters(rng):
    values = stats.gamma(5).ppf((np.arange(500) + 0.5) / 500) + 20
    fit = qs.fit(values)["normal"]
    assert stats.kstwo(500).sf(fit.distance) > 0.01
    assert not fit.fits


@pytest.mark.parametrize(
    "make",
    [
        lambda rng: np.append(rng.normal(10, 1, 300), rng.normal(20, 1, 300)),
        lambda rng: rng.exponential(1, 600) * (rng.random(600) > 0.3),
        lambda rng: np.append(rng.lognormal(0, 0.5, 2000), [300, 400, 500]),
        lambda rng: rng.choice([10, 20], 100),
        lambda rng: np.full(20, 7),
    ],
    ids=["two humps", "many zeros", "a few huge values", "two values", "constant"],
)
def test_where_none_fits_the_values_themselves_are_best(rng, make):
    values = make(rng)
    fits = qs.fit(values)
    assert set(draws(fits.best)) <= set(values)
    assert "qs.empirical" in str(fits)


@pytest.mark.parametrize("unit", ["s", "h"])
def test_durations_give_times_that_serve_in_any_unit(rng, unit):
    stays = pl.Series([timedelta(minutes=round(minutes)) for minutes in rng.gamma(4, 90, 1000)])
    fits = qs.fit(stays)
    sim = qs.Simulator(time_unit=unit)
    sim.add_model(qs.Network()).arrivals("In", every=1, limit=5000).then_delay("Stay", fits.best).then_sink("Out")
    assert sim.run()["Stay"].time.mean == pytest.approx({"s": 21_600, "h": 6}[unit], rel=0.05)
    assert "rounded to 1 min" in str(fits)


@settings(max_examples=15)
@given(st.lists(st.floats(0, 1e9) | st.integers(0, 5), min_size=10, max_size=25))
def test_values_of_at_least_zero_never_give_a_negative_one(values):
    assert all(min(fit.distribution.samples(np.random.default_rng(0), 200)) >= 0 for fit in qs.fit(values))


@pytest.mark.parametrize(
    ("last", "message"),
    [
        (None, "value 11: it is missing"),
        (float("nan"), "value 11: it is missing"),
        (float("inf"), "value 11: inf is too large"),
        ("soon", "value 11: 'soon' is not a duration"),
        (timedelta(hours=-1), "value 11 is a negative duration"),
        ("5 min", "value 1 is a bare number"),
    ],
)
def test_a_bad_value_is_named(last, message):
    with pytest.raises(ModelError, match=message):
        qs.fit([*range(10), last])


def test_a_handful_of_values_is_refused():
    with pytest.raises(ModelError, match="at least 10 values"):
        qs.fit([1, 2, 3])
