"""The base of all resources, and the model that holds those of one simulator."""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from itertools import chain
from typing import Any, TypeVar

from quaysim.kernel.clock import TimeModel
from quaysim.kernel.errors import ModelError, located
from quaysim.kernel.model import Model, Services, TraceRow
from quaysim.kernel.randomness.streams import RandomModel
from quaysim.kernel.randomness.variates import Stream
from quaysim.resources.engine.variables import Timekeeper, Variable
from quaysim.resources.schedules.schedule import Schedule
from quaysim.scene.description import Part
from quaysim.stats.figures import Figures
from quaysim.stats.parts import Unread
from quaysim.stats.traits import Trait

# Tides and weeks come into step only after years. Then the longer of the two serves as the period.
_MOST_PERIODS_IN_STEP = 4


class Resource:
    """Something with a label that belongs to no node, and that nodes, fleets and processes share."""

    _kind = "resource"
    _traits = Trait.NONE

    def __init__(self, label: str) -> None:
        if not isinstance(label, str) or not label.strip():
            raise ModelError(f"A {self._kind} needs a label as its first argument, such as 'Tugs', not {label!r}.")
        self.label = label
        self._resources: Resources | None = None

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.label!r})"

    def _build(self, resources: "Resources") -> None:
        """Make its cores. The run is about to begin, or has begun."""
        raise NotImplementedError

    def _settings(self) -> Iterable[object]:
        """The constants, schedules and other resources that it depends on."""
        return ()

    def _figures(self) -> Figures:
        raise NotImplementedError

    def _report(self) -> Iterable[Figures]:
        return (self._figures(),)

    def _report_unread(self) -> Iterable[Figures | Unread]:
        """A resource whose figures only the clock and claims can change may leave them to be read later."""
        return list(self._report())

    def _describe(self) -> Iterable[Any]:
        return (self._part,)

    @cached_property
    def _part(self) -> Part:
        return Part(self.label, self._kind, traits=self._traits)

    def _live(self) -> Iterable[Any]:
        return ()

    def _site_plan(self) -> Iterable[Any]:
        return ()

    def _warnings(self) -> Iterable[str]:
        return ()

    def _trace(self, write: Callable[[TraceRow], object]) -> None:
        pass


class VaryingResource(Resource):
    """A resource that has a value, and so serves wherever a schedule does."""

    _variable: Variable
    # Whether its value also changes between events, which only a test can follow.
    _slides = False

    def _followed(self) -> None:
        """Something is about to listen to its variable."""

    def _exact(self, test: Callable[..., object], position: int) -> Callable[..., object]:
        """A test that gets its value as this argument. One that changes smoothly must know just when the test turns."""
        return test

    def _foreseen(self) -> Iterator[tuple[int, Any]]:
        """Its times and values from now on, as far as they are known."""
        return iter(())


R = TypeVar("R", bound=Resource)


class Resources(Model):
    """The pools, levels and other resources of a simulator, and its schedules as they run. It is added by itself.

    Associated type: none. Provides: `Resources`. Needs: `TimeModel` and `RandomModel`.
    """

    needs = (TimeModel, RandomModel)

    def __init__(self) -> None:
        self.provides = (Resources,)
        self.by_label: dict[str, Resource] = {}
        self._is_started = False
        self._writers: list[Callable[[TraceRow], object]] = []
        self._timekeeper: Timekeeper | None = None
        # By identity, with the schedule to keep that from being reused.
        self._variables: dict[int, tuple[object, Variable]] = {}

    def add(self, resource: R) -> R:
        """Make it part of this run, unless it is already. Once the run has started, it is built at once."""
        if not isinstance(resource, Resource):
            raise ModelError(
                f"add takes a resource, such as a qs.Pool or a qs.Level, not {resource!r:.200}. For a model, use"
                " add_model, and for a node, flow.then(node)."
            )
        if not hasattr(resource, "_resources"):
            raise ModelError(f"{type(resource).__name__}.__init__ must call super().__init__(label) first.")
        if resource._resources is self:
            return resource
        if resource._resources is not None:
            raise ModelError(
                f"The {resource._kind} {resource.label!r} is part of another network or run. Make it inside the"
                " scenario."
            )
        if resource.label in self.by_label:
            raise ModelError(f"Two pools or levels are labelled {resource.label!r}. Make it once, and share that one.")
        resource._resources, self.by_label[resource.label] = self, resource
        if self._is_started:
            self._build(resource)
        return resource

    def variable(self, setting: object, is_tested: bool = False) -> Variable:
        """The value during the run of a schedule, a level or a constant."""
        if isinstance(setting, VaryingResource):
            if setting._slides and not is_tested:
                raise ModelError(f"{setting!r} changes all the time, so only a gate with a test= can follow it.")
            self.add(setting)._followed()
            return setting._variable
        if not isinstance(setting, Schedule):
            constant = Variable(repr(setting), setting)
            constant.is_final = True
            return constant
        if id(setting) not in self._variables:
            scale = self.clock.scale
            self._timekeeper = self._timekeeper or Timekeeper(self.clock.calendar)
            self._variables[id(setting)] = setting, self._timekeeper.follow(repr(setting), setting.changes(scale))
            self.note_period(setting.period(scale))
        return self._variables[id(setting)][1]

    def stream(self, label: str, purpose: str) -> Stream:
        """The draws of one part for one purpose. Changing the stream's name would change seeded results."""
        return Stream(partial(self._randomness.stream, f"network: {purpose} of {label}"))

    @property
    def future(self) -> int | None:
        """In a copy that looks ahead, its number."""
        return self._randomness.future

    def note_period(self, micros: int | None) -> None:
        """Have intervals rest on whole repeats of this period."""
        if micros:
            periods = micros, int(self.clock.calendar.period) or micros
            in_step = math.lcm(*periods)
            self.clock.calendar.period = in_step if in_step <= _MOST_PERIODS_IN_STEP * max(periods) else max(periods)

    def _build(self, resource: Resource) -> None:
        with located(repr(resource.label)):
            resource._build(self)
        for write in self._writers:
            resource._trace(write)

    # As a model.

    def setup(self, services: Services) -> None:
        self.clock, self._randomness = services[TimeModel], services[RandomModel]

    def schedules(self) -> Iterator[Schedule[Any]]:
        return schedules_among(self.by_label.values())

    def start(self) -> None:
        self._is_started = True
        for resource in list(self.by_label.values()):
            self._build(resource)

    def report(self) -> Iterable[Figures]:
        return [part for resource in self.by_label.values() for part in resource._report()]

    def _report_unread(self) -> Iterable[Figures | Unread]:
        return chain.from_iterable([resource._report_unread() for resource in self.by_label.values()])

    def describe(self) -> Iterable[Any]:
        return [piece for resource in self.by_label.values() for piece in resource._describe()]

    def live(self) -> Iterable[Any]:
        return [record for resource in self.by_label.values() for record in resource._live()]

    def site_plan(self) -> Iterable[Any]:
        return [mark for resource in self.by_label.values() for mark in resource._site_plan()]

    def cautions(self) -> Iterable[str]:
        return [warning for resource in self.by_label.values() for warning in resource._warnings()]

    def trace(self, write: Callable[[TraceRow], object]) -> None:
        self._writers.append(write)
        for resource in self.by_label.values() if self._is_started else ():
            resource._trace(write)


def schedules_among(settings: Iterable[object]) -> Iterator[Schedule[Any]]:
    """Those that are schedules, and the schedules of those that are resources."""
    for setting in settings:
        if isinstance(setting, Schedule):
            yield setting
        elif isinstance(setting, Resource):
            yield from schedules_among(setting._settings())
