"""One user's radio: its queues, its limits, and where it is."""

from __future__ import annotations

from typing import Any, Final, cast, final

from librt.vecs import append, vec
from mypy_extensions import i64

from quaysim.comm.engine.inboxes import Inboxes
from quaysim.comm.engine.limits import checked_range, checked_reliability
from quaysim.comm.engine.message import Message
from quaysim.kernel.errors import ModelError
from quaysim.roads.motion.bodies import NOWHERE, Body
from quaysim.roads.motion.points import as_point
from quaysim.roads.motion.space import Space


class MediumBase:
    """What devices need of their medium."""

    def __init__(self) -> None:
        self.inboxes: Final = Inboxes()
        # The devices that have queued something since the last delivery.
        self.senders: list[Device] = []
        # Whether any device has ever been less than fully reliable.
        self.is_lossy = False

    def device_of(self, user: object) -> Device | None:
        """The device that a user got from this medium, whether or not it is still registered."""
        device = getattr(user, "device", None)
        return device if isinstance(device, Device) and device.medium is self and device.user is user else None


@final
class Device:
    """Sends and receives the messages of one `CommUser`."""

    def __init__(self, medium: MediumBase, user: Any, number: i64, follows_road: bool) -> None:
        self.medium: Final = medium
        self.user: Final = user
        self.number: Final = number
        # Slots rise in the order of registration. An unregistered device has none.
        self.slot: i64 = NOWHERE
        self.reach = 0.0
        self.chance = 1.0

        self.pending = vec[Message]()
        self.sent: i64 = 0
        # Unread messages from before the latest delivery.
        self._earlier: list[Message] | None = None
        self._collected: i64 = 0

        self.x = 0.0
        self.y = 0.0
        self._located_in: i64 = -1
        self._body: Body | None = None

        # Flags that stand together share one word of memory.
        self._has_position = False
        self._follows_road: Final = follows_road
        # Whether it is in the medium's list of senders.
        self.is_listed = False

    # For its user.

    def send(self, contents: object, to: object) -> None:
        """Queue a message for one other user."""
        self._check_registered()
        if to is self.user:
            raise ModelError(f"A {self._name()} cannot send a message to itself. Choose another user.")
        if self.medium.device_of(to) is None:
            raise ModelError(
                f"A {self._name()} cannot send to {to!r:.200}, which has never been registered with its Comm."
                " Call send(contents, to) with a registered CommUser."
            )
        self._queue(Message(self.user, contents, to, self.reach))

    def broadcast(self, contents: object, range: object = None) -> None:
        """Queue a message for every other user within the device's range, or within a shorter one."""
        self._check_registered()
        reach = self.reach if range is None else checked_range(self.user, range)
        if reach > self.reach:
            raise ModelError(
                f"A {self._name()} cannot broadcast over {reach:g}. Give at most its device's range of {self.reach:g}."
            )
        self._queue(Message(self.user, contents, None, reach))

    def read(self) -> list[Message]:
        """Take the unread messages, the oldest first."""
        earlier, self._earlier = self._earlier, None
        if self.slot == NOWHERE:
            return [] if earlier is None else earlier
        latest = self.medium.inboxes.take(self.slot)
        self._collected += len(latest)
        if earlier is None:
            return latest
        earlier.extend(latest)
        return earlier

    def clear_outbox(self) -> None:
        """Drop the queued messages."""
        self.pending = vec[Message]()

    @property
    def outbox(self) -> list[Message]:
        """A copy of the queued messages."""
        return list(self.pending)

    @property
    def unread(self) -> int:
        """How many messages wait to be read."""
        earlier = self._earlier
        return self._uncollected() + (0 if earlier is None else len(earlier))

    @property
    def received(self) -> int:
        """How many messages have arrived."""
        return self._uncollected() + self._collected

    @property
    def range(self) -> Any:
        """How far its messages reach. It may be set at any time."""
        return self.reach

    @range.setter
    def range(self, value: Any) -> None:
        self.reach = checked_range(self.user, value)

    @property
    def reliability(self) -> Any:
        """Its chance of sending a message, and of receiving one. It may be set at any time."""
        return self.chance

    @reliability.setter
    def reliability(self, value: Any) -> None:
        self.set_reliability(value)

    def __repr__(self) -> str:
        return f"<device of {self._name()}#{self.number}: {self.unread} unread, {len(self.pending)} to send>"

    # For the medium.

    def set_reliability(self, value: object) -> None:
        self.chance = checked_reliability(self.user, value)
        if self.chance < 1.0:
            self.medium.is_lossy = True

    def empty_inbox(self) -> None:
        if self._uncollected() > 0:
            self._earlier = self.read()

    def list_as_sender(self) -> None:
        if not self.is_listed:
            self.is_listed = True
            self.medium.senders.append(self)

    def locate(self, delivery: i64) -> bool:
        """Bring `x` and `y` up to date, once in each delivery. False if the user has no position."""
        if self._located_in != delivery:
            self._located_in = delivery
            self._has_position = self._locate_on_road() if self._follows_road else self._ask_position()
        return self._has_position

    def _locate_on_road(self) -> bool:
        body = self._body
        if body is None or body.space is None:
            body = self._body = cast(Body | None, self.user._body)
            if body is None:
                return False
        if body.trip != 0 and isinstance(body.space, Space):
            body.space.sync(body)
        if not _has_coordinates(body):
            raise ModelError(
                f"A {self._name()} is where the map has no coordinates, so no range can be measured. Give the nodes"
                " coordinates, or leave the range unlimited."
            )
        self.x, self.y = body.x, body.y
        return True

    def _ask_position(self) -> bool:
        user = self.user
        # An AttributeError from within a property must not pass for the lack of a position.
        is_property = isinstance(getattr(type(user), "position", None), property)
        position = user.position if is_property else getattr(user, "position", None)
        if position is None:
            return False
        try:
            point = as_point(position)
        except ModelError as error:
            raise ModelError(f"The position of a {self._name()}: {error}") from None
        self.x, self.y = point.x, point.y
        return True

    def _queue(self, message: Message) -> None:
        self.pending = append(self.pending, message)
        self.medium.inboxes.release_one()
        self.list_as_sender()

    def _uncollected(self) -> i64:
        return 0 if self.slot == NOWHERE else self.medium.inboxes.count(self.slot)

    def _check_registered(self) -> None:
        if self.slot == NOWHERE:
            raise ModelError(f"This {self._name()} is not registered, so it cannot send. Register it again first.")

    def _name(self) -> str:
        return type(self.user).__name__


def _has_coordinates(body: Body) -> bool:
    edge, vertex = body.edge, body.vertex
    if edge is not None:
        return edge.start.point is not None and edge.end.point is not None
    return vertex is None or vertex.point is not None


# Deleting a compiled property crashes the interpreter, so Python's own, which refuses, stands in front of each.
for _limit in ("range", "reliability"):
    setattr(Device, _limit, property(vars(Device)[_limit].__get__, vars(Device)[_limit].__set__))
