"""The items of a network, kept in packed columns. An item is its row number, which is reused once it has ended."""

from typing import Final, final

from librt.vecs import extend, vec
from mypy_extensions import i64, mypyc_attr

from quaysim.kernel.engine.backlog import zeros
from quaysim.kernel.engine.calendar import Calendar, Handler
from quaysim.resources.engine.claims import Claim, Need

NO_ITEM: Final[i64] = -1
NOWHERE: Final[i64] = -1
# An identity is a serial number, followed by the address of the node that made the item.
ORIGIN_BITS: Final[i64] = 24

# Stands for the item's serial number, which then needs no Python object.
SERIAL: Final = object()


@final
@mypyc_attr(free_list_len=1)
class Note:
    """The answer of a user's function about an item that has yet to pass the node."""

    def __init__(self, owner: i64, since: i64, given: object, answer: object, older: "Note | None") -> None:
        self.owner: i64 = owner
        self.since: Final = since
        self.given: Final = given
        self.answer: Final = answer
        self.older: Final = older
        # For a match, the side item that the answer was made with.
        self.partner: i64 = NO_ITEM
        self.partner_identity: i64 = NO_ITEM


@final
class SharedToken:
    """A token of a batch that has been taken apart. It goes back when the last member has given up its stand-in."""

    def __init__(self, batch: i64, token: i64, lender: i64, members: i64) -> None:
        self.batch: Final = batch
        self.token: Final = token
        self.lender: Final = lender
        self.members: i64 = members


class PendingClaim(Claim):
    """A claim that an item has made on its way on, and that lapses if it goes another way."""

    def __init__(self, calendar: Calendar, first: Need | None) -> None:
        super().__init__(calendar, first)
        self.next_pending: PendingClaim | None = None
        self.is_doubted = False

    def withdraw(self) -> None:
        raise NotImplementedError


