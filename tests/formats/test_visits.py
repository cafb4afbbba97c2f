import tempfile
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

import quaysim as qs
from network.random_networks import HORIZON, RandomNetwork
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
