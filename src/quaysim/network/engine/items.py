"""The items of a network, kept in packed columns. An item is its row number, which is reused once it has ended."""

from typing import Final, final

from librt.vecs import extend, vec
from mypy_extensions import i64

from quaysim.kernel.backlog import zeros
from quaysim.kernel.calendar import Calendar

NO_ITEM: Final[i64] = -1
NOWHERE: Final[i64] = -1
# An identity is a serial number, followed by the address of the node that made the item.
ORIGIN_BITS: Final[i64] = 24

# Stands for the item's serial number, which then needs no Python object.
SERIAL: Final = object()


@final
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
class SharedClaim:
    """A token of a batch that has been taken apart. It goes back when the last member has given up its stand-in."""

    def __init__(self, batch: i64, lender: i64, members: i64) -> None:
        self.batch: Final = batch
        self.lender: Final = lender
        self.members: i64 = members


@final
class Items:
    def __init__(self, calendar: Calendar) -> None:
        self.calendar: Final = calendar
        self.values: Final[list[object]] = []
        self.notes: Final[list[Note | None]] = []
        self.identity = vec[i64]()
        self.born = vec[i64]()
        # The node that holds the item, and since when.
        self.place = vec[i64]()
        self.since = vec[i64]()
        # When it was ready to leave there, and its turn among all items that wait.
        self.finished = vec[i64]()
        self.ticket = vec[i64]()
        # The token of the innermost group or pool that it has a place in. That token's claim is the next token.
        self.claim = vec[i64]()
        # For the store that it is in, or for the list of free rows.
        self.follower = vec[i64]()
        self.leader = vec[i64]()
        self.alive: i64 = 0
        self.arrived: i64 = 0
        # The turn of the item that was last found on offer.
        self.offered_ticket: i64 = 0
        # A join is checking whether another item goes first. The joins that this reaches do not check in turn.
        self.is_comparing = False
        # The item that is being asked about under another value. Until that is over, it is not on offer.
        self.disguised: i64 = NO_ITEM
        # Above zero while a fork tells all its lanes of an item, so that a join can pass that on just once.
        self.broadcast: i64 = 0
        # Tokens that were there from the start, though they are only counted.
        self.counted: i64 = 0
        # The items that each batch or carrier has with it.
        self.cargo: Final[dict[int, list[int]]] = {}
        self.has_cargo = False
        self.stand_ins: Final[dict[int, SharedClaim]] = {}
        # A pool is checking whether an earlier claim still stands. The claims that this reaches do not check in turn.
        self.probe: i64 = NOWHERE
        self.has_pools = False
        self._free: i64 = NO_ITEM
        self._has_objects = False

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
        value = self.values[item]
        return self.identity[item] >> ORIGIN_BITS if value is SERIAL else value

    def set_value(self, item: i64, value: object) -> None:
        self._has_objects = True
        self.values[item] = value

    def add_claim(self, item: i64, token: i64) -> None:
        self.claim[token] = self.claim[item]
        self.claim[item] = token

    def drop_claim(self, item: i64) -> i64:
        """Take the innermost token from an item."""
        token = self.claim[item]
        self.claim[item] = self.claim[token]
        self.claim[token] = NO_ITEM
        return token

    def shared_claim(self, token: i64) -> SharedClaim | None:
        return self.stand_ins.get(token) if self.has_cargo else None

    def share_claims(self, batch: i64, members: list[int]) -> None:
        tokens: list[int] = []
        token = self.claim[batch]
        while token != NO_ITEM:
            tokens.append(token)
            token = self.claim[token]
        for token in reversed(tokens):
            shared = SharedClaim(batch, self.lender_of(token), len(members))
            for member in members:
                stand_in = self.create(0, 0)
                self.stand_ins[stand_in] = shared
                self.add_claim(member, stand_in)

    def lender_of(self, token: i64) -> i64:
        shared = self.shared_claim(token)
        return self.place[token] if shared is None else shared.lender

    def add_cargo(self, item: i64, member: i64) -> None:
        self.has_cargo = True
        self.cargo.setdefault(item, []).append(member)

    def take_cargo(self, item: i64) -> list[int]:
        return self.cargo.pop(item) if item in self.cargo else []

    def recall(self, item: i64, owner: i64) -> Note | None:
        """What `owner` has noted about the item as it is now, during its present stay."""
        note = self.notes[item]
        while note is not None and note.since == self.since[item]:
            if note.owner == owner and note.given is self.values[item]:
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

    def remember(self, item: i64, owner: i64, answer: object) -> Note:
        older = self.notes[item]
        while older is not None and older.owner == NOWHERE:  # used up
            older = older.older
        if older is not None and older.since != self.since[item]:
            older = None
        note = Note(owner, self.since[item], self.values[item], answer, older)
        self._has_objects = True
        self.notes[item] = note
        return note

    def _grow(self) -> None:
        size: i64 = len(self.values)
        more = max(size // 4, 64)
        blank, unset = zeros(more), vec[i64]([NO_ITEM] * more)
        self.values.extend([SERIAL] * more)
        self.notes.extend([None] * more)
        self.identity = extend(self.identity, blank)
        self.born = extend(self.born, blank)
        self.place = extend(self.place, unset)
        self.since = extend(self.since, blank)
        self.finished = extend(self.finished, blank)
        self.ticket = extend(self.ticket, blank)
        self.claim = extend(self.claim, unset)
        self.follower = extend(self.follower, unset)
        self.leader = extend(self.leader, unset)
        for item in range(size, size + more - 1):
            self.follower[item] = item + 1
        self._free = size
