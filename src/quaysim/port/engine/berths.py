"""Where a ship can lie along a quay. All lengths are in metres."""

from bisect import bisect_left
from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.kernel.checks import is_number
from quaysim.kernel.errors import ModelError

# Lengths that should add up to a quay's do so only to within rounding.
SLACK: Final = 1e-7


def metres(name: str, value: Any, ship: object, may_be_zero: bool) -> float:
    """What a user's function has given as a size of this ship."""
    if isinstance(value, float) or is_number(value):
        number = float(value)
        if 0.0 < number < 1e12 or (may_be_zero and number == 0.0):
            return number
    least = "at least zero" if may_be_zero else "above zero"
    raise ModelError(f"the {name} of {ship!r:.200} is {value!r:.200}, but must be a number {least}.")


@final
class BerthWish:
    def __init__(self, ship: object, length: object, draught: object, at: object, place: object, naming: Any) -> None:
        self.ship: Final[Any] = ship
        self.length: Final = metres("length", length, ship, False)
        self.draught: Final = 0.0 if draught is None else metres("draught", draught, ship, True)
        # Below zero if it wishes for no position.
        self.at: Final = -1.0 if at is None else metres("position", at, ship, True)
        self.place: Final[Any] = place
        self.naming: Final[Any] = naming


@final
class QuayWall:
    """The ships along a quay, each from the lowest metre that it takes to the highest."""

    def __init__(self, length: float, margin: float, depths: list[tuple[float, float]]) -> None:
        self.starts: Final[list[float]] = []
        self._ends: Final[list[float]] = []
        self._length: Final = length
        self._margin: Final = margin
        # Each is a metre and the depth from there on.
        self._depths: Final = depths

    def emptied(self) -> "QuayWall":
        return QuayWall(self._length, self._margin, self._depths)

    def add(self, start: float, length: float) -> None:
        place = bisect_left(self.starts, start)
        self.starts.insert(place, start)
        self._ends.insert(place, start + length)

    def remove(self, start: float) -> None:
        place = bisect_left(self.starts, start)
        self.starts.pop(place)
        self._ends.pop(place)

    def gaps(self, wish: BerthWish, most: i64) -> list[tuple[float, float]]:
        """The lowest and the highest position in each of the first gaps that are long and deep enough."""
        found: list[tuple[float, float]] = []
        start = -1.0
        for metre, depth in self._depths:
            if depth >= wish.draught and start < 0.0:
                start = metre
            elif depth < wish.draught and start >= 0.0:
                self._gaps_between(start, metre, wish.length, found, most)
                start = -1.0
        if start >= 0.0:
            self._gaps_between(start, self._length, wish.length, found, most)
        return found

    def lowest(self, wish: BerthWish) -> float | None:
        found = self.gaps(wish, 1)
        return found[0][0] if found else None

    def best(self, wish: BerthWish) -> float | None:
        """The position nearest to the one wished for or, with no such wish, the start of the smallest gap."""
        best: float | None = None
        least = 0.0
        for low, high in self.gaps(wish, len(self.starts) + len(self._depths)):
            position = low if wish.at < 0.0 else min(max(wish.at, low), high)
            cost = high - low if wish.at < 0.0 else abs(position - wish.at)
            if best is None or cost < least - SLACK:
                best, least = position, cost
        return best

    def _gaps_between(
        self, first: float, last: float, length: float, found: list[tuple[float, float]], most: i64
    ) -> None:
        low, ships = first, len(self.starts)
        for ship in range(ships + 1):
            if len(found) >= most or low + length > last + SLACK:
                return
            high = last if ship == ships else min(last, self.starts[ship] - self._margin)
            if low + length <= high + SLACK:
                found.append((low, max(high - length, low)))
            if ship < ships:
                low = max(low, self._ends[ship] + self._margin)
