import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from quaysim.kernel.engine.calendar import Calendar
from quaysim.kernel.time.timescale import Timescale
from quaysim.stats.engine.meters import Histogram, LevelMeter
from quaysim.stats.readings import read_level, read_times

SHARES = [0, 0.013, 0.25, 0.5, 0.901, 0.9873, 1]
MICROS = st.integers(0, 300) | st.integers(0, 10**10) | st.integers(0, 2**59)
LEVELS = st.integers(0, 4) | st.integers(1000, 1050) | st.integers(0, 10**9)


def tally_of(values):
    tally = Histogram()
    for value in values:
        tally.add(value, 1)
    return tally


def assert_describes(estimate, values, weights):
    assert (estimate.min, estimate.max) == pytest.approx((values.min(), values.max()), rel=1e-15)
    assert estimate.mean == pytest.approx(np.average(values, weights=weights), rel=1e-12)
    exact = np.quantile(values, SHARES, weights=weights, method="inverted_cdf")
    assert [estimate.quantile(share) for share in SHARES] == pytest.approx(exact, rel=0.01)


@given(st.lists(MICROS, min_size=2, max_size=60), st.sampled_from([1, 60_000_000]))
def test_a_tally_agrees_with_numpy(micros, unit):
    tally, values = tally_of(micros), np.array(micros) / unit
    estimate = read_times(tally, unit)
    assert tally.count == len(micros)
    assert_describes(estimate, values, np.ones(len(micros), int))
    assert estimate.std == pytest.approx(values.std(ddof=1), abs=1e-6 * values.max())


@given(st.lists(st.tuples(LEVELS, st.integers(0, 3) | st.integers(0, 10**9)), max_size=40), LEVELS, st.integers(1, 7))
def test_a_level_agrees_with_numpy_however_often_it_is_read(stays, last, per):
    stays, meter, now = [*stays, (last, 1)], LevelMeter(Calendar(Timescale("s"))), 0
    for level, time in stays:
        meter.change(now, level - meter.value)
        if time % 2:
            read_level(meter, now + time // 2)
        now += time
    levels, times = np.array([stay for stay in stays if stay[1]]).T
    estimate, values = read_level(meter, now, per), levels / per
    assert_describes(estimate, values, times)
    variance = np.average((values - np.average(values, weights=times)) ** 2, weights=times)
    assert estimate.std == pytest.approx(variance**0.5, abs=1e-6 * values.max())


def test_quantiles_are_within_a_hundredth_at_the_edges_of_every_doubling():
    for value in (2**power + step for power in range(1, 58) for step in (-1, 0, 1)):
        assert read_times(tally_of([0, value, 2**59]), 1).quantile(0.5) == pytest.approx(value, rel=0.01)


def test_a_constant_has_no_spread():
    estimate = read_times(tally_of([123_456_789_012] * 1000), 10**6)
    assert (estimate.mean, estimate.std, estimate.quantile(0.5)) == (123_456.789012, 0, 123_456.789012)


def test_values_that_were_not_recorded_can_be_counted_as_zeros():
    estimate = read_times(tally_of([8]), 1, among=tally_of([1, 2, 3, 9]))
    assert (estimate.mean, estimate.std, estimate.quantile(0.75), estimate.quantile(0.76)) == (2, 4, 0, 8)


def test_what_cannot_be_known_is_missing():
    assert set(read_times(Histogram(), 1).to_dict().values()) == {None, ""}
    assert set(read_level(LevelMeter(Calendar(Timescale("s"))), 0).to_dict().values()) == {None, ""}
    assert read_times(tally_of([5]), 1).std is None
