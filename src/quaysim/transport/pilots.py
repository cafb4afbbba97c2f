"""Which pilot a road model gets."""

from quaysim.roads.graph_roads import CollisionGraphRoads, DynamicGraphRoads
from quaysim.roads.model import RoadModel
from quaysim.roads.planes import CollisionPlaneRoads
from quaysim.transport.engine.closures import ClosurePilot
from quaysim.transport.engine.controller import Controller
from quaysim.transport.engine.direct import DirectPilot
from quaysim.transport.engine.discs import DiscPilot
from quaysim.transport.engine.pilot import Pilot
from quaysim.transport.survey import survey


def pilot_of(roads: RoadModel) -> Pilot:
    if isinstance(roads, CollisionGraphRoads):
        return Controller(roads, survey)
    if isinstance(roads, DynamicGraphRoads):
        return ClosurePilot(roads)
    return DiscPilot(roads) if isinstance(roads, CollisionPlaneRoads) else DirectPilot(roads)
