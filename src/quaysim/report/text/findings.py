"""What a run shows, in plain sentences and a few key figures."""

from collections.abc import Callable, Iterator, Sequence

from quaysim.kernel.time.units import unit_micros
from quaysim.report.text.busiest import Busiest, left_behind, overlap
from quaysim.report.text.causes import about_causes
from quaysim.report.text.measures import has_only_totals, in_a_line, readable_measures, spelled_measure
from quaysim.report.text.nouns import is_unnamed
from quaysim.report.text.spelling import count, mean_of, number, percent, with_unit
from quaysim.report.text.tiles import Tile, key_tile
from quaysim.report.text.wording import Wording
from quaysim.stats.estimate import Reason
from quaysim.stats.figures import Figures
from quaysim.stats.key_figures import KeyFigure, KeyValue
from quaysim.stats.traits import Trait

_MOST_OF_A_KIND = 3
_MOST_TILES = 4
_BLOCKED_SHARE_THAT_MATTERS = 0.1
_SLIGHT_SHARE_OF_A_STAY = 0.02
_RATE_UNITS = {"s": "a second", "min": "a minute", "h": "an hour", "d": "a day"}


class Findings:
    """`parts` are the rows of the summary, in which like lanes are one."""

    def __init__(self, parts: Sequence[Figures], own: Sequence[Figures], wording: Wording, duration: float) -> None:
        self._parts, self._wording, self._unit, self._duration = parts, wording, wording.time_unit, duration
        self._own = sorted(
            (p for p in own if p.value.mean is not None), key=lambda part: Trait.DERIVED not in part.traits
        )
        timed = [part for part in parts if part.time.mean is not None]
        sinks = [part for part in timed if Trait.ENDS in part.traits]
        # A sink within a group mostly ends only a piece of an item's work, such as one crane move of a ship's call.
        outcomes = [part for part in sinks if wording.is_key(part) or not (part.group or is_unnamed(part.path))]
        sinks = outcomes or [part for part in sinks if not is_unnamed(part.path)] or sinks
        self._ends = _top(sinks, summed_time) or _top(sinks, lambda part: part.left)
        waits = wording.ranked(filter(wording.is_a_wait, timed), summed_time)
        self._waits = ([part for part in waits if not self._is_slight(part)] or waits[:1])[:_MOST_OF_A_KIND]
        # Without a sink, as among agents, it is the parts' own times that tell how long things take.
        self._stays = (
            [] if self._ends else _top([part for part in timed if Trait.STORES not in part.traits], summed_time)
        )
        self._workers = _top(
            [p for p in parts if Trait.STORES not in p.traits], lambda part: part.utilization.mean or 0
        )

    def sentences(self, busiest: Busiest, every_part: Sequence[Figures]) -> list[str]:
        said = [*filter(None, [busiest.text]), *self._about_time(), *about_causes(every_part, self._wording)]
        said += [*self._about_trouble(), *self._about_own()]
        said += [
            f"The utilization of {part.path!r} is {percent(part.utilization.mean)}%."
            for part in self._workers
            if (not part.servers or Trait.SHARED in part.traits) and repr(part.path) not in busiest.text
        ]
        return said if self._ends else said + list(_about_measures(every_part))[:_MOST_TILES]

    def tiles(self, every_part: Sequence[Figures]) -> list[Tile]:
        tiles = [
            *(self._time_tile(p, "Mean time from arrival") for p in self._ends[:1]),
            *(self._time_tile(p, "Mean time") for p in self._stays[:2]),
            *(self._time_tile(p, "Mean wait") for p in self._waits[:1]),
            *(Tile(percent(p.utilization.mean), "%", "Utilization", p.label) for p in self._workers[:1]),
            *(Tile(count(p.value.mean), p.unit, p.label, "on average" * bool(p.value.values)) for p in self._own),
            *(Tile(*self._rate(p.left), "Throughput", p.label) for p in self._ends[:1] if self._duration),
            *(
                Tile(count(measure.value), measure.unit, name.capitalize(), part.label)
                for part in sorted(every_part, key=has_only_totals)
                for name, measure in readable_measures(part).items()
                if measure.value and measure.unit
            ),
        ]
        return tiles[:_MOST_TILES]

    def _is_slight(self, wait: Figures) -> bool:
        """Beside the whole stay of its sort of item."""
        items = self._wording.items(wait)
        stay = min((part.time.mean or 0 for part in self._ends if self._wording.items(part) == items), default=0)
        return (wait.time.mean or 0) < _SLIGHT_SHARE_OF_A_STAY * stay and not self._wording.is_key(wait)

    def _about_time(self) -> Iterator[str]:
        for part in self._ends:
            rate = f", or {' '.join(self._rate(part.left))}" if self._duration else ""
            reached = f"{self._counted(part, part.left)} reached {part.path!r}{rate}"
            yield f"{reached}. From arrival, that took {self._times(part)}."
        for part in self._stays:
            yield f"For {self._counted(part, part.left)}, the time in {part.path!r} was {self._times(part)}."
        for place, part in enumerate(self._waits):
            if place == 0:
                rivals = [p for p in self._waits[1:] if self._wording.items(p) == self._wording.items(part)]
                is_one_sort = 0 < len(rivals) == len(self._waits) - 1
                is_first = is_one_sort and not any(overlap(part.occupancy, p.occupancy) for p in rivals)
                opening = f"{part.path!r} has the most waiting:" if is_first else f"The wait in {part.path!r} is"
                yield f"{opening} {self._times(part)}.{_about_the_line(part)}"
            else:
                yield f"The wait in {part.path!r} is {self._times(part)}."

    def _about_trouble(self) -> Iterator[str]:
        groups = {part.group for part in self._parts}
        for part in _top([part for part in self._parts if part.path not in groups], lambda part: part.lost):
            share = f" ({percent(part.lost / part.entered)}%)" if part.entered else ""
            yield f"{part.path!r} lost {count(part.lost)} of its {self._counted(part, part.entered)}{share}."
        for part in _top(self._parts, left_behind):
            each = number(left_behind(part) / max(part.left, 1))
            yield f"On average, a departure from {part.path!r} leaves {each} waiting items behind."
        blocked = [p for p in self._parts if (p.blocked.mean or 0) >= _BLOCKED_SHARE_THAT_MATTERS * (p.time.mean or 0)]
        for part in _top(blocked, lambda part: (part.blocked.mean or 0) * part.left)[:1]:
            yield (
                f"Once finished in {part.path!r}, {self._wording.items(part).many} are held there for another"
                f" {mean_of(part.blocked, self._unit)}, as the way on is closed."
            )

    def _about_own(self) -> Iterator[str]:
        for part in self._own[: 2 * _MOST_OF_A_KIND]:
            value = part.value
            if value.max is not None:
                span = f"{count(value.min)} to {with_unit(count(value.max), part.unit)}"
                yield f"{part.path!r} is {mean_of(value, part.unit)}, and ranges from {span}."
            elif not self._wording.is_declared(part):
                yield f"{part.path!r} comes to {with_unit(count(value.mean), part.unit)}."

    def _times(self, part: Figures) -> str:
        shown, unit = self._wording.as_shown(part)
        time = shown.time
        if time.min == time.max is not None:
            return f"{number(time.max)} {unit}" + " each time" * (part.left > 1)
        text = mean_of(time, unit)
        if p95 := time.quantile(0.95):
            most = f" for 95% of the {self._wording.items(part).many}" * (p95 != time.max)
            text += f", and at most {number(p95)} {unit}{most}"
        elif time.max:
            text += f", and at most {number(time.max)} {unit}"
        return text + ". That keeps rising as the run goes on" * _is_overloaded(part)

    def _time_tile(self, part: Figures, name: str) -> Tile:
        time, key = part.time, KeyFigure(name, part.path, "time", self._unit)
        reason = Reason.GROWING if _is_overloaded(part) else time.reason
        return key_tile(KeyValue(key, time.mean, time.low, time.high, reason), part.label)

    def _counted(self, part: Figures, how_many: int) -> str:
        return self._wording.items(part).counted(how_many)

    def _rate(self, items: int) -> tuple[str, str]:
        """Per hour or per day, unless that would be a long number."""
        rates = {unit: items * unit_micros(unit) / (self._duration * unit_micros(self._unit)) for unit in _RATE_UNITS}
        unit = "d" if rates["h"] < 1 else next((unit for unit in ("h", "min") if rates[unit] < 1000), "s")
        return number(rates[unit]), _RATE_UNITS[unit]


