"""Column names that forgive letter case and spacing, and rows that are looked up by them."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NoReturn
from unicodedata import normalize

from quaysim.kernel.errors import InputError, UnknownNameError, listing, suggest

_MOST_COLUMNS_LISTED = 100


def fold(name: str) -> str:
    """What 'Arrival Time', 'arrival_time' and 'ARRIVAL-TIME' have in common."""
    return re.sub(r"[\s_-]+", "", normalize("NFC", name)).casefold()


@lru_cache(maxsize=1024)
def _match(name: object, columns: tuple[object, ...]) -> str | None:
    if not isinstance(name, str):
        return None
    if name in columns:
        return name
    alike = [column for column in columns if isinstance(column, str) and fold(column) == fold(name)]
    return alike[0] if len(alike) == 1 else None


def find_column(name: object, columns: Iterable[str], owner: str) -> str:
    """The column that `name` stands for. `owner` opens the message when there is none."""
    known = tuple(columns)
    if (column := _match(name, known)) is not None:
        return column
    hint = suggest(name, known)
    nearest = f"{hint} " if hint.endswith("?") else ""
    listed = ", ".join(
        [*map(repr, known[:_MOST_COLUMNS_LISTED]), *filter(None, [listing(known[_MOST_COLUMNS_LISTED:])])]
    )
    raise UnknownNameError(f"{owner} has no column {name!r}. {nearest}The columns are {listed}.")


class Row(dict[str, Any]):
    """A dict in which `row["departure"]` also finds the key 'Departure'."""

    __slots__ = ()

    def __missing__(self, name: str) -> Any:
        return self[_match(name, tuple(self)) or find_column(name, map(str, self), "The row")]

    def __contains__(self, name: object) -> bool:
        return super().__contains__(name) or _match(name, tuple(self)) is not None

    def get(self, name: str, default: Any = None, /) -> Any:
        return self[name] if name in self else default  # noqa: SIM401 (this is get)


class Unreadable:
    """Stands in a row for a doubtful cell. The row can be copied, but any use of this value is the cell's error."""

    __slots__ = ("_problem",)

    def __init__(self, problem: str) -> None:
        self._problem = problem

    def __repr__(self) -> str:
        return "<unreadable>"

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)
        self.refuse()

    def refuse(self, *_: object) -> NoReturn:
        raise InputError(self._problem)

    __bool__ = __float__ = __index__ = __str__ = __format__ = __hash__ = __len__ = __getitem__ = refuse
    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = __neg__ = __abs__ = __round__ = __pow__ = refuse
    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __mod__ = __rmod__ = refuse
    __truediv__ = __rtruediv__ = __floordiv__ = __rfloordiv__ = refuse


class CheckedRow(Row):
    """A row of a table that has doubtful cells."""

    __slots__ = ()

    def __getitem__(self, name: str) -> Any:
        value = dict.__getitem__(self, name)
        return value.refuse() if type(value) is Unreadable else value
