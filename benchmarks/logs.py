"""Replaying a large log, against Polars reading it and handing out its rows: python benchmarks/logs.py [ROWS]"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from timing import ROUNDS

import quaysim as qs


def write_log(path: Path, rows: int, **spelling) -> None:
    """Unsorted calls with a name, two dates and two numbers."""
    rng = np.random.default_rng(1)
    arrival = np.datetime64("2021-01-01", "ms") + (rng.integers(0, 30 * rows, rows) * 1000).astype("m8[ms]")
    calls = {
        "ship": [f"Ship {number}" for number in rng.integers(0, 5000, rows)],
        "arrival": arrival,
        "departure": arrival + (rng.integers(600, 90_000, rows) * 1000).astype("m8[ms]"),
        "length_m": rng.uniform(80, 400, rows).round(1),
        "boxes": rng.integers(0, 5000, rows),
    }
    pl.DataFrame(calls).write_csv(path, **{"datetime_format": "%Y-%m-%d %H:%M:%S"} | spelling)


def with_polars(path: Path, **spelling) -> int:
    return sum(1 for _ in pl.read_csv(path, try_parse_dates=True, **spelling).iter_rows(named=True))


def replayed(path: Path, **_) -> int:
    sim = qs.Simulator()
    sim.add_model(qs.Network()).arrivals("Ships", log=qs.read_log(path)).then_sink("Gone")
    return sim.run()["Gone"].entered


def seconds(read, path: Path, rows: int, **spelling) -> float:
    start = time.process_time()
    assert read(path, **spelling) == rows
    return time.process_time() - start


if __name__ == "__main__":
    rows = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000
    european = {"separator": ";", "decimal_comma": True}
    files = {
        "ISO dates": ({}, {}),
        "every cell quoted": ({"quote_style": "always"}, {}),
        "day-first dates, decimal commas": (european | {"datetime_format": "%d.%m.%Y %H:%M"}, european),
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "calls.csv")
        for name, (written, read) in files.items():
            write_log(path, rows, **written)
            rounds = [[seconds(way, path, rows, **read) for way in (with_polars, replayed)] for _ in range(ROUNDS)]
            theirs, ours = map(min, zip(*rounds, strict=True))
            print(f"{name}: {ours:.2f} s of processor time against {theirs:.2f} s, or {ours / theirs:.1f} times")
