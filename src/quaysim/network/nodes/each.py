"""A group that the parts of each item go through."""

from collections.abc import Hashable, Iterable, Mapping
from itertools import islice
from typing import Any, TypeVar

from quaysim.kernel.checks import check_function, is_number, whole_number
from quaysim.kernel.engine.core import UNLIMITED
from quaysim.kernel.errors import ModelError, located
from quaysim.kernel.randomness.distribution import as_distribution
from quaysim.network.base.context import BuildContext
from quaysim.network.base.kinds import Pull, Push
from quaysim.network.base.node import Output, design_of
from quaysim.network.engine.holding.delay import is_function
from quaysim.network.engine.holding.unbatcher import Unbatcher
from quaysim.network.engine.stores import MOST_ITEMS_AT_ONCE
from quaysim.network.nodes.subnetwork import Subnetwork
from quaysim.stats.figures import Measure
from quaysim.stats.traits import Trait

In = TypeVar("In")


class Each(Subnetwork[In]):
    """Holds each item until all its parts have been through the inner network."""

    _kind = "each"
    _traits = Trait.VISITED
    _is_region = False
    _may_add_items = True

    def __init__(self, label: str, parts: Any) -> None:
        super().__init__(label)
        self.entrance.kind, self.input.kind = Pull, Push
        self.output: Output[In, Push] = Output(self, Push)
        with located(repr(label)):
            self._is_function = is_function(parts)
            if self._is_function:
                check_function("parts", parts, arguments=1)
            self._parts: Any = parts if self._is_function or as_distribution(parts) is not None else _as_parts(parts)

    def _build(self, context: BuildContext) -> None:
        outbox = self.entrance.link = self._outbox(context, priority=self.entrance.priority)
        core = outbox.prev = context.add(Unbatcher(context.items, self.path, UNLIMITED, outbox, self._parts_of))
        self.input.link = self.output.link = core
        self._use(core, core)
        self._lenders = [core]
        self._stream = context.stream(self.path, "parts")

    def _parts_of(self, item: In) -> int | list[Any]:
        parts = self._parts(item) if self._is_function else self._parts
        if type(parts) is int and 0 <= parts <= MOST_ITEMS_AT_ONCE:
            return parts
        try:
            if (distribution := as_distribution(parts)) is not None:
                parts = distribution.sample(self._stream.generator())
                parts = round(parts) if is_number(parts) else parts
            return _as_parts(parts)
        except ModelError as error:
            assert self._wiring.core is not None
            raise self._wiring.core.failure(f"for {item!r:.200}, {error}") from None

    def _rows(self) -> list[int]:
        core = self._wiring.holders[0]
        assert isinstance(core, Unbatcher)
        return core.held()

    def _figures(self) -> dict[str, Any]:
        core = self._wiring.core
        assert isinstance(core, Unbatcher)
        return self._working(core) | {"measures": {"parts": Measure(int(core.made))}}

    def _design(self) -> Hashable:
        return design_of(self._parts)


def _as_parts(parts: Any) -> int | list[Any]:
    if isinstance(parts, Iterable) and not isinstance(parts, str | Mapping):
        parts = list(islice(parts, MOST_ITEMS_AT_ONCE + 1))
        whole_number("the number of parts", len(parts), most=MOST_ITEMS_AT_ONCE)
        return parts  # type: ignore[no-any-return]
    return whole_number("parts, unless it is a list,", parts, most=MOST_ITEMS_AT_ONCE)
