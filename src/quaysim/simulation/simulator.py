"""The simulator: a set of models on one clock."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime, tzinfo
from functools import cached_property
from time import process_time
from typing import Any, NoReturn, TypeVar, cast, overload

from numpy.random import BitGenerator, Generator

from quaysim.formats.item_attributes import Attributes
from quaysim.formats.output import FilePath
from quaysim.formats.visits import recording_visits
from quaysim.kernel.background import BackgroundRun
from quaysim.kernel.checks import check_function, check_kind, whole_number
from quaysim.kernel.clock import Started, Stopped, TimeModel, Timer
from quaysim.kernel.compilation import warn_if_uncompiled
from quaysim.kernel.errors import ModelError
from quaysim.kernel.events import Events
from quaysim.kernel.model import Model, TraceRow
from quaysim.kernel.randomness.streams import RandomModel
from quaysim.kernel.real_time.pacer import ModeChanged, speed_factor
from quaysim.kernel.registry import Registry
from quaysim.kernel.time.units import Duration, Moment
from quaysim.processes.combinations import ProcessBody
from quaysim.processes.engine.decisions import Decision
from quaysim.processes.engine.process import Process
from quaysim.processes.model import Processes
from quaysim.resources.levels import Level
from quaysim.resources.model import Resource, Resources
from quaysim.resources.schedules.schedule import latest_first_date
from quaysim.scene.description import Description
from quaysim.scene.marks import Mark
from quaysim.scene.site import SitePlan
from quaysim.simulation.collecting.collector import ResultCollector
from quaysim.simulation.collecting.declarations import Request
from quaysim.simulation.collecting.draft import completed
from quaysim.simulation.decisions import DecisionRunner
from quaysim.simulation.look_ahead import in_futures
from quaysim.simulation.result import Result
from quaysim.simulation.run_length import choose_series_step, own_warm_up_end
from quaysim.simulation.runner import Runner
from quaysim.stats.chart_recorder import ChartRecorder
from quaysim.stats.engine.stays import Stays
from quaysim.stats.own import Counter, Tally

M = TypeVar("M")
AnyModel = TypeVar("AnyModel", bound=Model)
E = TypeVar("E")
T = TypeVar("T")
R = TypeVar("R", bound=Resource)

_SETTINGS: dict[type, str] = {TimeModel: "time_unit, tick, start, zone or real_time", RandomModel: "seed or generator"}
# After a run this short, the result is worked out only as far as it is read, and holds on to the model until then.
# After a longer one that would save little time, and might keep much memory. The more parts, the more it saves.
_SHORT_RUN_SECONDS, _FOR_SO_MANY_PARTS = 0.1, 100


class Simulator:
    """A set of models on one clock. A clock and a random model are added unless you add your own."""

    def __init__(
        self,
        *,
        seed: int | None = None,
        replication: int = 0,
        generator: type[BitGenerator] | None = None,
        time_unit: str | None = None,
        tick: Duration | None = None,
        start: date | str | None = None,
        zone: str | tzinfo | None = None,
        real_time: bool | float | None = None,
    ) -> None:
        self.name = ""
        self.parameters: Mapping[str, Any] = {}
        self.until: Moment | None = None
        """Where `run()` stops when it is not told."""
        self.warmup: Moment | None = None
        """The warm-up that `run()` takes when it is not told. Set it before the simulator is built."""
        self._registry = Registry()
        self._defaults: set[type] = set()
        self._leaving: set[int] = set()
        self._collector = ResultCollector(self._registry)
        self._last_result = process_time()
        self._decisions: DecisionRunner | None = None
        self._stays: list[Stays] = []
        self._is_built = False
        self._build_error: BaseException | None = None
        if speed_factor(real_time) or any(setting is not None for setting in (time_unit, tick, start, zone)):
            self._add_default(TimeModel(time_unit, tick, start, real_time, zone=zone))
        if seed is not None or generator is not None or replication:
            self._add_default(RandomModel(seed, generator, replication))

    def add_model(self, model: AnyModel) -> AnyModel:
        """Add a model, and return it."""
        for service in getattr(model, "provides", ()):
            if service in self._defaults:
                raise ModelError(
                    f"This simulator has a {service.__name__} already. To use your own, add it before anything else,"
                    f" and give no {_SETTINGS[service]} to the simulator or the scenario."
                )
        self._registry.add(model)
        return model

    def add(self, resource: R) -> R:
        """Add a pool, a level or another resource, and return it. One that a node uses is added by itself."""
        return self._essential(Resources).add(resource)

    def model(self, kind: type[M]) -> M:
        """The model of this type."""
        check_kind("The kind of model", kind, type, "a class, such as qs.Network")
        if kind in _SETTINGS:
            self._essential(kind)
        return self._registry.find(kind)

    @property
    def models(self) -> tuple[Model, ...]:
        """The models added so far, with their children."""
        return tuple(self._registry.models)

    def register(self, entity: E) -> E:
        """Offer an entity to every model that accepts its type, and return it. No model can be added after this."""
        if not self._registry.is_fixed:
            self._registry.check_new(entity, coming=_SETTINGS)
            self._add_missing_defaults()
        self._registry.register(entity)
        return entity

    def unregister(self, entity: object) -> None:
        """Take an entity out of every model. Within a tick, that happens when the current phase ends."""
        self._registry.check_registered(entity)
        ticker = self._clock.ticker
        if not ticker.is_ticking:
            self._registry.unregister(entity)
        elif id(entity) in self._leaving:
            raise ModelError(f"This {type(entity).__name__} has been unregistered already in this phase of the tick.")
        else:
            self._leaving.add(id(entity))
            ticker.after_phase(lambda: self._finish_leaving(entity))

    def random(self, name: str) -> Generator:
        """The NumPy generator with this name. It is the same one on each call."""
        return self._essential(RandomModel).stream(name)

    @property
    def now(self) -> float:
        """The current time, in the time unit."""
        return self._clock.calendar.time()

    @property
    def date(self) -> datetime:
        """The current time as a date: the local time with its offset, if there is a zone."""
        if not self._is_built:
            self._propose_start()
        return self._clock.date

    @property
    def events(self) -> Events[Started | Stopped | ModeChanged]:
        """Says when the clock starts and stops, and when a real-time clock switches mode."""
        return self._clock.events

    def at(self, time: Moment, function: Callable[[], object]) -> Timer:
        """Call `function()` at a time or a date, unless the timer that it returns is cancelled."""
        return self._clock.at(time, function)

    def after(self, delay: Duration, function: Callable[[], object]) -> Timer:
        """Call `function()` once `delay` has passed, unless the timer that it returns is cancelled."""
        return self._clock.after(delay, function)

    def process(self, generator: ProcessBody[Any], label: str | None = None) -> Process:
        """Start a process at this instant, once the running one has yielded: `sim.process(truck(), "Trucks")`.

        Processes with one label are counted and timed together in `result[label]`.
        """
        return self._processes.scheduler.start(generator, label)

    def decide(
        self,
        label: str,
        options: Iterable[T],
        *,
        default: Callable[[list[T]], T] | None = None,
        subject: object = None,
    ) -> Decision:
        """For a process to yield, which gives one of the options. No time passes.

        Under `run` it is `default(options)`, or else the first. Under `next_decision` it is put to the caller, with
        `subject` to say what it is about.
        """
        if self._processes.clock.calendar.actor is None:
            raise ModelError(f"{label!r}: decide is for a process to yield. In a plain function, use sim.ask.")
        return self._processes.decide(label, options, default, subject)

    def ask(
        self,
        label: str,
        options: Iterable[T],
        *,
        default: Callable[[list[T]], T] | None = None,
        subject: object = None,
    ) -> T:
        """As `decide`, for a plain function such as the policy of a fork or a queue. It returns the option."""
        return cast(T, self._processes.answer(self._processes.decide(label, options, default, subject)))

    def next_decision(self, until: Moment | None = None) -> Decision | None:
        """Run until a decision is due, and give it. None once the run has reached `until` or its end, or is stopped."""
        until = self.until if until is None else until
        if self._decisions is None or self._decisions.until is not until:
            self.build()
            self._processes.allow_suspension()
            scheduler = self._processes.scheduler
            self._decisions = DecisionRunner(self._clock, scheduler, self._collector, until, self.warmup)
        return self._decisions.next()

    @property
    def decision(self) -> Decision | None:
        """The decision that is due, if there is one."""
        return self._processes.scheduler.decision

    def look_ahead(self, function: Callable[["Simulator"], T], futures: int = 20) -> list[T]:
        """What `function(copy)` returns for each of so many copies of this simulator, which is left untouched.

        Each copy draws a future of its own. Future k is the same in every call at one instant, so options can be
        compared in pairs. Call it between runs, from a decision's `default`, or from a process or a timer.
        """
        self.build()
        check_function("What look_ahead() calls, with a copy of the simulator,", function, arguments=1)
        futures, clock = whole_number("futures", futures, least=1), self._clock
        if self.future is not None:
            raise ModelError("A copy cannot look ahead in turn. Where sim.future is not None, follow a simple rule.")
        if clock.is_running and not (clock.calendar.actor or clock.is_in_callback):
            raise ModelError(
                "A copy cannot be made in the middle of a move or a tick. Look ahead from the default of sim.decide, or"
                " after next_decision()."
            )

        def in_copy() -> T:
            clock.break_off()
            self._processes.scheduler.break_off()
            for stays in self._stays:
                stays.is_on = False
            return function(self)

        return in_futures(clock, self._essential(RandomModel), futures, in_copy)

    @property
    def future(self) -> int | None:
        """In a copy that looks ahead, its number. Otherwise None."""
        return self._essential(RandomModel).future

    def submit(self, function: Callable[[], object]) -> None:
        """From any thread, have the simulation's thread call `function()` soon, between events or ticks."""
        self._clock.submit(function)

    def trace(self, write: Callable[[TraceRow], object]) -> None:
        """From now on, call `write(row)` for each thing that happens in the models added so far."""
        check_function("What trace() calls", write)
        _ = self._processes
        randomness = self._essential(RandomModel)

        def unless_looking_ahead(row: TraceRow) -> None:
            if randomness.future is None:
                write(row)

        self._stays += [write] if isinstance(write, Stays) else []
        for model in self._registry.models:
            model.trace(write if isinstance(write, Stays) else unless_looking_ahead)

    def build(self) -> None:
        """Check the models and get them ready, without moving time. `run` and `step` do this for you."""
        if self._build_error is not None:
            raise self._build_error
        if self._is_built:
            return
        self._add_missing_defaults()
        self._registry.fix()
        self._propose_start()
        self._is_built = True
        try:
            for model in self._registry.models:
                model.start()
            self._check_declarations()
            if self.warmup is not None:
                self._collector.is_warming_up = self.warmup == "auto" or own_warm_up_end(self._clock, self.warmup) > 0
        except BaseException as error:
            self._build_error = error
            raise
        warn_if_uncompiled()

    def run(
        self,
        until: Moment | None = None,
        warmup: Moment | None = None,
        *,
        precision: float | None = None,
        of: tuple[str, str] | None = None,
        series_step: Duration | None = None,
        visits: FilePath | None = None,
        attributes: Attributes | None = None,
        overwrite: bool = False,
    ) -> Result:
        """Handle every event up to and including `until`, and return the figures since the warm-up.

        With no `until`, it runs to the scenario's, or else until nothing is left to do. Call it again to go on, also
        after `stop()` or Ctrl-C.

        `warmup` is the time, or "auto", before which nothing is measured. It overrules the scenario's own. With
        `precision=0.01` and `of=("Departed", "time")`, the run ends as soon as that figure's interval is within 1% of
        its mean.

        `series_step`, such as "1h", is the step of the series of levels, which otherwise have about 100 steps.

        `visits` is a Parquet file for a row on each stay of an item in a node. `overwrite` lets it replace a file.
        `attributes` adds columns to it: a list of the items' attributes, or a dict of a function for each column.
        """
        self.build()
        until = self.until if until is None else until
        choose_series_step(self._clock, series_step, self._clock.end_of(until))
        if visits is not None:
            parts = self._collector.figures().values()
            with recording_visits(parts, self._clock, attributes, visits, overwrite) as recorder:
                self.trace(recorder.stays)
                result = completed(self.run(until, warmup, precision=precision, of=of))
            return replace(result, warnings=(*result.warnings, *recorder.warnings))
        if attributes is not None:
            raise ModelError("Attributes are columns of the visits. Give a file for those too: visits=, --visits.")
        with self._clock.as_one_run():
            runner = Runner(self._clock, self._collector, until)
            notes = runner.run(warmup, self.warmup, precision, of)
            result = self._collector.with_measures(self._collector.result(self.name, self.parameters, notes))
        taken = process_time() - self._last_result
        if taken >= _SHORT_RUN_SECONDS and taken >= _SHORT_RUN_SECONDS * len(result._parts) / _FOR_SO_MANY_PARTS:
            completed(result)
        self._last_result = process_time()
        return result

    def run_in_background(self, until: Moment | None = None, warmup: Moment | None = None) -> BackgroundRun[Result]:
        """Start `run` on a thread of its own. Until it ends, touch the model only through `submit`."""
        self.build()
        return BackgroundRun(self._clock, lambda: self.run(until, warmup))

    def step(self) -> bool:
        """Run to the end of the next tick or, where nothing listens to ticks, handle one event. False if idle."""
        self.build()
        if self._collector.is_warming_up:
            Runner(self._clock, self._collector, None).warm_up_before_a_step(self.warmup)
        return self._clock.step()

    def stop(self) -> None:
        """End the current run once the current event, or the current tick, is over."""
        self._clock.stop()

    def result(self) -> Result:
        """The figures from the end of the warm-up, or from time 0, until now."""
        self.build()
        return completed(self._collector.with_measures(self._collector.result(self.name, self.parameters)))

    def describe(self) -> Description:
        """What the models are made of and how that is connected, and what they declare, as plain data."""
        self.build()
        return self._collector.describe()

    def live(self) -> list[Any]:
        """What the models show of themselves now, as plain data."""
        self.build()
        return [record for model in self._registry.models for record in model.live()]

    def draw(self, *marks: Mark) -> None:
        """Put fixed things on the site plan, such as a `SiteArea`, a `SiteImage` or a `SitePosition`."""
        self._collector.site.add(marks)

    def site_plan(self) -> SitePlan:
        """What the site looks like now, as plain data."""
        self.build()
        return self._collector.site.now()

    def counter(self, label: str, unit: str = "") -> Counter:
        """A total of your own, which shows in the result as `result[label].value.mean`."""
        return self._collector.add_own(Counter(label, unit, self._clock.calendar))

    def tally(self, label: str, unit: str = "") -> Tally:
        """Observations of your own, which show in the result as `result[label].value`."""
        return self._collector.add_own(Tally(label, unit, self._clock.calendar))

    @overload
    def level(self, label: str, initial: float = 0, unit: str = "") -> Level[float]: ...
    @overload
    def level(self, label: str, initial: str, unit: str = "") -> Level[str]: ...
    def level(self, label: str, initial: Any = 0, unit: str = "") -> Level[Any]:
        """A `qs.Level` that shows in the result as `result[label].value`, weighted by time. Nodes can follow it."""
        level = Level(label, initial, unit)
        level.measure_on(self._clock.calendar)
        return self._collector.add_own(level)

    def measure(self, label: str, function: Callable[[Result], float | None], unit: str = "") -> None:
        """A figure such as cost, which `function(result)` works out from each result."""
        self._collector.add_measure(label, function, unit)

    def key_figure(
        self,
        name: str,
        label: str,
        measure: str | None = None,
        *,
        unit: str | None = None,
        at_least: Duration | None = None,
        at_most: Duration | None = None,
    ) -> None:
        """Declare a figure that tables and reports lead with: `sim.key_figure("Turn time", "Departed", "time.p95")`.

        `measure` is named as in a study, and is the part's value or mean time unless given. `unit` converts a time or a
        distance, or says what a count is of. `at_least` and `at_most` are its target, in that unit or as a duration.
        """
        self._collector.declarations.add_key_figure(name, Request(label, measure, unit, at_least, at_most))
        self._check_declarations()

    def name_items(self, one: str, many: str | None = None, *, at: str | Sequence[str] = ()) -> None:
        """Say what the items are called, as in `sim.name_items("truck")`. An irregular plural is given as `many`.

        With `at`, the name holds for the parts with these labels, and for those that their items go on to. Where a
        node turns items into others, as a batch does, name those at the part after it.
        """
        self._collector.declarations.name_items(one, many, at)
        self._check_declarations()

    def note(self, heading: str, text: str) -> None:
        """Plain text of your own for the report, such as the assumptions. A blank line starts a paragraph."""
        self._collector.declarations.add_note(heading, text)

    def chart(self, title: str, y_title: str = "", **options: Any) -> ChartRecorder:
        """A `qs.ChartRecorder`, with its options, whose chart shows in the report and as `result.plot(title)`."""
        return self._collector.declarations.add_chart(title, ChartRecorder(title, y_title, **options))

    def __reduce__(self) -> NoReturn:
        raise ModelError("A simulator cannot be copied or pickled. Start its scenario again, with the same seed.")

    def _check_declarations(self) -> None:
        if self._is_built:
            self._collector.check_declarations(self._clock.time_unit)

    def _finish_leaving(self, entity: object) -> None:
        self._leaving.remove(id(entity))
        self._registry.unregister(entity)

    @cached_property
    def _clock(self) -> TimeModel:
        return self._essential(TimeModel)

    @cached_property
    def _processes(self) -> Processes:
        processes = Processes(self._clock)
        self._registry.add(processes)
        if type(self).process is Simulator.process:
            self.process = processes.scheduler.start  # type: ignore[method-assign]  # it saves a call in Python
        return processes

    def _essential(self, service: type[M]) -> M:
        provider = self._registry.provider(service)
        if provider is None:
            provider = service()
            assert isinstance(provider, Model)
            self._add_default(provider)
        return provider

    def _add_default(self, model: Model) -> None:
        self._registry.add(model)
        self._defaults.add(type(model))

    def _add_missing_defaults(self) -> None:
        for service in (*_SETTINGS, Resources):
            self._essential(service)
        _ = self._processes
        if not self._registry.is_fixed and any(hasattr(model, "has_roads") for model in self._registry.models):
            from quaysim.fleets.carrier import RoadCarrier

            self._essential(RoadCarrier)

    def _propose_start(self) -> None:
        clock = self._clock
        dates = [first for model in self._registry.models for first in model.first_dates(clock.scale)]
        clock.propose_start(dates or latest_first_date(self._essential(Resources).schedules()))
