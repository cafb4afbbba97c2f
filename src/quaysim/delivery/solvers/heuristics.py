"""The solvers `random`, `insertion` and `improve`."""

from collections.abc import Iterator
from random import Random

from quaysim.delivery.engine.insertion import insert
from quaysim.delivery.engine.search import Search
from quaysim.delivery.engine.tours import Tour
from quaysim.delivery.solvers.budget import Budget
from quaysim.delivery.solvers.numbering import Numbering
from quaysim.delivery.solvers.snapshot import FleetSnapshot, ParcelView, Schedule
from quaysim.delivery.solvers.validator import SolverError

# Each schedule that is published costs the simulation's thread a check, so a search holds back most of them.
_MOST_PUBLISHED = 20


def random_schedule(snapshot: FleetSnapshot) -> Schedule:
    """Put each new parcel at random places in the route of a random vehicle that has room."""
    numbering, random = Numbering(snapshot), Random(snapshot.seed)
    tours = numbering.present_tours()
    for parcel in snapshot.unassigned:
        able = [
            vehicle
            for vehicle, tour in enumerate(tours)
            if tour.room[tour.size] >= parcel.size and parcel not in snapshot.vehicles[vehicle].barred
        ]
        if not able:
            raise _too_large(parcel)
        vehicle = random.choice(able)
        tour = tours[vehicle]
        gaps = range(tour.vehicle.fixed, tour.size + 1)
        pickup_at = random.choice([gap for gap in gaps if tour.room[gap] >= parcel.size])
        full_at = next((gap for gap in gaps if gap > pickup_at and tour.room[gap] < parcel.size), gaps.stop)
        tours[vehicle] = tour.with_parcel(numbering.numbers[parcel], pickup_at, random.randrange(pickup_at, full_at))
    return numbering.schedule(tours)


def cheapest_insertion(snapshot: FleetSnapshot) -> Schedule:
    """Keep the present routes, and put each new parcel in turn where it adds the least cost."""
    numbering = Numbering(snapshot)
    return numbering.schedule(completed_tours(numbering))


def improve(snapshot: FleetSnapshot, budget: Budget) -> Iterator[Schedule]:
    """Cheapest insertion's schedule, and then better and better ones."""
    shares = budget.spend()
    numbering = Numbering(snapshot)
    tours = completed_tours(numbering)
    yield numbering.schedule(tours)
    # Stop 2n is a pickup and 2n + 1 a delivery. Those behind a committed stop can move.
    movable = {stop for tour in tours for stop in tour.stops[tour.vehicle.fixed :]}
    if not movable:
        return
    free = sorted(stop // 2 for stop in movable if stop % 2 == 0)
    bound = sorted(stop // 2 for stop in movable if stop % 2 == 1 and stop - 1 not in movable)
    search = Search(tours, free, bound, snapshot.seed)
    published_at = 0.0
    for share in shares:
        search.step(share)
        if search.best is not tours and share >= published_at + 1 / _MOST_PUBLISHED:
            tours, published_at = search.best, share
            yield numbering.schedule(tours)
    if search.best is not tours:
        yield numbering.schedule(search.best)


def completed_tours(numbering: Numbering) -> list[Tour]:
    tours = numbering.present_tours()
    for parcel in numbering.snapshot.unassigned:
        if not insert(tours, numbering.numbers[parcel]):
            raise _too_large(parcel)
    return tours


def _too_large(parcel: ParcelView) -> SolverError:
    return SolverError(f"{parcel} has a size of {parcel.size:g}, which fits in no vehicle. Raise a vehicle's capacity.")
