import csv
import json

import pytest


def rows(text):
    return list(csv.DictReader(text.splitlines()))


def test_the_file_has_every_event(quaysim, tmp_path):
    quaysim("run", "gate.py", "--trace", "trace.csv")
    trace = rows((tmp_path / "trace.csv").read_text())
    assert [(float(row["time"]), row["node"], row["event"]) for row in trace if row["identity"] == "Trucks#1"] == [
        (2, "Trucks", "emit"),
        (2, "Queue", "enter"),
        (3, "Queue", "leave"),
        (3, "Gate", "enter"),
        (5, "Gate", "leave"),
        (5, "Gone", "end"),
    ]
    assert [row["item"] for row in trace] == ["box"] * 3 * 6


def test_without_a_file_it_is_printed(quaysim):
    trace, table = quaysim("run", "gate.py", "--trace").stdout.split("\n\n", 1)
    assert len(rows(trace)) == 3 * 6
    assert "Busiest" in table
    done = quaysim("run", "gate.py", "--trace", "--json")
    assert json.loads(done.stdout)["duration"] == 7
    assert "7.0,Gone,end,Trucks#2,box" in done.stderr


@pytest.mark.parametrize(("item", "cell"), [("=1+1", "'=1+1"), (" @A1", "' @A1"), ('a,"b"\n', r'a,"b"\n')])
def test_text_stays_text_on_one_line(quaysim, item, cell):
    assert rows(quaysim("run", "gate.py", "--set", f"item={item}", "--trace").stdout)[0]["item"] == cell


def test_only_an_earlier_trace_is_overwritten(quaysim, tmp_path):
    model = (tmp_path / "gate.py").read_text()
    assert "is not a trace" in quaysim("run", "gate.py", "--trace", "gate.py").stderr
    assert (tmp_path / "gate.py").read_text() == model
    quaysim("run", "gate.py", "--trace", "trace.csv")
    quaysim("run", "gate.py", "--trace", "trace.csv", "--set", "item=crate")
    quaysim("run", "gate.py", "--trace", "trace.csv", "--until", "soon")
    assert {row["item"] for row in rows((tmp_path / "trace.csv").read_text())} == {"crate"}
