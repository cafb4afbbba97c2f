"""A booking system in front of an arrival node."""

from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any

import numpy as np

from quaysim.kernel.checks import LARGEST_COUNT, is_number, limit_or_none
from quaysim.kernel.errors import ModelError, located
from quaysim.kernel.randomness.distribution import as_distribution
from quaysim.kernel.randomness.variates import BAD_TIME, Durations
from quaysim.kernel.time.timescale import Timescale
from quaysim.kernel.time.units import END_OF_TIME, Duration, to_micros
from quaysim.network.base.context import BuildContext
from quaysim.network.engine.sources.arrival import Arrival
from quaysim.network.engine.sources.booking import BookedArrival, Punctuality, Slots
from quaysim.resources.schedules.local_time import DAY, LocalTime
from quaysim.resources.schedules.schedule import Schedule, steps
from quaysim.stats.figures import Measure
from quaysim.stats.warnings import ResultWarning, WarningCategory

_DRAWS_FOR_LEAD = 10_000
_FEWEST_BOOKINGS_JUDGED = 20


@dataclass(frozen=True)
class Appointments:
    """For `arrivals(appointments=)`. The timing then says when people wish to come.

    Each takes the slot in which the wish falls or, if that is full, the same moment of the next slot with room.
    """

    slot: Duration
    """The length of a slot. Slots are counted from midnight of the first day."""
    quota: float | Schedule[Any]
    """The places in a slot. A schedule is read at the slot's start."""
    _: KW_ONLY
    no_show: float = 0.0
    """The share of people who book a place and do not come."""
    early: Any = 0
    """A time or a distribution that is taken off the appointed time."""
    late: Any = 0
    """A time or a distribution that is added to it."""

    def __post_init__(self) -> None:
        with located("Appointments"):
            with located("slot"):
                if not to_micros(self.slot, 1_000):
                    raise ModelError("it must be above zero.")
            for quota in self.quota.values if isinstance(self.quota, Schedule) else [self.quota]:
                _places(quota)
            if not (is_number(self.no_show) and 0 <= self.no_show <= 1):
                raise ModelError(f"no_show must be a share from 0 to 1, such as 0.05, not {self.no_show!r}.")
            for name, deviation in (("early", self.early), ("late", self.late)):
                if as_distribution(deviation) is None:
                    with located(name):
                        to_micros(deviation, 1)


def booked(plan: Appointments, wishes: Arrival, loses: bool, context: BuildContext) -> BookedArrival:
    """The core that brings the items of `wishes` at their appointments."""
    scale, path = context.clock.scale, wishes.label
    length = max(scale.duration(plan.slot), 1)
    with located("appointments"):
        local = LocalTime(scale)
    slot_at = None if local.keeps_step(length) else partial(local.slot_at, length=length)
    schedule = plan.quota if isinstance(plan.quota, Schedule) else steps({0: plan.quota})
    context.resources.note_period(schedule.period(scale))
    quotas = schedule.changes(scale)
    slots = Slots(length, -(local.start % DAY % length), ((when, _places(quota)) for when, quota in quotas), slot_at)
    early = Durations(plan.early, context.stream(path, "earliness"), scale)
    late = Durations(plan.late, context.stream(path, "lateness"), scale)
    punctuality = Punctuality(
        float(plan.no_show), context.stream(path, "no-shows"), early, late, _lead(plan.early, scale)
    )
    return BookedArrival(wishes, loses, slots, punctuality)


def measures_of(core: BookedArrival) -> dict[str, Measure]:
    scale, moves = core.calendar.scale, core.moves
    mean = moves.total / int(moves.count) / int(scale.unit) if moves.count else None
    return {
        "no_shows": Measure(int(core.no_shows)),
        "moved": Measure(int(core.moved)),
        "mean_time_moved": Measure(mean, scale.symbol, is_total=False),
    }


def warning_of(core: BookedArrival) -> str | None:
    scale, slots = core.calendar.scale, core.slots
    if core.unmet != BAD_TIME and (core.unmet <= core.calendar.now or core.calendar.is_empty()):
        return ResultWarning(
            f"{core.label!r} has no slot left for those who wish to come from {scale.describe(core.unmet)} on, so they"
            " never arrive.",
            "Give later slots a quota.",
            WarningCategory.STUCK,
        )
    is_always_full = 2 * slots.booked_in_a_row > max(slots.booked, 2 * _FEWEST_BOOKINGS_JUDGED)
    if is_always_full and core.latest_move > slots.length:
        return ResultWarning(
            f"Overload: more wish to come to {core.label!r} than its slots allow. The last {slots.booked_in_a_row:,}"
            f" places were all taken, and the latest arrival was moved by {scale.describe(core.latest_move)}.",
            "Raise the quota.",
            WarningCategory.OVERLOAD,
        )
    return None


def _places(quota: Any) -> int:
    places = limit_or_none("quota", quota)
    return LARGEST_COUNT if places is None else places


def _lead(early: Any, scale: Timescale) -> int:
    """How far ahead wishes must be read. A distribution may have no bound, so take twice the most of many draws."""
    if (distribution := as_distribution(early)) is None:
        return scale.duration(early)
    draws = distribution.draw_micros(np.random.default_rng(0), _DRAWS_FOR_LEAD, scale.unit)
    return int(min(2 * np.nanmax(draws, initial=0), END_OF_TIME))
