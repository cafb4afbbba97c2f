"""The simulator: a set of models on one clock."""

import warnings
from collections.abc import Callable, Mapping
from datetime import date, datetime
from typing import Any, TypeVar

from numpy.random import BitGenerator, Generator

from quaysim.kernel import calendar
from quaysim.kernel.checks import check_function
from quaysim.kernel.clock import Started, Stopped, TimeModel
from quaysim.kernel.errors import ModelError
from quaysim.kernel.events import Events
from quaysim.kernel.model import Model, TraceRow
from quaysim.kernel.randomness import RandomModel
from quaysim.kernel.registry import Registry
from quaysim.kernel.units import Duration, Moment
from quaysim.simulation.result import Result
from quaysim.stats.cautions import cautions
from quaysim.stats.figures import Figures

M = TypeVar("M")
AnyModel = TypeVar("AnyModel", bound=Model)
E = TypeVar("E")

compiled = not str(calendar.__file__).endswith(".py")
"""Whether the engine in use is the compiled one."""

_SETTINGS: dict[type, str] = {TimeModel: "time_unit, tick or start", RandomModel: "seed or generator"}


class Simulator:
    """A set of models on one clock. A clock and a random model are added unless you add your own."""

    _said_uncompiled = False

    def __init__(
        self,
        *,
        seed: int | None = None,
        replication: int = 0,
        generator: type[BitGenerator] | None = None,
        time_unit: str | None = None,
        tick: Duration | None = None,
        start: date | str | None = None,
    ) -> None:
        self.name = ""
        self.parameters: Mapping[str, Any] = {}
        self.until: Moment | None = None
        """Where `run()` stops when it is not told."""
        self._registry = Registry()
        self._defaults: set[type] = set()
        self._leaving: set[int] = set()
        self._is_built = False
        self._build_error: BaseException | None = None
        if any(setting is not None for setting in (time_unit, tick, start)):
            self._add_default(TimeModel(time_unit, tick, start))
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

    def model(self, kind: type[M]) -> M:
        """The model of this type."""
        if kind in _SETTINGS:
            self._essential(kind)
        return self._registry.find(kind)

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
        return self._clock.now

    @property
    def date(self) -> datetime:
        """The current time as a date."""
        if not self._is_built:
            self._propose_start()
        return self._clock.date

    @property
    def events(self) -> Events[Started | Stopped]:
        """Says when the clock starts and stops."""
        return self._clock.events

    def at(self, time: Moment, function: Callable[[], object]) -> None:
        """Call `function()` at a time or a date."""
        self._clock.at(time, function)

    def after(self, delay: Duration, function: Callable[[], object]) -> None:
        """Call `function()` once `delay` has passed."""
        self._clock.after(delay, function)

    def trace(self, write: Callable[[TraceRow], object]) -> None:
        """From now on, call `write(row)` for each thing that happens in the models added so far."""
        check_function("What trace() calls", write)
        for model in self._registry.models:
            model.trace(write)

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
        except BaseException as error:
            self._build_error = error
            raise
        if not compiled and not Simulator._said_uncompiled:
            Simulator._said_uncompiled = True
            warnings.warn(
                "quaysim is running uncompiled: the results are the same, but take much longer. To compile it,"
                " install it again with a C compiler at hand, and not as an editable install.",
                stacklevel=3,
            )

    def run(
        self,
        until: Moment | None = None,
        warmup: Moment | None = None,
        *,
        precision: float | None = None,
        of: tuple[str, str] | None = None,
    ) -> Result:
        """Handle every event up to and including `until`, and return the figures from time 0 on.

        With no `until`, it runs to the scenario's, or else until nothing is left to do. Call it again to go on, also
        after `stop()` or Ctrl-C.
        """
        self.build()
        self._clock.run(self.until if until is None else until)
        return self.result()

    def step(self) -> bool:
        """Run to the end of the next tick or, where nothing listens to ticks, handle one event. False if idle."""
        self.build()
        return self._clock.step()

    def stop(self) -> None:
        """End the current run once the current event, or the current tick, is over."""
        self._clock.stop()

    def result(self) -> Result:
        """The figures from time 0 until now."""
        self.build()
        nodes: dict[str, Figures] = {}
        for model in self._registry.models:
            for figures in model.report():
                if nodes.setdefault(figures.path, figures) is not figures:
                    raise ModelError(f"Two parts report as {figures.path!r}. Give one of them another label.")
        clock, randomness = self._clock, self._essential(RandomModel)
        return Result(
            nodes=nodes,
            duration=clock.now,
            time_unit=clock.time_unit,
            start=clock.scale.start,
            seed=randomness.seed,
            replication=randomness.replication,
            name=self.name,
            parameters=self.parameters,
            warnings=cautions(nodes.values()),
        )

    def _finish_leaving(self, entity: object) -> None:
        self._leaving.remove(id(entity))
        self._registry.unregister(entity)

    @property
    def _clock(self) -> TimeModel:
        return self._essential(TimeModel)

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
        for service in _SETTINGS:
            self._essential(service)

    def _propose_start(self) -> None:
        dates = [first for model in self._registry.models if (first := model.first_date())]
        self._clock.propose_start(min(dates, default=None))
