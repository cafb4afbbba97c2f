"""The bases of the objects that are on the road."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from quaysim.kernel.checks import check_function
from quaysim.kernel.errors import ModelError
from quaysim.kernel.listener import TickListener
from quaysim.kernel.model import set_attribute
from quaysim.kernel.randomness.streams import RandomUser
from quaysim.roads.motion.bodies import Body
from quaysim.roads.motion.space import Space, checked_speed

if TYPE_CHECKING:
    from quaysim.roads.model import RoadModel


class _Unset:
    """Reads as None on an object. The class has no such attribute, or a dataclass would take it for a default."""

    def __get__(self, user: object, owner: type) -> Any:
        if user is None:
            raise AttributeError(f"Only the objects of {owner.__name__} have this attribute, not the class.")
        return self._value_for(user)

    def _value_for(self, user: Any) -> Any:
        return None


class RoadUser:
    """An object with a position on the road model, which is `at` when it is registered.

    `at` is a point, a node's id, or another object. The simulator sets `roads` at registration.
    """

    _needs_model = "a road model, such as qs.PlaneRoads()"
    _body: Body | None = None

    at: Any = _Unset()
    roads: "RoadModel"

    def __init__(self, at: Any = None) -> None:
        if at is not None:
            self.at = at

    @property
    def position(self) -> Any:
        """Where it is now, with `x` and `y`, or None while it is not on the road."""
        return None if self._body is None else self.roads.position(self)


class _Speed(_Unset):
    """An attribute that tells the road model when it is set, so that a trip need not ask for it on each tick."""

    def _value_for(self, user: Any) -> Any:
        return user._speed

    def __set__(self, mover: "Mover", speed: float) -> None:
        checked = checked_speed(mover, speed)
        set_attribute(mover, "_speed", speed)
        body = mover._body
        if body is not None and isinstance(body.space, Space):
            body.space.set_speed(body, checked)


class Mover(RoadUser, TickListener, RandomUser):
    """A road user that can move, at `speed` in the road model's speed unit.

    Steer it from `tick` with `self.roads.move_to(self, target, lapse)`, or send it off with `drive_to`. The simulator
    sets `roads`, `clock` and `random` at registration. `speed` may change at any time, and may be a class attribute
    or a property.
    """

    _speed: float | None = None
    if TYPE_CHECKING:
        speed: float
    else:
        speed = _Speed()

    def __init__(self, at: Any = None, speed: float | None = None) -> None:
        super().__init__(at)
        if speed is not None:
            self.speed = speed

    def drive_to(self, target: Any, then: Callable[[], object] | None = None) -> None:
        """Drive to where `target` is now, with no further steering, and call `then()` at the exact time of arrival.

        Another `drive_to`, a move, or `stop` ends the trip, and `then` is not called.
        """
        if then is not None:
            check_function("then", then)
        self._space().drive_to(self, target, then)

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


def has_own_speed(mover: Mover) -> bool:
    return hasattr(type(mover), "speed")
