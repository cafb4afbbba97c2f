"""A job for a vehicle: to fetch one item and deliver it."""

from typing import Any, Final

from mypy_extensions import i64

from quaysim.fleets.engine.nearby import Member
from quaysim.kernel.engine.core import Core
from quaysim.resources.engine.claims import Claim, Need
from quaysim.resources.engine.operations import Operation, Operator
from quaysim.roads.motion.legs import Place


class FleetJob:
    """A job that waits for a vehicle, as `assign=` sees it.

    It is the `wish` of a need on the fleet. Each client, such as a transport, has a subclass that gives its terms.
    """

    def __init__(self, client: Core, item: object) -> None:
        self.item: Final[Any] = item
        # Errors name the client.
        self.client: Final = client
        # Set by the fleet: its need while that waits or is held, its vehicle's number, and since when it has waited.
        self.need: Need | None = None
        self.vehicle: i64 = -1
        self.since: i64 = 0
        # While it waits under "nearest_job": its entry in the index by place.
        self.nearby: Member | None = None
        # What a resource is doing to load or unload it.
        self.operation: Operation | None = None
        self._origin: Place | None = None

    @property
    def origin(self) -> Any:
        """The position at which its item is to be fetched."""
        return self.origin_place().position

    @property
    def priority(self) -> Any:
        return None if self.need is None else self.need.priority

    @property
    def waited(self) -> float:
        """For how long it has waited, in the time unit."""
        calendar = self.client.calendar
        return calendar.scale.number(calendar.now - self.since)

    def __repr__(self) -> str:
        return f"<job for {self.item!r:.60} in {self.client.label!r}>"

    def origin_place(self) -> Place:
        if self._origin is None:
            self._origin = self.find_origin()
        return self._origin

    # What a client says. Each is asked once.

    def find_origin(self) -> Place:
        raise NotImplementedError

    def find_destination(self) -> Place:
        raise NotImplementedError

    def claim_handling(self, is_loading: bool) -> bool:
        """Whether loading or unloading can begin. If not, the client calls `FleetCore.go_on` once it can."""
        return True

    def handling_claim(self) -> Claim | None:
        """The claim that `claim_handling` has made, until the handling is over."""
        return None

    def operator(self, is_loading: bool) -> Operator | None:
        """What loads or unloads it, if that is a resource's work and not a time."""
        return None

    def handling_time(self, is_loading: bool) -> i64:
        raise NotImplementedError

    def handled(self, is_loading: bool) -> None:
        pass

    def delivered(self) -> None:
        """The vehicle is blocked until the client releases its claim."""
        raise NotImplementedError
