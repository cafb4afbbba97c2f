"""The model that joins a simulator's roads to its fleets and its network."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from quaysim.kernel.clock import TimeModel
from quaysim.kernel.model import Model, Services, WrappingModel
from quaysim.network.settings.carrier import CarrierUser
from quaysim.roads.model import RoadModel
from quaysim.stats.figures import Figures, Measure

if TYPE_CHECKING:
    from quaysim.fleets.edges import EdgeFigures
    from quaysim.fleets.motion.controller import MotionController
    from quaysim.network.base.context import BuildContext
    from quaysim.network.engine.worker import Worker


class RoadCarrier(Model):
    """A simulator adds it along with any road model. It is idle until a fleet or a drive asks for its controller.

    Associated type: `CarrierUser`. Provides: `RoadCarrier`. Needs: `TimeModel` and `RoadModel`.
    """

    accepts = CarrierUser
    needs = (TimeModel, RoadModel)

    def __init__(self) -> None:
        self.provides = (RoadCarrier,)
        self._edges: EdgeFigures | None = None

    def setup(self, services: Services) -> None:
        roads: Any = services[RoadModel]
        while isinstance(roads, WrappingModel):
            roads = roads.inner
        self.clock: TimeModel = services[TimeModel]
        self.roads: RoadModel = roads

    def register(self, entity: CarrierUser) -> None:
        entity._use_carrier(self)

    @cached_property
    def controller(self) -> "MotionController":
        from quaysim.fleets.controllers import controller_for
        from quaysim.fleets.edges import EdgeFigures

        controller = controller_for(self.roads)
        self._edges = EdgeFigures(controller)
        return controller

    def drive(self, context: "BuildContext", path: str, origin: Any, destination: Any, speed: Any) -> "Worker":
        from quaysim.fleets.journeys import build_trips

        return build_trips(self.controller, context, path, origin, destination, speed)

    def drive_measures(self, core: Any) -> dict[str, Measure]:
        distance, held_up = core.totals()
        scale = self.clock.scale
        return {
            "distance": Measure(distance, self.roads.distance_unit),
            "held_up_time": Measure(held_up / int(scale.unit), scale.symbol),
        }

    def report(self) -> Iterator[Figures]:
        if self._edges is not None and hasattr(self.roads, "graph"):
            yield self._edges.figures()

    def live(self) -> Iterator[Any]:
        from quaysim.fleets.live import looks_of_items

        if self._edges is not None:
            yield from looks_of_items(self.controller)
        if self._edges is not None and hasattr(self.roads, "graph") and self.controller.space.has_collisions:
            yield self._edges.hold_ups()

    def cautions(self) -> Iterable[str]:
        return () if self._edges is None else self.controller.cautions()
