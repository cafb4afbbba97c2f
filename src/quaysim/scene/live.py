"""What models show of themselves at one moment, as plain data. `Model.live` gives any number of these."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Literal, NamedTuple

Shape = Literal["arrow", "square", "house", "diamond", "circle", "cross"]
XY = tuple[float, float]


class Details(NamedTuple):
    """What is said of something when the pointer is on it. Whatever is empty is left out."""

    state: str = ""
    job: str = ""
    waits_for: str = ""
    """As it reads after "waits for", such as "a berth" or "high water"."""
    since: float | None = None
    """When it began to wait or, if it waits for nothing, when its state began."""
    facts: Mapping[str, object] = {}
    """Any further lines, such as `{"draught": "15.5 m"}`. A value is made text only when it is shown."""


class Status(NamedTuple):
    """The state of the part with this path. It reads as "3 of 6 busy" or, with no amount, as the word alone."""

    path: str
    amount: float | None
    of: float | None = None
    word: str = "inside"
    blocked: int = 0
    """How many items are finished but cannot leave."""
    is_closed: bool = False
    """Whether it lets nothing in."""
    is_stopped: bool = False
    """Whether it lets nothing out, or not what is next in line."""
    down: int = 0
    """How many of its servers have broken down."""
    note: str = ""
    """A few words on a tag under its box."""
    note_time: float | None = None
    """When what the note says will happen, as in "opens", which then reads "opens in 2 h"."""


class Marker(NamedTuple):
    """Something on the map. Those with one `name` share a colour and a line in the legend."""

    id: Hashable
    """The same at every moment, so that it can be seen to move."""
    x: float
    y: float
    name: str
    shape: Shape = "circle"
    state: str = ""
    is_filled: bool = True
    ahead: float = 0.0
    """How long, in the time unit, until it is at `x` and `y`. A tick moves a vehicle ahead of the clock."""
    heading: float | None = None
    """The way it points, in radians anticlockwise from the x axis. With None, it is the way it was last seen to go."""
    label: str = ""
    """Its own name. With none, it goes by its `name` and its `id`."""
    details: Details = Details()


class Look(NamedTuple):
    """How to draw a marker that another model has put on the map."""

    id: Hashable
    shape: Shape
    state: str = ""
    is_filled: bool = True
    label: str = ""
    details: Details = Details()


class Signal(NamedTuple):
    """A message from one marker to another, since the model was last asked."""

    sender: Hashable
    receiver: Hashable
    is_lost: bool = False


class RoadMap(NamedTuple):
    """What lies under the markers. While it is unchanged, give the same object, and it is not drawn again."""

    low: XY
    high: XY
    unit: str
    scale: float | None = 1.0
    """The distance, in `unit`, between two points whose coordinates differ by 1. None if it is not to scale."""
    nodes: Mapping[Hashable, XY] = {}
    edges: Sequence[tuple[Hashable, Hashable]] = ()


class HoldUps(NamedTuple):
    """How badly edges of the road map are held up."""

    name: str
    """What the amounts are, with their unit."""
    amounts: Mapping[tuple[Hashable, Hashable], float]
