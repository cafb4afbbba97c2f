"""Forks and joins."""

from collections.abc import Callable, Hashable, Iterable, Sized
from typing import Any

from quaysim.kernel.checks import check_function, check_list, check_option, check_weights, is_number, whole_number
from quaysim.kernel.errors import ModelError, located
from quaysim.kernel.randomness.distribution import as_distribution
from quaysim.network.base.context import BuildContext
from quaysim.network.base.kinds import Kind, Pull, Push
from quaysim.network.base.node import Input, Output, PassingNode
from quaysim.network.engine.routing import fork, join, lanes
from quaysim.stats.traits import Trait

MOST_LANES = 100_000
LONGEST_WAITING = "longest_waiting"


class LanePolicy:
    """How a fork or a pull join chooses among the lanes that are available."""

    def __init__(
        self,
        count: int,
        by_load: str,
        policy: str | Callable[..., object] | None = None,
        weights: Iterable[float] | None = None,
        priorities: Iterable[float] | None = None,
    ) -> None:
        self.count = count
        self.name = policy or ("first" if priorities is not None else "random")
        if not callable(self.name):
            check_option("policy", self.name, ("random", "round_robin", "first", by_load))
        self.goes_by_load = self.name in ("least_full", "most_full")
        self._weights = None if weights is None else self.per_lane("weights", check_weights("weights", weights))
        self._priorities = None if priorities is None else self.per_lane("priorities", priorities)
        if self._weights is not None and self.name != "random":
            raise ModelError('weights= goes only with the policy "random".')
        if self._priorities is not None and self.name != "first":
            raise ModelError("priorities= is a policy of its own. Leave out policy=.")

    def per_lane(self, name: str, values: Iterable[float]) -> list[float]:
        check_list(name, values)
        listed = list(values) if isinstance(values, Iterable) else []
        if len(listed) != self.count or not all(is_number(value) and value == value for value in listed):
            raise ModelError(f"{name} needs one number for each of the {self.count} lanes, but it is {values!r:.200}.")
        return listed

    def build(self, context: BuildContext, path: str) -> lanes.Lanes:
        if callable(self.name):
            return lanes.UserLanes(self.count, self.name)
        if self.name == "random":
            stream = context.stream(path, "lanes")
            if self._weights is None:
                return lanes.RandomLanes(self.count, stream)
            return lanes.WeightedLanes(self._weights, stream)
        if self.name == "round_robin":
            return lanes.RoundRobinLanes(self.count)
        if self.name == LONGEST_WAITING:
            return lanes.TicketLanes(self.count)
        priorities = self._priorities or [0] * self.count
        ranks = {priority: rank for rank, priority in enumerate(sorted(set(priorities)))}
        return lanes.RankedLanes([ranks[priority] for priority in priorities])


class Fork(PassingNode):
    """Sends each item down one of its lanes."""

    _kind = "fork"
    _traits = Trait.PASSES

    def __init__(
        self,
        label: str,
        count: int | None,
        kind: type[Kind] = Push,
        shares: Iterable[float] | None = None,
        by: Callable[[Any], object] | None = None,
        **policy: Any,
    ) -> None:
        super().__init__(label)
        # Each lane gets its own sort of item.
        self.sorts = by is not None
        with located(repr(label)):
            ways = [name for name, way in {"shares": shares, "by": by}.items() if way is not None]
            self._is_fixed = bool(ways)
            ways += [name for name, way in policy.items() if way is not None][:1]
            if len(ways) > 1:
                raise ModelError(f"give either {ways[0]}= or {ways[1]}=, not both.")
            if by is not None and as_distribution(by) is None:
                check_function("by", by, arguments=1)
            if shares is not None:
                policy["weights"] = shares = check_weights("shares", shares)
                if abs(sum(shares) - 1) > 1e-3:
                    raise ModelError(f"shares must add up to 1, as in [0.95, 0.05], but they make {sum(shares):g}.")
            if count is None:
                per_lane = [way for way in policy.values() if isinstance(way, Sized) and not isinstance(way, str)]
                if not per_lane:
                    raise ModelError("say how many lanes it has, as in then_fork(label, 3).")
                count = len(per_lane[0])
            count = whole_number("the number of lanes", count, least=1, most=MOST_LANES)
            if shares is not None:
                LanePolicy(count, "").per_lane("shares", shares)
            if kind is Pull:
                policy["policy"] = LONGEST_WAITING
            self.policy = LanePolicy(count, LONGEST_WAITING if kind is Pull else "least_full", **policy)
        self._by = by
        self.input: Input[Any, Any] = Input(self, kind)
        for lane in range(count):
            Output(self, kind, f"lane {lane}")

    def _build(self, context: BuildContext) -> None:
        choices = self.policy.build(context, self.path)
        core = context.add(
            fork.FixedFork(context.items, self.path, choices, context.function_of_item(self._by, self.path, "by"))
            if self._is_fixed
            else fork.ForkCore(context.items, self.path, choices)
        )
        self._use_for_all(core)
        for lane, output in enumerate(self.outputs):
            output.link = context.add(fork.ForkOutlet(core, lane))
            core.outlets.append(output.link)

    def _design(self) -> Hashable:
        return len(self.outputs)


class Join(PassingNode):
    """Merges its inputs."""

    _kind = "join"
    _traits = Trait.PASSES

    def __init__(self, label: str, count: int, kind: type[Kind], **policy: Any) -> None:
        super().__init__(label)
        with located(repr(label)):
            if kind is Push and any(setting is not None for setting in policy.values()):
                raise ModelError(
                    "a policy needs inputs that can be pulled from. End every flow with then_queue, or leave the"
                    " policy out: blocked items then pass in the order in which they blocked."
                )
            if kind is Pull:
                self.policy = LanePolicy(count, "most_full", **policy)
            else:
                self.policy = LanePolicy(count, LONGEST_WAITING, LONGEST_WAITING)
        for _ in range(count):
            Input(self, kind)
        self.output: Output[Any, Any] = Output(self, kind)

    def _build(self, context: BuildContext) -> None:
        core = context.add(join.JoinCore(context.items, self.path, self.policy.build(context, self.path)))
        self._use_for_all(core)
        for lane, port in enumerate(self.inputs):
            port.link = inlet = context.add(join.JoinInlet(core, lane))
            core.add_inlet(inlet)
