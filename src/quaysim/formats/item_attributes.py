"""The items' own attributes, as further columns of the visits."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import date, datetime, timedelta
from functools import partial
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from quaysim.kernel.checks import check_function, check_kind
from quaysim.kernel.errors import ModelError

if TYPE_CHECKING:
    import polars as pl

Attributes: TypeAlias = str | Iterable[str] | Mapping[str, str | Callable[[Any], object]]


class ItemAttributes:
    """`taken` are the names of the other columns. A duration is given as a number of `time_unit`."""

    def __init__(self, wanted: Attributes, taken: Collection[str], time_unit: timedelta) -> None:
        check_kind("attributes", wanted, Iterable, "a list of names, or a dict of a name or a function for each column")
        names = [wanted] if isinstance(wanted, str) else list(wanted)
        self._readers: dict[str, Callable[[Any], object]] = {}
        for name in names:
            check_kind("Each of the attributes", name, str, "a name")
            if name in taken:
                raise ModelError(f'Visits have a column {name!r} already. Rename it: attributes={{"own": {name!r}}}.')
            source = wanted[name] if isinstance(wanted, Mapping) else name
            if not isinstance(source, str):
                check_function(f"The attribute {name!r}", source, arguments=1)
            self._readers[name] = partial(_attribute, source) if isinstance(source, str) else source
        self._time_unit = time_unit

    def read(self, item: object) -> list[object]:
        """As plain values, so that a later change of the item does not show."""
        return [self._plain(read(item)) for read in self._readers.values()]

    def columns(self, rows: Sequence[Any]) -> list["pl.Series"]:
        """From what `read` gave, or None for an item that is not known."""
        return [_column(name, [row and row[at] for row in rows]) for at, name in enumerate(self._readers)]

    def _plain(self, value: Any) -> object:
        if value is None or type(value) in (str, float, bool, datetime, date):
            return value
        if isinstance(value, np.bool_):
            return bool(value)
        if isinstance(value, Integral):
            return int(value) if -(2**63) <= int(value) < 2**63 else str(value)
        if isinstance(value, timedelta):
            return value / self._time_unit
        return float(value) if isinstance(value, Real) else str(value)


def common_type(types: Iterable["pl.DataType"]) -> Any:
    """The type of a column whose pieces have these types."""
    import polars as pl

    known = set(types) - {pl.Null()}
    return known.pop() if len(known) == 1 else pl.Float64 if known == {pl.Int64(), pl.Float64()} else pl.String


def _attribute(name: str, item: Any) -> object:
    if isinstance(item, Mapping):
        return item.get(name)
    # A text or a number has methods such as `title` and `real`, which nobody means.
    return None if isinstance(item, str | int | float) else getattr(item, name, None)


def _column(name: str, values: list[Any]) -> "pl.Series":
    import polars as pl

    kinds = {(type(value), getattr(value, "tzinfo", None) is None) for value in values if value is not None}
    if {kind for kind, _ in kinds} == {int, float}:
        return pl.Series(name, values, pl.Float64)
    return pl.Series(name, [None if value is None else str(value) for value in values] if len(kinds) > 1 else values)
