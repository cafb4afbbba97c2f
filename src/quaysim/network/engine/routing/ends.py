"""The cores at which items end or stop: the sink and the dead end."""

from typing import Final, final

from mypy_extensions import i64

from quaysim.network.engine.items import NO_ITEM, NOWHERE, Items
from quaysim.network.engine.link import Link
from quaysim.resources.engine.causes import Cause, Inquiry
from quaysim.stats.engine.meters import TimeMeter


@final
class SinkCore(Link):
    def __init__(self, items: Items, label: str) -> None:
        super().__init__(items, label)
        self.ages: Final = TimeMeter(items.calendar)

    def accepts(self, item: i64, value: object) -> bool:
        return True

    def put(self, item: i64) -> None:
        self.ages.record(self.calendar.now - self.items.born[item])
        self.count(item)
        self.end(item, False)

    def is_stop(self) -> bool:
        return True

    def survey(self) -> None:
        self.always_open = True


@final
class Scrap(Link):
    """Where a batch ends that has been taken apart, unless its members still share its claims."""

    def accepts(self, item: i64, value: object) -> bool:
        return True

    def put(self, item: i64) -> None:
        self.items.place[item] = NOWHERE
        if self.items.token[item] == NO_ITEM:
            self.items.retire(item)

    def is_stop(self) -> bool:
        return True

    def survey(self) -> None:
        self.always_open = True


@final
class DeadEndCore(Link):
    def accepts(self, item: i64, value: object) -> bool:
        return False

    def put(self, item: i64) -> None:
        raise self.dead_end_failure(self.label)

    def hinder(self, item: i64, inquiry: Inquiry) -> None:
        inquiry.note(self.conditions[0], True)

    def is_stop(self) -> bool:
        return True

    def survey(self) -> None:
        self.dead_end = self.label
        self.conditions.append(Cause(self, self.label))
