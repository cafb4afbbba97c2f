"""One row for each stay of an item in a node, written to Parquet as the run goes."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from quaysim.formats.item_attributes import Attributes, ItemAttributes, common_type
from quaysim.formats.output import FilePath, as_path, check_output, draft_of, writing_to
from quaysim.kernel.clock import TimeModel
from quaysim.kernel.errors import InputError, listing
from quaysim.kernel.time.units import MICROSECOND
from quaysim.stats.engine.stays import UNKNOWN, StayColumns, Stays
from quaysim.stats.figures import Figures
from quaysim.stats.traits import Trait
from quaysim.stats.warnings import ResultWarning, WarningCategory

_ROWS_IN_MEMORY = 2**17
_TIMES = ("entered", "left", "blocked")
_COLUMNS = ("item", "node", *_TIMES, "lost")


class VisitRecorder:
    """Parquet cannot be appended to, so it writes pieces in Arrow's own format, which costs little, and joins them."""

    def __init__(
        self, parts: Collection[Figures], clock: TimeModel, attributes: Attributes | None, path: FilePath, draft: Path
    ) -> None:
        # Tokens that are inside at the start get no rows: they are only a count, which may be vast.
        inside = {p.path: 0 if Trait.STOCKS in p.traits else p.inside for p in parts if Trait.VISITED in p.traits}
        unit = int(clock.scale.unit) * MICROSECOND
        self._attributes = None if attributes is None else ItemAttributes(attributes, _COLUMNS, unit)
        read = self._attributes.read if self._attributes else None
        self.stays = Stays(inside, UNKNOWN if clock.now else 0.0, read, _ROWS_IN_MEMORY, self._write_piece)
        self.warnings: list[ResultWarning] = []
        self._calendar, self._path, self._draft = clock.calendar, path, draft
        self._pieces: dict[Path, Any] = {}

    def finish(self) -> None:
        import polars as pl

        self.stays.finish()
        schemas = list(self._pieces.values())
        types = {name: common_type(schema[name] for schema in schemas) for name in schemas[0]} | {"node": pl.String}
        pieces = [pl.scan_ipc(piece, glob=False, hive_partitioning=False).cast(types) for piece in self._pieces]
        with self._writing():
            pl.concat(pieces).sink_parquet(self._draft, compression="lz4")
        own = [name for name in types if name not in _COLUMNS]
        if absent := [name for name in own if all(schema[name] == pl.Null for schema in schemas)]:
            finding = f"No item in the visits has a value for {listing(absent)}."
            self.warnings.append(ResultWarning(finding, "Check the names of the attributes.", WarningCategory.INPUT))

    def _write_piece(self, rows: StayColumns) -> None:
        import polars as pl

        def column(name: str) -> Any:
            return np.asarray(getattr(rows, name))[: rows.size]

        nodes = list(self.stays.nodes)
        piece = pl.DataFrame(
            {
                "item": self._names(rows).gather(column("name")),
                "node": pl.Series(nodes, dtype=pl.Enum(nodes)).gather(column("node")),
                **{name: pl.Series(column(name), nan_to_null=True) for name in _TIMES},
                "lost": column("lost") != 0,
            }
        )
        if self._attributes:
            piece = piece.hstack(self._attributes.columns(rows.attributes))
        file = self._draft.with_name(f"{len(self._pieces)}.piece")
        with self._writing():
            piece.write_ipc(file)
        self._pieces[file] = piece.schema

    def _names(self, rows: StayColumns) -> Any:
        """Such as "Trucks#17"."""
        import polars as pl

        from quaysim.network.engine.items import ORIGIN_BITS

        identities = np.asarray(rows.identities)
        is_text = identities < 0
        serials, origins = np.divmod(identities[~is_text], 2**ORIGIN_BITS)
        addresses, which = np.unique(origins, return_inverse=True)
        makers: list[Any] = [self._calendar.handler(address) for address in addresses.tolist()]
        prefixes = pl.Series([f"{maker.label}#" for maker in makers], dtype=pl.String).gather(which)
        names = pl.concat([pl.Series(rows.texts, dtype=pl.String), prefixes + pl.Series(serials).cast(pl.String)])
        return names.gather(np.where(is_text, -1 - identities, len(rows.texts) + np.cumsum(~is_text) - 1))

    @contextmanager
    def _writing(self) -> Iterator[None]:
        import polars as pl

        with writing_to(self._path):
            try:
                yield
            except pl.exceptions.ComputeError as error:  # as Polars reports a full disk
                raise OSError(error) from None


def check_visits_file(path: FilePath, overwrite: bool) -> None:
    if as_path(path).suffix.lower() != ".parquet":
        raise InputError(f"Visits are written as Parquet, so the name {path} must end in .parquet.")
    check_output(path, overwrite)


@contextmanager
def recording_visits(
    parts: Collection[Figures], clock: TimeModel, attributes: Attributes | None, path: FilePath, overwrite: bool
) -> Iterator[VisitRecorder]:
    """The file appears when the block ends, also by Ctrl-C, but not after an error."""
    check_visits_file(path, overwrite)
    interrupt = None
    with draft_of(path, overwrite) as draft:
        recorder = VisitRecorder(parts, clock, attributes, path, draft)
        try:
            yield recorder
        except KeyboardInterrupt as error:
            interrupt = error
        finally:
            recorder.stays.is_on = False  # a trace cannot be taken off again
        recorder.finish()
    if interrupt:
        raise interrupt
