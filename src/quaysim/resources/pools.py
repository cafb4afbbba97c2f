"""Capacity that several places share."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, Literal, TypeVar

from quaysim.kernel.checks import check_function, check_list, is_number
from quaysim.kernel.engine.core import UNLIMITED
from quaysim.kernel.errors import ModelError, located
from quaysim.resources.breakdowns import Breakdowns, check_breakdowns
from quaysim.resources.demands import Demand, Lender
from quaysim.resources.engine.amounts import UNIT, in_units, size_in_millionths
from quaysim.resources.engine.pools import PoolCore
from quaysim.resources.engine.process_claims import Claimer, ProcessClaim
from quaysim.resources.engine.units import MOST_UNITS, Selection, Unit, UnitPool
from quaysim.resources.model import Resources, VaryingResource
from quaysim.resources.settings import Varying, greatest_count, known_values, varies
from quaysim.scene.live import Status
from quaysim.stats.figures import Figures, Measure
from quaysim.stats.readings import read_level, read_share, read_times, total_time
from quaysim.stats.traits import Trait

T = TypeVar("T")

# With more units than this, a row for each would bury the rest of a table.
MOST_UNITS_REPORTED = 100


class Pool(Lender):
    """Units that steps and regions claim with `needs=`, and processes with `claim`: tugs, cranes or yard slots.

    `size` is a number, a schedule or a level. `units` are objects of your own, such as berths with their depths; then
    `size` says how many of them are on duty, by default all. With `breakdowns`, each unit fails on its own.

    Claims are served by priority, and then in the order in which they began to wait. With `overtake`, one that fits
    passes those that do not, which may then wait for ever.
    """

    _kind = "pool"

    def __init__(
        self,
        label: str,
        size: float | Varying | None = None,
        *,
        units: Iterable[Any] | None = None,
        breakdowns: Breakdowns | None = None,
        overtake: bool = False,
        unit: str = "",
    ) -> None:
        super().__init__(label, unit)
        self._breakdowns, self._overtake, self._breaks_down = breakdowns, bool(overtake), breakdowns is not None
        with located(repr(label)):
            check_breakdowns(breakdowns)
            self._units = None if units is None else _listed(units)
            self._size: Any = len(self._units) if size is None and self._units is not None else size
            self._check_size()
        self._has_units = self._units is not None or self._breaks_down
        sizes = map(size_in_millionths, known_values(self._size))
        self._largest: int = UNLIMITED if isinstance(self._size, VaryingResource) else max(sizes)
        if self._units is not None:
            self._largest = min(self._largest, len(self._units) * UNIT)

    def _check_size(self) -> None:
        for value in known_values(self._size):
            counted = size_in_millionths(value) if is_number(value) else -1
            if counted < 0 or (counted in (0, UNLIMITED) and not varies(self._size)):
                raise ModelError(
                    f"the size of a pool must be a finite number above zero, up to 1e12, not {value!r}. Give that, a"
                    " schedule, or units=[...]."
                )
        if self._units is not None:
            greatest_count("size, which counts its units,", self._size, 1, len(self._units))
        elif self._breaks_down:
            greatest_count("size, as each unit fails on its own,", self._size, 1, MOST_UNITS, may_be_unlimited=True)

    @property
    def size(self) -> float:
        """How many units it has now."""
        return known_values(self._size)[0] if self._core is None else in_units(self._pool.size)

    @property
    def in_use(self) -> float:
        """How many of them are claimed. Just after the size has shrunk, that may be more than it has."""
        return 0 if self._core is None else in_units(self._pool.used)

    @property
    def free(self) -> float:
        """How many can be claimed."""
        if self._core is None or self._pool.size == UNLIMITED:
            return self.size
        return in_units(max(self._pool.room(), 0))

    @property
    def waiting(self) -> int:
        """How many claims are in its line. Of a queue, only those are here that could leave it."""
        return 0 if self._core is None else int(self._core.line.length)

    @property
    def units(self) -> list[Any]:
        """The objects that it was given, in a new list."""
        return list(self._units or ())

    def one(
        self, where: Callable[[T, Any], object] | None = None, prefer: Callable[[T, Any], Any] | None = None
    ) -> Demand[T]:
        """For `needs=`: of the free units that pass `where(item, unit)`, the one with the lowest `prefer(item, unit)`.

        Among equals it is the first in the list. An item holds up later ones only for the units that it could use.
        """
        if self._units is None:
            raise ModelError(f"{self.label!r} has no units to choose from. Give it units=[...], or use needs=pool.")
        for name, function in (("where", where), ("prefer", prefer)):
            if function is not None:
                check_function(f"{self.label!r}: {name}, which gets the item and a unit,", function, arguments=2)

        def selection(item: T) -> Selection:
            return Selection(where and partial(where, item), prefer and partial(prefer, item))

        return Demand(self, wish=selection, is_selective=where is not None)

    def claim(
        self,
        amount: float = 1,
        *,
        priority: Any = None,
        preempt: bool = False,
        where: Callable[[Any], object] | None = None,
        prefer: Callable[[Any], Any] | None = None,
        on_shift_end: Literal["finish", "resume", "interrupt"] | None = None,
        on_breakdown: Literal["resume", "interrupt"] | None = None,
    ) -> ProcessClaim:
        """For a process to yield. It joins the line now, where the lowest `priority` goes first.

        Of the free units that pass `where(unit)` it gets the one with the lowest `prefer(unit)`, as `claim.unit`. With
        `preempt`, it takes units from less urgent holders. By default its process finishes its work when a shift ends,
        and resumes it after a breakdown.
        """
        return Claimer(self._running(), self._units is not None).claim(
            amount,
            priority=priority,
            preempt=preempt,
            where=where,
            prefer=prefer,
            on_shift_end=on_shift_end,
            on_breakdown=on_breakdown,
        )

    def unit_of(self, item: object) -> Any:
        """The unit that this item holds."""
        if self._units is None:
            raise ModelError(f"{self.label!r} has no units to tell apart. Give it units=[...].")
        unit = self._need_held_by(item).grant
        assert isinstance(unit, Unit)
        return self._units[unit.number]

    @property
    def _pool(self) -> PoolCore:
        core = self._running()
        assert isinstance(core, PoolCore)
        return core

    def _settings(self) -> Iterable[object]:
        return (self._size,)

    def _build(self, resources: Resources) -> None:
        core = (UnitPool if self._has_units else PoolCore)(
            resources.clock.calendar, self.label, self._largest, self._overtake
        )
        if isinstance(core, UnitPool):
            if self._breakdowns is not None:
                core.make_failures = partial(self._breakdowns._failure_process, resources)
            if self._units is not None:
                core.entities, core.most_counted = self._units.__getitem__, len(self._units)
                core.measures_units = len(self._units) <= MOST_UNITS_REPORTED
        self._core = core
        if type(self).claim is Pool.claim:
            self.claim = Claimer(core, self._units is not None).claim  # type: ignore[method-assign]
        core.follow(resources.variable(self._size))

    def _figures(self) -> Figures:
        core, (whole, fraction) = self._pool, divmod(self._largest, UNIT)
        capacity = None if fraction or varies(self._size) else whole
        return self._lending(core.duty, True, capacity=capacity, measures=breakdown_measures(core))

    def _can_be_read_later(self) -> bool:
        return self._units is None and not isinstance(self._size, VaryingResource)

    def _most_in_use(self) -> float:
        return in_units(self._largest)

    def _report(self) -> Iterator[Figures]:
        yield self._figures()
        core = self._pool
        units = core.units if isinstance(core, UnitPool) and core.measures_units else []
        names = [_name_of(unit.entity) for unit in units]
        for unit, name in zip(units, names, strict=True):
            yield self._unit_figures(unit, name if name and names.count(name) == 1 else f"unit {unit.number}")

    def _unit_figures(self, unit: Unit, name: str) -> Figures:
        meters, calendar = unit.meters, self._pool.calendar
        assert meters is not None
        left, inside = meters.times.count, meters.in_use.value
        return Figures(
            f"{self.label} [{name}]",
            "share",
            entered=left + inside,
            left=left,
            inside=inside,
            time=read_times(meters.times, calendar.scale.unit),
            occupancy=read_level(meters.in_use, calendar.now),
            utilization=read_share(meters.in_use, meters.present, calendar.now),
            busy_time=total_time(meters.in_use, calendar.now),
            duty_time=total_time(meters.present, calendar.now),
            traits=Trait.SUBSET,
        )

    def _live(self) -> Iterator[Status]:
        core = self._pool
        size, down = None if core.size == UNLIMITED else self.size, core.down.value if isinstance(core, UnitPool) else 0
        yield Status(self.label, self.in_use, size, f"{self.unit} in use".strip(), down=int(down))


def breakdown_measures(core: PoolCore) -> dict[str, Measure]:
    if not isinstance(core, UnitPool) or core.make_failures is None:
        return {}
    downtime = Measure(total_time(core.down, core.calendar.now), core.calendar.scale.symbol)
    return {"downtime": downtime, "breakdowns": Measure(int(core.failures))}


def _listed(units: Iterable[Any]) -> list[Any]:
    check_list("units", units)
    if isinstance(units, str) or not isinstance(units, Iterable):
        raise ModelError(f"units= takes a list of your own objects, not {units!r:.200}. For a number, give size.")
    listed = [unit for _, unit in zip(range(MOST_UNITS + 1), units, strict=False)]
    if not 0 < len(listed) <= MOST_UNITS:
        raise ModelError(f"units= takes from 1 to {MOST_UNITS:,} objects.")
    return listed


def _name_of(entity: Any) -> str:
    name = entity.get("name") if isinstance(entity, dict) else getattr(entity, "name", entity)
    return str(name) if isinstance(name, str) or is_number(name) else ""
