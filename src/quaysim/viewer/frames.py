"""What models show of themselves, packed for the page."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from quaysim.kernel.errors import ModelError
from quaysim.report.text.spelling import printable
from quaysim.scene.live import HoldUps, Look, Marker, RoadMap, Signal, Status

_RECORDS = (Status, Marker, Look, Signal, RoadMap, HoldUps)
# Coordinates are sent as whole numbers, of which the longer side of the map has this many.
_GRID = 1_000_000
_MOST_NAMED_NODES = 60


class Frames:
    def __init__(self) -> None:
        self.road_map: dict[str, Any] = {"version": 0}
        """The latest road map. A frame only says which version it goes with."""
        self._source: RoadMap | None = None
        self._node_rows: dict[Hashable, int] = {}
        self._origin, self._cell = (0.0, 0.0), 1.0

    def pack(self, records: Iterable[object]) -> dict[str, Any]:
        found: dict[type, list[Any]] = defaultdict(list)
        for record in records:
            found[type(record)].append(record)
        if strange := [found[kind][0] for kind in found if kind not in _RECORDS]:
            names = ", ".join(f"qs.{kind.__name__}" for kind in _RECORDS)
            raise ModelError(f"A model's live() must give {names} objects, not {strange[0]!r:.200}.")
        frame: dict[str, Any] = {"parts": {status.path: _status(status) for status in found[Status]}}
        if found[Marker] and not found[RoadMap]:
            raise ModelError("A qs.Marker needs a map to lie on. Add a road model, or give a qs.RoadMap from live().")
        if found[RoadMap]:
            if found[RoadMap][0] is not self._source and found[RoadMap][0] != self._source:
                self._adopt(found[RoadMap][0])
            frame["map"] = {
                "version": self.road_map["version"],
                **self._markers(found[Marker], found[Look]),
                "signals": [[_key(signal.sender), _key(signal.receiver), signal.is_lost] for signal in found[Signal]],
                "holdUps": self._hold_ups(found[HoldUps][-1]) if found[HoldUps] else None,
            }
        return frame

    def _adopt(self, source: RoadMap) -> None:
        (left, bottom), (right, top) = source.low, source.high
        self._source, self._origin = source, source.low
        self._cell = (max(right - left, top - bottom) or 1) / _GRID
        rows = self._node_rows = {node: row for row, node in enumerate(source.nodes)}
        is_named = len(rows) <= _MOST_NAMED_NODES
        self.road_map = {
            "version": self.road_map["version"] + 1,
            "size": self._on_grid([source.high]),
            "unit": source.unit,
            "cell": source.scale and source.scale * self._cell,
            "nodes": self._on_grid(list(source.nodes.values())),
            "edges": [rows[node] for edge in source.edges for node in edge],
            "names": [[row, printable(node)] for node, row in rows.items() if is_named and isinstance(node, str)],
        }

    def _markers(self, markers: list[Marker], looks: list[Look]) -> dict[str, Any]:
        changed = {look.id: look[1:] for look in looks}
        styles: dict[tuple[Any, ...], int] = {}
        rows = [
            styles.setdefault((marker.name, *(changed.get(marker.id) or marker[4:7])), len(styles))
            for marker in markers
        ]
        return {
            "ids": [_key(marker.id) for marker in markers],
            "points": self._on_grid([marker[1:3] for marker in markers]),
            "ahead": [marker.ahead or 0 for marker in markers],
            "headings": [None if marker.heading is None else round(marker.heading, 2) for marker in markers],
            "styleOf": rows,
            "styles": [
                {"name": printable(name), "shape": shape, "state": printable(state), "isFilled": bool(is_filled)}
                for name, shape, state, is_filled in styles
            ],
        }

    def _hold_ups(self, hold_ups: HoldUps) -> dict[str, Any]:
        rows = self._node_rows
        held = hold_ups.amounts.items()
        edges = [[rows[a], rows[b], round(amount, 6)] for (a, b), amount in held if amount and a in rows and b in rows]
        return {"name": printable(hold_ups.name), "edges": edges}

    def _on_grid(self, points: list[Any]) -> list[int]:
        """x, y, x, y..."""
        cells = (np.array(points, dtype=float).reshape(-1, 2) - self._origin) / self._cell
        if not np.isfinite(cells).all():
            raise ModelError("The coordinates on a map must be finite numbers.")
        flat: list[int] = cells.round().astype(np.int64).ravel().tolist()
        return flat


def _status(status: Status) -> list[Any]:
    of = None if status.of == math.inf else status.of
    flags = bool(status.is_closed), bool(status.is_stopped)
    return [status.amount, of, printable(status.word), status.blocked, status.down, *flags]


def _key(identity: Hashable) -> int | str:
    return identity if type(identity) is int else str(identity)
