"""What recording visits costs on the terminal: python benchmarks/visits.py [DAYS]"""

import resource
import sys
import tempfile
import time
from pathlib import Path

import polars as pl

from quaysim.examples.terminal import terminal


def seconds(until: str, visits: Path | None) -> float:
    start = time.process_time()
    terminal().run(until, visits=visits, overwrite=True)
    return time.process_time() - start


if __name__ == "__main__":
    until = f"{sys.argv[1] if len(sys.argv) > 1 else 90}d"
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "visits.parquet")
        seconds("1h", Path(folder, "first.parquet"))  # so that no import is timed
        turns = [(seconds(until, None), seconds(until, file)) for _ in range(3)]
        without, with_visits = map(min, zip(*turns, strict=True))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        rows = pl.scan_parquet(file).select(pl.len()).collect().item()
        print(f"{rows:,} visits: {with_visits:.2f} s of processor time against {without:.2f} s, peak {peak:.0f} MB")
        print(f"{with_visits / without:.1f} times a plain run")
        microseconds = (with_visits - without) / rows * 1e6
        print(f"per visit: {microseconds:.2f} microseconds, {file.stat().st_size / rows:.1f} bytes")
