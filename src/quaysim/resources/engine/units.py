"""The core of a pool whose units can be told apart: they break down one by one, or are objects of the user's own."""

from collections.abc import Callable
from typing import Any, Final, cast, final

from librt.vecs import append, extend, pop, vec
from mypy_extensions import i64

from quaysim.kernel.engine.calendar import Calendar
from quaysim.kernel.engine.core import UNLIMITED
from quaysim.resources.engine.amounts import UNIT
from quaysim.resources.engine.claims import Need
from quaysim.resources.engine.failures import FailureProcess, Machine
from quaysim.resources.engine.pools import PoolCore
from quaysim.stats.engine.meters import LevelMeter, TimeMeter

MOST_UNITS: Final[i64] = 100_000
_NOT_FREE: Final[i64] = -1


@final
class Selection:
    """The wish of a need on such a pool. Both are functions of a unit's entity."""

    def __init__(self, where: Callable[[Any], object] | None, prefer: Callable[[Any], object] | None) -> None:
        self.where: Final = where
        self.prefer: Final = prefer


@final
class UnitMeters:
    def __init__(self, calendar: Calendar) -> None:
        self.in_use: Final = LevelMeter(calendar)
        self.present: Final = LevelMeter(calendar)
        self.times: Final = TimeMeter(calendar)


@final
class Unit(Machine):
    """It is present while it is scheduled, and for as long after that as it is held."""

    def __init__(self, pool: "UnitPool", number: i64, entity: object) -> None:
        self.pool: Final = pool
        self.number: Final = number
        self.entity: Final = entity
        self.holder: Need | None = None
        # The next unit that the same need holds.
        self.partner: Unit | None = None
        self.is_present = False
        self.is_down = False
        # Its pool keeps it back for now, as a vehicle that must charge.
        self.is_withheld = False
        # Where it is in the list of free units.
        self.position: i64 = _NOT_FREE
        self.failures: FailureProcess | None = None
        self.meters: UnitMeters | None = None

    def is_any_down(self) -> bool:
        """Whether it is, or one of the further units of its holder."""
        return self.is_down or (self.partner is not None and self.partner.is_any_down())

    def failed(self) -> None:
        self.pool.set_down(self, True)

    def repaired(self) -> None:
        self.pool.set_down(self, False)


