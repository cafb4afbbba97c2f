"""A year of the berth study, and of ten times its quay and ships: python benchmarks/waterside.py SHARED"""

import json
import sys
import tempfile
import time
from datetime import timedelta
from pathlib import Path

import polars as pl
from barcelona import read_calls, study

import quaysim as qs


def repeated(calls, times, folder):
    """Each copy of the year is turned round by another number of weeks, so that the ships of two copies differ."""
    frame, year = calls.to_frame(), timedelta(weeks=53)
    since = pl.col("ETAUTC") - frame["ETAUTC"].min()
    shifts = [timedelta(weeks=5 * copy, hours=7 * copy) for copy in range(times)]
    shifts = [pl.when(since + shift < year).then(shift).otherwise(shift - year) for shift in shifts]
    copies = [frame.with_columns(pl.col("ETAUTC", "ETDUTC") + shift) for shift in shifts]
    pl.concat(copies).write_parquet(path := Path(folder, f"{times}.parquet"))
    return qs.read_log(path, time="ETAUTC")


def seconds(calls, size):
    """From building the model to reading its main figure."""
    started = time.process_time()
    result = study(calls=calls, metres=1200 * size, cranes=11 * size, tugs=4 * size).run()
    assert result["Sailed"].left == len(calls)
    return time.process_time() - started


if __name__ == "__main__":
    calls = read_calls(Path(sys.argv[1], "data", "port_calls", "barcelona_2021.csv"))
    with tempfile.TemporaryDirectory() as folder:
        many = repeated(calls, 10, folder)
    year, tenfold = map(min, zip(*[(seconds(calls, 1), seconds(many, 10)) for _ in range(5)], strict=True))
    print(json.dumps({"calls": len(calls), "ms": 1000 * year, "tenfold": tenfold / year}))
