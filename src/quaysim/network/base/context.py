"""What a node needs to build its cores."""

from collections.abc import Iterator
from typing import Any, Protocol, TypeVar

from quaysim.kernel.clock import TimeModel
from quaysim.kernel.randomness.distribution import Distribution, as_distribution
from quaysim.kernel.randomness.variates import Samples, Stream
from quaysim.network.engine.items import Items
from quaysim.network.engine.link import Link
from quaysim.network.engine.worker import Worker
from quaysim.processes.engine.scheduler import Scheduler
from quaysim.resources.model import Resources, VaryingResource
from quaysim.resources.schedules.schedule import Schedule

L = TypeVar("L", bound=Link)


class Carrier(Protocol):
    """The roads, as the network sees them."""

    def drive(self, context: "BuildContext", path: str, origin: Any, destination: Any, speed: Any) -> Worker:
        """The core for a node whose items drive by themselves."""

    def drive_measures(self, core: Worker) -> dict[str, Any]:
        """What such a core has to report about their driving."""


class BuildContext:
    def __init__(self, clock: TimeModel, resources: Resources, scheduler: Scheduler) -> None:
        self.clock, self.resources, self.scheduler = clock, resources, scheduler
        self.items = Items(clock.calendar)
        # Whether the model has processes, which may pre-empt any step that holds units of a pool.
        self.has_processes = False
        self.carrier: Carrier | None = None
        self.links: list[Link] = []

    def add(self, link: L) -> L:
        self.clock.calendar.add(link)
        self.links.append(link)
        return link

    def stream(self, path: str, purpose: str) -> Stream:
        return self.resources.stream(path, purpose)

    def draws(self, distribution: Distribution[Any], path: str, purpose: str) -> Iterator[Any]:
        return Samples(distribution, self.stream(path, purpose))

    def function_of_item(self, given: Any, path: str, purpose: str) -> Any:
        """What was given, unless it is a distribution. That becomes a function which draws a value for each item."""
        if (distribution := as_distribution(given)) is None:
            return given
        draws = self.draws(distribution, path, purpose)
        return lambda _: next(draws)

    def follows(self, link: Link, *settings: object) -> None:
        """If one of these changes by itself, a run with no end goes on for as long as the link waits for it."""
        varying = (setting for setting in settings if isinstance(setting, VaryingResource))
        if any(isinstance(each, Schedule) for each in settings) or any(each._variable.is_scheduled for each in varying):
            self.clock.calendar.dependants.append(link)
