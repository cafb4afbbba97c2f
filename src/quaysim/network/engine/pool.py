"""The core of a pool."""

from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.kernel.checks import is_number
from quaysim.kernel.core import UNLIMITED
from quaysim.network.engine.holder import Holder
from quaysim.network.engine.items import Items
from quaysim.network.engine.line import Line
from quaysim.resources.engine.variables import Variable
from quaysim.stats.meters import ValueMeter

# Amounts are counted in millionths, so that giving back what was taken leaves no rounding error.
UNIT: Final[i64] = 1_000_000
LARGEST_SIZE: Final = 1e12


def millionths(amount: Any) -> i64:
    """An amount as it is counted, or -1 if it cannot be one."""
    if not ((isinstance(amount, (int, float)) or is_number(amount)) and 0 <= amount <= LARGEST_SIZE):
        return -1
    return i64(float(amount) * 1e6 + 0.5)


@final
class Pool(Holder):
    """Its level and times are those of the claims that it has granted. It is on no channel itself."""

    def __init__(self, items: Items, label: str, size: Variable, most: i64, overtake: bool) -> None:
        super().__init__(items, label, UNLIMITED)
        self.overtake: Final = overtake
        self.size: i64 = 0
        self.largest: i64 = most
        self.used: i64 = 0
        # While the way on is asked about an item: what it would have given back by then, less what it would have
        # taken. Asking about one may lead to asking about another, so this is a stack of items, each with its credit.
        self._credits: Final[list[int]] = []
        self.in_use: Final = ValueMeter(items.calendar, True)
        # The size, or what is in use if that is more.
        self.on_hand: Final = ValueMeter(items.calendar, True)
        self.line = Line(items, self)
        self.mark: i64 = 0
        items.has_pools = True
        self._signal: Final = size
        size.listen(self)
        self.signalled()

    def signalled(self) -> None:
        size = millionths(self._signal.value)
        if size < 0:
            raise self.failure(f"its size follows {self._signal.name}, and cannot be {self._signal.value!r}.")
        if self._signal.is_final:
            self.largest = size
        self.resize(size)

    def resize(self, size: i64) -> None:
        """Set the size, in millionths. Claims that it has granted stand."""
        self.size = size
        self._meter()
        self.line.review()

    def take(self, amount: i64) -> None:
        self.used += amount
        self.level.change(self.calendar.now, 1)
        self._meter()

    def give_back(self, amount: i64, since: i64, lost: bool) -> None:
        self.used -= amount
        self.level.change(self.calendar.now, -1)
        if lost:
            self.lost += 1
        else:
            self.times.record(self.calendar.now - since)
        self._meter()

    def credit(self, item: i64) -> i64:
        credits = self._credits
        return credits[-1] if credits and credits[-2] == item else 0

    def add_credit(self, item: i64, amount: i64) -> None:
        credit = self.credit(item) + amount
        self._credits.append(item)
        self._credits.append(credit)

    def undo_credit(self) -> None:
        self._credits.pop()
        self._credits.pop()

    def awaits_background(self) -> bool:
        return self.size < self.largest and self.line.is_anyone_waiting()

    def _meter(self) -> None:
        self.in_use.record(float(self.used) / 1e6)
        on_hand = float(max(self.size, self.used)) / 1e6
        if on_hand != self.on_hand.level:
            self.on_hand.record(on_hand)
