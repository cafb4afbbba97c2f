"""Settings that may change during a run: a constant, a schedule or a level."""

from typing import Any, TypeAlias

from quaysim.kernel.checks import is_infinite, limit_or_none, whole_number
from quaysim.kernel.errors import ModelError, located
from quaysim.kernel.time.units import as_quantity, to_micros
from quaysim.resources.model import VaryingResource
from quaysim.resources.schedules.schedule import Schedule

Varying: TypeAlias = Schedule[Any] | VaryingResource
_VARYING = Schedule, VaryingResource


def varies(setting: object) -> bool:
    return isinstance(setting, _VARYING)


def known_values(setting: Any) -> tuple[Any, ...]:
    """All the values of a schedule, or the present one of anything else."""
    if isinstance(setting, Schedule):
        return setting.values
    return (setting._variable.value if isinstance(setting, VaryingResource) else setting,)


def greatest_count(
    name: str, setting: Any, least: int, most: int | None = None, may_be_unlimited: bool = False
) -> int | None:
    """Check a number of servers or places, and give the most that it can be, or None if there is no telling.

    One that varies may be 0 at times. With `most`, it must have a limit, unless it `may_be_unlimited` at times.
    """
    if not varies(setting):
        return limit_or_none(name, setting, least) if most is None else whole_number(name, setting, least, most)
    with located(repr(setting)):
        counts = [
            limit_or_none(name, value)
            if most is None or (may_be_unlimited and is_infinite(value))
            else whole_number(name, value, 0, most)
            for value in known_values(setting)
        ]
    return None if None in counts or isinstance(setting, VaryingResource) else max(count or 0 for count in counts)


def period_of(rate: Any, per: Any) -> Any:
    """The duration that a rate is per: `per`, which may be a bare unit; the schedule's own; or the time unit."""
    if isinstance(per, str) and per.strip().isalpha():
        per = f"1 {per}"
    if isinstance(rate, Schedule) and rate.per is not None:
        if per is not None and as_quantity(per) != rate.per:
            raise ModelError(f"{rate} has its own unit of time, so leave per= out. To scale it, multiply it.")
        per = rate.per
    per = 1 if per is None else per
    if to_micros(per, 10**6) == 0:
        raise ModelError("per must be above zero.")
    return per
