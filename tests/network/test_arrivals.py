import itertools
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

import quaysim as qs
from network.building import Yard, counts

SHIPS = [
    {"ship": "c", "eta": datetime(2021, 3, 1, 8)},
    {"ship": "a", "eta": datetime(2021, 3, 1, 6)},
    {"ship": "d", "eta": datetime(2021, 3, 1, 8)},
    {"ship": "b", "eta": datetime(2021, 3, 1, 6, 30)},
]
TABLES = [list, iter, pl.DataFrame, pl.LazyFrame, pd.DataFrame]


@pytest.mark.parametrize("gap", [2, 2.0, "2 min", "120s", timedelta(minutes=2), lambda: 2, qs.empirical(["2 min"])])
def test_the_first_item_comes_after_one_gap_and_serial_numbers_start_at_zero(yard, gap):
    assert yard.outcome(yard.network.arrivals("In", every=gap, limit=3)) == [(0, 2), (1, 4), (2, 6)]


def test_a_function_gives_each_gap(yard):
    gaps = iter([1, "30s", timedelta(0), qs.uniform(3, 3)])
    done = yard.outcome(yard.network.arrivals("In", every=gaps.__next__, limit=4))
    assert done == [(0, 1), (1, 1.5), (2, 1.5), (3, 4.5)]


@pytest.mark.parametrize("listed", [list, tuple, np.array, pl.Series, pd.Series])
def test_listed_times_are_sorted(yard, listed):
    assert yard.outcome(yard.network.arrivals("In", times=listed([5, 0, 2]))) == [(0, 0), (1, 2), (2, 5)]


def test_listed_times_may_be_durations_of_any_form(yard):
    done = yard.outcome(yard.network.arrivals("In", times=["1h", 2.5, timedelta(seconds=30)]))
    assert done == [(0, 0.5), (1, 2.5), (2, 60)]


def test_listed_dates_count_from_the_earliest(yard):
    done = yard.outcome(yard.network.arrivals("In", times=["2021-03-01 07:00", datetime(2021, 3, 1, 6)]))
    assert done == [(0, 0), (1, 60)]


@pytest.mark.parametrize("timing", [{"rate": 0.5}, {"rate": 30, "per": "h"}, {"rate": 5, "per": "10 min"}])
def test_a_rate_makes_a_poisson_process(yard, timing):
    times = [time for _, time in yard.outcome(yard.network.arrivals("In", limit=2000, **timing))]
    assert stats.kstest(np.diff([0, *times]), stats.expon(scale=2).cdf).pvalue > 1e-3


@pytest.mark.parametrize("timing", [{"rate": 0}, {"times": []}, {"every": 1, "limit": 0}, {"source": []}])
def test_arrivals_may_bring_nothing(yard, timing):
    yard.network.arrivals("In", **timing).then_sink("Out")
    result = yard.run()
    assert (result["Out"].entered, result["Out"].time.mean, result.duration) == (0, None, 0)


@pytest.mark.parametrize(("item", "expected"), [("box", "box"), (0, 0), (lambda: [1], [1]), (qs.choice({"x": 1}), "x")])
def test_an_item_is_a_value_a_function_or_a_distribution(yard, item, expected):
    assert yard.outcome(yard.network.arrivals("In", times=[1, 2], item=item)) == [(expected, 1), (expected, 2)]


def test_a_source_is_read_only_as_it_is_needed(yard):
    read = itertools.count(1)
    done = yard.outcome(yard.network.arrivals("In", source=((n, -n) for n in read)), until=3)
    assert done == [(-1, 1), (-2, 2), (-3, 3)]
    assert next(read) <= 5


def test_a_limit_ends_an_endless_source(yard):
    assert yard.outcome(yard.network.arrivals("In", times=itertools.count(), limit=2)) == [(0, 0), (1, 1)]


@pytest.mark.parametrize("table", TABLES)
def test_a_log_is_replayed_in_order_of_time_and_ties_keep_their_order(yard, table):
    done = yard.outcome(yard.network.arrivals("In", log=table(SHIPS), time="eta"))
    assert [(row["ship"], time) for row, time in done] == [("a", 0), ("b", 30), ("c", 120), ("d", 120)]
    assert yard.sim.date == datetime(2021, 3, 1, 8)


@pytest.mark.parametrize("table", TABLES)
def test_a_log_may_hold_plain_times_and_a_function_makes_items_of_its_rows(yard, table):
    log = table([{"t": 4.5, "size": 40}, {"t": 1.0, "size": 20}])
    done = yard.outcome(yard.network.arrivals("In", log=log, time="t", item=lambda row: row["size"]))
    assert done == [(20, 1), (40, 4.5)]


@pytest.mark.parametrize("table", TABLES)
def test_the_difference_of_two_dates_in_a_row_serves_as_a_time(yard, table):
    log = table([{"eta": datetime(2021, 3, 1, 6), "etd": datetime(2021, 3, 1, 8)}])
    flow = yard.network.arrivals("In", log=log, time="eta").then_delay("Stay", lambda row: row["etd"] - row["eta"])
    assert [time for _, time in yard.outcome(flow)] == [120]


def test_a_given_start_comes_before_the_first_row():
    yard = Yard(start="2021-03-01")
    done = yard.outcome(yard.network.arrivals("In", log=SHIPS, time="eta", limit=2))
    assert [time for _, time in done] == [360, 390]


def test_time_zero_is_the_earliest_row_of_all_logs(yard):
    late = yard.finish(yard.network.arrivals("Late", log=SHIPS[:1], time="eta"), "Late out")
    early = yard.outcome(yard.network.arrivals("Early", log=SHIPS[1:2], time="eta"))
    assert (early[0][1], late[0][1]) == (0, 120)


def test_dates_with_different_offsets_are_ordered_by_the_instant_that_they_name(yard):
    east = timezone(timedelta(hours=2))
    log = [{"t": datetime(2021, 3, 1, 6, tzinfo=UTC)}, {"t": datetime(2021, 3, 1, 7, tzinfo=east)}]
    assert yard.outcome(yard.network.arrivals("In", log=log, time="t")) == [(log[1], 0), (log[0], 60)]


def test_items_that_meet_a_closed_channel_can_be_counted_as_lost(yard):
    arrivals = yard.network.arrivals("In", times=[0, 1, 2, 3, 4], when_blocked="lose")
    lost = yard.record(arrivals.node.on_lose)
    assert yard.outcome(arrivals.then_service("Gate", 3)) == [(0, 3), (3, 6)]
    assert lost == [(1, 1), (2, 2), (4, 4)]
    assert counts(yard.sim.result()["In"]) == (5, 2, 3, 0)
