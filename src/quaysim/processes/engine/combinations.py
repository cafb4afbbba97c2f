"""Waiting for the first of several things, or for all of them."""

from typing import Final, final

from mypy_extensions import i64

from quaysim.resources.engine.waits import Actor, Wait


@final
class Combination(Wait):
    def __init__(self, members: list[object], needs_all: bool) -> None:
        super().__init__()
        self.needs_all: Final = needs_all
        self.members: Final = members
        # One for each member, while somebody waits.
        self.waits: list[Wait] = []
        self._open: i64 = 0

    def begin(self, actor: Actor) -> None:
        if self.waits:
            return
        pending: set[Wait] = set()
        for member in self.members:
            wait = actor.as_wait(member)
            self.waits.append(wait)
            if wait.is_over and (wait.error is not None or not self.needs_all):
                self._conclude(wait)
                return
            if not (wait.is_over or wait in pending):
                pending.add(wait)
                self._open += 1
                wait.add_waiter(self)
        if self._open == 0:
            self.finish([wait.value for wait in self.waits])

    def notify(self, wait: Wait) -> None:
        self._open -= 1
        if wait.error is not None or not self.needs_all:
            self._conclude(wait)
        elif self._open == 0 and len(self.waits) == len(self.members):
            self.finish([each.value for each in self.waits])

    def abandon(self) -> None:
        self._let_go()
        self.waits = []

    def causes(self) -> list[str]:
        return list({cause: None for wait in self.waits for cause in wait.causes()})

    def _conclude(self, first: Wait) -> None:
        self._let_go()
        self.is_prompt = first.is_prompt
        if first.error is not None:
            self.fail(first.error)
        else:
            self.finish(self.members[self.waits.index(first)])

    def _let_go(self) -> None:
        self._open = 0
        for wait in dict.fromkeys(self.waits):
            wait.remove_waiter(self)
