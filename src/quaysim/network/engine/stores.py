"""The order in which a queue gives up its items. Every store can also give up any item out of turn."""

from collections.abc import Callable
from operator import index as as_index
from typing import Any, Final, final

from librt.vecs import append, pop, vec
from mypy_extensions import i64

from quaysim.kernel.engine.calendar import InstantCounter
from quaysim.kernel.engine.core import UNLIMITED
from quaysim.kernel.randomness.variates import Stream
from quaysim.network.engine.items import NO_ITEM, Items
from quaysim.network.engine.link import Link

MOST_ITEMS_AT_ONCE: Final[i64] = 10_000_000


class Store:
    def __init__(self, items: Items) -> None:
        self.items: Final = items
        # Whether `rank` gives the order in which its items will leave.
        self.is_ranked = False
        # The queue sets this to itself, so that an error in a user's function names the queue.
        self.owner: Link = Link(items, "")

    def add(self, item: i64) -> None:
        raise NotImplementedError

    def remove(self, item: i64) -> None:
        raise NotImplementedError

    def head(self) -> i64:
        """The item whose turn it is. The store is not empty."""
        raise NotImplementedError

    def listed(self) -> list[int]:
        """The items in the order of their turns or, where that is not known yet, of their coming."""
        raise NotImplementedError

    def some(self, most: i64) -> list[int]:
        """A few items, found without asking the user: the head first, if that is known."""
        return self.listed()[:most]

    def rank(self, item: i64) -> object:
        return 0, self.items.ticket[item]


@final
class Fifo(Store):
    def __init__(self, items: Items) -> None:
        super().__init__(items)
        self.is_ranked = True
        self.first: i64 = NO_ITEM
        self._last: i64 = NO_ITEM

    def add(self, item: i64) -> None:
        items = self.items
        items.follower[item] = NO_ITEM
        if self.first == NO_ITEM:
            self.first = item
        else:
            items.follower[self._last] = item
            items.leader[item] = self._last
        self._last = item

    def remove(self, item: i64) -> None:
        items = self.items
        follower = items.follower[item]
        if item == self.first:
            self.first = follower
            return
        leader = items.leader[item]
        items.follower[leader] = follower
        if follower == NO_ITEM:
            self._last = leader
        else:
            items.leader[follower] = leader

    def head(self) -> i64:
        return self.first

    def listed(self) -> list[int]:
        return self.some(UNLIMITED)

    def some(self, most: i64) -> list[int]:
        found: list[int] = []
        item = self.first
        while item != NO_ITEM and len(found) < most:
            found.append(item)
            item = self.items.follower[item]
        return found


class Slotted(Store):
    """Keeps its items in an array, and each item's position in its `follower` column."""

    def __init__(self, items: Items) -> None:
        super().__init__(items)
        self.slots = vec[i64]()

    def add(self, item: i64) -> None:
        self.items.follower[item] = len(self.slots)
        self.slots = append(self.slots, item)

    def remove(self, item: i64) -> None:
        """The last item takes its position."""
        position = self.items.follower[item]
        self.slots, last = pop(self.slots)
        if last != item:
            self.seat(last, position)

    def seat(self, item: i64, position: i64) -> None:
        self.slots[position] = item
        self.items.follower[item] = position

    def some(self, most: i64) -> list[int]:
        if len(self.slots) == 0:
            return []
        head = self.head()
        return [head, *[item for item in self.slots[:most] if item != head]][:most]

    def listed(self) -> list[int]:
        ranked = sorted([(self.rank(item), int(item)) for item in self.slots])
        return [item for _, item in ranked]


@final
class Ranked(Slotted):
    """A heap: lowest key first, and among equals the oldest or the newest. Without a key function, all are equal."""

    def __init__(self, items: Items, key: Callable[[Any], object] | None, newest_first: bool) -> None:
        super().__init__(items)
        self.is_ranked = True
        self._key: Final = key
        self._direction: Final[i64] = -1 if newest_first else 1
        self._keys: Final[list[Any]] = []

    def add(self, item: i64) -> None:
        key = 0 if self._key is None else priority_of(self.owner, self._key, self.items.value(item))
        super().add(item)
        self._keys.append(key)
        self._settle(len(self.slots) - 1)

    def remove(self, item: i64) -> None:
        position = self.items.follower[item]
        super().remove(item)
        key = self._keys.pop()
        if position < len(self.slots):
            self._keys[position] = key
            self._settle(position)

    def head(self) -> i64:
        return self.slots[0]

    def rank(self, item: i64) -> object:
        return self._keys[self.items.follower[item]], self._direction * self.items.ticket[item]

    def _settle(self, position: i64) -> None:
        while position > 0 and self._precedes(position, (position - 1) >> 1):
            self._swap(position, (position - 1) >> 1)
            position = (position - 1) >> 1
        size = len(self.slots)
        while 2 * position + 1 < size:
            child = 2 * position + 1
            if child + 1 < size and self._precedes(child + 1, child):
                child += 1
            if not self._precedes(child, position):
                return
            self._swap(position, child)
            position = child

    def _precedes(self, a: i64, b: i64) -> bool:
        first, second = self._keys[a], self._keys[b]
        if first is not second:
            if self.owner.is_lower(first, second):
                return True
            if self.owner.is_lower(second, first):
                return False
        tickets = self.items.ticket
        return (tickets[self.slots[a]] - tickets[self.slots[b]]) * self._direction < 0

    def _swap(self, a: i64, b: i64) -> None:
        item = self.slots[a]
        self.seat(self.slots[b], a)
        self.seat(item, b)
        self._keys[a], self._keys[b] = self._keys[b], self._keys[a]


