"""What a flow needs of a fairway and of quay cranes: each makes the node that uses it."""

from typing import Any, Protocol, runtime_checkable

from quaysim.network.base.node import Node


@runtime_checkable
class Waterway(Protocol):
    def _sail_node(self, label: str, direction: str, time: Any, draught: Any, name: Any, **settings: Any) -> Node: ...


@runtime_checkable
class ShipCranes(Protocol):
    def _work_node(self, label: str, moves: Any, most: Any, under: Any, ahead: int) -> Node: ...
