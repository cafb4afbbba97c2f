"""Quay cranes that share a rail."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, NamedTuple, TypeAlias, TypeVar

from quaysim.kernel.checks import check_function, check_kind, is_number, whole_number
from quaysim.kernel.errors import ModelError, located
from quaysim.kernel.time.units import Duration, to_micros, unit_micros
from quaysim.network.base.node import Node
from quaysim.port.engine.cranes import STATE_NAMES, CraneClient, CraneMove, ShipJob, WaitingProcess
from quaysim.port.engine.rail import Rail
from quaysim.port.nodes import crane_work_node
from quaysim.port.quay import Berth, Quay
from quaysim.port.ships import OfShip, check_dimension, check_of_ship, name_of, ratio
from quaysim.resources.breakdowns import Breakdowns, check_breakdowns
from quaysim.resources.demands import Demand, Lender
from quaysim.resources.engine.claims import HELD
from quaysim.resources.engine.process_claims import ProcessClaim
from quaysim.resources.engine.waits import Wait
from quaysim.resources.model import Resources, VaryingResource
from quaysim.resources.pools import breakdown_measures
from quaysim.resources.settings import Varying, greatest_count, known_values
from quaysim.roads.units import metres_per_second_in
from quaysim.scene.description import Link
from quaysim.scene.live import Details, Status
from quaysim.scene.marks import CraneMark, ShipMark
from quaysim.stats.figures import Figures, Measure
from quaysim.stats.readings import read_times, total_time

T = TypeVar("T")

MOST_CRANES = 1000
MOST_MOVES = 1_000_000
# Two cranes cannot work neighbouring bays, and a ship's bow and deckhouse have none.
_METRES_FOR_A_CRANE = 50
# In microseconds. A rate that is faster than this has most likely been given without its `per`.
_SHORTEST_CYCLE = 10_000_000


class CraneWork(NamedTuple):
    """The work on one ship, as a rule for sharing out cranes sees it."""

    ship: Any
    moves_left: float
    most: int


Sharing: TypeAlias = Callable[[list[CraneWork], int], Sequence[int]]


class QuayCranes(Lender):
    """Cranes on one rail along a quay, for `then_crane_work`. They never pass each other.

    Whenever work on a ship starts or ends, or a crane comes or goes, each ship gets one crane in order of berthing,
    and the rest go to the earliest ships up to their `most`. By default that is one for each 50 m of a ship's length.

    Args:
        count: A number, or a schedule or a level, as for wind. A level starts at the number of cranes that there are.
        rate: One crane's moves in each `per`, or in the time unit. It may be a function of the ship. Move by move, it
            is the most that a crane can do, and may be left out.
        speed: How fast they travel from ship to ship, such as "45 m/min", or in metres per time unit. With none, they
            change ship at once.
        breakdowns: Each crane fails on its own, and the others are shared out anew.
        share: Replaces the rule. It gets a `qs.CraneWork` for each ship, in order of berthing, and the number of cranes
            that can work. It returns a number of cranes for each ship.
    """

    _kind = "cranes"

    def __init__(
        self,
        label: str,
        quay: Quay,
        count: int | Varying,
        rate: OfShip[Any] | None = None,
        per: Duration | None = None,
        speed: float | str | None = None,
        breakdowns: Breakdowns | None = None,
        *,
        share: Sharing | None = None,
    ) -> None:
        super().__init__(label)
        self.quay, self._count, self._breakdowns, self._share = quay, count, breakdowns, share
        self._breaks_down = breakdowns is not None
        with located(repr(label)):
            check_kind("its second argument", quay, Quay, "a qs.Quay")
            check_breakdowns(breakdowns)
            greatest_count("count", count, 1, MOST_CRANES)
            self.count: int = whole_number("the greatest count", max(known_values(count)), least=1)
            self._rate = rate
            if rate is not None:
                check_of_ship("rate", rate)
            self._per, self._has_per = _checked_per(per, rate), per is not None
            self._speed = _checked_speed(speed)
            if share is not None:
                check_function("share, which gets the ships and the number of cranes,", share, arguments=2)

    def lift(self, move: Callable[[T], CraneMove] | None = None) -> Demand[T]:
        """For `needs=`, in the step under `then_crane_work` in which a crane lifts its box on or off a vehicle.

        The item is a `qs.CraneMove`, or else `move(item)` gives that.
        """
        if move is not None:
            check_function(f"{self.label!r}: lift's argument", move, arguments=1)
        return Demand(self, wish=move or _itself, is_selective=True)

    def work(self, berth: ProcessClaim, moves: float, most: int | None = None) -> Wait:
        """For a process to yield: it waits until so many moves are done on the ship that has this berth."""
        self._running()
        with located(repr(self.label)):
            if not (isinstance(berth, ProcessClaim) and berth.need.resource is self.quay._core):
                raise ModelError(f"work takes the ship's claim of {self.quay.label!r}, not {berth!r:.200}.")
            if berth.need.state != HELD:
                raise ModelError("the ship has no berth now. Yield its claim first, and release it after the work.")
            client = WaitingProcess()
            job = self._job(client, 0, berth.need.grant, moves, most)  # type: ignore[arg-type]
        wait = client.wait = Wait(self.label, partial(self._rail.call_off, job))
        self._rail.begin(job)
        return wait

    def _work_node(self, label: str, moves: Any, most: Any, under: Any, ahead: int) -> Node:
        return crane_work_node(label, self, moves, most, under, ahead)

    def _job(self, client: CraneClient, token: int, berth: Berth, moves: Any, most: Any, ahead: int = 0) -> ShipJob:
        """With moves `ahead`, it goes move by move."""
        ship, boxes = berth.wish.ship, None
        is_plain = type(moves) is int or type(moves) is float
        if not is_plain and isinstance(moves, Iterable) and not isinstance(moves, str | Mapping):
            boxes = list(islice(moves, MOST_MOVES + 1))
            moves = len(boxes)
        if not ((is_plain or is_number(moves)) and 0 <= moves <= MOST_MOVES):
            raise ModelError(f"moves must be a list or a number from 0 to {MOST_MOVES:,}, not {moves!r:.200}.")
        if most is None:
            most = max(int(berth.wish.length // _METRES_FOR_A_CRANE), 1)
        elif type(most) is not int or most < 1:
            most = whole_number("most", most, least=1)
        if self._rate is None and not ahead:
            raise ModelError(f'{self.label!r} has no rate. Give it one, as in rate=30, per="h".')
        cycle = (
            self._per_micros / check_dimension("the rate", self._rate(ship)) if callable(self._rate) else self._cycle
        )
        job = ShipJob(client, token, berth, float(round(moves) if ahead else moves), min(most, self.count), cycle)
        job.ahead, job.boxes = ahead, boxes if ahead else None
        return job

    def _shares(self, jobs: list[ShipJob], cranes: int) -> list[int]:
        assert self._share is not None
        now = self._rail.calendar.now
        ships = [CraneWork(job.berth.wish.ship, job.moves - job.done_by(now), int(job.most)) for job in jobs]
        answer = self._share(ships, cranes)
        shares = [whole_number("each share", share) for share in answer] if isinstance(answer, Iterable) else []
        is_within = len(shares) == len(jobs) and all(share <= job.most for share, job in zip(shares, jobs, strict=True))
        if not (is_within and sum(shares) <= cranes):
            raise ModelError(
                f"share= gave {answer!r:.200}, but must give a number for each of the {len(jobs)} ships, none above"
                f" that ship's most, and at most {cranes} in all."
            )
        return shares

    def _settings(self) -> Iterable[object]:
        return self.quay, self._count

    def _build(self, resources: Resources) -> None:
        resources.add(self.quay)
        scale = resources.clock.scale
        self._per_micros = float(scale.duration(self._per))
        self._cycle = 0.0 if self._rate is None or callable(self._rate) else self._per_micros / float(self._rate)
        if not self._has_per and 0 < self._cycle < _SHORTEST_CYCLE:
            raise ModelError(
                f"rate={self._rate:g} is per {scale.symbol}, which is {unit_micros('h') / self._cycle:,.0f} moves an"
                ' hour. Say what is meant, as in per="h".'
            )
        metres, micros = self._speed
        rail = Rail(resources.clock.calendar, self.label, self.count, (micros or float(scale.unit)) / metres)
        self._rail, self._core = rail, rail.pool
        rail.share_by = None if self._share is None else self._shares
        if self._breakdowns is not None:
            rail.pool.make_failures = partial(self._breakdowns._failure_process, resources)
        rail.install(self.quay.length)
        rail.pool.follow(resources.variable(self._count))

    def _figures(self) -> Figures:
        rail, calendar = self._rail, self._rail.calendar
        hours, unit = int(calendar.scale.unit) / unit_micros("h"), calendar.scale.symbol
        moves, assigned = rail.moves_done(), total_time(rail.assigned, calendar.now)
        measures = {
            "moves": Measure(moves),
            "moves_per_crane_hour": ratio(moves, assigned * hours),
            "moves_per_berth_hour": ratio(moves, self.quay._ship_time() * hours),
            "cranes_per_ship": ratio(assigned, total_time(rail.ships, calendar.now)),
        }
        if rail.pool.waits.count or rail.waiting.value:
            measures["waiting_for_vehicles"] = Measure(total_time(rail.waiting, calendar.now), unit)
        if self._speed[0] < float("inf"):
            measures["travel_time"] = Measure(total_time(rail.moving, calendar.now), unit)
        capacity = None if isinstance(self._count, VaryingResource) else self.count
        return replace(
            self._lending(rail.duty, True, capacity=capacity, measures=measures | breakdown_measures(rail.pool)),
            entered=rail.times.count + rail.lost + len(rail.jobs),
            left=rail.times.count,
            lost=rail.lost,
            inside=len(rail.jobs),
            time=read_times(rail.times, calendar.scale.unit),
            wait=read_times(rail.waits, calendar.scale.unit),
        )

    def _describe(self) -> Iterable[Any]:
        return *super()._describe(), Link(self.label, self.quay.label, "uses")

    def _live(self) -> Iterator[Status]:
        states = [STATE_NAMES[crane.state] for crane in self._rail.cranes]
        on_duty = sum(crane.unit.is_present for crane in self._rail.cranes)
        yield Status(self.label, states.count("working"), on_duty, "at work", down=states.count("down"))

    def _site_plan(self) -> Iterator[CraneMark | ShipMark]:
        now = self._rail.calendar.now
        for crane, metre in zip(self._rail.cranes, self._rail.metres(), strict=True):
            job, state = crane.job or crane.target, STATE_NAMES[crane.state]
            details = Details(
                state="" if crane.unit.is_present or crane.job else "off duty",
                job=name_of(job.berth.wish.ship, job.berth.wish.naming) if job else "",
                waits_for="a vehicle" * (state == "waiting"),
                since=self._rail.calendar.scale.number(crane.in_state_since),
            )
            name, ship = f"Crane {crane.unit.number}", job and job.berth.id
            yield CraneMark(name, self.quay.label, state, metre, ship, self.label, details)  # type: ignore[arg-type]
        for job in self._rail.jobs:
            facts = {"moves": f"{job.done_by(now):,.0f} of {job.moves:,.0f}", "cranes": str(len(job.cranes))}
            details = Details(waits_for="a crane" * (not job.cranes), facts=facts)
            yield ShipMark(job.berth.id, progress=job.done_by(now) / job.moves if job.moves else 1, details=details)


def _itself(move: T) -> T:
    return move


def _checked_per(per: Any, rate: object) -> Any:
    if per is not None and rate is None:
        raise ModelError("per= goes only with rate=.")
    per = f"1 {per}" if isinstance(per, str) and per.strip().isalpha() else 1 if per is None else per
    if to_micros(per, 10**6) == 0:
        raise ModelError("per must be above zero.")
    return per


def _checked_speed(speed: Any) -> tuple[float, float | None]:
    """So many metres in so many microseconds, or else in the time unit."""
    if speed is None:
        return float("inf"), None
    if not isinstance(speed, str):
        return check_dimension("speed", speed, other='text such as "45 m/min"'), None
    unit = speed.lstrip(" 0123456789.")
    try:
        return check_dimension("speed", float(speed.removesuffix(unit)) * metres_per_second_in(unit)), 1e6
    except ValueError:
        raise ModelError(
            f'speed must be a number above zero with its unit, such as "45 m/min", not {speed!r}.'
        ) from None
