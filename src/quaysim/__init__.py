"""A simulator for ports and logistics. `import quaysim as qs` gives every public name."""

from quaysim.formats.logs import Log, read_log
from quaysim.formats.maps import read_graph, write_dot
from quaysim.kernel.clock import Started, Stopped, TimeModel
from quaysim.kernel.distribution import Distribution
from quaysim.kernel.distributions import (
    choice,
    empirical,
    erlang,
    exponential,
    gamma,
    lognormal,
    normal,
    triangular,
    uniform,
    weibull,
)
from quaysim.kernel.errors import (
    ClosedChannelError,
    DeadlockError,
    InputError,
    ModelError,
    QuaysimError,
    RunError,
    UnknownNameError,
)
from quaysim.kernel.events import Events
from quaysim.kernel.listener import TickListener
from quaysim.kernel.model import Model, Services, TraceRow, WrappingModel
from quaysim.kernel.randomness import RandomModel, RandomProvider, RandomUser
from quaysim.kernel.ticks import TimeLapse
from quaysim.kernel.windows import TimeWindow
from quaysim.network.channels import PullInput, PullOutput, PushInput, PushOutput
from quaysim.network.flow import Connection, Flow, join
from quaysim.network.network import Network
from quaysim.network.nodes.compound import CompoundNode
from quaysim.network.nodes.containers import ContainerNode
from quaysim.network.nodes.node import Node
from quaysim.network.nodes.passthrough import PassthroughNode
from quaysim.network.nodes.sources import SourceNode
from quaysim.network.ports import Pull, Push
from quaysim.network.visits import Visit
from quaysim.roads.edits import EdgeAdded, EdgeChanged, EdgeRemoved
from quaysim.roads.engine.motion import Move
from quaysim.roads.engine.places import GraphPoint
from quaysim.roads.engine.points import Point
from quaysim.roads.graph import Graph
from quaysim.roads.graph_roads import CollisionGraphRoads, DynamicGraphRoads, GraphRoads
from quaysim.roads.model import Moved, ObjectAdded, ObjectRemoved, RoadModel
from quaysim.roads.planes import CollisionPlaneRoads, PlaneRoads
from quaysim.roads.routing import NoRouteError, Route
from quaysim.roads.users import Mover, RoadUser
from quaysim.simulation.result import Result
from quaysim.simulation.scenario import Scenario, scenario
from quaysim.simulation.simulator import Simulator, compiled
from quaysim.stats.estimate import Estimate
from quaysim.stats.figures import Figures, Measure
from quaysim.version import __version__

__all__ = [
    "ClosedChannelError",
    "CollisionGraphRoads",
    "CollisionPlaneRoads",
    "CompoundNode",
    "Connection",
    "ContainerNode",
    "DeadlockError",
    "Distribution",
    "DynamicGraphRoads",
    "EdgeAdded",
    "EdgeChanged",
    "EdgeRemoved",
    "Estimate",
    "Events",
    "Figures",
    "Flow",
    "Graph",
    "GraphPoint",
    "GraphRoads",
    "InputError",
    "Log",
    "Measure",
    "Model",
    "ModelError",
    "Move",
    "Moved",
    "Mover",
    "Network",
    "NoRouteError",
    "Node",
    "ObjectAdded",
    "ObjectRemoved",
    "PassthroughNode",
    "PlaneRoads",
    "Point",
    "Pull",
    "PullInput",
    "PullOutput",
    "Push",
    "PushInput",
    "PushOutput",
    "QuaysimError",
    "RandomModel",
    "RandomProvider",
    "RandomUser",
    "Result",
    "RoadModel",
    "RoadUser",
    "Route",
    "RunError",
    "Scenario",
    "Services",
    "Simulator",
    "SourceNode",
    "Started",
    "Stopped",
    "TickListener",
    "TimeLapse",
    "TimeModel",
    "TimeWindow",
    "TraceRow",
    "UnknownNameError",
    "Visit",
    "WrappingModel",
    "__version__",
    "choice",
    "compiled",
    "empirical",
    "erlang",
    "exponential",
    "gamma",
    "join",
    "lognormal",
    "normal",
    "read_graph",
    "read_log",
    "scenario",
    "triangular",
    "uniform",
    "weibull",
    "write_dot",
]
