"""The yard as users see it."""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, Literal, TypeAlias

from quaysim.kernel.checks import check_function, check_list, check_option, is_number, whole_number
from quaysim.kernel.engine.core import UNLIMITED
from quaysim.kernel.errors import ModelError, RunError, located
from quaysim.kernel.randomness.distribution import as_distribution
from quaysim.kernel.randomness.variates import Durations
from quaysim.kernel.time.units import to_micros
from quaysim.port.yard import figures
from quaysim.port.yard.engine.blocks import BlockCore
from quaysim.port.yard.engine.cranes import BlockCranes, RoamingCranes, YardCrane, YardCraneWork
from quaysim.port.yard.engine.moves import Retriever, Stacker
from quaysim.port.yard.engine.piles import Pile
from quaysim.port.yard.engine.stacking import ByDeparture, ByGroup, OwnRule, StackingRule
from quaysim.port.yard.engine.yard import Readers, YardCore
from quaysim.port.yard.engine.zones import Zone
from quaysim.port.yard.layout import (
    BAY_METRES,
    MOST_PILES,
    Block,
    BlockDesign,
    YardPile,
    block_design,
    listed_blocks,
    number_of,
)
from quaysim.resources.engine.amounts import UNIT
from quaysim.resources.engine.operations import OperationWait
from quaysim.resources.engine.pools import PoolCore
from quaysim.resources.engine.waits import Wait
from quaysim.resources.model import Resource, Resources
from quaysim.resources.operations import OperationSpec
from quaysim.scene.description import Link, Part
from quaysim.scene.live import Status
from quaysim.stats.figures import Figures

OfBox: TypeAlias = Callable[[Any], Any] | None
PileChoice: TypeAlias = Literal["level", "by_departure", "by_group"] | Callable[[Any, list[YardPile]], YardPile]
BlockChoice: TypeAlias = Literal["least_busy", "emptiest"] | Callable[[Any, list[Block]], Block]

_RULES = {"level": StackingRule, "by_departure": ByDeparture, "by_group": ByGroup}
_READ_BY = {"by_departure": "leaves", "by_group": "group"}


