"""Capacity that several places share."""

from typing import TYPE_CHECKING, Any

from quaysim.kernel.checks import is_number
from quaysim.kernel.core import UNLIMITED
from quaysim.kernel.errors import ModelError
from quaysim.network.engine import pool
from quaysim.network.resources import Resource
from quaysim.resources.levels import Level
from quaysim.resources.settings import Varying, known_values, varies
from quaysim.stats.figures import Figures
from quaysim.stats.readings import read_share, read_times, read_values, total_time
from quaysim.stats.traits import Trait

if TYPE_CHECKING:
    from quaysim.network.builder.context import BuildContext


class Pool(Resource):
    """Units that steps and regions claim with `needs=`: tugs, cranes, metres of quay or yard slots.

    `size` is a number, a schedule or a level. Claims are served in the order in which their items began to wait. With
    `overtake`, one that fits passes those that do not, which may then wait for ever.
    """

    _kind = "pool"
    _traits = Trait.SHARED | Trait.LENDS

    def __init__(self, label: str, size: float | Varying, *, overtake: bool = False, unit: str = "") -> None:
        super().__init__(label)
        sizes = known_values(size)
        for value in sizes:
            if not is_number(value) or pool.millionths(value) < (0 if varies(size) else 1):
                raise ModelError(
                    f"{label!r}: the size of a pool must be a finite number above zero, up to 1e12, not {value!r}."
                )
        self.unit = unit
        self._size, self._overtake = size, bool(overtake)
        self._largest: int = UNLIMITED if isinstance(size, Level) else max(map(pool.millionths, sizes))
        self._core: pool.Pool | None = None

    @property
    def size(self) -> float:
        """How many units it has now."""
        return known_values(self._size)[0] if self._core is None else float(self._core.size) / 1e6

    @property
    def in_use(self) -> float:
        """How many of them are claimed. Just after the size has shrunk, that may be more than it has."""
        return 0 if self._core is None else float(self._core.used) / 1e6

    @property
    def free(self) -> float:
        """How many can be claimed."""
        return self.size if self._core is None else float(max(self._core.size - self._core.used, 0)) / 1e6

    def _build(self, site: "BuildContext") -> None:
        self._core = pool_core(site, self.label, self._size, self._largest, self._overtake)

    def _figures(self) -> Figures:
        core = self._core
        assert core is not None
        left, inside = core.times.count, core.level.value
        whole, fraction = divmod(self._largest, pool.UNIT)
        return Figures(
            self.label,
            self._kind,
            entered=left + core.lost + inside,
            left=left,
            lost=core.lost,
            inside=inside,
            time=read_times(core.times, core.calendar.scale.unit),
            occupancy=read_values(core.in_use),
            utilization=read_share(core.in_use, core.on_hand, core.calendar.now),
            unit=self.unit,
            busy_time=total_time(core.in_use, core.calendar.now),
            duty_time=total_time(core.on_hand, core.calendar.now),
            capacity=None if fraction or varies(self._size) else whole,
            traits=self._traits,
        )


def pool_core(site: "BuildContext", label: str, size: Any, largest: int, overtake: bool = False) -> pool.Pool:
    core = site.add(pool.Pool(site.items, label, site.signal(size), largest, overtake))
    site.follows(core, size)
    return core
