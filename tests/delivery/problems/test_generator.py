import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import quaysim as qs


def times(problem):
    return np.array([parcel.time for parcel in problem.parcels])


@pytest.mark.parametrize(
    ("arrivals", "expected"), [([10, 20, 30, 80], 1 - 39 / 84), ([80, 5, 30, 55], 1), ([7, 7, 7], 0)]
)
def test_dynamism(arrivals, expected):
    assert qs.dynamism(arrivals, 100) == pytest.approx(expected)
    parcels = [qs.AddParcel(time, (1, 1), (2, 2)) for time in [-1, *arrivals]]
    assert qs.Problem(parcels, window=(0, 100)).dynamism == pytest.approx(expected)


@given(st.lists(st.floats(0, 100), min_size=2))
def test_dynamism_is_a_share(arrivals):
    assert -1e-12 <= qs.dynamism(arrivals, 100) <= 1


def test_urgency():
    parcels = [qs.AddParcel(time, (1, 1), (2, 2), pickup_window=(20, end)) for time, end in [(5, 25), (10, 50)]]
    assert qs.Problem(parcels).urgency == (20 + 40) / 2
    assert (qs.Problem([]).urgency, qs.Problem([]).dynamism) == (None, None)


def test_defaults():
    problem = qs.generate_problem()
    assert (problem.window, problem.roads) == ((0, 240), qs.PlaneArea(5, 5))
    assert problem.events_of(qs.AddVehicle) == [qs.AddVehicle(-1, (2.5, 2.5), speed=50, capacity=1)] * 10
    first = problem.parcels[0]
    assert first.pickup_window == pytest.approx((first.time + 20, first.time + 30))
    assert (first.size, first.pickup_duration, first.delivery_duration) == (0, 5, 5)


def test_a_seed_fixes_the_problem_and_other_terms_keep_its_orders():
    assert qs.generate_problem(3) == qs.generate_problem(3)
    assert qs.generate_problem(3).events != qs.generate_problem(4).events
    usual, urgent = qs.generate_problem(3), qs.generate_problem(3, urgency=qs.uniform(5, 10))
    assert [(one.time, one.at) for one in usual.parcels] == [(one.time, one.at) for one in urgent.parcels]


def test_poisson_counts_have_a_mean_and_a_variance_of_20():
    counts = [len(qs.generate_problem(seed, vehicles=1).parcels) for seed in range(200)]
    assert np.mean(counts) == pytest.approx(20, abs=4 * math.sqrt(20 / 200))
    assert np.var(counts) == pytest.approx(20, rel=0.4)


def test_a_sine_rate_over_part_of_a_period():
    drawn = times(qs.generate_problem(orders=3000, length=90, arrivals=qs.SineRate("1h", 0.8)))

    def area(time):
        return time + 0.8 * 60 / math.tau * (1 - np.cos(math.tau * time / 60))

    assert len(drawn) == pytest.approx(3000, abs=4 * math.sqrt(3000))
    assert stats.kstest(drawn, lambda time: area(time) / area(90)).pvalue > 0.001


@pytest.mark.parametrize(
    ("gap", "expected"),
    [(qs.uniform("6s", "18s"), stats.uniform(0.1, 0.2)), (qs.normal(0.2, 0.02, low=0), stats.norm(0.2, 0.02))],
)
def test_gaps(gap, expected):
    assert stats.kstest(np.diff(times(qs.generate_problem(arrivals=gap))), expected.cdf).pvalue > 0.001


@pytest.mark.parametrize(
    ("locations", "expected"), [(None, stats.uniform(0, 5)), (qs.normal(1, 2), stats.truncnorm(-0.5, 2, 1, 2))]
)
def test_locations(locations, expected):
    parcels = qs.generate_problem(orders=500, locations=locations).parcels
    assert stats.kstest(np.ravel([(*one.at, *one.to) for one in parcels]), expected.cdf).pvalue > 0.001


def test_on_a_graph_places_are_nodes():
    graph = qs.Graph.grid(3, 3)
    problem = qs.generate_problem(orders=200, roads=qs.MapArea.of(graph))
    assert {parcel.at for parcel in problem.parcels} == set(graph.nodes)
    assert problem.events_of(qs.AddDepot)[0].at == (1, 1)


def test_windows_leave_time_to_deliver_and_return():
    clipped = 0
    for parcel in qs.generate_problem(orders=500, speed=30).parcels:
        ride, back = 5 + 2 * math.dist(parcel.at, parcel.to), 5 + 2 * math.dist(parcel.to, (2.5, 2.5))
        closes = min(parcel.time + 30, 240 - back - ride)
        assert parcel.pickup_window[1] == pytest.approx(max(closes, parcel.time))
        if closes >= parcel.time:
            assert closes + ride - 1e-9 <= parcel.delivery_window[1] <= 240 - back + 1e-9
            clipped += closes < parcel.time + 30
    assert clipped


def test_a_generated_day_is_driven_to_its_end():
    sim = qs.Simulator(tick="1min")
    problem = qs.generate_problem(sim.random("Orders"), vehicles=3)
    problem.add_to(sim)
    sim.add_model(qs.Dispatcher())
    result = sim.run()
    assert (result["Parcels"].left, result["Problem"].measures["valid"].value) == (len(problem.parcels), 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"orders": 5, "arrivals": 3}, "Leave out orders="),
        ({"orders": 1e9}, "over 1,000,000 orders"),
        ({"arrivals": 0}, "arrivals must be above zero"),
        ({"locations": qs.uniform(7, 8)}, "hardly ever falls on the roads"),
        ({"roads": qs.MatrixArea([[0]])}, "Give depot="),
        ({"urgency": "soon"}, "urgency: 'soon' is not a duration"),
    ],
)
def test_mistakes(options, message):
    with pytest.raises(qs.ModelError, match=message):
        qs.generate_problem(**options)
