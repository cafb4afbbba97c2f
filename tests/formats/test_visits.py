import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

import polars as pl
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

import quaysim as qs
from network.random_networks import HORIZON, RandomNetwork
from quaysim.examples.ferry import ferry
from quaysim.examples.stockpile import stockpile
from quaysim.formats import visits


@qs.scenario
def line(sim):
    """The second item finishes at the gate at 4, and is blocked until the crane is free at 7."""
    trucks = sim.add_model(qs.Network()).arrivals("In", times=[0, 1, 2])
    trucks.then_queue("Queue").then_service("Gate", 2).then_service("Crane", 5).then_sink("Out")


@pytest.fixture
def file(tmp_path):
    (tmp_path / "[a]=1").mkdir()
    return tmp_path / "[a]=1" / "visits.parquet"


def rows(file):
    return pl.read_parquet(file.read_bytes()).drop("lost").sort("item", "node").rows()


@pytest.mark.parametrize("in_memory", [2, 1000])
def test_every_stay_has_a_row(file, monkeypatch, in_memory):
    monkeypatch.setattr(visits, "_ROWS_IN_MEMORY", in_memory)
    assert line().run(8, visits=file) == line().run(8)
    assert rows(file) == [
        ("In#0", "Crane", 2, 7, 0),
        ("In#0", "Gate", 0, 2, 0),
        ("In#0", "Out", 7, 7, 0),
        ("In#0", "Queue", 0, 0, 0),
        ("In#1", "Crane", 7, None, None),
        ("In#1", "Gate", 2, 7, 3),
        ("In#1", "Queue", 1, 2, 0),
        ("In#2", "Gate", 7, None, None),
        ("In#2", "Queue", 2, 7, 0),
    ]
    assert list(file.parent.iterdir()) == [file]


@settings(max_examples=60)
@given(st.integers(0, 2**32))
def test_visits_add_up_to_the_meters_of_any_network(seed):
    with tempfile.TemporaryDirectory() as folder:
        try:
            result = RandomNetwork(seed).sim.run(HORIZON, visits=Path(folder, "v.parquet"))
        except qs.DeadlockError:
            reject()
        table = pl.read_parquet(Path(folder, "v.parquet"))
    for path, part in result.nodes.items():
        if part.kind in ("queue", "delay", "service", "subnetwork"):
            here = table.filter(node=path)
            gone = here.filter(pl.col("left").is_not_null(), lost=False)
            assert (here.height, gone.height, here["lost"].sum()) == (part.entered, part.left, part.lost)
            assert (gone["left"] - gone["entered"]).mean() == pytest.approx(part.time.mean)
            assert (gone["blocked"].mean() or 0) == pytest.approx(part.blocked.mean or 0)


def test_only_the_call_that_asks_is_recorded(file):
    sim = line().start()
    sim.run(5)
    sim.run(8, visits=file)
    assert sim.run()["Out"].entered == 3
    assert ("In#1", "Gate", None, 7, None) in rows(file)
    assert max(row[3] or 0 for row in rows(file)) == 7
    assert list(file.parent.iterdir()) == [file]


def test_ctrl_c_keeps_the_visits_so_far(file):
    def interrupt():
        raise KeyboardInterrupt

    sim = line().start()
    sim.at(0.5, interrupt)
    with pytest.raises(KeyboardInterrupt):
        sim.run(visits=file)
    assert rows(file) == [("In#0", "Gate", 0, None, None), ("In#0", "Queue", 0, 0, 0)]


def test_a_failed_run_leaves_an_earlier_file(file):
    file.write_text("earlier")
    with pytest.raises(qs.ModelError, match="warm-up"):
        line().run(5, warmup=9, visits=file, overwrite=True)
    assert [each.read_text() for each in file.parent.iterdir()] == ["earlier"]


@pytest.mark.parametrize(("name", "message"), [("visits.parquet", "exists already"), ("v.csv", "must end in")])
def test_a_wrong_name_fails_before_the_run(file, name, message):
    file.touch()
    sim = line().start()
    with pytest.raises(qs.InputError, match=message):
        sim.run(visits=file.with_name(name))
    assert sim.now == 0


@pytest.mark.parametrize("model", [line, ferry, stockpile])
@pytest.mark.parametrize("begin", [0, 3])
def test_a_model_that_only_has_a_trace_gives_the_same_visits(tmp_path, monkeypatch, model, begin):
    def table(name):
        sim = model().start()
        sim.run(begin)
        sim.run(200, visits=tmp_path / name, attributes={"text": repr})
        return pl.read_parquet(tmp_path / name).sort(pl.all())

    monkeypatch.setattr(visits, "_ROWS_IN_MEMORY", 100)
    packed, trace = table("packed.parquet"), qs.Network.trace
    monkeypatch.setattr(qs.Network, "trace", lambda network, write: trace(network, lambda row: write(row)))
    assert packed.height
    assert packed.equals(table("traced.parquet"))


def visits_of(items, file, attributes):
    """The last item is still inside at the end."""
    sim = qs.Simulator(time_unit="min")
    flow = sim.add_model(qs.Network()).arrivals("In", times=range(len(items)), item=qs.in_turn(items))
    flow.then_delay("Trip", 0.5).then_sink("Out")
    result = sim.run(len(items) - 1, visits=file, attributes=attributes)
    return result, pl.read_parquet(file.read_bytes()).filter(node="Trip")


def test_visits_carry_the_items_attributes(file):
    items = [{"teu": 20, "line": "=A"}, SimpleNamespace(teu=40), "a text", {"teu": 45, "line": "B"}]
    result, table = visits_of(items, file, {"size": "teu", "line": "line", "title": "title", "kind": type})
    assert table.select("size", "line").rows() == [(20, "=A"), (40, None), (None, None), (45, "B")]
    assert (table["size"].dtype, table["kind"][0]) == (pl.Int64, "<class 'dict'>")
    assert "No item in the visits has a value for 'title'" in result.warnings[-1]


NOON = datetime(2024, 5, 1, 12)


@pytest.mark.parametrize("in_memory", [1, 1000])
@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([None, 1, 2.5], [None, 1.0, 2.5]),
        ([1, "a", 2**70], ["1", "a", str(2**70)]),
        ([True, None, False], [True, None, False]),
        ([timedelta(hours=1), 3], [60, 3]),
        ([NOON, None], [NOON, None]),
        ([NOON.replace(tzinfo=UTC), datetime.fromisoformat("2024-05-01 14:00+02:00")], [NOON.replace(tzinfo=UTC)] * 2),
    ],
)
def test_an_attribute_has_one_type_for_all_its_values(file, monkeypatch, in_memory, values, expected):
    monkeypatch.setattr(visits, "_ROWS_IN_MEMORY", in_memory)
    assert visits_of([{"x": value} for value in values], file, ["x"])[1]["x"].to_list() == expected


@pytest.mark.parametrize(
    ("attributes", "message"), [(["node"], "Rename it"), (5, "a list of names"), ([5], "a name"), ({"x": 5}, "'x'")]
)
def test_wrong_attributes_fail_before_the_run(file, attributes, message):
    with pytest.raises(qs.ModelError, match=message):
        line().run(visits=file, attributes=attributes)
    assert not list(file.parent.iterdir())


def test_attributes_need_visits():
    with pytest.raises(qs.ModelError, match="visits="):
        line().run(attributes=["size"])


def test_a_model_with_no_nodes_has_no_visits(file):
    qs.Simulator().run(1, visits=file)
    assert rows(file) == []