@final
class Items(Handler):
    def __init__(self, calendar: Calendar) -> None:
        super().__init__()
        self.calendar: Final = calendar
        self.values: Final[list[object]] = []
        self.notes: Final[list[Note | None]] = []
        self.pending: Final[list[PendingClaim | None]] = []
        self.identity = vec[i64]()
        self.born = vec[i64]()
        # The node that holds the item, and since when.
        self.place = vec[i64]()
        self.since = vec[i64]()
        # When it was ready to leave there, and its turn among all items that wait.
        self.finished = vec[i64]()
        self.ticket = vec[i64]()
        # The item's token for the last subnetwork or pool that it entered. A token is a row too, and its own cell here
        # leads to the item's next token.
        self.token = vec[i64]()
        # The item's neighbours in a queue, or its position in a heap. A free row's `follower` is the next free row.
        self.follower = vec[i64]()
        self.leader = vec[i64]()
        self.alive: i64 = 0
        self.arrived: i64 = 0
        # The turn of the item that was last found on offer.
        self.offered_ticket: i64 = 0
        # Set while a join checks whether an item at another input should go first. Joins further up then skip their own
        # check, which would otherwise ask back.
        self.is_comparing = False
        # Above zero while a fork tells all its lanes of an item, so that a join can pass that on just once.
        self.broadcast: i64 = 0
        # Tokens that were there from the start, though they are only counted.
        self.counted: i64 = 0
        # The items that each batch or carrier has with it.
        self.cargo: Final[dict[int, list[int]]] = {}
        # For a batch, how many of those are its members. They come before anything that it has loaded.
        self.batch_sizes: Final[dict[int, int]] = {}
        self.has_cargo = False
        self.stand_ins: Final[dict[int, SharedToken]] = {}
        self.has_claims = False
        # Admissions that count on units which an item gives back on its way to them. They must hear when a member of a
        # batch gives up its share of a token.
        self.creditors: Final[list[Handler]] = []
        # The item whose value was read last, which is the one that a user's function is being called for.
        self.at_hand: i64 = NO_ITEM
        # The item that is being asked to come, as the turn of its claim has come.
        self.invited: i64 = NO_ITEM
        self._doubted: Final[list[PendingClaim]] = []
        self._free: i64 = NO_ITEM
        self._has_objects = False
        calendar.add(self)

    def create(self, origin: i64, serial: i64) -> i64:
        if self._free == NO_ITEM:
            self._grow()
        item = self._free
        self._free = self.follower[item]
        self.identity[item] = serial << ORIGIN_BITS | origin
        self.born[item] = self.calendar.now
        self.alive += 1
        return item

    def retire(self, item: i64) -> None:
        if self._has_objects:
            self.values[item] = SERIAL
            self.notes[item] = None
        self.place[item] = NOWHERE
        self.follower[item] = self._free
        self._free = item
        self.alive -= 1

    def value(self, item: i64) -> object:
        return self.shown(item, self.values[item])

    def shown(self, item: i64, value: object) -> object:
        """A value that the item has, or will have further on, as the user sees it."""
        self.at_hand = item
        return self.identity[item] >> ORIGIN_BITS if value is SERIAL else value

    def set_value(self, item: i64, value: object) -> None:
        self._has_objects = True
        self.values[item] = value

    def give_token(self, item: i64, lender: i64) -> i64:
        token = self.create(lender, 0)
        self.place[token], self.since[token] = lender, self.calendar.now
        self.add_token(item, token)
        return token

    def add_token(self, item: i64, token: i64) -> None:
        self.token[token] = self.token[item]
        self.token[item] = token

    def drop_token(self, item: i64) -> i64:
        """Take the innermost token from an item."""
        token = self.token[item]
        self.token[item] = self.token[token]
        self.token[token] = NO_ITEM
        return token

    def shared_token(self, token: i64) -> SharedToken | None:
        return self.stand_ins.get(token) if self.has_cargo else None

    def share_tokens(self, batch: i64, members: list[int]) -> None:
        tokens: list[int] = []
        token = self.token[batch]
        while token != NO_ITEM:
            tokens.append(token)
            token = self.token[token]
        for token in reversed(tokens):
            shared = SharedToken(batch, token, self.lender_of(token), len(members))
            for member in members:
                stand_in = self.create(0, 0)
                self.stand_ins[stand_in] = shared
                self.add_token(member, stand_in)

    def lender_of(self, token: i64) -> i64:
        shared = self.shared_token(token)
        return self.place[token] if shared is None else shared.lender

    def add_cargo(self, item: i64, member: i64) -> None:
        self.has_cargo = True
        self.cargo.setdefault(item, []).append(member)

    def take_cargo(self, item: i64) -> list[int]:
        if item not in self.cargo:
            return []
        self.batch_sizes.pop(item, 0)
        return self.cargo.pop(item)

    def take_loads(self, item: i64) -> list[int]:
        """Its cargo, except for the members of a batch."""
        if item not in self.batch_sizes:
            return self.take_cargo(item)
        cargo, size = self.cargo[item], self.batch_sizes[item]
        self.cargo[item] = cargo[:size]
        return cargo[size:]

    def withdraw_claims(self, item: i64) -> None:
        claim = self.pending[item]
        while claim is not None:
            claim.withdraw()
            claim = self.pending[item]

    def doubt_claims(self, item: i64) -> None:
        """The item is taking one of several ways. The claims that it does not come to are withdrawn afterwards."""
        claim = self.pending[item]
        while claim is not None:
            claim.is_doubted = True
            self._doubted.append(claim)
            self.calendar.defer(self)
            claim = claim.next_pending

    def catch_up(self) -> None:
        for claim in self._doubted:
            if claim.is_doubted:
                claim.withdraw()
        self._doubted.clear()

    def recall(self, item: i64, value: object, owner: i64) -> Note | None:
        """What `owner` has noted about the item with this value, during its present stay."""
        note = self.notes[item]
        while note is not None and note.since == self.since[item]:
            if note.owner == owner and note.given is value:
                return note
            note = note.older
        return None

    def noted(self, item: i64, owner: i64) -> Note | None:
        """As `recall`, but also if the item had been mapped to another value on its way to `owner`."""
        note = self.notes[item]
        while note is not None and note.since == self.since[item]:
            if note.owner == owner:
                return note
            note = note.older
        return None

    def remember(self, item: i64, value: object, owner: i64, answer: object) -> Note:
        older = self.notes[item]
        while older is not None and older.owner == NOWHERE:  # used up
            older = older.older
        if older is not None and older.since != self.since[item]:
            older = None
        note = Note(owner, self.since[item], value, answer, older)
        self._has_objects = True
        self.notes[item] = note
        return note

    def _grow(self) -> None:
        size: i64 = len(self.values)
        more = max(size // 8, 64)
        blank, unset = zeros(more), vec[i64]([NO_ITEM] * more)
        self.values.extend([SERIAL] * more)
        self.notes.extend([None] * more)
        self.pending.extend([None] * more)
        self.identity = extend(self.identity, blank)
        self.born = extend(self.born, blank)
        self.place = extend(self.place, unset)
        self.since = extend(self.since, blank)
        self.finished = extend(self.finished, blank)
        self.ticket = extend(self.ticket, blank)
        self.token = extend(self.token, unset)
        self.follower = extend(self.follower, unset)
        self.leader = extend(self.leader, unset)
        for item in range(size, size + more - 1):
            self.follower[item] = item + 1
        self._free = size
