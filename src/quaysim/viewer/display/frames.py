"""What models show of themselves, packed for the page."""

import json
import math
from collections import defaultdict
from collections.abc import Hashable, Set
from typing import Any

import numpy as np

from quaysim.kernel.clock import TimeModel
from quaysim.kernel.errors import ModelError
from quaysim.kernel.time.timescale import Timescale
from quaysim.report.site.drawing import SiteDrawing, draw_site
from quaysim.report.site.glyphs import Glyph, bounds
from quaysim.report.text.spelling import printable
from quaysim.report.text.time_spans import spelled_duration
from quaysim.scene.live import Details, HoldUps, Look, Marker, RoadMap, Signal, Status
from quaysim.scene.site import SitePlan, metres_per_unit
from quaysim.simulation.simulator import Simulator
from quaysim.viewer.display.plan_frames import card, packed_glyph

_RECORDS = (Status, Marker, Look, Signal, RoadMap, HoldUps)
# Coordinates are sent as whole numbers, of which the longer side of the map has this many.
_GRID = 1_000_000
_MOST_NAMED_NODES = 60


class Frames:
    def __init__(self) -> None:
        self.road_map: dict[str, Any] = {"version": 0}
        """The latest road map. A frame only says which version it goes with."""
        self._source: tuple[object, ...] = ()
        self._node_rows: dict[Hashable, int] = {}
        self._origin, self._cell = (0.0, 0.0), 1.0
        self._packed: dict[str, tuple[Glyph, dict[str, Any]]] = {}

    def pack(self, sim: Simulator, asked_about: Set[str] | None = frozenset()) -> dict[str, Any]:
        """With the details of the markers that have these ids or, for None, of all."""
        found: dict[type, list[Any]] = defaultdict(list)
        for record in sim.live():
            found[type(record)].append(record)
        if strange := [found[kind][0] for kind in found if kind not in _RECORDS]:
            names = ", ".join(f"qs.{kind.__name__}" for kind in _RECORDS)
            raise ModelError(f"A model's live() must give {names} objects, not {strange[0]!r:.200}.")
        scale, now = sim.model(TimeModel).scale, sim.now
        frame: dict[str, Any] = {"parts": {each.path: _status(each, now, scale.symbol) for each in found[Status]}}
        roads, plan = next(iter(found[RoadMap]), None), sim.site_plan()
        if not (roads or plan):
            if found[Marker]:
                raise ModelError(
                    "A qs.Marker needs a map to lie on. Add a road model, or give a qs.RoadMap from live()."
                )
            return frame
        drawing = draw_site(plan, now, scale.symbol) if plan else None
        if (source := (roads, plan.backdrops, drawing and drawing[1:])) != self._source:
            self._source = source
            self._adopt(roads, plan, drawing)
        markers, looks = found[Marker], {look.id: look for look in found[Look]}
        asked = [each for each in markers if asked_about is None or (asked_about and str(each.id) in asked_about)]
        frame["map"] = {
            "version": self.road_map["version"],
            **self._markers(markers, looks),
            "cards": {str(each.id): card(*_told_of(each, looks.get(each.id)), scale, now) for each in asked},
            "glyphs": self._glyphs(drawing.glyphs if drawing else [], scale, now),
            "signals": [[_key(signal.sender), _key(signal.receiver), signal.is_lost] for signal in found[Signal]],
            "holdUps": self._hold_ups(found[HoldUps][-1]) if found[HoldUps] else None,
        }
        return frame

    def _adopt(self, roads: RoadMap | None, plan: SitePlan, drawing: SiteDrawing | None) -> None:
        metres = metres_per_unit(roads)
        covered = [roads.low, roads.high] if roads else []
        covered += [(x / metres, y / metres) for x, y in (drawing.low, drawing.high)] if drawing else []
        left, bottom, right, top = bounds(covered)
        self._origin, self._cell = (left, bottom), (max(right - left, top - bottom) or 1) / _GRID
        source = roads or RoadMap(self._origin, self._origin, "m")
        rows = self._node_rows = {node: row for row, node in enumerate(source.nodes)}
        is_named = len(rows) <= _MOST_NAMED_NODES
        self.road_map = {
            "version": self.road_map["version"] + 1,
            "size": self._on_grid([(right, top)]),
            "plane": self._on_grid([roads.low, roads.high]) if roads and not rows else None,
            "unit": source.unit,
            "cell": source.scale and source.scale * self._cell,
            "nodes": self._on_grid(list(source.nodes.values())),
            "edges": [rows[node] for edge in source.edges for node in edge],
            "labels": [printable(str(node)) for node in rows],
            "named": [row for node, row in rows.items() if is_named and isinstance(node, str)],
            "site": drawing
            and {"origin": [left * metres, bottom * metres], "cell": self._cell * metres, "images": plan.backdrops},
        }

    def _glyphs(self, glyphs: list[Glyph], scale: Timescale, now: float) -> dict[str, Any]:
        """Most of a site stands still, so a glyph is packed again only if it has changed or tells a time."""
        before, self._packed = self._packed, {}
        for glyph in glyphs:
            last = before.get(glyph.key)
            if last is None or last[0] != glyph or glyph.details.since is not None:
                last = glyph, packed_glyph(glyph, scale, now)
            self._packed[glyph.key] = last
        return {key: packed for key, (_, packed) in self._packed.items()}

    def _markers(self, markers: list[Marker], looks: dict[Hashable, Look]) -> dict[str, Any]:
        styles: dict[tuple[Any, ...], int] = {}
        rows = [
            styles.setdefault(
                (marker.name, *(looks[marker.id][1:4] if marker.id in looks else marker[4:7])), len(styles)
            )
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


def _told_of(marker: Marker, look: Look | None) -> tuple[str, Details]:
    """Its own name and its details. A look adds to what the marker says, and goes before it."""
    label = marker.label or f"{marker.name} {marker.id}"
    if look is None:
        return label, marker.details._replace(state=marker.details.state or marker.state)
    said = {name: value for name, value in look.details._asdict().items() if value or value == 0}
    said["facts"] = {**look.details.facts, **marker.details.facts}
    return look.label or label, marker.details._replace(state=look.state)._replace(**said)


def _status(status: Status, now: float, time_unit: str) -> list[Any]:
    of = None if status.of == math.inf else status.of
    flags = bool(status.is_closed), bool(status.is_stopped)
    when = "" if status.note_time is None else f" in {spelled_duration(max(status.note_time - now, 0), time_unit)}"
    return [
        status.amount,
        of,
        printable(status.word),
        status.blocked,
        status.down,
        *flags,
        printable(status.note) + when,
    ]


def _key(identity: Hashable) -> int | str:
    return identity if type(identity) is int else str(identity)


def as_json(data: object) -> bytes:
    return json.dumps(data, separators=(",", ":"), allow_nan=False, default=float).encode()
