"""What all runs of an experiment have in common, and how one of them is built and run."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from quaysim.experiment.configuration import Configuration
from quaysim.kernel.clock import TimeModel
from quaysim.kernel.errors import ModelError
from quaysim.kernel.time.units import Moment
from quaysim.simulation.result import Result
from quaysim.simulation.run_length import warm_up_end
from quaysim.simulation.scenario import Scenario, ScenarioFunction
from quaysim.simulation.simulator import Simulator

PostProcessor: TypeAlias = Callable[[Simulator, Result], Mapping[str, float | None]]


class DesignPoint(NamedTuple):
    """One scenario, in one configuration, with one value for each varied parameter."""

    scenario: str
    configuration: str | None
    varied: Mapping[str, Any]
    design: str | None = None
    """The name of the design that some of those values come from."""


class Subject(NamedTuple):
    """A scenario function, and the values that were bound to it before the experiment."""

    function: ScenarioFunction[...]
    parameters: Mapping[str, Any]


@dataclass(frozen=True)
class Setup:
    scenarios: Mapping[str, Subject]
    configurations: Mapping[str, Configuration]
    fixed: Mapping[str, Any]
    seed: int | None
    until: Moment | None
    warmup: Moment | None
    post_process: PostProcessor | None

    def parameters(self, point: DesignPoint) -> dict[str, Any]:
        configured = self.configurations[point.configuration].parameters if point.configuration else {}
        return {**self.scenarios[point.scenario].parameters, **self.fixed, **configured, **point.varied}

    def scenario(self, point: DesignPoint, locate: Callable[[Any], Any] = lambda value: value) -> Scenario:
        function = self.scenarios[point.scenario].function
        if point.configuration:
            function = self.configurations[point.configuration].applied_to(function)
        return function(**{name: locate(value) for name, value in self.parameters(point).items()})

    def check_times(self, sim: Simulator) -> None:
        """Refuse an `until` or a warm-up that no run could have, without running."""
        clock = sim.model(TimeModel)
        until = sim.until if self.until is None else self.until
        clock.check_can_end(until)
        end = clock.end_of(until)
        if self.warmup == "auto" and end is None:
            raise ModelError('warmup="auto" needs until=, the longest that a run may take.')
        if self.warmup is not None and self.warmup != "auto":
            warm_up_end(clock, self.warmup, end)


def name_scenarios(given: object) -> dict[str, Subject]:
    """One scenario, a list of them or a mapping from names, as the latter."""
    if isinstance(given, Mapping):
        named = {str(name): _subject(scenario) for name, scenario in given.items()}
    else:
        listed = list(given) if isinstance(given, Sequence) and not isinstance(given, str) else [given]
        subjects = [_subject(scenario) for scenario in listed]
        named = {subject.function.name: subject for subject in subjects}
        if len(named) < len(subjects):
            raise ModelError('Two scenarios have the same name. Name them yourself: {"quiet": ..., "busy": ...}.')
    if not named:
        raise ModelError("An experiment needs at least one scenario.")
    return named


def name_configurations(given: Sequence[Configuration] | None) -> dict[str, Configuration]:
    if given is None:
        return {}
    if not (isinstance(given, Sequence) and given and all(isinstance(each, Configuration) for each in given)):
        raise ModelError(f"configurations must be a list of at least one qs.Configuration, not {given!r}.")
    named = {configuration.name: configuration for configuration in given}
    if len(named) < len(given):
        raise ModelError("Two configurations have the same name. Give each its own.")
    return named


def _subject(scenario: object) -> Subject:
    if isinstance(scenario, ScenarioFunction):
        return Subject(scenario, {})
    if isinstance(scenario, Scenario):
        parameters = dict(scenario.parameters)
        for name, declared in scenario.function.signature.parameters.items():
            if declared.kind is declared.VAR_KEYWORD:
                parameters |= parameters.pop(name)
        return Subject(scenario.function, parameters)
    raise ModelError(f"An experiment takes a function with @qs.scenario above it, not {scenario!r}.")
