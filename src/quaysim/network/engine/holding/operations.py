"""The core of a node that holds each item while a resource does some work for it."""

from collections.abc import Callable
from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.kernel.engine.core import UNLIMITED
from quaysim.network.engine.items import Items
from quaysim.network.engine.worker import Worker
from quaysim.resources.engine.causes import CauseTotals
from quaysim.resources.engine.operations import Operation, OperationClient, Operator


@final
class OperationCore(Worker):
    """`combine` gets the item and what the work has given it, and may return another item."""

    def __init__(
        self, items: Items, label: str, operator: Operator, combine: Callable[[Any, Any], object] | None
    ) -> None:
        super().__init__(items, label, UNLIMITED, True)
        self.causes: Final = CauseTotals(items.calendar)
        self._client: Final = ItemClient(self)
        self._operator: Final = operator
        self._combine: Final = combine

    def put(self, item: i64) -> None:
        self.begin(item)
        self._operator.start(self._client, item, self.items.value(item))

    def finish(self, operation: Operation) -> None:
        operation.add_waits(self.causes)
        if self._combine is not None:
            combined = self.call_with_two(self._combine, operation.subject, operation.result)
            if combined is not None:
                self.items.set_value(operation.token, combined)
        self.fire(operation.token)


@final
class ItemClient(OperationClient):
    def __init__(self, core: OperationCore) -> None:
        self._core: Final = core

    def finished(self, operation: Operation) -> None:
        self._core.finish(operation)
