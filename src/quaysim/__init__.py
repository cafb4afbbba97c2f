"""A simulator for ports and logistics. `import quaysim as qs` gives every public name."""

from quaysim.comm.engine.device import Device
from quaysim.comm.engine.message import Message
from quaysim.comm.model import Comm, UserAdded, UserRemoved
from quaysim.comm.users import CommUser
from quaysim.delivery.containers import Depot, Vehicle
from quaysim.delivery.events import (
    DeliveryEnded,
    DeliveryEvent,
    DeliveryStarted,
    NewParcel,
    NewVehicle,
    ParcelAvailable,
    PickupEnded,
    PickupStarted,
)
from quaysim.delivery.model import PickupDelivery
from quaysim.delivery.parcels import Parcel
from quaysim.delivery.problems.areas import MapArea, MatrixArea, PlaneArea
from quaysim.delivery.problems.arrivals import SineRate
from quaysim.delivery.problems.conditions import AllDelivered, AnyTardiness, StopCondition, TimedOut, TimeLimit
from quaysim.delivery.problems.controller import ProblemController, ProblemFinished, ProblemStarted
from quaysim.delivery.problems.dynamism import dynamism
from quaysim.delivery.problems.events import AddDepot, AddParcel, AddVehicle, MultiplyLimit, TimedEvent, TimeOut
from quaysim.delivery.problems.generator import generate_problem
from quaysim.delivery.problems.problem import Problem
from quaysim.delivery.problems.solutions import FixedRoutes, check_routes
from quaysim.delivery.routes import RouteVehicle
from quaysim.delivery.solvers.dispatcher import Dispatcher
from quaysim.delivery.solvers.evaluator import evaluate_schedule
from quaysim.delivery.solvers.heuristics import cheapest_insertion
from quaysim.delivery.solvers.snapshot import FleetSnapshot
from quaysim.delivery.solvers.validator import SolverError, validate_schedule
from quaysim.delivery.states import ParcelState, VehicleState
from quaysim.experiment import Configuration, Experiment, Study, StudyWarning
from quaysim.formats.instances import read_instance, read_solution
from quaysim.formats.logs import Log, read_log
from quaysim.formats.maps import read_graph, write_dot
from quaysim.kernel.background import BackgroundRun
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
    uniform_int,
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
from quaysim.kernel.pacer import ModeChanged
from quaysim.kernel.randomness import RandomModel, RandomProvider, RandomUser
from quaysim.kernel.suppliers import checked, constant, in_turn, rounded
from quaysim.kernel.ticks import TimeLapse
from quaysim.kernel.windows import TimeWindow
from quaysim.loading import load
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
    "AddDepot",
    "AddParcel",
    "AddVehicle",
    "AllDelivered",
    "AnyTardiness",
    "BackgroundRun",
    "ClosedChannelError",
    "CollisionGraphRoads",
    "CollisionPlaneRoads",
    "Comm",
    "CommUser",
    "CompoundNode",
    "Configuration",
    "Connection",
    "ContainerNode",
    "DeadlockError",
    "DeliveryEnded",
    "DeliveryEvent",
    "DeliveryStarted",
    "Depot",
    "Device",
    "Dispatcher",
    "Distribution",
    "DynamicGraphRoads",
    "EdgeAdded",
    "EdgeChanged",
    "EdgeRemoved",
    "Estimate",
    "Events",
    "Experiment",
    "Figures",
    "FixedRoutes",
    "FleetSnapshot",
    "Flow",
    "Graph",
    "GraphPoint",
    "GraphRoads",
    "InputError",
    "Log",
    "MapArea",
    "MatrixArea",
    "Measure",
    "Message",
    "ModeChanged",
    "Model",
    "ModelError",
    "Move",
    "Moved",
    "Mover",
    "MultiplyLimit",
    "Network",
    "NewParcel",
    "NewVehicle",
    "NoRouteError",
    "Node",
    "ObjectAdded",
    "ObjectRemoved",
    "Parcel",
    "ParcelAvailable",
    "ParcelState",
    "PassthroughNode",
    "PickupDelivery",
    "PickupEnded",
    "PickupStarted",
    "PlaneArea",
    "PlaneRoads",
    "Point",
    "Problem",
    "ProblemController",
    "ProblemFinished",
    "ProblemStarted",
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
    "RouteVehicle",
    "RunError",
    "Scenario",
    "Services",
    "Simulator",
    "SineRate",
    "SolverError",
    "SourceNode",
    "Started",
    "StopCondition",
    "Stopped",
    "Study",
    "StudyWarning",
    "TickListener",
    "TimeLapse",
    "TimeLimit",
    "TimeModel",
    "TimeOut",
    "TimeWindow",
    "TimedEvent",
    "TimedOut",
    "TraceRow",
    "UnknownNameError",
    "UserAdded",
    "UserRemoved",
    "Vehicle",
    "VehicleState",
    "Visit",
    "WrappingModel",
    "__version__",
    "cheapest_insertion",
    "check_routes",
    "checked",
    "choice",
    "compiled",
    "constant",
    "dynamism",
    "empirical",
    "erlang",
    "evaluate_schedule",
    "exponential",
    "gamma",
    "generate_problem",
    "in_turn",
    "join",
    "load",
    "lognormal",
    "normal",
    "read_graph",
    "read_instance",
    "read_log",
    "read_solution",
    "rounded",
    "scenario",
    "triangular",
    "uniform",
    "uniform_int",
    "validate_schedule",
    "weibull",
    "write_dot",
]