class Yard(Resource):
    """Blocks of stacked boxes with their cranes, for `then_stack` and `then_retrieve`, for fleets and for processes.

    `blocks` is a number or a list of `qs.Block`. Each has `bays` of 20 feet, with `rows` piles of up to `tiers` boxes.
    A bay keeps `tiers - 1` slots free for digging. It starts with the boxes in `initial`, stacked in that order.

    These are functions of a box: `key` identifies it, by default as itself; `feet` is 20 or 40; `leaves` is when it
    will go; `group` names those that may stand on each other; and `kind` says which blocks take it.

    `block_choice` picks its block, and `stacking` its pile there. A function gets the box and the blocks or piles that
    have room, and returns one of them.

    Each block has `cranes`, by default one. With `roaming_cranes`, the yard has so many in all, and going to another
    block takes `block_change`. A crane takes `lift` for a box and `rehandle`, by default as long, for each that is in
    the way. It goes along the bays at `gantry_speed`, in metres a second. Times that are left out are zero.
    """

    _kind = "yard"
    _traits = figures.YARD_TRAITS

    def __init__(
        self,
        label: str,
        blocks: int | Iterable[Block],
        bays: int | None = None,
        rows: int | None = None,
        tiers: int | None = None,
        key: OfBox = None,
        stacking: PileChoice = "level",
        leaves: OfBox = None,
        *,
        group: OfBox = None,
        kind: OfBox = None,
        feet: OfBox = None,
        block_choice: BlockChoice = "least_busy",
        initial: Iterable[Any] = (),
        lift: Any = 0,
        rehandle: Any = None,
        gantry_speed: float | None = None,
        cranes: int | None = None,
        roaming_cranes: int | None = None,
        block_change: Any = None,
    ) -> None:
        super().__init__(label)
        self._readers = {"key": key, "feet": feet, "leaves": leaves, "group": group, "kind": kind}
        self._stacking, self._block_choice, self._gantry_speed = stacking, block_choice, gantry_speed
        self._times = {
            "lift": lift,
            "rehandle": lift if rehandle is None else rehandle,
            "block_change": 0 if block_change is None else block_change,
        }
        self._core: YardCore | None = None
        with located(repr(label)):
            self.blocks: tuple[Block, ...] = tuple(listed_blocks(blocks))
            """Its blocks, in order."""
            usual = {"bays": bays, "rows": rows, "tiers": tiers, "cranes": 1 if cranes is None else cranes}
            self._designs = [block_design(block, usual, feet is not None) for block in self.blocks]
            self._roaming_count = self._checked_roaming(roaming_cranes, cranes, block_change)
            self._check_layout()
            self._check_rules()
            self._check_times()
            check_list("initial", initial)
            if isinstance(initial, str) or not isinstance(initial, Iterable):
                raise ModelError(f"initial= takes a list of boxes, not {initial!r:.200}.")
        self._initial = initial

    # During the run.

    def block_for(self, box: Any) -> Block:
        """The block in which this box stands or is to stand, as for a vehicle's `destination`.

        For a box that has none yet, the block is chosen now, and expects it.
        """
        return self.blocks[(self._core or self._running()).block_for(box)]

    def block_of(self, key: Hashable) -> Block | None:
        """The block in which the box with this key stands or is expected, if any."""
        number = self._running().block_of(key)
        return None if number < 0 else self.blocks[number]

    def book(self, group: Hashable, most: int | None = None) -> list[Any]:
        """The boxes of a group that stand in the yard and are not booked yet, as for a ship's load list.

        The last to come are first, which is the order that needs least digging. No later call gives them again.
        """
        if self._readers["group"] is None:
            raise ModelError(f"{self.label!r} knows no groups. Give it group=, a function of the box.")
        return self._running().book(group, UNLIMITED if most is None else whole_number("most", most))

    def piles(self, block: Block | str | int = 0) -> list[YardPile]:
        """The piles of a block, bay by bay. Give the block, its name, or its place in `blocks`."""
        core = self._running().rails[number_of(block, self.blocks)].block
        return _seen(core.piles, core.rows)

    @property
    def inside(self) -> int:
        """How many boxes stand in it now."""
        return 0 if self._core is None else int(self._core.inside)

    # For processes.

    def stack(self, box: Any, priority: Any = None) -> Wait:
        """For a process to yield: it waits until a crane has set this box down."""
        return OperationWait(Stacker(self._running(), None, priority), box, self._running().address)

    def retrieve(self, key: Hashable, priority: Any = None) -> Wait:
        """For a process to yield: it waits until the box with this key has come and is dug out, and gets the box."""
        return OperationWait(Retriever(self._running(), _itself, priority), key, self._running().address)

    # For fleets.

    def stacking(self, box: OfBox = None, priority: Any = None) -> OperationSpec:
        """For a transport's `unload=`: the vehicle waits until a crane has stacked its item, or `box(item)`.

        Moves with the lowest `priority`, a number or a function of the item, go first, and those with none last.
        """
        self._check_work("box", box, priority)
        return OperationSpec(self, lambda: Stacker(self._running(), box, priority))

    def retrieval(self, key: OfBox = None, priority: Any = None) -> OperationSpec:
        """For a transport's `load=`: the vehicle waits until a crane has brought its item, or the box `key(item)`."""
        self._check_work("key", key, priority)
        return OperationSpec(self, lambda: Retriever(self._running(), key, priority))

    # Checks.

    def _checked_roaming(self, roaming: Any, cranes: int | None, block_change: Any) -> int:
        if roaming is None:
            if block_change is not None:
                raise ModelError("block_change= is for cranes that go between blocks. Give roaming_cranes= too.")
            return 0
        if cranes is not None or any(block.cranes is not None for block in self.blocks):
            raise ModelError("cranes belong to a block or roam. Give cranes= or roaming_cranes=, but not both.")
        return whole_number("roaming_cranes, of which a block has one at most,", roaming, 1, len(self.blocks))

    def _check_layout(self) -> None:
        if (piles := sum(design.shape[0] * design.shape[1] for design in self._designs)) > MOST_PILES:
            raise ModelError(f"it would have {piles:,} piles, and may have {MOST_PILES:,}. Make it smaller.")
        are_kept = any(block.takes is not None for block in self.blocks)
        if are_kept != (self._readers["kind"] is not None):
            raise ModelError(
                "to keep blocks for kinds of box, give both kind=, a function of the box, and qs.Block(..., takes=)."
            )

    def _check_rules(self) -> None:
        for name, function in self._readers.items():
            if function is not None:
                check_function(name, function, arguments=1)
        for name, rule, known in (
            ("stacking", self._stacking, _RULES),
            ("block_choice", self._block_choice, ("least_busy", "emptiest")),
        ):
            if callable(rule):
                check_function(f"{name}, which gets the box and the choices,", rule, arguments=2)
            else:
                check_option(name, rule, known)
        needed = _READ_BY.get(self._stacking) if isinstance(self._stacking, str) else None
        if needed and self._readers[needed] is None:
            raise ModelError(f"stacking={self._stacking!r} needs {needed}=, a function of the box.")

    def _check_times(self) -> None:
        for name, time in self._times.items():
            with located(name):
                if as_distribution(time) is None:
                    to_micros(time, 1)
        speed: Any = self._gantry_speed
        if not (speed is None or (is_number(speed) and 1e-3 <= speed < math.inf)):
            raise ModelError(f"gantry_speed is in metres a second, such as 2, and cannot be {speed!r:.200}.")

    def _check_work(self, name: str, read: OfBox, priority: Any) -> None:
        if read is not None:
            check_function(f"{self.label!r}: {name}", read, arguments=1)
        if not (priority is None or is_number(priority)):
            check_function(f"{self.label!r}: a priority that is no number", priority, arguments=1)

    # As a resource.

    def _running(self) -> YardCore:
        if self._core is None:
            raise RunError(
                f"{self.label!r} is not part of a run yet. Add it with sim.add, or use it once the run is on."
            )
        return self._core

    def _build(self, resources: Resources) -> None:
        calendar, label = resources.clock.calendar, figures.cranes_label(self.label)
        lift, rehandle, change = (
            Durations(time, resources.stream(self.label, name), calendar.scale) for name, time in self._times.items()
        )
        per_bay = 0.0 if self._gantry_speed is None else 1e6 * BAY_METRES / float(self._gantry_speed)
        self._work = YardCraneWork(calendar, lift, rehandle, per_bay)
        self._roaming = self._build_roaming(resources, change) if self._roaming_count else None
        rails = []
        for number, (block, design) in enumerate(zip(self.blocks, self._designs, strict=True)):
            rule, is_mixed = partial(self._rule, design), self._readers["feet"] is not None
            if block._core is not None and block._core.calendar is calendar:
                raise ModelError(f"the block {block.name!r} is part of another yard. Make a qs.Block for each.")
            stacks = block._core = BlockCore(calendar, number, design.shape, is_mixed, rule)
            rails.append(
                BlockCranes(calendar, label, stacks, 0 if self._roaming else design.cranes, self._work, self._roaming)
            )
        readers = Readers()
        for name, function in self._readers.items():
            setattr(readers, name, function)
        core = self._core = YardCore(calendar, self.label, f"{self.label} [missing box]", rails, readers)
        for blocks, kinds in self._kinds_by_blocks([rail.block for rail in rails]).items():
            lengths = (False,) if readers.feet is None else (False, True)
            core.add_zones(kinds, [self._zone(list(blocks), is_long) for is_long in lengths])
        initial, self._initial = self._initial, ()
        for box in initial:
            core.fill(box)

    def _kinds_by_blocks(self, blocks: list[BlockCore]) -> dict[tuple[BlockCore, ...], list[object]]:
        """Kinds that go to the same blocks wait in the same line."""
        takers: dict[object, list[BlockCore]] = {}
        for block, design in zip(blocks, self._designs, strict=True):
            for kind in design.kinds:
                takers.setdefault(kind, []).append(block)
        kinds: dict[tuple[BlockCore, ...], list[object]] = {}
        for kind, its_blocks in takers.items():
            kinds.setdefault(tuple(its_blocks), []).append(kind)
        return kinds

    def _build_roaming(self, resources: Resources, change: Durations) -> RoamingCranes:
        count, label = self._roaming_count, figures.cranes_label(self.label)
        pool = PoolCore(resources.clock.calendar, label, count * UNIT, False)
        pool.follow(resources.variable(count))
        cranes = [YardCrane(number, number * len(self.blocks) // count, 0) for number in range(count)]
        return RoamingCranes(pool, cranes, change)

    def _zone(self, blocks: list[BlockCore], is_long: bool) -> Zone:
        zone = Zone(blocks, is_long, self._block_choice == "least_busy")
        if callable(self._block_choice):
            zone.own_choice = lambda box, numbers: self._chosen(
                "block_choice", self._block_choice, box, [self.blocks[number] for number in numbers]
            )
        return zone

    def _rule(self, design: BlockDesign, piles: list[Pile]) -> StackingRule:
        if isinstance(self._stacking, str):
            return _RULES[self._stacking](piles)
        return OwnRule(
            piles, lambda box, some: some[self._chosen("stacking", self._stacking, box, _seen(some, design.shape[1]))]
        )

    def _chosen(self, name: str, rule: Any, box: object, choices: Sequence[object]) -> int:
        """The place among the choices of what a user's rule returns."""
        answer = self._running().call_with_two(rule, box, list(choices))
        for place, choice in enumerate(choices):
            if choice is answer:
                return place
        raise self._running().failure(f"{name}= must return one of the choices that it is given, not {answer!r:.200}.")

    def _figures(self) -> Figures:
        return figures.yard_figures(self._running(), self.blocks, self._work)

    def _report(self) -> Iterator[Figures]:
        yield self._figures()
        yield from figures.block_figures(self._running(), self.blocks, self._roaming)
        yield figures.crane_figures(self._running(), self._work, self._roaming)

    def _describe(self) -> Iterator[Part | Link]:
        yield from super()._describe()
        yield Part(figures.cranes_label(self.label), "cranes", traits=figures.CRANE_TRAITS)
        yield Link(self.label, figures.cranes_label(self.label), "uses")

    def _live(self) -> Iterator[Status]:
        core = self._running()
        yield Status(self.label, int(core.teu.value), figures.capacity_of(core), "TEU")
        count = figures.crane_count(core, self._roaming)
        yield Status(figures.cranes_label(self.label), int(self._work.busy.value), count, "busy")

    def _site_plan(self) -> Iterator[Any]:
        return figures.marks(self._running(), self.blocks, self._roaming)


def _itself(key: object) -> object:
    return key


def _seen(piles: list[Pile], rows: int) -> list[YardPile]:
    return [YardPile(int(pile.bay), int(pile.number % rows), pile.boxes()) for pile in piles]
