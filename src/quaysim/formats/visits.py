"""One row for each stay of an item in a node, written to Parquet as the run goes."""

import io
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from quaysim.formats.output import FilePath, as_path, check_output, draft_of, writing_to
from quaysim.kernel.errors import InputError
from quaysim.kernel.model import TraceRow
from quaysim.stats.figures import Figures

_VISITED_KINDS = frozenset(
    {"queue", "tokens", "delay", "service", "subnetwork", "custom", "sink", "transport", "drive"}
    | {"gate", "batch", "unbatch", "load", "unload", "each"}
)
_ROWS_IN_MEMORY = 50_000


class VisitRecorder:
    """Pairs the events of a trace into visits. Parquet cannot be appended to, so it writes pieces and joins them."""

    def __init__(self, parts: Collection[Figures], now: float, path: FilePath, draft: Path) -> None:
        self._nodes = {part.path for part in parts if part.kind in _VISITED_KINDS}
        # The trace has not shown these items enter. Tokens are only a count, which may be vast.
        self._unseen = Counter({part.path: part.inside for part in parts if part.kind in _VISITED_KINDS - {"tokens"}})
        self._unseen_entered = None if now else 0.0
        self._path, self._draft = path, draft
        self._entered: dict[tuple[str, str], float] = {}
        self._blocked_since: dict[tuple[str, str], float] = {}
        self._rows: list[tuple[str | None, str, float | None, float | None, float | None, bool]] = []
        self._pieces: list[Path] = []

    def see(self, row: TraceRow) -> None:
        time, node, event, item, _ = row
        if node not in self._nodes:
            return
        if event == "enter" or event == "emit":
            self._entered[item, node] = time
        elif event == "leave" or event == "lose":
            entered = self._entered.pop((item, node), None)
            if entered is None:
                entered = self._unseen_entered
                self._unseen[node] -= 1
            since = self._blocked_since.pop((item, node), None if entered is None else time)
            self._rows.append((item, node, entered, time, None if since is None else time - since, event == "lose"))
        elif event == "block":
            self._blocked_since.setdefault((item, node), time)
        elif event == "end":
            self._rows.append((item, node, time, time, 0.0, False))
        if len(self._rows) >= _ROWS_IN_MEMORY:
            self._write_piece()

    def stop(self) -> None:
        """A trace cannot be taken off again, so from now on it is ignored."""
        self._nodes = set()

    def finish(self) -> None:
        import polars as pl

        self._rows += [(item, node, entered, None, None, False) for (item, node), entered in self._entered.items()]
        self._rows += [(None, node, self._unseen_entered, None, None, False) for node in self._unseen.elements()]
        self._write_piece()
        with writing_to(self._path):
            try:
                pl.scan_parquet(self._pieces, glob=False, hive_partitioning=False).sink_parquet(self._draft)
            except pl.exceptions.ComputeError as error:  # as Polars reports a full disk
                raise OSError(error) from None

    def _write_piece(self) -> None:
        import polars as pl

        times = dict.fromkeys(("entered", "left", "blocked"), pl.Float64)
        schema = {"item": pl.String, "node": pl.String, **times, "lost": pl.Boolean}
        content = io.BytesIO()
        pl.DataFrame(self._rows, schema, orient="row").write_parquet(content, compression="lz4")
        piece = self._draft.with_name(f"{len(self._pieces)}.piece")
        with writing_to(self._path):
            piece.write_bytes(content.getvalue())
        self._pieces, self._rows = [*self._pieces, piece], []


def check_visits_file(path: FilePath, overwrite: bool) -> None:
    if as_path(path).suffix.lower() != ".parquet":
        raise InputError(f"Visits are written as Parquet, so the name {path} must end in .parquet.")
    check_output(path, overwrite)


@contextmanager
def recording_visits(
    parts: Collection[Figures], now: float, path: FilePath, overwrite: bool
) -> Iterator[VisitRecorder]:
    """The file appears when the block ends, also by Ctrl-C, but not after an error."""
    check_visits_file(path, overwrite)
    interrupt = None
    with draft_of(path, overwrite) as draft:
        recorder = VisitRecorder(parts, now, path, draft)
        try:
            yield recorder
        except KeyboardInterrupt as error:
            interrupt = error
        finally:
            recorder.stop()
        recorder.finish()
    if interrupt:
        raise interrupt
