"""What a road model needs of its objects. `RoadUser` and `Mover` add the calls to the model."""

from typing import TYPE_CHECKING, Any

from quaysim.kernel.model import set_attribute
from quaysim.roads.motion.bodies import Body
from quaysim.roads.motion.space import Space, checked_speed


class _Unset:
    """Reads as None on an object. The class has no such attribute, or a dataclass would take it for a default."""

    def __get__(self, user: object, owner: type) -> Any:
        if user is None:
            raise AttributeError(f"Only the objects of {owner.__name__} have this attribute, not the class.")
        return self._value_for(user)

    def _value_for(self, user: Any) -> Any:
        return None


class RoadUserBase:
    _needs_model = "a road model, such as qs.PlaneRoads()"
    _body: Body | None = None

    at: Any = _Unset()


class _Speed(_Unset):
    """An attribute that tells the road model when it is set, so that a trip need not ask for it on each tick."""

    def _value_for(self, user: Any) -> Any:
        return user._speed

    def __set__(self, mover: "MoverBase", speed: float) -> None:
        checked = checked_speed(mover, speed)
        set_attribute(mover, "_speed", speed)
        body = mover._body
        if body is not None and isinstance(body.space, Space):
            body.space.set_speed(body, checked)
            mover._speed_changed()


class MoverBase(RoadUserBase):
    _speed: float | None = None
    if TYPE_CHECKING:
        speed: float
    else:
        speed = _Speed()

    def _speed_changed(self) -> None:
        pass


def has_own_speed(mover: MoverBase) -> bool:
    return hasattr(type(mover), "speed")
