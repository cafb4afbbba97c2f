"""The base of the resources that say when items come."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from quaysim.resources.model import Resource


class PlannedArrivals(Iterator[tuple[timedelta, Any]]):
    """Each item with its time since time 0, in order and without end."""

    def take_back(self) -> None:
        """In a copy that looks ahead: the last item has yet to come, so its time is to be drawn anew too."""
        raise NotImplementedError


class ArrivalSource(Resource):
    """For `arrivals(source=)`. It is read only once it is part of a run, whose clock and random streams it can use."""

    def __iter__(self) -> PlannedArrivals:
        raise NotImplementedError
