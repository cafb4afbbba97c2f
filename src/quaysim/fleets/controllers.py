"""Which motion controller a road model gets."""

from quaysim.fleets.motion.closures import ClosureController
from quaysim.fleets.motion.controller import MotionController
from quaysim.fleets.motion.direct import DirectController
from quaysim.fleets.motion.discs import DiscController
from quaysim.fleets.survey import survey_graph
from quaysim.fleets.traffic.controller import TrafficController
from quaysim.roads.graph_roads import CollisionGraphRoads, DynamicGraphRoads
from quaysim.roads.model import RoadModel
from quaysim.roads.planes import CollisionPlaneRoads


def controller_for(roads: RoadModel) -> MotionController:
    if isinstance(roads, CollisionGraphRoads):
        return TrafficController(roads, survey_graph)
    if isinstance(roads, DynamicGraphRoads):
        return ClosureController(roads)
    return DiscController(roads) if isinstance(roads, CollisionPlaneRoads) else DirectController(roads)