def _about_measures(parts: Sequence[Figures]) -> Iterator[str]:
    """The further figures that are not zero. Where some have a unit, the bare counts are left to the tables."""
    for part in parts:
        known = {name: measure for name, measure in readable_measures(part).items() if measure.value}
        if not has_only_totals(part) or any(measure.unit for measure in known.values()):
            known = {name: measure for name, measure in known.items() if measure.unit}
        if known:
            yield f"{part.path!r}: {in_a_line({name: spelled_measure(each) for name, each in known.items()})}."


def summed_time(part: Figures) -> float:
    return (part.time.mean or 0) * part.left


def _top(parts: Sequence[Figures], size: Callable[[Figures], float]) -> list[Figures]:
    return sorted((part for part in parts if size(part) > 0), key=size, reverse=True)[:_MOST_OF_A_KIND]


def _is_overloaded(part: Figures) -> bool:
    return Reason.GROWING in (part.time.reason, part.occupancy.reason)


def _about_the_line(part: Figures) -> str:
    time, longest = part.time, part.occupancy.max
    passed = time.weights[0] / sum(time.weights) if time.values[:1] == (0,) else 0
    return f" {percent(passed)}% do not wait at all." * bool(passed) + (
        f" The most that waited at once was {count(longest)}." if longest else ""
    )
