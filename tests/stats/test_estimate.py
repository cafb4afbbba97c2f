import math
import statistics

import pytest

import quaysim as qs


def test_an_estimate_of_ones_own_values_is_exact():
    values = [4, -1.5, 9, 4, 0]
    estimate = qs.Estimate.of(iter(values))
    assert (estimate.mean, estimate.std) == pytest.approx((statistics.mean(values), statistics.stdev(values)))
    assert (estimate.min, estimate.quantile(0.5), estimate.max) == (-1.5, 4, 9)


def test_each_percentile_of_a_hundred_items_is_that_item():
    estimate = qs.Estimate.of(range(1, 101))
    assert [estimate.quantile(percent / 100) for percent in range(1, 101)] == list(range(1, 101))
    assert [estimate.to_dict()[name] for name in ("p50", "p90", "p95", "p99")] == [50, 90, 95, 99]


def test_an_estimate_of_nothing_is_missing():
    assert (qs.Estimate.of([]).mean, qs.Estimate.of([]).quantile(0.5), qs.Estimate.of([3]).std) == (None, None, None)


@pytest.mark.parametrize("share", [95, -0.1, math.nan, "0.5"])
def test_a_quantile_is_asked_for_by_a_share(share):
    with pytest.raises(qs.ModelError, match="between 0 and 1"):
        qs.Estimate.of([1]).quantile(share)
