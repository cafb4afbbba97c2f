"""Makes up problems."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from quaysim.delivery.problems.areas import Area, GraphArea, PlaneArea
from quaysim.delivery.problems.arrivals import SineRate, arrival_times, draw_minutes, minutes
from quaysim.delivery.problems.conditions import AllDelivered, TimedOut
from quaysim.delivery.problems.events import AddDepot, AddParcel, AddVehicle, TimeOut
from quaysim.delivery.problems.fields import above_zero, fleet_size, items, number_field, of_type
from quaysim.delivery.problems.problem import Problem
from quaysim.kernel.checks import whole_number
from quaysim.kernel.errors import ModelError
from quaysim.kernel.randomness.distribution import as_distribution
from quaysim.kernel.time.units import Duration
from quaysim.roads.units import metres_in, metres_per_second_in

_MOST_REDRAWS = 10_000


def generate_problem(
    seed: int | np.random.Generator = 0,
    *,
    length: Duration = "4h",
    orders: float | None = None,
    arrivals: Any = None,
    roads: Area | None = None,
    locations: Any = None,
    depot: Any = None,
    depots: Iterable[Any] | None = None,
    vehicles: int = 10,
    speed: float = 50,
    capacity: float | None = None,
    size: Any = None,
    pickup_duration: Any = "5 min",
    delivery_duration: Any = "5 min",
    urgency: Any = "30 min",
    pickup_window: Any = "10 min",
    delivery_window: Any = "10 min",
) -> Problem:
    """A day of this `length` with random orders. Its time unit, and that of bare numbers here, is the minute.

    `orders` (default 20) are expected as Poisson arrivals, unless `arrivals` is a `qs.SineRate` to vary their rate,
    or the gap between them. `locations` is a distribution of both coordinates, or a pair; by default, they are uniform.
    A pickup window closes `urgency` after the announcement. The gap, and all from `size` on, may be distributions.
    A `capacity` counts parcels unless they have a `size`. With neither, loads are unlimited. The vehicles are shared
    out among the `depots` in turn.
    """
    area = PlaneArea() if roads is None else of_type("roads", roads, Area)
    end = above_zero("length", minutes("length", length))
    if orders is not None and arrivals is not None and not isinstance(arrivals, SineRate):
        raise ModelError("The gaps in arrivals= decide how many orders there are. Leave out orders=.")
    # Each has its own stream, so that other windows, say, leave the times and the places as they were.
    for_times, for_places, for_sizes, for_terms = _streams(seed, 4)
    homes = _homes(area, depot, depots)
    if size is None:
        size = 0 if capacity is None else 1
        if capacity is not None and number_field("capacity", capacity, 0) < 1:
            raise ModelError(f"A capacity of {capacity:g} holds no parcel. Give size= too.")
    kinds = [AddVehicle(-1, home, speed, 1 if capacity is None else capacity) for home in homes]
    fleet = [kinds[vehicle % len(kinds)] for vehicle in range(fleet_size(vehicles))]
    draw_place, travel = _place_drawer(area, locations, for_places), _travel_minutes(area, speed)
    parcels = []
    for time in arrival_times(arrivals, number_field("orders", 20 if orders is None else orders, 0), end, for_times):
        at, to = draw_place(), draw_place()
        loading = draw_minutes("pickup_duration", pickup_duration, for_terms)
        unloading = draw_minutes("delivery_duration", delivery_duration, for_terms)
        way_home = min(travel(to, home) for home in homes[: len(fleet)])
        ride, last_delivery = loading + travel(at, to), end - way_home - unloading

        closes = max(min(time + draw_minutes("urgency", urgency, for_terms), last_delivery - ride), time)
        opens = max(closes - draw_minutes("pickup_window", pickup_window, for_terms), time)
        earliest = opens + ride
        wanted = max(earliest + draw_minutes("delivery_window", delivery_window, for_terms), closes + ride)
        latest = max(min(wanted, last_delivery), earliest)

        amount = size if (sizes := as_distribution(size)) is None else sizes.sample(for_sizes)
        parcels.append(AddParcel(time, at, to, amount, (opens, closes), (earliest, latest), loading, unloading))
    return Problem(
        (*(AddDepot(-1, home) for home in homes), *fleet, *parcels, TimeOut(end)),
        area,
        window=(0, end),
        stop=TimedOut() & AllDelivered(),
        time_unit="min",
        problem_class="generated",
        instance_id="" if isinstance(seed, np.random.Generator) else str(seed),
    )


def _streams(seed: int | np.random.Generator, count: int) -> list[np.random.Generator]:
    is_generator = isinstance(seed, np.random.Generator)
    rng = np.random.default_rng(seed if is_generator else whole_number("seed", seed, most=2**128))
    return [np.random.default_rng(entropy) for entropy in rng.integers(2**63, size=count)]


def _homes(area: Area, depot: Any, depots: Iterable[Any] | None) -> tuple[Any, ...]:
    if depots is None:
        return (_centre(area) if depot is None else depot,)
    if depot is not None or not (homes := items("depots", depots)):
        raise ModelError("Give either one place as depot=, or a list of one or more as depots=.")
    return homes


def _centre(area: Area) -> Any:
    if isinstance(area, PlaneArea):
        return area.origin[0] + area.width / 2, area.origin[1] + area.height / 2
    assert isinstance(area, GraphArea)
    graph = area.graph
    if not graph.vertices or any(vertex.point is None for vertex in graph.vertices):
        raise ModelError("These roads have no coordinates, and so no centre. Give depot=.")
    low, high = graph.bounds()
    middle = (low.x + high.x) / 2, (low.y + high.y) / 2
    return min(graph.nodes, key=lambda node: math.dist(graph.point(node), middle))


def _place_drawer(area: Area, locations: Any, rng: np.random.Generator) -> Callable[[], Any]:
    if isinstance(area, GraphArea):
        if locations is not None:
            raise ModelError("On a graph, every node is as likely as any other. Leave out locations=.")
        return lambda: area.graph.random_node(rng)
    assert isinstance(area, PlaneArea)
    ranges = [(low, low + side) for low, side in zip(area.origin, (area.width, area.height), strict=True)]
    if locations is None:
        return lambda: tuple(rng.uniform(*bounds) for bounds in ranges)
    axes = items("locations", locations, 2) if as_distribution(locations) is None else (locations, locations)
    return lambda: tuple(_draw_within(axis, *bounds, rng) for axis, bounds in zip(axes, ranges, strict=True))


def _draw_within(axis: Any, low: float, high: float, rng: np.random.Generator) -> float:
    distribution = as_distribution(axis)
    if distribution is None:
        raise ModelError(f"locations must be a distribution, or one for x and one for y, not {axis!r}.")
    for _ in range(_MOST_REDRAWS):
        if low <= (value := number_field("A coordinate", distribution.sample(rng))) <= high:
            return value
    raise ModelError(f"locations: {distribution!r} hardly ever falls on the roads, from {low:g} to {high:g}.")


def _travel_minutes(area: Area, speed: float) -> Callable[[Any, Any], float]:
    layout = area.road_model()._layout
    time_scale = metres_in(area.distance_unit) / metres_per_second_in(area.speed_unit) / 60
    return lambda start, end: layout.route(start, end, speed, time_scale).time or 0.0
