"""A pickup-and-delivery problem."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from quaysim.delivery.problems import codec
from quaysim.delivery.problems.controller import Handler, Host, ProblemController
from quaysim.delivery.problems.fields import items
from quaysim.delivery.problems.terms import ProblemTerms
from quaysim.delivery.routes import RouteVehicle
from quaysim.delivery.vehicles import Vehicle
from quaysim.kernel.checks import check_function, check_kind
from quaysim.kernel.errors import InputError, ModelError


@dataclass(frozen=True, repr=False)
class Problem(ProblemTerms):
    """Timed events on some roads, and a condition that ends the run. All its times are numbers in `time_unit`."""

    def add_to(
        self,
        sim: Host,
        handlers: Mapping[type, Handler] | None = None,
        *,
        vehicle: Callable[..., Vehicle] = RouteVehicle,
    ) -> ProblemController:
        """Add the roads, a `qs.PickupDelivery`, and the controller that plays the events, which is returned.

        `handlers` has a function `handler(event)` for each type of your own, or in place of a built-in one.
        `vehicle` is the class of the fleet. Nothing is registered until the run starts, so more models can follow.
        """
        if not hasattr(sim, "add_model"):
            raise ModelError(f"A problem is added to a simulator, not to {sim!r:.200}.")
        check_kind("handlers", handlers, Mapping | None, "a mapping from types of event to functions")
        check_function("vehicle", vehicle)
        return sim.add_model(ProblemController(self, sim, handlers or {}, vehicle))

    def to_json(self) -> str:
        """Text from which `from_json` gives an equal problem."""
        return codec.dumps(self)

    @staticmethod
    def from_json(text: str, types: Iterable[type] = ()) -> "Problem":
        """The problem that `to_json` wrote. `types` are the classes of your own that it holds."""
        check_kind("A problem's JSON", text, str | bytes, "text")
        problem = codec.loads(text, [Problem, *items("types", types)])
        if not isinstance(problem, Problem):
            raise InputError('The JSON must hold a Problem, with "type": "Problem". Write it with to_json().')
        return problem
