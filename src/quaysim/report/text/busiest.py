"""Which part of a model is the busiest. One run cannot show that more of it would help, so this is never claimed."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from quaysim.report.text.lanes import lane_sets
from quaysim.report.text.spelling import percent
from quaysim.stats.estimate import Estimate
from quaysim.stats.figures import Figures, Measure
from quaysim.stats.traits import Trait

# All of these are shares of the time.
_SATURATED = 0.9
_NEAR_ITS_LIMIT = 0.5
_WORTH_A_MENTION = 0.1
_AS_BUSY = 0.02
# As a multiple of the time that the service takes.
_LONG_WAIT = 3
_MOST_PEERS = 2
_CHARGING, _FREE = ("to_charger_time", "charger_wait_time", "charging_time"), ("idle_time", "parking_time")


class Busiest(NamedTuple):
    """The part to mark, if one stands out, and what to say about it."""

    part: Figures | None
    text: str
    badge: str = "busiest"
    """What the mark says."""
    peers: tuple[Figures, ...] = ()
    """The parts that the run cannot tell from it, which get the same mark."""

    def marks(self, part: Figures) -> bool:
        return part is self.part or any(part is peer for peer in self.peers)

    @property
    def paths(self) -> list[str]:
        return [part.path for part in (self.part, *self.peers) if part]


def find_busiest(parts: Sequence[Figures]) -> Busiest:
    """The busiest service, unless it has time to spare because a subnetwork or a queue is short of room."""
    parts = [part for part in parts if Trait.SUBSET not in part.traits]
    services = sorted((part for part in parts if _works(part) and _at_work(part)), key=_taken, reverse=True)
    rooms = [part for part in parts if not _works(part) and _full(part) >= _WORTH_A_MENTION]
    busiest = services[0] if services else None
    at_work = _taken(busiest) if busiest else 0.0
    limiting = [room for room in rooms if _full(room) >= max(at_work, _NEAR_ITS_LIMIT)]
    if limiting and at_work < _SATURATED:
        # A full part backs up into those before and around it, so the last says most, and a queue least.
        room = max(reversed(limiting), key=lambda part: Trait.QUEUES not in part.traits)
        return Busiest(room, f"Fullest: {_how_full(room)}.{_about_busiest(busiest)}", "fullest")
    remarks = f" {_how_full(max(rooms, key=_full))}." if rooms else ""
    if busiest is None:
        return Busiest(None, remarks.strip())
    if at_work + _blocked(busiest) < _NEAR_ITS_LIMIT:
        if swamped := _swamped_at_times(parts):
            return swamped._replace(text=swamped.text + remarks)
        return Busiest(
            None, f"Over the whole run, no service is busy for half of the time.{_about_busiest(busiest)}{remarks}"
        )
    peers = _as_busy(services)
    if not peers:
        return Busiest(busiest, f"Busiest: {busiest.path!r} {_how_busy(busiest)}.{remarks}")
    # In the model's order, so that the sentence does not rank them either.
    named = [part for part in parts if part is busiest or any(part is peer for peer in peers[:_MOST_PEERS])]
    more = f"; and {len(peers) - _MOST_PEERS:,} more" if peers[_MOST_PEERS:] else ""
    text = "; ".join(f"{part.path!r} {_how_busy(part)}" for part in named)
    return Busiest(busiest, f"Busiest: {text}{more}. They are too close to rank.{remarks}", peers=tuple(peers))


def overlap(first: Estimate, second: Estimate) -> bool:
    """Whether their intervals do. One that has none counts by its mean."""
    (low, high), (other_low, other_high) = (
        (each.mean or 0, each.mean or 0) if each.low is None or each.high is None else (each.low, each.high)
        for each in (first, second)
    )
    return low <= other_high and other_low <= high


def _as_busy(services: Sequence[Figures]) -> list[Figures]:
    """Those that may be as busy as the first, one for each set of lanes."""
    busiest, *others = (lanes[0] for lanes in lane_sets(services))
    return [
        part
        for part in others
        # A part that sees few items may have an interval that reaches anything.
        if 2 * _taken(part) >= _taken(busiest)
        if _taken(part) >= _taken(busiest) - _AS_BUSY or overlap(_with_downtime(part), _with_downtime(busiest))
    ]


def _with_downtime(service: Figures) -> Estimate:
    used, down = service.utilization, _down(service) + _charging(service)
    low, high = (None if end is None else end + down for end in (used.low, used.high))
    return Estimate(_taken(service), low=low, high=high)


def _swamped_at_times(parts: Sequence[Figures]) -> Busiest | None:
    """The step with the longest wait before it, of those whose waits no even load this light would explain."""
    waits = [
        (wait, work, step)
        for queue, step in pairwise(parts)
        if Trait.QUEUES in queue.traits and (step.servers or Trait.SERVES in step.traits)
        if (wait := queue.time.mean or 0) > _LONG_WAIT * (work := step.time.mean or math.inf) and not step.blocked.mean
    ]
    if not waits:
        return None
    wait, work, step = max(waits, key=lambda found: found[0])
    return Busiest(
        step,
        f"Longest wait: {step.path!r} has time to spare on average, but items wait {wait / work:,.0f} times as long"
        " for it as it takes. Look at its peaks and its shifts.",
        "longest wait",
    )


def left_behind(part: Figures) -> float:
    """The items that were still waiting when a carrier left, added up over its departures."""
    return part.measures.get("left_behind", Measure(0)).value or 0


def _about_busiest(service: Figures | None) -> str:
    return f" The busiest service, {service.path!r}, {_how_busy(service)}." if service else ""


def _how_busy(service: Figures) -> str:
    if not service.servers:
        return f"has {percent(_at_work(service))}% of its capacity in use on average"
    text = f"is at work {percent(_at_work(service))}% of the time"
    lost = {"down": _down(service), "blocked": _blocked(service)}
    more = [f"{state} for another {percent(share)}%" for state, share in lost.items() if share >= _WORTH_A_MENTION]
    if (charging := _charging(service)) >= _AS_BUSY:
        more.append(f"away to charge for another {percent(charging)}%")
    return ", and ".join([text, *more])


def _how_full(room: Figures) -> str:
    return f"{room.path!r} is at its capacity of {room.capacity:,} for {percent(_full(room))}% of the time"


def _works(part: Figures) -> bool:
    """Whether it has servers, is on duty without any as a pool is, or fills carriers that lack room for some items."""
    return bool(part.servers or part.duty_time or left_behind(part))


def _at_work(service: Figures) -> float:
    return service.utilization.mean or 0.0


def _down(service: Figures) -> float:
    downtime = service.measures.get("downtime")
    return (downtime.value or 0.0) / (service.duty_time or math.inf) if downtime else 0.0


def _charging(fleet: Figures) -> float:
    """With the drive and the queue. Vehicles also charge off duty, which costs no work."""
    if "charging_time" not in fleet.measures or not fleet.duty_time:
        return 0.0
    away, free = (
        sum(fleet.measures[name].value or 0 for name in names if name in fleet.measures) / fleet.duty_time
        for names in (_CHARGING, _FREE)
    )
    return max(min(away, 1 - free - _at_work(fleet) - _down(fleet)), 0.0)


def _taken(service: Figures) -> float:
    """The share of its time that it could not have given to more items."""
    return min(_at_work(service) + _down(service) + _charging(service), 1.0)


def _blocked(service: Figures) -> float:
    """The share of the servers' time for which they hold a finished item."""
    if not service.servers:
        return 0.0
    if service.measures:  # its items may also be inside for other reasons, such as a repair
        return (service.blocked.mean or 0.0) * service.left / (service.duty_time or math.inf)
    return max((service.occupancy.mean or 0.0) / service.servers - _at_work(service), 0.0)


def _full(part: Figures) -> float:
    """The share of the time for which it has no place left. A full stock counts only if items wait for room in it."""
    level, is_harmless = part.occupancy, Trait.STOCKS in part.traits and (bool(part.group) or not part.wait.mean)
    if not part.capacity or is_harmless or not level.weights or (level.max or 0) < part.capacity:
        return 0.0
    # High levels are binned, so the last bin stands for the capacity.
    return level.weights[-1] / sum(level.weights)
