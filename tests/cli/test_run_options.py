import json

import polars as pl
import pytest

import quaysim as qs
from quaysim.examples.mm1 import mm1


def test_warm_up_and_replication_reach_the_run(quaysim):
    done = quaysim("run", "mm1", "--until", "500", "--warmup", "100", "--replication", "3", "--json")
    assert json.loads(done.stdout) == mm1().run(500, warmup=100, replication=3).to_dict() | {"interrupted": False}


def test_precision_ends_the_run_early(quaysim):
    options = ["--until", "30d", "--warmup", "auto", "--precision", "0.2", "--json", "--of"]
    result = json.loads(quaysim("run", "terminal", *options, "Site/Entry gate:time").stdout)
    time = result["nodes"]["Site/Entry gate"]["time"]
    assert time["high"] - time["low"] <= 2 * 0.2 * time["mean"]
    assert 0 < result["warmup"] < result["warmup"] + result["duration"] < 30 * 24 * 60


def test_files_are_written_and_replaced_when_asked(quaysim, tmp_path):
    (tmp_path / "r.json").write_text("earlier")
    done = quaysim("run", "gate.py", "--save", "r.json", "--export", "r.csv", "--visits", "v.parquet", "--overwrite")
    assert done.stdout == qs.load(tmp_path / "r.json").table() + "\n"
    assert pl.read_csv(tmp_path / "r.csv")["label"].to_list() == ["Trucks", "Queue", "Gate", "Gone"]
    assert pl.read_parquet(tmp_path / "v.parquet").filter(node="Gate")["left"].to_list() == [3, 5, 7]


def test_a_series_step_and_attributes_reach_the_files(quaysim, tmp_path):
    files = "--save", "r.json", "--visits", "v.parquet"
    quaysim("run", "gate.py", "--series-step", "2", "--attribute", "size", *files)
    assert qs.load(tmp_path / "r.json").series("Gate")["end"].to_list()[:3] == [2, 4, 6]
    assert pl.read_parquet(tmp_path / "v.parquet").columns[-1] == "size"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--save doomed.py", "exists already"),
        ("--save none/r.json", "no folder"),
        ("--export r.txt", "End it in"),
        ("--visits v.csv", "must end in .parquet"),
        ("--export r.parquet --visits ./r.parquet", "Two options"),
        ("--warmup soon --save r.json", "warmup"),
        ("--warmup 20 --visits v.parquet", "leaves nothing"),
        ("--replication=-1", "replication"),
        ("--precision 0.1", "go together"),
        ("--precision 0.1 --of Out", "takes LABEL:MEASURE"),
        ("--precision 0.1 --of Out:speed", "a label, a colon and one of"),
        ("--precision 0.1 --of Oud:time", "Did you mean 'Out'"),
        ("--precision 5 --of Out:time", "between 0 and 1"),
    ],
)
def test_wrong_options_fail_before_the_run(quaysim, write, tmp_path, options, message):
    write(
        "doomed.py",
        """
        import quaysim as qs

        @qs.scenario(until=10)
        def doomed(sim):
            sim.add_model(qs.Network()).arrivals("In", every=1).then_sink("Out")
            sim.at(0, lambda: 1 / 0)
        """,
    )
    done = quaysim("run", "doomed.py", *options.split())
    assert (done.returncode, done.stdout) == (1, "")
    assert message in done.stderr
    assert {file.name for file in tmp_path.iterdir()} <= {"gate.py", "doomed.py", "__pycache__"}
