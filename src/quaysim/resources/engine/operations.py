"""Work that a resource does for a client, and that takes as long as it takes, such as digging out a box.

A node, a vehicle and a process each start an operation and wait until it is over. They need not know its claims.
"""

from typing import Final, final

from mypy_extensions import i64

from quaysim.resources.engine.causes import CauseTotals
from quaysim.resources.engine.claims import Claim
from quaysim.resources.engine.waits import Actor, Wait


class OperationClient:
    def advanced(self, operation: "Operation") -> None:
        """It has got what it was `waiting` for, and now waits for something else or is under way."""

    def finished(self, operation: "Operation") -> None:
        """This is never called within the call that starts it."""
        raise NotImplementedError


class Operation:
    def __init__(self, client: OperationClient, token: i64, subject: object) -> None:
        self.client: OperationClient | None = client
        # It means something to the client.
        self.token: Final = token
        # For whom it is done, such as a truck; and what that one gets, such as its box.
        self.subject: Final = subject
        self.result: object = None
        # What it is waiting for, if anything.
        self.waiting: Claim | None = None

    def cancel(self) -> None:
        """Its client no longer waits. What cannot be stopped goes on unheeded."""
        self.client = None

    def add_waits(self, totals: CauseTotals) -> None:
        """Add how long it has waited for each cause."""

    def advance(self) -> None:
        if self.client is not None:
            self.client.advanced(self)

    def finish(self) -> None:
        client, self.client = self.client, None
        if client is not None:
            client.finished(self)


class Operator:
    """Starts one kind of operation for each subject."""

    def start(self, client: OperationClient, token: i64, subject: object) -> Operation:
        raise NotImplementedError


@final
class OperationWait(Wait):
    """An operation for a process to yield. It starts when it is made."""

    def __init__(self, operator: Operator, subject: object, address: i64) -> None:
        super().__init__()
        self._address: Final = address
        self._operation: Final = operator.start(WaitClient(self), 0, subject)

    def begin(self, actor: Actor) -> None:
        actor.uses(self._address)

    def abandon(self) -> None:
        self._operation.cancel()

    def add_waits(self, totals: CauseTotals) -> bool:
        self._operation.add_waits(totals)
        return True


@final
class WaitClient(OperationClient):
    def __init__(self, wait: Wait) -> None:
        self._wait: Final = wait

    def finished(self, operation: Operation) -> None:
        self._wait.finish(operation.result)
