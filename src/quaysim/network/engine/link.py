"""The protocol that all cores speak, and the core that only passes items on.

An item moves in two steps: the sender asks `accepts`, lets go of the item, and calls `put`. Both calls run down the
chain of links to the next one that holds items. Nothing else moves in between, because whatever a `put` sets free
is woken later in the same instant, through `Calendar.defer`.

Push and pull channels are the same here. A queue sends as soon as its way on is open, which is all that a pump does.
A link that really pulls, such as the side of a match, calls `offer` up the chain and catches what is sent.
"""

from typing import Final, cast

from mypy_extensions import i64

from quaysim.kernel.core import Core
from quaysim.kernel.errors import RunError
from quaysim.network.engine.items import NO_ITEM, NOWHERE, Items

# What `offer` can be asked for, other than one chosen item.
NEXT: Final[i64] = -1
ANY: Final[i64] = -2


class Watcher:
    def see(self, event: str, item: i64, other: i64) -> None:
        """`other` is the side item of a match or a split."""


class Link(Core):
    def __init__(self, items: Items, label: str) -> None:
        super().__init__(items.calendar, label)
        self.items: Final = items
        self.passed: i64 = 0
        self.lost: i64 = 0
        self.watchers: Final[list[Watcher]] = []
        self.watched = False

        # What `survey` finds out about this link's input, so that senders can skip what cannot matter.
        self.always_open = False
        # The answer of `accepts` depends on the item. If it does not, it may be asked about `NO_ITEM`.
        self.picky = False
        # It wants `waiting` to be called.
        self.heeds = False
        # It may take items out of turn; and to find them, it wants `waiting` to name them.
        self.overtakes = False
        self.indexes = False
        # Asking about an item ties a side item to it, so others should wait their turn.
        self.single_file = False
        # The label of a dead end, if that is all that it leads to.
        self.dead_end = ""
        # About its output: after a refusal it wants `opened`, even if no item is waiting.
        self.listens = False
        # It must not send within `put`, as it is on a loop that takes no time, or far down a long chain.
        self.pauses = False

        # The item that it has last refused for a reason that holds for all items.
        self.shut_for: i64 = NO_ITEM

        self.next: Link = self
        self.prev: Link = self

    # Calls that go down the chain.

    def accepts(self, item: i64) -> bool:
        return self.next.accepts(item)

    def put(self, item: i64) -> None:
        self.count(item)
        self.next.put(item)

    def waiting(self, item: i64) -> None:
        """Something up the chain is on offer. It may be given as `NO_ITEM`."""
        self.next.waiting(item)

    # Calls that go up the chain.

    def opened(self) -> None:
        """What was refused may now be accepted. It is never called within a `put`."""
        self.prev.opened()

    def offer(self, chosen: i64, send: bool) -> i64:
        """The item on offer that is accepted along this very path, or `NO_ITEM`. With `send`, it is also sent."""
        return self.prev.offer(chosen, send)

    # The shape of the network.

    def connect(self, receiver: "Link") -> None:
        self.next = receiver
        receiver.prev = self

    def ways_on(self) -> list["Link"]:
        return [] if self.next is self else [self.next]

    def ways_in(self) -> list["Link"]:
        return [] if self.prev is self else [self.prev]

    def first_obstacle(self) -> str:
        """For a message: the label of the first link from here on that can be closed of its own accord."""
        link = self
        while not link.is_stop() and len(link.ways_on()) == 1 and not link.has_condition():
            link = link.ways_on()[0]
        return link.label

    def can_shut(self) -> bool:
        """Whether it sets `shut_for`."""
        return False

    def may_free_units(self) -> bool:
        return False

    def is_closed(self) -> bool:
        """Whether it is known, without asking anyone, to hold items up of its own accord."""
        return False

    def has_blocked(self) -> bool:
        """Whether it holds an item that is ready to leave."""
        return False

    def has_waiting_before(self) -> bool:
        """Whether one of the nearest holders up the chain has an item that is ready to leave."""
        return any(link.has_blocked() for link in self.links_before())

    def links_before(self) -> set["Link"]:
        """Those up the chain, as far as the nearest holders."""
        pending = self.ways_in()
        seen = set(pending)
        while pending:
            link = pending.pop()
            for sender in [] if link.is_stop() else link.ways_in():
                if sender not in seen:
                    seen.add(sender)
                    pending.append(sender)
        return seen

    def has_condition(self) -> bool:
        return False

    def is_stop(self) -> bool:
        """Whether calls along the chain end here."""
        return False

    def can_pause(self) -> bool:
        return False

    def survey_senders(self) -> None:
        """Set `listens`. All links up the chain have been surveyed."""
        self.listens = any(sender.listens for sender in self.ways_in())

    def survey(self) -> None:
        """Set the flags about the input. All links down the chain have been surveyed."""
        self.inherit(self.next)

    def inherit(self, way: "Link") -> None:
        self.always_open, self.picky, self.dead_end = way.always_open, way.picky, way.dead_end
        self.heeds, self.overtakes, self.indexes = way.heeds, way.overtakes, way.indexes
        self.single_file = way.single_file

    def start(self) -> None:
        """Begin the run. Every link has been surveyed, and those down the chain have started."""

    # Users' functions.

    def compute(self, item: i64) -> object:
        """The answer of this link's function about an item."""
        raise NotImplementedError

    def answer(self, item: i64, leaving: bool) -> object:
        """`compute`, but only once however often the link is asked. When the item is `leaving`, it is forgotten."""
        if not self.picky:
            return self.compute(item)
        note = self.items.recall(item, self.address)
        if note is None:
            if leaving:
                return self.compute(item)
            return self.items.remember(item, self.address, self.compute(item)).answer
        if leaving:
            note.owner = NOWHERE
        return note.answer

    def accepts_as(self, item: i64, value: object) -> bool:
        """Whether the item would be accepted if it had this value."""
        items = self.items
        present, outer = items.values[item], items.disguised
        items.values[item], items.disguised = value, item
        accepted = self.accepts(item)
        items.values[item], items.disguised = present, outer
        return accepted

    def waiting_as(self, item: i64, value: object) -> None:
        values = self.items.values
        present = values[item]
        values[item] = value
        self.waiting(item)
        values[item] = present

    def dead_end_failure(self, dead_end: str) -> RunError:
        return self.failure(
            f"an item's only way on is the dead end {dead_end!r}. Give it another way, through a fork that may choose."
        )

    # Items.

    def watch(self, watcher: Watcher) -> None:
        self.watchers.append(watcher)
        self.watched = True

    def notify(self, event: str, item: i64, other: i64 = NO_ITEM) -> None:
        for watcher in self.watchers:
            watcher.see(event, item, other)

    def count(self, item: i64) -> None:
        """Record an item that passes in no time."""
        self.passed += 1
        if self.watched:
            self.notify("enter", item)
            self.notify("leave", item)

    def end(self, item: i64, lost: bool) -> None:
        """Let go of an item for good, and give back the tokens that it holds."""
        items = self.items
        if items.has_cargo:
            for member in items.take_cargo(item):
                self.end(member, lost)
        while items.claim[item] != NO_ITEM:
            self.return_token(item, lost)
        items.retire(item)

    def return_token(self, item: i64, lost: bool) -> None:
        """Give back an item's innermost token."""
        items = self.items
        token = items.claim[item]
        shared = items.shared_claim(token)
        if shared is None:
            self.link_at(items.place[token]).reclaim(item, lost)
            return
        del items.stand_ins[token]
        items.retire(items.drop_claim(item))
        shared.members -= 1
        if shared.members == 0:
            self.return_token(shared.batch, lost)
            if items.claim[shared.batch] == NO_ITEM and items.place[shared.batch] == NOWHERE:
                items.retire(shared.batch)

    def reclaim(self, item: i64, lost: bool) -> None:
        """For a link that gives out tokens: take back the innermost token of an item, which is one of its own."""
        raise NotImplementedError

    def lent(self, token: i64, pool: "Link") -> i64:
        """For such a link: the units of a pool that one of its tokens stands for."""
        return 0

    def forecast(self, item: i64, token: i64, is_over: bool) -> None:
        """For such a link: the way on is being asked about an item that would give this token back first.

        `NO_ITEM` stands for the token that the item would have got on its way.
        """

    def progress(self) -> i64:
        return 2 * self.items.arrived - self.items.alive

    def rank(self, item: i64) -> object:
        """For a link that holds the item: what it sorts its items by."""
        return 0, self.items.ticket[item]

    def link_at(self, address: i64) -> "Link":
        return cast(Link, self.calendar.handler(address))
