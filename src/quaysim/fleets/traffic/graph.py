"""The graph as traffic control sees it."""

import math
from collections.abc import Callable
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64

from quaysim.fleets.traffic.frontier import Frontier
from quaysim.fleets.traffic.plans import Lane, TrafficNode
from quaysim.kernel.errors import ModelError
from quaysim.roads.motion.streets import Edge, Vertex
from quaysim.roads.motion.traffic import Traffic

LANDMARKS: Final[i64] = 4
# Finite, so that the difference between two such distances is a number.
OUT_OF_REACH: Final = 1e30
_MOST_NODES_OF_A_SMALL_GRAPH: Final = 1000

# Takes the vertices and, for each edge, the indices of its ends and its length. Gives each vertex's region, and its
# distances to the landmarks and from them in one flat list.
Survey = Callable[[list[Vertex], list[int], list[int], list[float]], tuple[list[int], list[float]]]


@final
class ReservationGraph:
    def __init__(self, traffic: Traffic, survey: Survey) -> None:
        self.gap: Final = traffic.gap
        # By id, so that a node that is removed and added again is still the goal of those that wait for it.
        self.nodes: Final[dict[object, TrafficNode]] = {}
        # A closed lane is kept, with its figures and any vehicle that is still driving out of it.
        self.lanes: Final[dict[tuple[TrafficNode, TrafficNode], Lane]] = {}
        self.top_speed = 0.0
        # Some lane has lost room, so the plans no longer prove anything.
        self.is_reshaped = False
        self.has_closures = False
        self.is_small = True
        self._frontier: Final = Frontier()
        self._traffic: Final = traffic
        self._survey: Final = survey
        self._version: i64 = -1
        self._distances = vec[float]()
        # The open lanes, node by node, with the indices of their ends and their lengths. A search reads these
        # without visiting the lanes, which on a large graph are seldom in the processor's cache.
        self.open_lanes = vec[Lane]()
        self.ends = vec[i64]()
        self.lengths = vec[float]()

    def node(self, vertex: Vertex) -> TrafficNode:
        node = self.nodes.get(vertex.id)
        if node is None:
            node = self.nodes[vertex.id] = TrafficNode(vertex, self._traffic.node_place(vertex), len(self.nodes))
        return node

    def refresh(self) -> None:
        """Take in any edits of the graph."""
        version: i64 = self._traffic.graph.version
        if version != self._version:
            self._read_graph()
            self._version = version

    def _read_graph(self) -> None:
        for vertex in self._traffic.graph.vertices:
            node = self.node(vertex)
            node.vertex, node.place = vertex, self._traffic.node_place(vertex)
        starts: list[int] = []
        ends: list[int] = []
        lengths: list[float] = []
        lanes: list[Lane] = []
        self.top_speed = 0.0
        self.is_small = len(self.nodes) <= _MOST_NODES_OF_A_SMALL_GRAPH
        for node in self.nodes.values():
            node.lanes_in, node.distances_to = [], vec[float]()
        for node in self.nodes.values():
            node.first_lane, node.end_of_lanes = len(lanes), len(lanes) + len(node.vertex.out)
            for edge in node.vertex.out.values():
                lane = self._lane(node, edge)
                lanes.append(lane)
                lane.end.lanes_in.append(lane)
                starts.append(node.index)
                ends.append(lane.end.index)
                lengths.append(lane.length)
                self.top_speed = max(self.top_speed, lane.limit)
        self.open_lanes, self.ends, self.lengths = vec[Lane](lanes), vec[i64](ends), vec[float](lengths)
        for lane in self.lanes.values():
            lane.is_closed = lane.edge.is_removed
        self.has_closures = len(lengths) < len(self.lanes)
        regions, distances = self._survey([node.vertex for node in self.nodes.values()], starts, ends, lengths)
        for node in self.nodes.values():
            node.region = regions[node.index]
            node.ways_on = len([edge for edge in node.vertex.out.values() if not _is_dead_end(edge)])
        self._distances = vec[float](distances)

    def least_distance(self, start: TrafficNode, end: TrafficNode) -> float:
        return self.least_distance_from(start.index, end)

    def least_distance_from(self, start: i64, end: TrafficNode) -> float:
        """No way is shorter. On a small graph it is exact, and on a large one it follows from the landmarks."""
        if self.is_small:
            if len(end.distances_to) == 0:
                self._measure_ways_to(end)
            return end.distances_to[start]
        distances = self._distances
        a, b = start * 2 * LANDMARKS, end.index * 2 * LANDMARKS
        least = 0.0
        for i in range(LANDMARKS):
            towards = distances[a + i] - distances[b + i]
            away = distances[b + LANDMARKS + i] - distances[a + LANDMARKS + i]
            if towards > least:
                least = towards
            if away > least:
                least = away
        return least

    def _measure_ways_to(self, goal: TrafficNode) -> None:
        distances, frontier = vec[float]([OUT_OF_REACH] * len(self.nodes)), self._frontier
        distances[goal.index] = 0.0
        frontier.clear()
        frontier.add(0.0, goal)
        while frontier.size > 0:
            node = frontier.pop().node
            for lane in node.lanes_in:
                distance = distances[node.index] + lane.length
                if distance < distances[lane.start.index]:
                    distances[lane.start.index] = distance
                    frontier.add(distance, lane.start)
        goal.distances_to = distances

    def _lane(self, start: TrafficNode, edge: Edge) -> Lane:
        end = self.node(edge.end)
        lane = self.lanes.get((start, end))
        if lane is None:
            lane = self.lanes[start, end] = Lane(start, end, edge)
            lane.reverse = self.lanes.get((end, start))
            if lane.reverse is not None:
                lane.reverse.reverse = lane
        lane.edge, lane.limit = edge, edge.speed_limit * self._traffic.per_micro
        if lane.length != edge.length:
            self._measure(lane, edge.length)
        return lane

    def _measure(self, lane: Lane, length: float) -> None:
        if lane.hindmost is not None:
            raise ModelError(f"An edge's length cannot change while a vehicle uses it: {lane.hindmost.describe()}.")
        room: i64 = max(math.floor(min(length / self.gap, 1e9) + 1e-9) - 1, 0)
        self.is_reshaped = self.is_reshaped or room < lane.room
        lane.length, lane.room, lane.clear = length, room, min(self.gap, length)
        lane.gate = max(length - self.gap, lane.clear) if room > 0 else 0.0


def _is_dead_end(edge: Edge) -> bool:
    return len(edge.end.out) == 1 and edge.start in edge.end.out
