"""The marks of all models, checked and put together as one site plan."""

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar, get_args

from quaysim.kernel.checks import check_option, is_number
from quaysim.kernel.errors import ModelError, located, suggest
from quaysim.scene.images import Backdrop, read_backdrop
from quaysim.scene.live import XY, Details, RoadMap
from quaysim.scene.marks import (
    BlockMark,
    ChargerMark,
    CraneMark,
    CraneState,
    FairwayMark,
    Ground,
    Mark,
    QuayMark,
    ShipMark,
    ShipPlace,
    SiteArea,
    SiteImage,
    SitePosition,
    StockpileMark,
)

M = TypeVar("M")

_METRES_IN = {"m": 1.0, "km": 1000.0, "mi": 1609.344, "ft": 0.3048}
_POSITIONED = (QuayMark, BlockMark, StockpileMark, ChargerMark)
_SIZES = {"length", "width", "bays", "rows"}
_NUMBERS = {*_SIZES, "angle", "position", "progress", "amount", "capacity", "size", "in_use", "waiting", "level"}
_OPTIONS = {"place": get_args(ShipPlace), "state": get_args(CraneState), "ground": get_args(Ground)}
_MOST_ROADS = 5_000


class Road(NamedTuple):
    """An edge of the road map. The names are those of `Result.edges`."""

    start_name: str
    end_name: str
    start: XY
    end: XY


@dataclass(frozen=True)
class SitePlan:
    """A site at one moment. Every position is `(x, y)` in metres, and each ship has one mark."""

    marks: tuple[Any, ...] = ()
    backdrops: tuple[Backdrop, ...] = ()
    road_corners: tuple[XY, ...] = ()
    """The lowest and the highest corner of the road map, if there is one."""
    roads: tuple[Road, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.marks or self.backdrops)

    def of_kind(self, kind: type[M]) -> list[M]:
        return [mark for mark in self.marks if type(mark) is kind]

    @classmethod
    def of(cls, given: Iterable[object], road_map: RoadMap | None = None) -> "SitePlan":
        marks = list(map(checked_mark, given))
        metres, nodes = metres_per_unit(road_map), road_map.nodes if road_map else {}
        moved = {mark.path: mark for mark in marks if type(mark) is SitePosition}
        paths = [mark.path for mark in marks if isinstance(mark, _POSITIONED)]
        for path in moved.keys() - paths:
            raise ModelError(f"SitePosition: the site plan has nothing named {path!r}. {suggest(path, paths)}")
        ships = _merged([mark for mark in marks if type(mark) is ShipMark])
        placed = [
            _in_metres(mark, moved, nodes, metres) for mark in marks if type(mark) not in (ShipMark, SitePosition)
        ]
        return cls(
            (*(mark for mark in placed if type(mark) is not SiteImage), *ships),
            tuple(read_backdrop(mark) for mark in placed if type(mark) is SiteImage),
            tuple(_point(corner, metres) for corner in (road_map.low, road_map.high)) if road_map else (),
        )

    def to_keep(self, road_map: RoadMap | None) -> "SitePlan":
        """For a result: with the roads, unless they are a town's, and with ships' ids that any run would give."""
        numbers = {ship.id: number for number, ship in enumerate(self.of_kind(ShipMark))}
        marks = [mark._replace(id=numbers[mark.id]) if type(mark) is ShipMark else mark for mark in self.marks]
        marks = [mark._replace(ship=numbers.get(mark.ship)) if type(mark) is CraneMark else mark for mark in marks]
        if road_map is None or len(road_map.edges) > _MOST_ROADS:
            return replace(self, marks=tuple(marks))
        points = {node: _point(point, metres_per_unit(road_map)) for node, point in road_map.nodes.items()}
        roads = tuple(Road(str(start), str(end), points[start], points[end]) for start, end in road_map.edges)
        return replace(self, marks=tuple(marks), roads=roads)


def metres_per_unit(road_map: RoadMap | None) -> float:
    """How many metres one unit of a map's coordinates stands for."""
    return 1.0 if road_map is None else (road_map.scale or 1) * _METRES_IN.get(road_map.unit, 1.0)


