"""Cheapest insertion. Compiled."""

import math
from typing import final

from mypy_extensions import i64

from quaysim.delivery.engine.tours import Tour


@final
class _Offer:
    """The cheapest way found so far to take a parcel on."""

    def __init__(self) -> None:
        self.extra_cost = math.inf
        self.vehicle: i64 = -1
        self.pickup_at: i64 = 0
        self.delivery_at: i64 = 0


def insert(tours: list[Tour], parcel: i64) -> bool:
    """Put a parcel where it adds the least cost, the first such place on a tie. False if it fits nowhere."""
    offer = _Offer()
    for vehicle in range(i64(len(tours))):
        tour = tours[vehicle]
        if tour.vehicle.barred and parcel in tour.vehicle.barred:
            continue
        for pickup_at in range(tour.vehicle.fixed, tour.size + 1):
            _bid(offer, tour, vehicle, parcel, pickup_at)
    if offer.vehicle < 0:
        return False
    tours[offer.vehicle] = tours[offer.vehicle].with_parcel(parcel, offer.pickup_at, offer.delivery_at)
    return True


def _bid(offer: _Offer, tour: Tour, number: i64, parcel: i64, pickup_at: i64) -> None:
    """Try every place for the delivery, given that of the pickup."""
    vehicle = tour.vehicle
    terms, times = vehicle.terms, vehicle.times
    stop, delivery = 2 * parcel, 2 * parcel + 1
    size = terms.load[stop]
    place, time = tour.place[pickup_at], tour.departure[pickup_at]
    extra = tour.spent[pickup_at] + terms.costs.vehicle - tour.cost
    for delivery_at in range(pickup_at, tour.size + 1):
        if tour.room[delivery_at] < size:
            return
        if delivery_at > pickup_at:
            stop = tour.stop[delivery_at - 1]
        leg = times.between(place, terms.place[stop])
        start = terms.start(stop, time + leg)
        extra += terms.cost(stop, leg, start)
        place, time = terms.place[stop], start + terms.duration[stop]
        if extra >= offer.extra_cost:
            return
        leg = times.between(place, terms.place[delivery])
        start = terms.start(delivery, time + leg)
        total = extra + terms.cost(delivery, leg, start)
        if total >= offer.extra_cost:
            continue
        end = start + terms.duration[delivery]
        total += tour.cost_from(delivery_at, terms.place[delivery], end, offer.extra_cost - total)
        if total < offer.extra_cost:
            offer.extra_cost, offer.vehicle = total, number
            offer.pickup_at, offer.delivery_at = pickup_at, delivery_at
