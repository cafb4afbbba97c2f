"""The protocol that all cores speak, and the core that only passes items on.

An item moves in two steps: the sender asks `accepts`, lets go of the item, and calls `put`. Both calls run down the
chain of links to the next one that holds items. Nothing else moves in between, because whatever a `put` sets free
is woken later in the same instant, through `Calendar.defer`.

Push and pull channels are the same here. A queue sends as soon as its way on is open, which is all that a pump does.
A link that really pulls, such as the side of a match, calls `offer` up the chain and catches what is sent.
"""

from typing import Final, cast

from librt.vecs import append, vec
from mypy_extensions import i64

from quaysim.kernel.engine.core import Core
from quaysim.kernel.errors import RunError
from quaysim.network.engine.items import NO_ITEM, NOWHERE, Items
from quaysim.resources.engine.causes import Cause, Inquiry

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
        self.watchers = vec[Watcher]()
        self.watched = False

        # `survey` sets the flags below before the run, so that senders can skip what cannot matter. This first one says
        # that `accepts` is always true.
        self.always_open = False
        # `accepts` must be told the item. If not, it may be asked about `NO_ITEM`, and its value is None.
        self.depends_on_item = False
        # `accepts` may refuse one item and take another at the same moment, as a gate with a test does. A step whose
        # items all need the same units depends on the item, but does not select.
        self.selects = False
        # It wants `waiting` to be called.
        self.wants_waiting = False
        # It may take an item from the middle of a queue. One that also `indexes` keeps its own list of the waiting
        # items, such as a match by key, so `waiting` must name each item.
        self.overtakes = False
        self.indexes = False
        # Asking about an item ties a side item to it, as in a match with `combine`. So only the first in line may be
        # asked about.
        self.single_file = False
        # Even the finished items of a delay, which otherwise form a line, are each asked about.
        self.takes_any_order = False
        # The label of a dead end, if that is all that it leads to.
        self.dead_end = ""
        # This one is about the link's output: after a refusal it wants `opened`, even if no item is waiting.
        self.listens = False
        # It must not send within `put`, as it is on a loop that takes no time, or far down a long chain.
        self.pauses = False

        # The causes for which this link itself may refuse an item, such as being full.
        self.conditions: Final[list[Cause]] = []

        self.next: Link = self
        self.prev: Link = self

    # Calls that go down the chain.

    def accepts(self, item: i64, value: object) -> bool:
        """`value` is what the item will be when it gets here. Whoever says no calls `opened` when that may change."""
        return self.next.accepts(item, value)

    def put(self, item: i64) -> None:
        self.count(item)
        self.next.put(item)

    def waiting(self, item: i64, value: object) -> None:
        """Something up the chain is on offer. It may be given as `NO_ITEM`."""
        self.next.waiting(item, value)

    def explain(self, item: i64, inquiry: Inquiry) -> None:
        """Note all that keeps a waiting item from going this way. It moves nothing, and computes no `answer`."""
        self.hinder(item, inquiry)
        if not self.is_stop():
            self.next.explain(item, inquiry)

    def hinder(self, item: i64, inquiry: Inquiry) -> None:
        """Note which of its own `conditions` the item does not meet."""

    def is_way_open(self, item: i64) -> bool:
        """For a link that holds the item: whether the next one accepts it."""
        if self.next.depends_on_item:
            return self.next.accepts(item, self.items.values[item])
        return self.next.accepts(item, None)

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

    def credit_changed(self) -> None:
        """For one of `Items.creditors`: an item before it may now have more to give back on its way."""

    def ways_in(self) -> list["Link"]:
        return [] if self.prev is self else [self.prev]

    def is_closed(self) -> bool:
        """Whether it is known, without asking anyone, to hold items up of its own accord."""
        return False

    def has_blocked(self) -> bool:
        """Whether it holds an item that is ready to leave."""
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
        self.always_open, self.depends_on_item, self.dead_end = way.always_open, way.depends_on_item, way.dead_end
        self.wants_waiting, self.overtakes, self.indexes = way.wants_waiting, way.overtakes, way.indexes
        self.single_file, self.selects, self.takes_any_order = way.single_file, way.selects, way.takes_any_order

    def start(self) -> None:
        """Begin the run. Every link has been surveyed, and those down the chain have started."""

    # Users' functions.

    def compute(self, item: i64, value: object) -> object:
        """The answer of this link's function about an item."""
        raise NotImplementedError

    def answer(self, item: i64, value: object) -> object:
        """`compute`, but only once however often the link is asked."""
        note = self.items.recall(item, value, self.address)
        if note is None:
            note = self.items.remember(item, value, self.address, self.compute(item, value))
        return note.answer

    def last_answer(self, item: i64) -> object:
        """The answer about an item that is passing, after which it is forgotten."""
        value = self.items.values[item]
        note = self.items.recall(item, value, self.address) if self.depends_on_item else None
        if note is None:
            return self.compute(item, value)
        note.owner = NOWHERE
        return note.answer

    def dead_end_failure(self, dead_end: str) -> RunError:
        return self.failure(
            f"an item's only way on is the dead end {dead_end!r}. Give it another way, through a fork that may choose."
        )

    # Items.

    def watch(self, watcher: Watcher) -> None:
        self.watchers = append(self.watchers, watcher)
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
        if items.has_claims:
            items.withdraw_claims(item)
        if items.has_cargo:
            for member in items.take_cargo(item):
                self.end(member, lost)
        while items.token[item] != NO_ITEM:
            self.return_token(item, lost)
        items.retire(item)

    def return_token(self, item: i64, lost: bool) -> None:
        """Give back an item's innermost token."""
        items = self.items
        token = items.token[item]
        shared = items.shared_token(token)
        if shared is None:
            self.link_at(items.place[token]).reclaim(item, lost)
            return
        del items.stand_ins[token]
        items.retire(items.drop_token(item))
        shared.members -= 1
        for creditor in items.creditors:
            cast(Link, creditor).credit_changed()
        if shared.members == 0:
            self.return_token(shared.batch, lost)
            if items.token[shared.batch] == NO_ITEM and items.place[shared.batch] == NOWHERE:
                items.retire(shared.batch)

    def reclaim(self, item: i64, lost: bool) -> None:
        """For a link that gives out tokens: take back the innermost token of an item, which is one of its own."""
        raise NotImplementedError

    def progress(self) -> i64:
        return 2 * self.items.arrived - self.items.alive

    def rank(self, item: i64) -> object:
        """For a link that holds the item: what it sorts its items by."""
        return 0, self.items.ticket[item]

    def link_at(self, address: i64) -> "Link":
        return cast(Link, self.calendar.handler(address))


def first_obstacle(link: Link) -> str:
    """For a message: the label of the first link from here on that can be closed of its own accord."""
    while not link.is_stop() and len(link.ways_on()) == 1 and not link.conditions:
        link = link.ways_on()[0]
    return link.label


def links_before(link: Link) -> dict[Link, Link]:
    """Those up the chain, as far as the nearest holders. Each comes with the next link on a way from it to here."""
    onward = dict.fromkeys(link.ways_in(), link)
    pending = list(onward)
    while pending:
        link = pending.pop()
        for sender in [] if link.is_stop() else link.ways_in():
            if sender not in onward:
                onward[sender] = link
                pending.append(sender)
    return onward


def has_waiting_before(link: Link) -> bool:
    """Whether one of the nearest holders up the chain has an item that is ready to leave."""
    return any(other.has_blocked() for other in links_before(link))
