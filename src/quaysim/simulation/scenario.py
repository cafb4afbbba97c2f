"""Scenarios: models as functions of their parameters."""

import functools
import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, tzinfo
from types import UnionType
from typing import Any, Concatenate, Generic, ParamSpec, Union, get_args, get_origin, overload

from quaysim.formats.item_attributes import Attributes
from quaysim.formats.output import FilePath
from quaysim.kernel.errors import ModelError, UnknownNameError, suggest
from quaysim.kernel.garbage import collect_earlier_models, fewer_collections
from quaysim.kernel.time.units import Duration, Moment
from quaysim.simulation.annotations import annotation_of, declared_in
from quaysim.simulation.result import Result
from quaysim.simulation.simulator import Simulator

P = ParamSpec("P")


@dataclass(frozen=True)
class _Settings:
    time_unit: str | None
    until: Moment | None
    tick: Duration | None
    start: date | str | None
    real_time: bool | float | None = None
    zone: str | tzinfo | None = None
    warmup: Moment | None = None


class Scenario:
    """A model with a value for each of its parameters. Every run builds it afresh."""

    def __init__(self, function: "ScenarioFunction[...]", arguments: inspect.BoundArguments) -> None:
        self.function = function
        """The function that it was made from, which gives the same model for other values."""
        self._arguments = arguments
        self.name: str = function.name
        self.parameters: Mapping[str, Any] = dict(arguments.arguments)

    def start(
        self, seed: int | None = None, replication: int = 0, *, real_time: bool | float | None = None
    ) -> Simulator:
        """A simulator that is built and checked, with its clock at 0. `real_time` overrules the scenario's own."""
        settings = self.function.settings
        for name, value in self.parameters.items():
            if isinstance(value, Iterator):
                if any(value is used for used in self.function.used_up):
                    raise ModelError(f"{self.name}: {name} is an iterator that an earlier run has read. Pass a list.")
                self.function.used_up.append(value)
        collect_earlier_models()
        sim = Simulator(
            seed=seed,
            replication=replication,
            time_unit=settings.time_unit,
            tick=settings.tick,
            start=settings.start,
            zone=settings.zone,
            real_time=settings.real_time if real_time is None else real_time,
        )
        sim.name, sim.parameters, sim.until = self.name, self.parameters, settings.until
        sim.warmup = settings.warmup
        sim._collector.declarations.parameters = self.function.declared
        with fewer_collections():
            self.function.build(sim, *self._arguments.args, **self._arguments.kwargs)
            sim.build()
        return sim

    def run(
        self,
        until: Moment | None = None,
        seed: int | None = None,
        warmup: Moment | None = None,
        *,
        replication: int = 0,
        precision: float | None = None,
        of: tuple[str, str] | None = None,
        series_step: Duration | None = None,
        visits: FilePath | None = None,
        attributes: Attributes | None = None,
        overwrite: bool = False,
        real_time: bool | float | None = None,
    ) -> Result:
        """Build the model and run it, to the scenario's own `until` unless one is given. See `Simulator.run`."""
        sim = self.start(seed, replication, real_time=real_time)
        return sim.run(
            until,
            warmup,
            precision=precision,
            of=of,
            series_step=series_step,
            visits=visits,
            attributes=attributes,
            overwrite=overwrite,
        )

    def __repr__(self) -> str:
        return f"{self.name}({', '.join(f'{name}={value!r}' for name, value in self.parameters.items())})"

    def _repr_svg_(self) -> str | None:
        """In a notebook, the diagram of the model, if it has one and building it would use up no iterator."""
        from quaysim.report.diagram.svg import standalone_svg

        if any(isinstance(value, Iterator) for value in self.parameters.values()):
            return None
        description = self.start(real_time=False).describe()
        return standalone_svg(description) if description.parts else None


class ScenarioFunction(Generic[P]):
    """What `@scenario` makes of a function. Calling it with parameters gives a `Scenario`."""

    def __init__(self, build: Callable[Concatenate[Simulator, P], object], settings: _Settings) -> None:
        declared = list(inspect.signature(build).parameters.values()) if callable(build) else []
        if not declared or declared[0].kind > inspect.Parameter.POSITIONAL_OR_KEYWORD:
            raise ModelError("@scenario goes on a function whose first parameter is the simulator: def port(sim, ...).")
        functools.update_wrapper(self, build)
        self.name: str = getattr(build, "__name__", "scenario")
        self.build = build
        self.settings = settings
        self.used_up: list[Iterator[Any]] = []
        self.signature = inspect.Signature(declared[1:])
        """The scenario's parameters, without the simulator."""
        self.declared = {
            each.name: declared_in(annotation_of(build, each, with_extras=True))
            for each in declared[1:]
            if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
        }
        """The description and the unit of each parameter."""

    def numeric_types(self, name: str) -> set[type]:
        """Which of int and float a parameter's annotation allows."""
        if (parameter := self.signature.parameters.get(name)) is None:
            return set()
        annotation = annotation_of(self.build, parameter)
        options = get_args(annotation) if get_origin(annotation) in (Union, UnionType) else [annotation]
        return {kind for kind in (int, float) if kind in options}

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> Scenario:
        declared = self.signature.parameters
        if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in declared.values()):
            for name in kwargs:
                if name not in declared:
                    raise UnknownNameError(f"{self.name} has no parameter {name!r}. {suggest(name, declared)}")
        try:
            arguments = self.signature.bind(*args, **kwargs)
        except TypeError as error:
            raise ModelError(f"{self.name}: {error}. Give a value for each parameter that has no default.") from None
        arguments.apply_defaults()
        return Scenario(self, arguments)


@overload
def scenario(build: Callable[Concatenate[Simulator, P], object], /) -> ScenarioFunction[P]: ...
@overload
def scenario(
    *,
    time_unit: str | None = None,
    until: Moment | None = None,
    warmup: Moment | None = None,
    tick: Duration | None = None,
    start: date | str | None = None,
    zone: str | tzinfo | None = None,
    real_time: bool | float | None = None,
) -> Callable[[Callable[Concatenate[Simulator, P], object]], ScenarioFunction[P]]: ...
def scenario(
    build: Any = None,
    /,
    *,
    time_unit: str | None = None,
    until: Moment | None = None,
    warmup: Moment | None = None,
    tick: Duration | None = None,
    start: date | str | None = None,
    zone: str | tzinfo | None = None,
    real_time: bool | float | None = None,
) -> Any:
    """Mark `f(sim, **parameters)`, which builds a model on `sim`, as a scenario.

    Bare numbers count in `time_unit` (default: seconds). A run ends at `until`, and `start` is the date of time 0.
    `zone`, such as "Europe/Madrid", names the wall clock that shifts, times of day and dates follow.
    `warmup`, a time or "auto", is left out of the figures of each run that is given no other.
    With `real_time`, which is True or a speed factor, runs keep pace with the wall clock.
    """
    settings = _Settings(time_unit, until, tick, start, real_time, zone, warmup)
    if build is None:
        return lambda function: ScenarioFunction(function, settings)
    return ScenarioFunction(build, settings)
