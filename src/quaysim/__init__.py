"""A simulator for ports and logistics. `import quaysim as qs` gives every public name."""

from quaysim.formats.logs import Log, read_log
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
from quaysim.kernel.model import Model, Services, TraceRow, WrappingModel
from quaysim.kernel.randomness import RandomModel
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
from quaysim.simulation.result import Result
from quaysim.simulation.scenario import Scenario, scenario
from quaysim.simulation.simulator import Simulator, compiled
from quaysim.stats.estimate import Estimate
from quaysim.stats.figures import Figures
from quaysim.version import __version__

__all__ = [
    "ClosedChannelError",
    "CompoundNode",
    "Connection",
    "ContainerNode",
    "DeadlockError",
    "Distribution",
    "Estimate",
    "Events",
    "Figures",
    "Flow",
    "InputError",
    "Log",
    "Model",
    "ModelError",
    "Network",
    "Node",
    "PassthroughNode",
    "Pull",
    "PullInput",
    "PullOutput",
    "Push",
    "PushInput",
    "PushOutput",
    "QuaysimError",
    "RandomModel",
    "Result",
    "RunError",
    "Scenario",
    "Services",
    "Simulator",
    "SourceNode",
    "Started",
    "Stopped",
    "TimeModel",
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
    "read_log",
    "scenario",
    "triangular",
    "uniform",
    "weibull",
]
