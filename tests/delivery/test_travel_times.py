"""The solvers' shortcuts to travel times give what the roads themselves give."""

import math
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import quaysim as qs
from quaysim.delivery.engine.travel import TravelTimes, whole_micros
from quaysim.delivery.solvers.legs import Legs


@given(st.integers(0, 10**12), st.floats(0, 0.002) | st.floats(0, 1))
def test_a_time_is_rounded_up_unless_it_is_over_by_a_rounding_error(whole, part):
    assert whole_micros(whole + part) == math.ceil(round(whole + part, 3))


@pytest.mark.parametrize("count", [20, 600])
@pytest.mark.parametrize("make", [lambda: qs.PlaneRoads(max_speed=30), lambda: qs.GraphRoads(qs.Graph.grid(6, 6))])
def test_numbered_places_have_the_times_and_lengths_of_their_routes(make, count):
    sim = qs.Simulator()
    roads = sim.add_model(make())
    sim.build()
    places, legs = [roads.random_position(sim.random("places")) for _ in range(count)], Legs(roads.snapshot())
    times = TravelTimes(count, legs.ruler(places, 47))
    micros, lengths = legs.tables(places[:20], 47)
    for start, end in product(range(20), repeat=2):
        way = roads.route(places[start], places[end], 47)
        assert times.between(start, end) == micros[start, end] == math.ceil(round(way.time * 1e6, 3))
        assert lengths[start, end] == way.length
