"""The core that takes an item apart, and holds it until all its parts have gone their way."""

from collections.abc import Callable
from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.network.engine.holding.outbox import Outbox
from quaysim.network.engine.items import Items
from quaysim.network.engine.worker import Worker


@final
class Unbatcher(Worker):
    """Each part holds a token, whose `leader` is the item. The parts are its cargo, unless `make_parts` is given."""

    def __init__(self, items: Items, label: str, capacity: i64, parts: Outbox, make_parts: Any) -> None:
        super().__init__(items, label, capacity, False)
        self.parts: Final = parts
        self.made: i64 = 0
        self.needs_cargo = False
        # Gives a number of parts, or a list of their values.
        self._make_parts: Final[Callable[[Any], Any] | None] = make_parts
        self._outstanding: Final[dict[int, int]] = {}

    def put(self, item: i64) -> None:
        items = self.items
        self.begin(item)
        if self._make_parts is not None:
            parts = self._made_from(item)
        else:
            parts = items.take_cargo(item) if self.needs_cargo else items.take_loads(item)
        self.made += len(parts)
        self._outstanding[item] = len(parts)
        if not parts:
            if self.needs_cargo:
                raise self.failure(
                    f"{items.value(item)!r:.200} is not from then_batch. To take it apart, use then_each."
                )
            self.finish_after(0, item)
            return
        if self.needs_cargo:
            items.share_tokens(item, parts)
        for part in parts:
            token = items.create(self.address, 0)
            items.place[token], items.leader[token] = self.address, item
            items.add_token(part, token)
            items.since[part] = self.calendar.now
            self.parts.put(part)

    def fire(self, token: i64) -> None:
        del self._outstanding[token]
        super().fire(token)

    def reclaim(self, item: i64, lost: bool) -> None:
        token = self.items.drop_token(item)
        whole = self.items.leader[token]
        self.items.retire(token)
        self._outstanding[whole] -= 1
        if self._outstanding[whole] == 0:
            self.finish_after(0, whole)

    def is_finishing(self) -> bool:
        return 0 in self._outstanding.values()

    def held(self) -> list[int]:
        """The items that wait for their parts or their way on."""
        return self.blocked.listed() + list(self._outstanding)

    def _made_from(self, item: i64) -> list[int]:
        assert self._make_parts is not None
        values: Any = self.call(self._make_parts, self.items.value(item))
        is_count = isinstance(values, int)
        parts: list[int] = []
        for position in range(values if is_count else len(values)):
            part: i64 = self.items.create(self.address, self.made + position)
            if not is_count:
                self.items.set_value(part, values[position])
            parts.append(part)
        return parts
