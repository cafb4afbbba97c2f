"""What a part looks like on the site plan, as plain data.

A model's `site_plan()` gives any number of these, for the present moment. One that holds parts passes on theirs.
The viewer asks for each frame, and a result keeps the last answer for its report, so asking must change nothing.

    def site_plan(self):
        yield QuayMark(self.label, self.length)
        for ship, metre in self.berthed:
            yield ShipMark(id(ship), ship.name, ship.length, "alongside", self.label, metre)
        for ship, since in self.waiting:
            details = Details(waits_for="a berth", since=since)
            yield ShipMark(id(ship), ship.name, ship.length, "anchor", details=details)

- Give only what the part knows. Whatever has no `at` is laid out: quays in a row with the water to the north, the
  fairway and the anchorage in the water, and blocks, stockpiles and chargers on the land.
- `at` is a node of the road map, or `(x, y)` in its coordinates, which without a road map are metres east and north.
- Lengths are in metres, angles in degrees anticlockwise from east, and times in the time unit since time 0.
- `path` is the name on the plan. The mark leads to the `Figures` that have the same path.
"""

from collections.abc import Hashable, Mapping, Sequence
from os import PathLike
from typing import Literal, NamedTuple

from quaysim.scene.live import XY, Details

ShipPlace = Literal["inbound", "outbound", "anchor", "alongside"]
CraneState = Literal["working", "moving", "waiting", "idle", "down"]
Ground = Literal["area", "water", "land", "building", "anchorage"]


class QuayMark(NamedTuple):
    """A straight quay. Its metre 0 is `at`, it runs in the direction `angle`, and the water is on its left."""

    path: str
    length: float
    depths: Mapping[float, float] = {}
    """The depth from each metre on."""
    at: Hashable = None
    angle: float = 0.0
    details: Details = Details()


class FairwayMark(NamedTuple):
    """A channel between the sea and the quays."""

    path: str
    points: Sequence[XY] = ()
    """Its middle line, from the sea inwards."""
    is_closed: bool = False
    details: Details = Details()


class ShipMark(NamedTuple):
    """A ship. Marks with one `id` are one ship, so each part says only what it knows of it.

    A quay gives its place, and cranes its progress. Of two places, the fairway goes before the anchorage and that
    before a berth, as a ship may hold its berth while it is still outside. A ship with no place is not drawn.
    """

    id: Hashable
    """The same in every part and at every moment, such as `id(item)`."""
    name: str = ""
    length: float | None = None
    place: ShipPlace | None = None
    path: str = ""
    """The quay that it is alongside, or the fairway that it is in. With none, it is the first."""
    position: float | None = None
    """Alongside, the lowest metre that it takes. In a fairway, the share of its passage that it has made, 0 to 1."""
    progress: float | None = None
    """The share of its cargo work that is done, 0 to 1."""
    details: Details = Details()


class CraneMark(NamedTuple):
    """A crane on a quay or over a block. Those of one rail are given in their order along it."""

    name: str
    on: str
    """The path of its quay or block."""
    state: CraneState = "idle"
    position: float | None = None
    """On a quay, its metre. Over a block, the share of the block's length, 0 to 1."""
    ship: Hashable = None
    """The `id` of the ship that it serves. With no `position`, it is drawn at that ship."""
    path: str = ""
    """The part whose figures cover it."""
    details: Details = Details()


class BlockMark(NamedTuple):
    """A block of a yard, shaded by how full it is. Its middle is `at`, and its bays run in the direction `angle`."""

    path: str
    amount: float
    capacity: float
    bays: int = 20
    rows: int = 6
    unit: str = "TEU"
    at: Hashable = None
    angle: float = 0.0
    details: Details = Details()


class StockpileMark(NamedTuple):
    """A heap or tank of bulk, drawn as full as it is. Its middle is `at`."""

    path: str
    amount: float
    capacity: float | None = None
    unit: str = ""
    at: Hashable = None
    details: Details = Details()


class ChargerMark(NamedTuple):
    """The chargers at one place."""

    path: str
    size: int
    """How many there are."""
    in_use: int = 0
    waiting: int = 0
    at: Hashable = None
    details: Details = Details()


class TideMark(NamedTuple):
    """The tide, as a gauge in a corner of the plan. Levels are in metres."""

    path: str
    level: float
    curve: Sequence[XY] = ()
    """Some `(time, level)` from now on, in order. About 25 over the next two tides draw well."""
    window: XY | None = None
    """The start and end of the present or the next span in which a ship that waits for water can go."""
    details: Details = Details()


class SiteArea(NamedTuple):
    """A labelled piece of ground or water. Ships wait in the first "anchorage"."""

    label: str
    points: Sequence[XY]
    """Two opposite corners of a rectangle, or three or more corners of any shape."""
    ground: Ground = "area"


class SiteImage(NamedTuple):
    """A PNG or JPEG file under the plan, such as a drawing or an aerial photograph, with north at the top."""

    file: str | PathLike[str]
    width: float
    """How many metres it shows from left to right."""
    at: XY = (0.0, 0.0)
    """Its bottom left corner."""


class SitePosition(NamedTuple):
    """Puts the quay, block, stockpile or chargers with this path somewhere else than the part itself says."""

    path: str
    at: Hashable
    angle: float = 0.0


Mark = (
    QuayMark
    | FairwayMark
    | ShipMark
    | CraneMark
    | BlockMark
    | StockpileMark
    | ChargerMark
    | TideMark
    | SiteArea
    | SiteImage
    | SitePosition
)
