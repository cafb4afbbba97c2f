"""What a graph tells others of its edits: guards before, subscribers after."""

from dataclasses import dataclass
from typing import Literal

from quaysim.roads.motion.streets import Edge, Vertex


@dataclass(frozen=True, slots=True)
class Edit:
    """One step of an edit that has not been made yet. For "remove_node", both ends are that node."""

    kind: Literal["add", "change", "remove", "remove_node"]
    start: Vertex
    end: Vertex
    edge: Edge | None = None
    length: float = 0.0
    """The edge's length after an "add" or a "change"."""
    removed: frozenset[Edge] = frozenset()
    """All the edges that the whole call removes."""


@dataclass(frozen=True, slots=True)
class GraphEvent:
    """An edge of a graph was edited."""

    edge: Edge

    @property
    def start(self) -> object:
        """The id of the node that the edge leaves."""
        return self.edge.start.id

    @property
    def end(self) -> object:
        """The id of the node that the edge leads to."""
        return self.edge.end.id


class EdgeAdded(GraphEvent):
    """An edge was added."""


class EdgeRemoved(GraphEvent):
    """An edge was removed."""


class EdgeChanged(GraphEvent):
    """An edge's length, speeds or attributes were changed."""
