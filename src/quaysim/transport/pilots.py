"""Which pilot a road model gets."""

from quaysim.kernel.clock import TimeModel
from quaysim.roads.graph_roads import CollisionGraphRoads
from quaysim.roads.model import RoadModel
from quaysim.roads.planes import CollisionPlaneRoads
from quaysim.transport.engine.direct import DirectPilot
from quaysim.transport.engine.discs import DiscPilot
from quaysim.transport.engine.pilot import Pilot


def pilot_of(roads: RoadModel, clock: TimeModel) -> Pilot:
    if isinstance(roads, CollisionGraphRoads):
        from quaysim.transport.control import pilot_for

        return pilot_for(roads, clock)
    return DiscPilot(roads) if isinstance(roads, CollisionPlaneRoads) else DirectPilot(roads)
