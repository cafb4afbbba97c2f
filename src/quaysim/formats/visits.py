"""One row for each stay of an item in a node, written to Parquet as the run goes."""

import io
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from quaysim.formats.engine.stays import Stays
from quaysim.formats.output import FilePath, as_path, check_output, draft_of, writing_to
from quaysim.kernel.errors import InputError
from quaysim.stats.figures import Figures
from quaysim.stats.traits import Trait

_ROWS_IN_MEMORY = 50_000


class VisitRecorder:
    """Parquet cannot be appended to, so it writes pieces and joins them."""

    def __init__(self, parts: Collection[Figures], now: float, path: FilePath, draft: Path) -> None:
        visited = [part for part in parts if Trait.VISITED in part.traits]
        nodes = {part.path for part in visited}
        # Tokens are only a count, which may be vast.
        inside = {part.path: part.inside for part in visited if Trait.STOCKS not in part.traits}
        self.stays = Stays(nodes, inside, None if now else 0.0, _ROWS_IN_MEMORY, self._write_piece)
        self._path, self._draft = path, draft
        self._pieces: list[Path] = []

    def finish(self) -> None:
        import polars as pl

        self.stays.finish()
        with writing_to(self._path):
            try:
                pl.scan_parquet(self._pieces, glob=False, hive_partitioning=False).sink_parquet(self._draft)
            except pl.exceptions.ComputeError as error:  # as Polars reports a full disk
                raise OSError(error) from None

    def _write_piece(self, columns: list[list[Any]]) -> None:
        import polars as pl

        times = dict.fromkeys(("entered", "left", "blocked"), pl.Float64)
        schema = {"item": pl.String, "node": pl.String, **times, "lost": pl.Boolean}
        content = io.BytesIO()
        pl.DataFrame(columns, schema, orient="col").write_parquet(content, compression="lz4")
        piece = self._draft.with_name(f"{len(self._pieces)}.piece")
        with writing_to(self._path):
            piece.write_bytes(content.getvalue())
        self._pieces.append(piece)


def check_visits_file(path: FilePath, overwrite: bool) -> None:
    if as_path(path).suffix.lower() != ".parquet":
        raise InputError(f"Visits are written as Parquet, so the name {path} must end in .parquet.")
    check_output(path, overwrite)


@contextmanager
def recording_visits(parts: Collection[Figures], now: float, path: FilePath, overwrite: bool) -> Iterator[Stays]:
    """The file appears when the block ends, also by Ctrl-C, but not after an error."""
    check_visits_file(path, overwrite)
    interrupt = None
    with draft_of(path, overwrite) as draft:
        recorder = VisitRecorder(parts, now, path, draft)
        try:
            yield recorder.stays
        except KeyboardInterrupt as error:
            interrupt = error
        finally:
            recorder.stays.stop()
        recorder.finish()
    if interrupt:
        raise interrupt
