"""The boxes. Imports come by sea and leave by road, exports and empties the other way, and transshipment by sea."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

import quaysim as qs

from .timetable import DAY, HOUR, call_before

# How many boxes of each kind come for each move of a quay crane. A transshipment is two moves.
SHARES = {"import": 0.35, "transshipment": 0.15, "export": 0.27, "empty": 0.08}
FORTY_FOOT_SHARE = 0.6
# A box takes the last call before its time is up, on average 8 hours earlier, and is loaded 14 hours after that is due.
EARLIER, UNTIL_LOADED = 8 * HOUR, 14 * HOUR


@dataclass(slots=True, eq=False)
class Box:
    kind: str
    feet: int
    dwell: float  # how long it is meant to stay, in minutes
    call: int | None  # the number of the call on which it leaves, unless it is an import
    is_called_for: bool = False  # its ship has put it on the load list

    def __str__(self) -> str:
        return f"{self.feet}-foot {self.kind}"


class Cargo:
    def __init__(self, sim: qs.Simulator, moves_per_day: float, import_days: float) -> None:
        self.per_day = {kind: share * moves_per_day for kind, share in SHARES.items()}
        self.dwell_days = {"import": import_days, "transshipment": 4, "export": 3, "empty": 7}
        self._sim, self._past = sim, sim.random("boxes at the start")
        self._sea, self._road = self._draws("import", "transshipment"), self._draws("export", "empty")

    def at_the_start(self) -> list[Box]:
        """Those that came in the weeks before and are still here, oldest first, with what is left of their dwell."""
        found = []
        for kind, days in self.dwell_days.items():
            # The run begins on Monday at 00:00, when no import has been collected for a day and a half.
            overdue = 1.5 * DAY * (kind == "import")
            span = 4 * days * DAY + overdue
            ages = self._past.uniform(0, span, round(self.per_day[kind] * span / DAY))
            left = self._past.gamma(4, days * DAY / 4, len(ages)) - ages
            is_here, is_long = left > -overdue, self._past.random(len(ages)) < FORTY_FOOT_SHARE
            for age, dwell, long in zip(*(column[is_here].tolist() for column in (ages, left, is_long)), strict=True):
                call = None if kind == "import" else call_before(dwell + EARLIER)
                found.append((age, Box(kind, 40 if long else 20, max(dwell, 0), call)))
        return [box for _, box in sorted(found, key=lambda pair: -pair[0])]

    def by_sea(self, count: int, window: float) -> list[Box]:
        return [_booked(*drawn, window) for drawn in islice(self._sea, count)]

    def by_road(self) -> Box:
        return _booked(*next(self._road), self._sim.now - UNTIL_LOADED)

    def _draws(self, first: str, second: str) -> Iterator[tuple[str, int, float]]:
        """Kinds, lengths and dwells. A dwell has a standard deviation of half its mean."""
        rng, share = self._sim.random(f"{first} and {second}"), SHARES[first] / (SHARES[first] + SHARES[second])
        while True:
            is_first, is_long = rng.random((2, 1000)) < [[share], [FORTY_FOOT_SHARE]]
            dwells = rng.gamma(4, DAY / 4, 1000) * np.where(is_first, self.dwell_days[first], self.dwell_days[second])
            kinds, feet = np.where(is_first, first, second), np.where(is_long, 40, 20)
            yield from zip(kinds.tolist(), feet.tolist(), dwells.tolist(), strict=True)


def _booked(kind: str, feet: int, dwell: float, time: float) -> Box:
    # No box is booked on a ship that is due within a day, as it might not be in the yard by then.
    return Box(kind, feet, dwell, None if kind == "import" else call_before(time + max(dwell + EARLIER, 2 * DAY)))
