import json
import pickle
from dataclasses import dataclass

import pytest
from hypothesis import given
from hypothesis import strategies as st

import quaysim as qs


@dataclass(frozen=True)
class Storm(qs.TimedEvent):
    force: int
    quays: tuple = ()


times = st.integers(-5, 1000) | st.floats(-5, 1000)
amounts = st.floats(0, 100)
points = st.tuples(st.floats(0, 5), st.floats(0, 5))
spans = st.tuples(amounts, st.none() | st.floats(100, 200))
events = st.one_of(
    st.builds(qs.AddDepot, times, points),
    st.builds(qs.AddVehicle, times, points, st.floats(1, 99), amounts, st.none() | spans, st.booleans()),
    st.builds(qs.AddParcel, times, points, points, amounts, spans, spans, amounts, amounts, st.just((3, 4))),
    st.builds(qs.TimeOut, times),
    st.builds(Storm, times, st.integers(), st.tuples(st.text())),
)
conditions = st.recursive(
    st.builds(qs.TimeLimit, amounts) | st.sampled_from([qs.TimedOut(), qs.AllDelivered(), qs.AnyTardiness()]),
    lambda parts: st.one_of(
        st.builds(lambda a, b: a & b, parts, parts),
        st.builds(lambda a, b: a | b, parts, parts),
        parts.map(lambda a: ~a),
    ),
    max_leaves=4,
)
problems = st.builds(
    qs.Problem,
    st.lists(events, max_size=6),
    stop=conditions,
    time_unit=st.sampled_from(["ms", "minutes"]),
    instance_id=st.text(),
    hard_windows=st.booleans(),
    tick=st.none() | st.floats(1, 9),
)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3) | st.just(10**400),
    lambda values: st.lists(values, max_size=3) | st.dictionaries(st.sampled_from(["type", "x"]), values),
    max_leaves=4,
)


def on_a_map():
    roads = qs.MapArea.of(qs.Graph.grid(2, 1, speed_limit=30))
    events = [qs.AddParcel(0, (0, 0), (1, 0)), qs.AddVehicle(-1, (0, 0)), qs.MultiplyLimit(5, (0, 0), (1, 0), 0.5)]
    return qs.Problem(events, roads, stop=~qs.TimeLimit(3) | qs.TimedOut())


def on_a_matrix():
    return qs.Problem([qs.AddDepot(-1, 0)], qs.MatrixArea([[0, 2.5], [3, 0]]))


@given(problems)
def test_json_round_trip(problem):
    copy = qs.Problem.from_json(problem.to_json(), types=[Storm])
    assert copy == problem
    assert hash(copy) == hash(problem)


@pytest.mark.parametrize("make", [on_a_map, on_a_matrix])
def test_graphs_survive_json_and_worker_processes(make):
    assert qs.Problem.from_json(make().to_json()) == make() == pickle.loads(pickle.dumps(make()))


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from slots(value[key])


@given(st.data(), st.sampled_from([on_a_map, on_a_matrix, lambda: qs.generate_problem(1, orders=1, vehicles=1)]))
def test_any_value_anywhere_gives_a_problem_or_an_input_error(data, make):
    document = json.loads(make().to_json())
    places = list(slots(document))
    parent, key = places[data.draw(st.integers(0, len(places) - 1))]
    parent[key] = data.draw(json_values)
    try:
        problem = qs.Problem.from_json(json.dumps(document))
    except qs.InputError:
        return
    assert qs.Problem.from_json(problem.to_json()) == problem


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"version": 1,\n"type" "Problem"}', "Line 2, column 8"),
        ('{"version": 2}', '"version": 1, not 2'),
        ('{"version": 1, "type": "Problem"}', "needs 'events'"),
        ('{"version": 1, "type": "Problem", "events": [], "windw": 1}', "Did you mean 'window'"),
        ('{"version": 1, "type": "Problem", "events": [{"type": "os.system"}]}', r"events\[0\] has the unknown type"),
        ('{"version": 1, "type": "Problem", "events": [{"type": "TimeOut", "time": NaN}]}', r"events\[0\]: time"),
        ('{"version": 1, "type": "TimeOut", "time": 1}', "must hold a Problem"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
    ],
)
def test_bad_json_names_the_place(text, message):
    with pytest.raises(qs.InputError, match=message):
        qs.Problem.from_json(text)


def test_an_event_that_is_not_plain_data_cannot_be_written():
    with pytest.raises(qs.ModelError, match="not plain data"):
        qs.Problem([Storm(1, print)]).to_json()


def test_events_are_sorted_stably():
    problem = qs.Problem([Storm(5, 2), Storm(5, 1), Storm(-1, 4), Storm(5, 3)])
    assert [storm.force for storm in problem.events] == [4, 2, 1, 3]


@pytest.mark.parametrize(("unit", "end"), [("s", 28_800), ("min", 480), ("h", 8)])
def test_the_window_is_eight_hours(unit, end):
    assert qs.Problem([], time_unit=unit).window == (0, end)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: qs.Problem([qs.AddParcel(7, (1, 1), (6, 1))]), "AddParcel at time 7"),
        (lambda: qs.Problem([qs.MultiplyLimit(1, 0, 1, 2)]), "a plane has no edges"),
        (lambda: qs.Problem([qs.MultiplyLimit(1, 0, 1, 2)], on_a_matrix().roads), "has no speed limit"),
        (lambda: qs.Problem(["storm"]), "TimedEvent"),
        (lambda: qs.Problem([qs.TimeOut(1e17)]), "beyond the clock's range"),
        (lambda: qs.AddParcel(0, (1, 1), (2, 2), pickup_window=(5, 4)), "pickup_window cannot end at 4"),
        (lambda: qs.AddVehicle(0, (1, 1), speed=0), "speed must be above zero"),
        (lambda: qs.MatrixArea([[0, 1], [1]]), "list of 2 values"),
        (lambda: qs.TimedOut() and qs.AllDelivered(), "with &"),
    ],
)
def test_mistakes(make, message):
    with pytest.raises(qs.ModelError, match=message):
        make()
