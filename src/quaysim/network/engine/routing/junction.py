"""What forks and joins have in common: choosing a lane that really is available.

Nobody says when a lane stops being available. It stays in the set until it is picked and found wanting.
"""

from typing import Any, Final

from mypy_extensions import i64

from quaysim.network.engine.items import Items
from quaysim.network.engine.link import Link
from quaysim.network.engine.routing.lanes import NO_LANE, Lanes, UserLanes
from quaysim.network.engine.stores import checked_index


class Junction(Link):
    def __init__(self, items: Items, label: str, lanes: Lanes) -> None:
        super().__init__(items, label)
        self.lanes: Final = lanes
        # The lane on whose behalf `offer` is being called. No other counts until its item has passed.
        self.only: i64 = NO_LANE
        self.examines_all = isinstance(lanes, UserLanes)
        self._aside: Final[list[int]] = []

    def choose(self, subject: i64) -> i64:
        """The policy's pick among the lanes that pass `examine`, or `NO_LANE`."""
        lanes = self.lanes
        earlier = len(self._aside)
        lane = NO_LANE
        if self.examines_all:
            for position in range(lanes.size - 1, -1, -1):
                if position < lanes.size:
                    self.examine(lanes.members[position], subject)
            if lanes.size > 0:
                lane = self._ask_user(lanes, subject) if isinstance(lanes, UserLanes) else lanes.pick()
        else:
            while lane == NO_LANE and lanes.size > 0:
                picked = lanes.pick()
                if self.examine(picked, subject):
                    lane = picked
        while len(self._aside) > earlier:
            lanes.add(self._aside.pop())
        return lane

    def examine(self, lane: i64, subject: i64) -> bool:
        """Whether the lane will do. If not, it has been removed, set aside, or given its true rank."""
        raise NotImplementedError

    def set_aside(self, lane: i64) -> None:
        """Leave a lane out of this one choice."""
        self.lanes.remove(lane)
        self._aside.append(lane)

    def call_policy(self, function: Any, available: list[int], subject: i64) -> object:
        raise NotImplementedError

    def _ask_user(self, lanes: UserLanes, subject: i64) -> i64:
        answer = self.call_policy(lanes.function, lanes.listed(), subject)
        lane = checked_index(self, answer, lanes.count, "the policy", "lane")
        if not lanes.has(lane):
            raise self.failure(f"the policy chose lane {lane}, but it must choose one of {lanes.listed()}.")
        return lane
