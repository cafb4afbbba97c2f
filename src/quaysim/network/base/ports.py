"""The two kinds of channel, and the ends that nodes have of them."""

from typing import TYPE_CHECKING, Any, Generic, TypeVar

from quaysim.kernel.errors import ModelError
from quaysim.network.engine.link import Link

if TYPE_CHECKING:
    from quaysim.network.base.node import Node


class Kind:
    """The kind of a channel. It is only ever used as a type, as in `Flow[Truck, Push]`."""


class Push(Kind):
    """The sender hands an item over, and the receiver takes it at once. The receiver opens and closes the channel."""


class Pull(Kind):
    """The sender marks the channel ready, and the receiver takes an item when it wants one."""


T_co = TypeVar("T_co", covariant=True)
T_contra = TypeVar("T_contra", contravariant=True)
K_co = TypeVar("K_co", bound=Kind, covariant=True)


class Port:
    def __init__(self, node: "Node", kind: type[Kind] | None, is_side: bool) -> None:
        if not hasattr(node, "check_initialised"):
            raise ModelError(f"The first argument of a {type(self).__name__} is its node, not {node!r:.200}.")
        node.check_initialised()
        # It is not for the items that the node is mainly about.
        self.is_side = is_side
        self.node = node
        # None stands for either kind, until the port is connected.
        self.kind = kind
        # The core at this end, once the network is built.
        self.link: Link | None = None

    def build(self) -> None:
        """Make the core at this end, for a node written in Python."""


class Input(Port, Generic[T_contra, K_co]):
    """The receiving end of a channel."""

    def __init__(self, node: "Node", kind: type[Kind] | None, is_side: bool = False) -> None:
        super().__init__(node, kind, is_side)
        self.sender: Output[Any, Any] | None = None
        node.inputs.append(self)


class Output(Port, Generic[T_co, K_co]):
    """The sending end of a channel."""

    def __init__(self, node: "Node", kind: type[Kind] | None, name: str = "the output", is_side: bool = False) -> None:
        super().__init__(node, kind, is_side)
        self.name = name
        # For an output at which items wait in line with no order of their own: the priority of a step after it.
        self.priority: Any = None
        self.receiver: Input[Any, Any] | None = None
        node.outputs.append(self)

    def __str__(self) -> str:
        return f"{self.name} of {self.node.path!r}"

    def check_free(self) -> None:
        if self.receiver is not None:
            raise ModelError(
                f"Items from {self} go to {self.receiver.node.path!r} already. A flow can be continued once; to send"
                " items several ways, use then_fork."
            )

    def check_can_feed(self, receiver: Input[Any, Any]) -> None:
        self.check_free()
        if receiver.sender is not None:
            raise ModelError(
                f"{receiver.node.path!r} gets its items from {receiver.sender.node.path!r} already. To feed it from"
                " several places, merge them with qs.join first."
            )
        if self.kind is Push and receiver.kind is Pull:
            raise ModelError(
                f"{receiver.node.path!r} pulls its items, but {self} pushes them. Put a then_queue between the two."
            )

    def feed(self, receiver: Input[Any, Any]) -> None:
        """Join the two ends. Where a pull meets a push, the engine does the work of a pump."""
        self.check_can_feed(receiver)
        self.receiver, receiver.sender = receiver, self
