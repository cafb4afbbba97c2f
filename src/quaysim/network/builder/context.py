"""What a node needs to build its cores."""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any, TypeVar

from quaysim.kernel.clock import TimeModel
from quaysim.kernel.randomness.distribution import Distribution, as_distribution
from quaysim.kernel.randomness.streams import RandomModel
from quaysim.kernel.randomness.variates import Stream, next_block_size
from quaysim.network.engine.items import Items
from quaysim.network.engine.link import Link
from quaysim.network.levels import Level
from quaysim.network.resources import Resource
from quaysim.resources.engine.variables import Timekeeper, Variable
from quaysim.resources.schedules.schedule import Schedule

L = TypeVar("L", bound=Link)

# Tides and weeks come into step only after years. Then the longer of the two serves as the period.
_MOST_PERIODS_IN_STEP = 4


class BuildContext:
    def __init__(self, clock: TimeModel, randomness: RandomModel) -> None:
        self.clock = clock
        self.items = Items(clock.calendar)
        self.links: list[Link] = []
        self.resources: dict[str, Resource] = {}
        self._randomness = randomness
        self._timekeeper = Timekeeper(clock.calendar)
        self._signals: dict[int, tuple[object, Variable]] = {}

    def add(self, link: L) -> L:
        self.clock.calendar.add(link)
        self.links.append(link)
        return link

    def stream(self, path: str, purpose: str) -> Stream:
        return Stream(partial(self._randomness.stream, f"network: {purpose} of {path}"))

    def draws(self, distribution: Distribution[Any], path: str, purpose: str) -> Iterator[Any]:
        stream, size = self.stream(path, purpose), 0
        while True:
            size = distribution.block_size(next_block_size(size))
            yield from distribution.samples(stream.generator(), size)

    def function_of_item(self, given: Any, path: str, purpose: str) -> Any:
        """What was given, unless it is a distribution. That becomes a function which draws a value for each item."""
        if (distribution := as_distribution(given)) is None:
            return given
        draws = self.draws(distribution, path, purpose)
        return lambda _: next(draws)

    def signal(self, setting: object) -> Variable:
        """The value during the run of a schedule, a level or a constant."""
        if isinstance(setting, Level):
            setting._join(self)
            return setting._signal
        if not isinstance(setting, Schedule):
            return Variable(repr(setting), setting)
        if id(setting) not in self._signals:
            scale = self.clock.scale
            self._signals[id(setting)] = setting, self._timekeeper.follow(repr(setting), setting.changes(scale))
            self.note_period(setting.period(scale))
        return self._signals[id(setting)][1]

    def follows(self, link: Link, *settings: object) -> None:
        """If one of these is a schedule, a run with no end goes on for as long as the link waits for it."""
        if any(isinstance(setting, Schedule) for setting in settings):
            self.clock.calendar.dependants.append(link)

    def note_period(self, micros: int | None) -> None:
        """Have intervals rest on whole repeats of this period."""
        if micros:
            periods = micros, int(self.clock.calendar.period) or micros
            in_step = math.lcm(*periods)
            self.clock.calendar.period = in_step if in_step <= _MOST_PERIODS_IN_STEP * max(periods) else max(periods)
