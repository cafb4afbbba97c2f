"""Feeds damaged text to each parser. `python fuzzing.py CASES [PARSER...]` prints the errors that escape."""

import random
import re
import sys
import tempfile
import time
import traceback
from collections.abc import Sequence
from datetime import date, timedelta
from pathlib import Path
from typing import Literal

import quaysim as qs
from quaysim.cli.loading import read_settings
from quaysim.cli.sweep_arguments import read_goal, read_grid
from quaysim.experiment.stores.manifest import Manifest, PointRecord

_TOKEN = re.compile(r'"[^"\n]*"|[-+]?\d+(?:\.\d+)?|\w+|\s|.', re.DOTALL)
_SIGNS = '- + . .. , ; : = " \' \\ / // /* # % ~ ~nobody_at_all < > <= { } [ ] ( ) [] {} "" "x" [[1]] {"type":1} -> --'
_NUMBERS = "0 -0 -1 0.5 1e9 1e18 1e308 1e999 1e-320 9223372036854775808 nan NaN inf Infinity null true ² ٣ 1_0 0x1"
_ODDITIES = [
    *_SIGNS.split(),
    *_NUMBERS.split(),
    *(
        "",
        " ",
        "\n",
        "\r",
        "\t",
        "\0",
        "\x85",
        "\ufeff",
        "\udc80",
        "é",
        "24:00",
        "9999-12-31",
        "0001-01-01",
        "+14:00",
        "Z",
    ),
    *("9" * 400, "9" * 5000, "[" * 3000, "{" * 3000, "-" * 3000, "1+" * 3000, " " * 3000, "x" * 3000),
]


def damaged(rng, text):
    tokens = _TOKEN.findall(text)
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        start = rng.randrange(len(tokens) + 1)
        if rng.random() < 0.5:  # a changed value gets further than broken syntax
            start = rng.choice([at for at, token in enumerate(tokens) if re.search(r"\w", token)] or [0])
        other = rng.randrange(len(tokens) + 1)
        new = [rng.choice(_ODDITIES)] if rng.random() < 0.7 else tokens[other : other + rng.choice([1, 1, 9])]
        tokens[start : start + rng.choice([0, 1, 1, 1, 1, 3, 40])] = new
    return "".join(tokens)


@qs.scenario(until=5)
def _model(
    sim,
    n: int = 1,
    x: float | None = 1.0,
    gap: timedelta | float = 1,
    day: date = date.min,
    path: Path = Path(),
    mode: Literal["a", "b"] = "a",
    sizes: Sequence[int] = (),
    pair: tuple[str, bool] = ("", True),
    table: dict | None = None,
    anything=None,
):
    sim.add_model(qs.Network()).arrivals("In", every=gap, limit=n).then_delay("Wait", 1).then_sink("Out")


def _from_file(name, read):
    def parse(text, folder):
        (folder / name).write_bytes(text.encode(errors="surrogateescape"))
        return read(folder / name)

    return parse


def _from_text(read):
    return lambda text, _: read(text)


def _replay(path):
    sim = qs.Simulator()
    sim.add_model(qs.Network()).arrivals("In", log=qs.read_log(path, time="at")).then_sink("Out")
    sim.run()


def _show(saved):
    return str(saved), saved.to_dict()


def _load_study(path):
    for name, text in {"manifest.json": _MANIFEST, "journal.jsonl": _JOURNAL}.items():
        if name != path.name:
            (path.parent / name).write_text(text)
    return _show(qs.load(path.parent))


_POINTS = [PointRecord({"n": 1}, 1), PointRecord({"n": 2}, 1, inputs=(("calls.csv", "0f"),))]
_NOTES = [qs.ResultWarning("Mind")]
_MANIFEST = Manifest(["gate"], "0f", {"x": 1}, 1, 5, None, 1, "s", {}, _POINTS, [("Out", "time")], _NOTES).to_json()
_JOURNAL = (
    '{"point":0,"replication":0,"repeat":0,"warnings":[],"error":"","traceback":"","command":"",'
    '"figures":[["Out","time"]],"units":["s"],"layout":0,"values":[1.0]}\n'
)
_PROBLEMS = [
    qs.Problem([qs.AddDepot(-1, 0), qs.AddVehicle(-1, 0), qs.TimeOut(9)], qs.MatrixArea([[0, 2.5], [3, 0]])),
    qs.Problem([qs.AddParcel(1, (0, 0), (1, 0), 1, (1, 9), tasks=(1, 2))], stop=~qs.TimeLimit(3) | qs.TimedOut()),
    qs.Problem([qs.MultiplyLimit(5, (0, 0), (1, 0), 0.5)], qs.MapArea.of(qs.Graph.grid(2, 1, speed_limit=30))),
]
_GRAPHML = """<?xml version="1.0"?><graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="c" for="graph" attr.name="crs"/><key id="x" for="node" attr.name="x"/><key id="y" for="node" attr.name="y"/>
<key id="l" for="edge" attr.name="length" attr.type="double"><default>1</default></key>
<key id="m" for="edge" attr.name="maxspeed"/><graph edgedefault="directed"><data key="c">epsg:4326</data>
<node id="1"><data key="x">4</data><data key="y">60</data></node>
<node id="2"><data key="x">4.02</data><data key="y">60</data></node>
<edge source="1" target="2"><data key="l">1200</data><data key="m">50 mph</data></edge></graph></graphml>"""
_INSTANCES = [
    "2 10 7\n0 0 0 0 0 200 0 0 0\n1 3 4 -6 0 50 2 2 0\n2 -3 8 6 10 60 1 0 1\n",
    "NAME: a\nSIZE: 3\nCAPACITY: 10\nNODES\n0 1 2 0 0 240 0 0 0\n1 2 2 5 0 100 5 0 2\n2 7 2 -5 10 110 6 1 0\n"
    "EDGES\n0 20 1\n9 0 4\n7 1 0\nEOF",
]
_LOGS = [
    'Calls\nship,at,length\n"MV One",2021-03-01 06:00,120.5\nTwo,2021-03-01 07:30:15,\n',
    "at;tons\n13.03.2021 06:00;1.200,5\n14.03.2021 07:00;3,5\n",
    "at\tn\n2021-03-01T06:00+01:00\t1\n2021-03-01T07:00Z\t2\n",
    "at,n\n0.5,1\n2,2\n",
]
_SETTINGS = ["n=3", "x=1.5", "gap=6min", "day=2021-03-01", "path=~/a", "mode=b", "sizes=[1,2]", "pair=a,yes"]