def checked_mark(mark: Any) -> Any:
    """The mark with texts for its names, or an error that says what is wrong with it."""
    if type(mark) not in get_args(Mark):
        raise ModelError(f"The site plan takes marks such as qs.SiteArea and qs.QuayMark, not {mark!r:.200}.")
    with located(f"{type(mark).__name__} {mark[type(mark) is ShipMark]!r:.80}"):
        return type(mark)(*(_checked_field(mark, name, value) for name, value in zip(mark._fields, mark, strict=True)))


def _checked_field(mark: Any, name: str, value: Any) -> Any:
    if name in _NUMBERS:
        may_be_none = type(mark) is ShipMark or mark._field_defaults.get(name, 0) is None
        if value is None and may_be_none:
            return None
        if not (is_number(value) and math.isfinite(value)) or (name in _SIZES and value <= 0):
            raise ModelError(f"{name} must be a finite number{' above 0' * (name in _SIZES)}, not {value!r:.80}.")
    elif name in _OPTIONS and (name, value) != ("place", None):
        check_option(name, value, _OPTIONS[name])
    elif name in ("path", "name", "label", "on", "unit"):
        return str(value)
    elif name in ("points", "curve"):
        points = tuple(map(_point, value if isinstance(value, Iterable) else [value]))
        if len(points) < 2 and (points or type(mark) is SiteArea):
            raise ModelError(f"{name} needs at least two pairs of numbers, as in [(0, 0), (200, 80)].")
        return points
    elif name == "window" and value is not None:
        return tuple(map(float, value))
    elif name == "depths":
        return dict(sorted(map(_point, dict(value or {}).items())))
    elif name == "is_closed":
        return bool(value)
    elif name == "details":
        if not isinstance(value, Details):
            raise ModelError(f"details must be a qs.Details, not {value!r:.80}.")
        facts = {str(fact): str(text) for fact, text in value.facts.items()}
        return Details(str(value.state), str(value.job), str(value.waits_for), value.since, facts)
    return value


def _point(point: Any, factor: float = 1.0) -> XY:
    try:
        x, y = point
        if math.isfinite(x) and math.isfinite(y):
            return float(x) * factor, float(y) * factor
    except (TypeError, ValueError):
        pass
    raise ModelError(f"{point!r:.80} is no place. Give a pair of numbers, or for `at` a node of the road map.")


def _in_metres(mark: Any, moved: Mapping[str, SitePosition], nodes: Mapping[Hashable, XY], metres: float) -> Any:
    if isinstance(mark, SiteArea | FairwayMark):
        return mark._replace(points=tuple(_point(point, metres) for point in mark.points))
    if isinstance(mark, _POSITIONED) and (position := moved.get(mark.path)):
        changes: dict[str, Any] = {name: getattr(position, name) for name in ("at", "angle") if name in mark._fields}
        mark = mark._replace(**changes)
    if isinstance(mark, BlockMark) and mark.at is None and (name := mark.path.rpartition("/")[2]) in nodes:
        mark = mark._replace(at=name)
    if getattr(mark, "at", None) is None:
        return mark
    with located(f"{type(mark).__name__} {mark[0]!r:.80}"):
        return mark._replace(
            at=_point(nodes.get(mark.at, mark.at) if isinstance(mark.at, Hashable) else mark.at, metres)
        )


def _merged(marks: list[ShipMark]) -> list[ShipMark]:
    """One mark for each ship. What it waits for comes from whichever part it waits at."""
    places = (*get_args(ShipPlace), None)
    known: dict[Hashable, list[ShipMark]] = {}
    for mark in marks:
        known.setdefault(mark.id, []).append(mark)
    ships = []
    for same in known.values():
        same.sort(key=lambda mark: places.index(mark.place))
        details = sorted((mark.details for mark in same), key=lambda each: (not each.waits_for, not each.state))
        facts = {fact: text for each in details for fact, text in each.facts.items()}
        ships.append(
            same[0]._replace(
                name=next((mark.name for mark in same if mark.name), ""),
                length=next((mark.length for mark in same if mark.length), None),
                progress=next((mark.progress for mark in same if mark.progress is not None), None),
                details=details[0]._replace(job=next((each.job for each in details if each.job), ""), facts=facts),
            )
        )
    return [ship for ship in ships if ship.place]
