"""What the parts of a port read off a ship, which may be any object."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeAlias, TypeVar

from quaysim.kernel.checks import check_function, is_number
from quaysim.kernel.errors import ModelError
from quaysim.kernel.randomness.distribution import as_distribution
from quaysim.stats.figures import Measure

T = TypeVar("T")

OfShip: TypeAlias = float | Callable[[T], float | None]
Naming: TypeAlias = Callable[[T], object] | None

_NAME_FIELDS = ("name", "ship", "vessel", "service")
_LENGTH_FIELDS = ("length", "loa", "metres")
_LONGEST_NAME = 60


def name_of(ship: Any, naming: Naming[Any] = None) -> str:
    """What `naming` gives, or else its "name", "ship", "vessel" or "service", or else the item if it is text."""
    if naming is not None:
        return str(naming(ship))[:_LONGEST_NAME]
    names = (name for name in (*_fields(ship, _NAME_FIELDS), ship) if isinstance(name, str) or is_number(name))
    return str(next(names, ""))[:_LONGEST_NAME]


def stated_length(ship: Any) -> float | None:
    """For a picture of a ship that has not yet asked for a berth: its "length", "loa" or "metres", if it has one."""
    return next((float(size) for size in _fields(ship, _LENGTH_FIELDS) if is_number(size) and 0 < size < 1000), None)


def _fields(ship: Any, names: Iterable[str]) -> Iterator[Any]:
    return (ship.get(name) if isinstance(ship, Mapping) else getattr(ship, name, None) for name in names)


def known_as(ship: Any, naming: Naming[Any] = None) -> str:
    """For a message, after the claimant, which may be a process or a row that is cut off before the name."""
    name = "" if is_number(ship) else name_of(ship, naming)
    return name and f"({name}) "


def check_naming(naming: object) -> None:
    if naming is not None:
        check_function("name", naming, arguments=1)


def check_of_ship(name: str, given: Any, *, may_be_zero: bool = False) -> None:
    if callable(given) or as_distribution(given) is not None:
        check_function(name, given, arguments=1)
    else:
        check_dimension(name, given, may_be_zero=may_be_zero, other="a function of the ship")


def reader(name: str, given: Any, *, is_optional: bool = False, may_be_zero: bool = False) -> Callable[[Any], Any]:
    """A function of the ship, for a size that is given as a number or as such a function."""
    if not (is_optional and given is None):
        check_of_ship(name, given, may_be_zero=is_optional or may_be_zero)
    return given if callable(given) else lambda _: given


def check_dimension(name: str, value: Any, *, may_be_zero: bool = False, other: str = "") -> float:
    if not (is_number(value) and 0 <= value < 1e12 and (value or may_be_zero)):
        least = "of at least zero" if may_be_zero else "above zero"
        raise ModelError(f"{name} must be a finite number {least}{other and f', or {other}'}, not {value!r:.200}.")
    return float(value)


def ratio(part: float, whole: float, unit: str = "") -> Measure:
    return Measure(part / whole if whole else None, unit, is_total=False)