class UnitPool(PoolCore):
    """Needs are for whole units. The `grant` of one is the first of its units."""

    def __init__(self, calendar: Calendar, label: str, largest: i64, overtake: bool) -> None:
        super().__init__(calendar, label, largest, overtake)
        self.counted_as = "its size"
        self.units: Final[list[Unit]] = []
        # Those that are present, up and not held. The one that was freed last comes last.
        self.free = vec[Unit]()
        # Give the entity with a number, and the failure process of a unit with a number.
        self.entities: Callable[[int], object] | None = None
        self.make_failures: Callable[[Any, Any, int], Any] | None = None
        self.measures_units = False
        # The free units that the next need gets, whatever it prefers.
        self.earmarked: list[Unit] = []
        # The units that are present and down, and how often one has failed.
        self.down: Final = LevelMeter(calendar)
        self.failures: i64 = 0
        self._present: i64 = 0
        self._away: Final[list[Unit]] = []
        self._held_and_down: i64 = 0
        self._changes: i64 = 0

    # For a subclass.

    def choose(self, need: Need) -> Unit:
        """The free unit that a need gets: the one that it prefers, or else the first of the user's list."""
        if self.entities is None:
            return self.free[-1]
        prefer = None if need.wish is None else cast(Selection, need.wish).prefer
        best: Unit | None = None
        lowest: object = None
        for unit in self.free:
            if self.is_selective and not self._is_open_to(need, unit):
                continue
            key = None if prefer is None else self.call(prefer, unit.entity)
            if best is None or self._is_better(unit, key, best, lowest):
                best, lowest = unit, key
        assert best is not None
        return best

    def unit_changed(self, unit: Unit) -> None:
        """It has come or gone, been taken or given back, failed or been repaired."""

    # As a resource.

    def prepare(self, need: Need) -> None:
        if need.wish is not None and cast(Selection, need.wish).where is not None:
            self.is_selective = True

    def room(self) -> i64:
        if self.size == UNLIMITED:  # more are hired as they are needed
            return UNLIMITED
        return min(self.size - self.used, len(self.free) * UNIT)

    def fits(self, need: Need) -> bool:
        if need.amount % UNIT != 0:
            return False
        if not self.is_selective:
            return super().fits(need)
        need.passed = None
        lack = self._lack(need)
        return lack <= 0 or (need.preempts and len(self.victims(need, lack)) > 0)

    def is_rival(self, earlier: Need, need: Need) -> bool:
        if not self.is_selective:
            return True
        for unit in self._on_offer(need):  # noqa: SIM110 - mypyc compiles a loop better
            if self._suits(earlier, unit) and self._is_open_to(need, unit):
                return True
        return False

    def can_pass(self, need: Need, rival: Need) -> bool:
        if not self.is_selective:
            return False
        need.passed = [rival] if need.passed is None else [*need.passed, rival]
        return self._lack(need) <= 0

    def yield_of(self, holder: Need, need: Need) -> i64:
        amount: i64 = 0
        unit = cast(Unit | None, holder.grant)
        while unit is not None:
            is_sound = not (unit.is_down or (unit.failures is not None and unit.failures.is_worn_out()))
            amount += UNIT * i64(is_sound and self._suits(need, unit))
            unit = unit.partner
        return amount

    def take(self, need: Need) -> None:
        if need.preempts:
            self.preempt(need, self._lack(need) if self.is_selective else need.amount - self.room())
        need.grant = None
        lent: i64 = 0
        while lent < need.amount:
            lent += UNIT
            while len(self.free) == 0:
                self._call_in()
            self.lend(self.earmarked.pop() if self.earmarked else self.choose(need), need)

    def lend(self, unit: Unit, need: Need) -> None:
        """Add a unit to those that the need holds."""
        self.used += UNIT
        self.duty.work(UNIT)
        unit.holder, unit.partner, need.grant = need, cast(Unit | None, need.grant), unit
        if unit.is_down:
            self._held_and_down += 1
            need.claimant().down += 1
        self._update(unit)
        if unit.failures is not None:
            unit.failures.start_work()

    def give_back(self, need: Need) -> None:
        super().give_back(need)
        unit = cast(Unit | None, need.grant)
        while unit is not None:
            if unit.is_down:
                self._held_and_down -= 1
                need.claimant().down -= 1
            if unit.meters is not None:
                unit.meters.times.record(self.calendar.now - unit.meters.in_use.changed)
            unit.holder = None
            if self._present > self.size // UNIT:
                self._set_present(unit, False)
            else:
                self._update(unit)
            if unit.failures is not None:
                unit.failures.stop_work()
            unit = unit.partner

    def set_working(self, need: Need, is_working: bool) -> None:
        super().set_working(need, is_working)
        unit = cast(Unit | None, need.grant)
        while unit is not None and unit.failures is not None:
            if is_working:
                unit.failures.start_work()
            else:
                unit.failures.stop_work()
            unit = unit.partner

    def never_fits(self, need: Need) -> str:
        if need.amount % UNIT != 0:
            return (
                f"needs {float(need.amount) / 1e6:g} of {self.label!r}, whose units come whole. Ask for a whole number."
            )
        # What `where` looks at may still be changed by a holder.
        is_settled = self.is_selective and self.holders.first is None and len(self.units) * UNIT >= self.largest
        if is_settled and not any(self._suits(need, unit) for unit in self.units):
            return f"can use none of the units of {self.label!r}. Check where=, or add a unit that passes it."
        return super().never_fits(need)

    def state(self) -> i64:
        return super().state() ^ (self._changes << 40 if self.is_selective else 0)

    def may_ease(self) -> bool:
        return super().may_ease() or self.down.value > 0

    def awaits_background(self) -> bool:
        return self._held_and_down > 0 or super().awaits_background()

    def expects_more(self) -> bool:
        return self.down.value > 0 or super().expects_more()

    # Shifts and breakdowns.

    def resize(self, size: i64) -> None:
        wanted = size // UNIT
        while size != UNLIMITED and self._present < wanted:
            self._call_in()
        # By number, so that being down makes a unit no more likely to go.
        for number in range(len(self.units) - 1 if self._present > wanted else -1, -1, -1):
            unit = self.units[number]
            if self._present > wanted and unit.is_present and unit.holder is None:
                self._set_present(unit, False)
        super().resize(size)

    def hire(self) -> Unit:
        """Add a unit, which is away until it is needed."""
        number = len(self.units)
        if number == MOST_UNITS:
            raise self.failure(f"it cannot tell more than {MOST_UNITS:,} units apart. Give it a lower limit.")
        unit = Unit(self, number, None if self.entities is None else self.entities(number))
        self.units.append(unit)
        self._away.insert(0, unit)
        if self.measures_units:
            unit.meters = UnitMeters(self.calendar)
        if self.make_failures is not None:
            unit.failures = self.make_failures(self, unit, number)
        return unit

    def set_down(self, unit: Unit, is_down: bool) -> None:
        change: i64 = 1 if is_down else -1
        unit.is_down = is_down
        self.failures += i64(is_down)
        if unit.is_present:
            self.down.change(self.calendar.now, change)
        self._update(unit)
        if unit.holder is None:
            self.eased()
            return
        claim = unit.holder.claimant()
        self._held_and_down += change
        claim.down += change
        if is_down and claim.down == 1:
            claim.pause()
        elif claim.down == 0:
            claim.resume()
            self.eased()  # it may now be displaced

    def withhold(self, unit: Unit, is_withheld: bool) -> None:
        unit.is_withheld = is_withheld
        self._update(unit)
        self.eased()

    def _call_in(self) -> None:
        if not self._away:
            self.hire()
        self._set_present(self._away.pop(), True)

    def _set_present(self, unit: Unit, is_present: bool) -> None:
        change: i64 = 1 if is_present else -1
        unit.is_present = is_present
        self._present += change
        if not is_present:
            self._away.append(unit)
        if unit.is_down:
            self.down.change(self.calendar.now, change)
        if unit.meters is not None:
            unit.meters.present.change(self.calendar.now, change)
        self._update(unit)

    def _update(self, unit: Unit) -> None:
        is_free = unit.is_present and unit.holder is None and not (unit.is_down or unit.is_withheld)
        if is_free and unit.position == _NOT_FREE:
            unit.position = len(self.free)
            self.free = append(self.free, unit)
        elif not is_free and unit.position != _NOT_FREE:
            self.free, last = pop(self.free)
            if last is not unit:
                self.free[unit.position], last.position = last, unit.position
            unit.position = _NOT_FREE
        meters = unit.meters
        if meters is not None and meters.in_use.value != i64(unit.holder is not None):
            meters.in_use.change(self.calendar.now, 2 * i64(unit.holder is not None) - 1)
        self._changes = self._changes + 1 & 0xFFFFF
        self.unit_changed(unit)

    # Which units a need can have.

    def _lack(self, need: Need) -> i64:
        usable: i64 = 0
        for unit in self._on_offer(need):
            usable += UNIT * i64(self._is_open_to(need, unit))
        return need.amount - min(usable + min(need.credit, 0), self.size - self.used + need.credit)

    def _on_offer(self, need: Need) -> vec[Unit]:
        if need.returning is None:
            return self.free
        return extend(self.free[:], [unit for unit in self.units if unit.holder in need.returning and not unit.is_down])

    def _suits(self, need: Need, unit: Unit) -> bool:
        where = None if need.wish is None or not self.is_selective else cast(Selection, need.wish).where
        return where is None or bool(self.call(where, unit.entity))

    def _is_open_to(self, need: Need, unit: Unit) -> bool:
        if need.passed is not None and any(self._suits(rival, unit) for rival in need.passed):
            return False
        return self._suits(need, unit)

    def _is_better(self, unit: Unit, key: object, best: Unit, lowest: object) -> bool:
        if key is not lowest:
            if self.is_lower(key, lowest):
                return True
            if self.is_lower(lowest, key):
                return False
        return unit.number < best.number