# Each parser, and sound texts for it.
PARSERS = {
    "duration": (_from_text(lambda text: qs.Simulator().after(text, print)), ["1h30min", "1.5e2 s", "1_000", "2 days"]),
    "date": (_from_text(lambda text: qs.Simulator(start=text).run(until=1)), ["2021-03-01 06:00:00+01:00"]),
    "span": (
        _from_text(lambda text: qs.weekly({text: 1}, otherwise=0)),
        ["Mon-Fri 06:00-22:00", "weekdays 6am to 10:30pm", "Sat, Sun", "Fri 22:00 - Mon 06:00"],
    ),
    "step": (_from_text(lambda text: qs.steps({text: 1}, before=0).at(text)), ["8h", "2025-06-01 06:00"]),
    "moment": (_from_text(qs.weekly({"Mon": 1}, otherwise=0).at), ["Tue 07:30", "2025-06-01 06:00"]),
    "instance": (_from_file("instance.txt", qs.read_instance), _INSTANCES),
    "gendreau": (_from_file("req_rapide_1_240_24", qs.read_instance), ["12.5 120 1 2 60 900 180 4 3 600 2400\n"]),
    "solution": (_from_file("best.sol", qs.read_solution), ["Solution\nRoute 1 : 2 1\nRoute 2 :\n"]),
    "problem": (_from_text(lambda text: qs.Problem.from_json(text).to_json()), [each.to_json() for each in _PROBLEMS]),
    "grid": (_from_file("a.map", qs.read_graph), ["type octile\nheight 2\nwidth 3\nmap\n..@\n...\n"]),
    "dot": (
        _from_file("a.dot", qs.read_graph),
        ['digraph {\ndistance_unit="m"\na[p="0,0"]\nb[p="3E1,4"] // b\na -> b[d=5e1, s="3", n=<x>]\n{b -> a[d=1]}\n}'],
    ),
    "graphml": (_from_file("a.graphml", qs.read_graph), [_GRAPHML]),
    "log": (_from_file("a.csv", _replay), _LOGS),
    "result": (
        _from_file("a.json", lambda path: _show(qs.load(path))),
        [(Path(__file__).parents[1] / "formats" / "result-v1.json").read_text()],
    ),
    "manifest": (_from_file("manifest.json", _load_study), [_MANIFEST]),
    "journal": (_from_file("journal.jsonl", _load_study), [_JOURNAL]),
    "set": (_from_text(lambda text: read_settings(_model, [text])), [*_SETTINGS, "table={'a': 1}", "anything=(1, 2)"]),
    "vary": (_from_text(lambda text: read_grid(_model, [text])), [*_SETTINGS[:-1], "n=1,5..9:2", "x=0.1..0.3:0.1"]),
    "constraint": (_from_text(lambda text: read_goal("n", None, [text])), ["Out:time.p95 <= 6e1"]),
}


def escapes(name, cases, folder):
    """The texts that gave neither a result nor a `QuaysimError`, each with what it gave."""
    parse, texts = PARSERS[name]
    for text in texts:
        parse(text, folder)
    rng = random.Random(name)
    for _ in range(cases):
        text = damaged(rng, rng.choice(texts))
        try:
            parse(text, folder)
        except qs.QuaysimError:
            pass
        except Exception as error:
            yield text, error


if __name__ == "__main__":
    for name in sys.argv[2:] or PARSERS:
        start, seen = time.process_time(), set()
        with tempfile.TemporaryDirectory() as folder:
            for text, error in escapes(name, int(sys.argv[1]), Path(folder)):
                place = [frame for frame in traceback.extract_tb(error.__traceback__) if "quaysim/" in frame.filename][
                    -1
                ]
                if (where := f"{Path(place.filename).name}:{place.lineno}") not in seen:
                    seen.add(where)
                    print(f"  {where} {error!a:.120} {text!a:.70}")
        print(f"{name}: {time.process_time() - start:.1f} s", flush=True)
