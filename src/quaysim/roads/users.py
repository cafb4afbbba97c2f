"""The bases of the objects that are on the road."""

from collections.abc import Callable
from typing import Any

from quaysim.kernel.checks import check_callback
from quaysim.kernel.errors import ModelError
from quaysim.kernel.listener import TickListener
from quaysim.kernel.randomness.streams import RandomUser
from quaysim.roads.bases import MoverBase, RoadUserBase
from quaysim.roads.model import RoadModel
from quaysim.roads.motion.space import Space


class RoadUser(RoadUserBase):
    """An object with a position on the road model, which is `at` when it is registered.

    `at` is a point, a node's id, or another object. The simulator sets `roads` at registration.
    """

    roads: RoadModel

    def __init__(self, at: Any = None) -> None:
        if at is not None:
            self.at = at

    @property
    def position(self) -> Any:
        """Where it is now, with `x` and `y`, or None while it is not on the road."""
        return None if self._body is None else self.roads.position(self)


class Mover(RoadUser, MoverBase, TickListener, RandomUser):
    """A road user that can move, at `speed` in the road model's speed unit.

    Steer it from `tick` with `self.roads.move_to(self, target, lapse)`, or send it off with `drive_to`. The simulator
    sets `roads`, `clock` and `random` at registration. `speed` may change at any time, and may be a class attribute
    or a property.
    """

    def __init__(self, at: Any = None, speed: float | None = None) -> None:
        super().__init__(at)
        if speed is not None:
            self.speed = speed

    def drive_to(self, target: Any, then: Callable[[], object] | None = None) -> Any:
        """Drive to where `target` is now, with no further steering, and call `then()` at the exact time of arrival.

        Another `drive_to`, a move, or `stop` ends the trip, and `then` is not called. A process may yield what it
        returns, to wait until the trip ends and learn whether the mover has arrived.
        """
        if then is not None:
            check_callback("then", then)
        return self._space().drive_to(self, target, then)

    def stop(self) -> None:
        """End the trip where the mover is now."""
        space = self._space()
        space.halt(space.free_body(self))

    @property
    def is_driving(self) -> bool:
        """Whether a trip from `drive_to` is under way."""
        return self._body is not None and self._body.trip != 0

    def _space(self) -> Space:
        if self._body is None or not isinstance(self._body.space, Space):
            raise ModelError(f"This {type(self).__name__} is not on the road. Register it first.")
        return self._body.space
