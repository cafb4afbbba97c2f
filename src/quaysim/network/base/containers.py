"""The bases of nodes that hold items."""

from typing import Any, Generic, TypeVar

from quaysim.kernel.errors import ModelError
from quaysim.network.base.channels import BuiltInInput, BuiltInOutput, PushInput, PushOutput
from quaysim.network.base.node import Node
from quaysim.network.base.visits import Visit
from quaysim.network.engine.worker import Worker

In = TypeVar("In")
Out = TypeVar("Out")


class ContainerNode(Node, Generic[In, Out]):
    """A node that holds items between a push input and a push output, and is measured like a built-in one.

    Override `receive`. Hand each visit on with `self.output.offer(visit)`, at once or later, or `self.discard` it.
    """

    def __init__(self, label: str) -> None:
        super().__init__(label)
        self.input: PushInput[In]
        self.output: PushOutput[Out]
        if self._is_custom:
            is_choosy = type(self).admits is not ContainerNode.admits
            self.input = PushInput(self, self.receive, self.admits if is_choosy else None)
            self.output = PushOutput(self, self.departed, self.opened)
        else:
            self.input, self.output = BuiltInInput(self), BuiltInOutput(self)

    def receive(self, visit: Visit[In]) -> None:
        """Take charge of an item that has come in."""
        raise ModelError(f"{type(self).__name__} must define receive(self, visit).")

    def admits(self, item: In) -> bool:
        """Override it to let in only some items. It may be asked many times, so it must change nothing.

        It is asked again whenever an item has left. If anything else makes it less strict, call `self.input.open()`.
        """
        return True

    def departed(self, visit: Visit[Any]) -> None:
        """Override it to act when an offered item has left."""

    def opened(self) -> None:
        """Override it to act when the output has opened again."""


class WorkerNode(ContainerNode[In, Out]):
    """A built-in node whose core holds each item until it is finished."""

    def _rows(self) -> list[int]:
        return self._rows_placed_in(self._wiring.holders[0])

    def _figures(self) -> dict[str, Any]:
        core = self._wiring.core
        assert isinstance(core, Worker)
        return self._working(core)
