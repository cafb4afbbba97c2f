import math
from datetime import timedelta

import pytest

import quaysim as qs


def test_a_window_includes_its_beginning_but_not_its_end():
    assert [time in qs.TimeWindow(300, 700) for time in (299, 300, 699.9, 700)] == [False, True, True, False]
    assert 5 not in qs.TimeWindow(5, 5)


def test_always_runs_from_zero_without_end():
    assert qs.TimeWindow() == qs.TimeWindow.ALWAYS
    assert [time in qs.TimeWindow.ALWAYS for time in (-1, 0, 1e15, "9000d")] == [False, True, True, True]


def test_durations_serve_as_bounds():
    window = qs.TimeWindow("5min", timedelta(hours=1))
    assert [time in window for time in (0, "299s", "300s", "60min")] == [False, False, True, False]
    assert "1s" in qs.TimeWindow(0, "2s")
    with pytest.raises(qs.ModelError, match="cannot be compared"):
        window.__contains__(400)


@pytest.mark.parametrize("bounds", [(-1, 5), (5, 4), ("2h", "1h"), ("1h", 0), (math.nan, 1), (math.inf,), (0, "late")])
def test_bad_bounds(bounds):
    with pytest.raises(qs.ModelError, match=r"time window|TimeWindow"):
        qs.TimeWindow(*bounds)
