"""Configurations: what an experiment adds to a scenario."""

import copy
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from quaysim.kernel.checks import check_function, check_kind
from quaysim.kernel.errors import ModelError
from quaysim.kernel.events import Events
from quaysim.kernel.model import Model
from quaysim.simulation.scenario import ScenarioFunction
from quaysim.simulation.simulator import Simulator


@dataclass(frozen=True)
class Configuration:
    """One way to run a scenario, such as a dispatching policy."""

    name: str
    models: Sequence[Callable[[], Model]] = ()
    """Classes or functions that make the extra models. They are added before the scenario builds its own."""
    handlers: Mapping[type, Callable[[Any, Simulator], object]] = field(default_factory=dict)
    """For each type of event, the `handler(event, sim)` to call when any model's `events` emits one."""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    """Values for the scenario's parameters."""

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and self.name):
            raise ModelError(f"A configuration's name must be text, not {self.name!r}.")
        check_kind(f"Configuration {self.name!r}: models", self.models, Sequence, "a list")
        check_kind(f"Configuration {self.name!r}: handlers", self.handlers, Mapping, "a mapping")
        check_kind(f"Configuration {self.name!r}: parameters", self.parameters, Mapping, "a mapping")
        for make in self.models:
            if not callable(make):
                raise ModelError(
                    f"Configuration {self.name!r}: each run needs models of its own, so give a class or a function"
                    f" that makes one, as in models=[lambda: {type(make).__name__}(...)]."
                )
        for handler in self.handlers.values():
            check_function(f"A handler of configuration {self.name!r}", handler)

    def applied_to(self, function: ScenarioFunction[...]) -> ScenarioFunction[...]:
        """The scenario with these models and handlers added."""

        def build(sim: Simulator, /, *args: Any, **kwargs: Any) -> None:
            for make in self.models:
                sim.add_model(make())
            function.build(sim, *args, **kwargs)
            self._subscribe(sim)

        configured = copy.copy(function)
        configured.build = build
        return configured

    def _subscribe(self, sim: Simulator) -> None:
        sources = [sim.events, *(getattr(model, "events", None) for model in sim.models)]
        for events in dict.fromkeys(source for source in sources if isinstance(source, Events)):
            for kind, handler in self.handlers.items():
                events.subscribe(lambda event, handler=handler: handler(event, sim), kind)  # type: ignore[misc]
