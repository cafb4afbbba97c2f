"""Which pilot a road model gets."""

from quaysim.fleets.motion.closures import ClosurePilot
from quaysim.fleets.motion.controller import Pilot
from quaysim.fleets.motion.direct import DirectPilot
from quaysim.fleets.motion.discs import DiscPilot
from quaysim.fleets.survey import survey
from quaysim.fleets.traffic.controller import Controller
from quaysim.roads.graph_roads import CollisionGraphRoads, DynamicGraphRoads
from quaysim.roads.model import RoadModel
from quaysim.roads.planes import CollisionPlaneRoads


def pilot_of(roads: RoadModel) -> Pilot:
    if isinstance(roads, CollisionGraphRoads):
        return Controller(roads, survey)
    if isinstance(roads, DynamicGraphRoads):
        return ClosurePilot(roads)
    return DiscPilot(roads) if isinstance(roads, CollisionPlaneRoads) else DirectPilot(roads)
