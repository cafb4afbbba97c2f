"""The messages of the latest delivery, sorted by recipient.

Appending to the inboxes of many scattered devices would miss the processor's cache for every copy. So the copies are
noted as pairs of numbers and sorted by counting, and a list is only made for a device when it reads.
"""

from typing import final

from librt.vecs import append, extend, pop, vec
from mypy_extensions import i32, i64

from quaysim.comm.engine.message import Message
from quaysim.kernel.engine.backlog import zeros


@final
class Inboxes:
    def __init__(self) -> None:
        self._messages = vec[Message]()
        # Those of the delivery before, until `release_one` lets them go.
        self._spent = vec[Message]()
        self.copies: i64 = 0
        # The slot that each copy is for, and for each message the number of copies up to its last.
        self._recipients = vec[i32]()
        self._copies_until = zeros(64)
        # The slots that have been given a copy.
        self.reached = zeros(0)
        self.reached_count: i64 = 0
        # A slot's unread messages are numbered in `_sorted`, in the `_counts[slot]` places before `_ends[slot]`.
        self._sorted = vec[i32]()
        self._counts = zeros(0)
        self._ends = zeros(0)

    def reserve(self, slots: i64) -> None:
        if slots > len(self._counts):
            self._counts = _grown(self._counts, slots)
            self._ends = _grown(self._ends, slots)
            self.reached = _grown(self.reached, slots)

    def clear(self) -> None:
        """Get ready for the next delivery. Every slot has been emptied."""
        self._spent, self._messages = self._messages, vec[Message]()
        self.copies = self.reached_count = 0

    def release_one(self) -> None:
        """Free an old message for a new one.

        If the number of objects rose and fell with each tick, the garbage collector would keep scanning them all.
        """
        if len(self._spent) > 0:
            self._spent, _ = pop(self._spent)

    def add(self, message: Message, slots: vec[i64], count: i64) -> None:
        """Note a copy for each of the first `count` slots."""
        copies, number = self.copies, len(self._messages)
        if copies + count > len(self._recipients):
            more = vec[i32]([0] * max(count, copies // 4))
            self._recipients, self._sorted = extend(self._recipients, more), extend(self._sorted, more)
        if number == len(self._copies_until):
            self._copies_until = _grown(self._copies_until, number + 1)
        recipients = self._recipients
        for i in range(count):
            recipients[copies + i] = i32(slots[i])
        self.copies = self._copies_until[number] = copies + count
        self._messages = append(self._messages, message)

    def sort(self) -> None:
        """Hand the copies out. Each slot's stay in the order in which they were added."""
        recipients, numbers = self._recipients, self._sorted
        counts, ends, reached = self._counts, self._ends, self.reached
        reached_count: i64 = 0
        for copy in range(self.copies):
            slot = i64(recipients[copy])
            if counts[slot] == 0:
                reached[reached_count] = slot
                reached_count += 1
            counts[slot] += 1
        self.reached_count = reached_count
        place: i64 = 0
        for i in range(reached_count):
            ends[reached[i]] = place
            place += counts[reached[i]]
        first: i64 = 0
        for number in range(i64(len(self._messages))):
            for copy in range(first, self._copies_until[number]):
                slot = i64(recipients[copy])
                numbers[ends[slot]] = i32(number)
                ends[slot] += 1
            first = self._copies_until[number]

    def count(self, slot: i64) -> i64:
        return self._counts[slot]

    def take(self, slot: i64) -> list[Message]:
        end, count = self._ends[slot], self._counts[slot]
        self._counts[slot] = 0
        messages, numbers = self._messages, self._sorted
        if count == 0:
            return []
        # Made at its full length, as growing it would move it in memory several times.
        taken = [messages[i64(numbers[end - 1])]] * count
        for i in range(count - 1):
            taken[i] = messages[i64(numbers[end - count + i])]
        return taken


def _grown(column: vec[i64], least: i64) -> vec[i64]:
    return extend(column, zeros(max(least - len(column), len(column) // 4)))