@final
class Shuffled(Slotted):
    """Random order. The head stays the same between changes, yet is always a fair draw from all that wait."""

    def __init__(self, items: Items, stream: Stream) -> None:
        super().__init__(items)
        self._stream: Final = stream
        self._head: i64 = NO_ITEM

    def add(self, item: i64) -> None:
        super().add(item)
        if len(self.slots) == 1 or self._stream.below(len(self.slots)) == 0:
            self._head = item

    def remove(self, item: i64) -> None:
        super().remove(item)
        if item == self._head and len(self.slots) > 0:
            self._head = self.slots[self._stream.below(len(self.slots))]

    def head(self) -> i64:
        return self._head


@final
class UserOrdered(Store):
    """A user's function picks the position of the next item among those that wait, oldest first."""

    def __init__(self, items: Items, pick: Callable[[Any], object]) -> None:
        super().__init__(items)
        self._pick: Final = pick
        self._waiting: Final[list[int]] = []
        self._values: Final[list[object]] = []
        self._head: i64 = NO_ITEM
        self._picked_at: i64 = 0

    def add(self, item: i64) -> None:
        self._waiting.append(item)
        self._values.append(self.items.value(item))
        self._head = NO_ITEM

    def remove(self, item: i64) -> None:
        position = self._waiting.index(item)
        del self._waiting[position]
        del self._values[position]
        self._head = NO_ITEM

    def head(self) -> i64:
        now = self.items.calendar.now
        if self._head == NO_ITEM or self._picked_at != now:
            count = len(self._waiting)
            answer = 0 if count == 1 else self.owner.call(self._pick, tuple(self._values))
            self._head = self._waiting[checked_index(self.owner, answer, count, "the policy", "position")]
            self._picked_at = now
        return self._head

    def some(self, most: i64) -> list[int]:
        picked = [] if self._head == NO_ITEM else [int(self._head)]
        return [*picked, *[item for item in self._waiting[:most] if item != self._head]][:most]

    def listed(self) -> list[int]:
        return list(self._waiting)


@final
class Tokens(Store):
    """Counts its items instead of keeping them. Those that leave are new, and are their own serial numbers."""

    def __init__(self, items: Items) -> None:
        super().__init__(items)
        self._count: i64 = 0
        self._head: i64 = NO_ITEM
        self._issued: i64 = 0
        self._taken: Final = InstantCounter()

    def stock(self, count: i64) -> None:
        self._count = count
        if count > 0:
            self._issue()

    def add(self, item: i64) -> None:
        self._count += 1
        if self._count == 1:
            self._issue()
        self.items.ticket[item] = 0
        self.owner.end(item, False)

    def remove(self, item: i64) -> None:
        if self._taken.add(self.items.calendar.now) > MOST_ITEMS_AT_ONCE:
            raise self.owner.failure("over ten million tokens have left it at one instant. Put a service after it.")
        self._count -= 1
        self.items.born[item] = self.items.calendar.now
        if self._count > 0:
            self._issue()

    def head(self) -> i64:
        return self._head

    def listed(self) -> list[int]:
        return [self._head] if self._count else []

    def _issue(self) -> None:
        self._head = self.items.create(self.owner.address, self._issued)
        self._issued += 1
        self.items.place[self._head] = self.owner.address


class Keys(Link):
    """A user's key of each item, which is asked for once. It is a link only so that it can keep notes on items."""

    def __init__(self, items: Items, label: str, function: Callable[[Any], object], is_priority: bool) -> None:
        super().__init__(items, label)
        self.depends_on_item = True
        self._function: Final = function
        self._is_priority: Final = is_priority

    def compute(self, item: i64, value: object) -> object:
        shown = self.items.shown(item, value)
        return priority_of(self, self._function, shown) if self._is_priority else key_of(self, self._function, shown)


def key_of(link: Link, function: Callable[[Any], object], value: object) -> object:
    key = link.call(function, value)
    try:
        hash(key)
    except TypeError:
        raise link.failure(f"the key {key!r:.200} cannot be hashed. Use text, a number or a tuple.") from None
    return key


def priority_of(link: Link, function: Callable[[Any], object], value: object) -> object:
    key: Any = link.call(function, value)
    if key is None or (key != key) is True:  # NaN, or a missing date
        raise link.failure(f"the priority of {value!r} is {key}. Give every item one.")
    return key


def checked_index(link: Link, answer: Any, count: i64, function: str, meaning: str) -> i64:
    """What a user's function returned, as a number from 0 to `count` - 1."""
    try:
        number: int = answer if isinstance(answer, int) else as_index(answer)
    except TypeError:
        # NumPy's booleans are no integers, though Python's are.
        number = int(answer) if type(answer).__name__ == "bool" else -1
    if not 0 <= number < int(count):
        raise link.failure(f"{function} gave {answer!r}, but it must give a {meaning} from 0 to {count - 1}.")
    return number
