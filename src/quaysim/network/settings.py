"""Settings that may change during a run: a constant, a schedule or a level."""

from typing import Any, TypeAlias

from quaysim.kernel.checks import limit_or_none, whole_number
from quaysim.kernel.errors import located
from quaysim.network.levels import Level
from quaysim.resources.schedules.schedule import Schedule

Varying: TypeAlias = Schedule[Any] | Level[Any]


def varies(setting: object) -> bool:
    return isinstance(setting, Schedule | Level)


def known_values(setting: Any) -> tuple[Any, ...]:
    """All the values of a schedule, or the present one of anything else."""
    if isinstance(setting, Schedule):
        return setting.values
    return (setting.value if isinstance(setting, Level) else setting,)


def greatest_count(name: str, setting: Any, least: int, most: int | None = None) -> int | None:
    """Check a number of servers or places, and give the most that it can be, or None if there is no telling.

    One that varies may be 0 at times. With `most`, it must have a limit.
    """
    if not varies(setting):
        return limit_or_none(name, setting, least) if most is None else whole_number(name, setting, least, most)
    with located(repr(setting)):
        counts = [
            limit_or_none(name, value) if most is None else whole_number(name, value, 0, most)
            for value in known_values(setting)
        ]
    return None if None in counts or isinstance(setting, Level) else max(count or 0 for count in counts)
