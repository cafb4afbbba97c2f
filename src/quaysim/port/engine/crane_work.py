"""The core of the node in which a ship stays while cranes work on it."""

from collections.abc import Callable
from typing import Any, Final, final

from mypy_extensions import i64

from quaysim.kernel.engine.core import UNLIMITED
from quaysim.kernel.errors import ModelError
from quaysim.network.engine.holding.delay import NOT_KNOWN
from quaysim.network.engine.holding.outbox import Outbox
from quaysim.network.engine.items import Items
from quaysim.network.engine.regions.item_claims import ItemClaim, claims_held
from quaysim.network.engine.worker import Worker
from quaysim.port.engine.cranes import CraneClient, CraneMove, ShipJob
from quaysim.port.engine.rail import Rail
from quaysim.resources.engine.claims import ResourceCore


@final
class CraneWorkCore(Worker):
    def __init__(self, items: Items, label: str, rail: Rail, quay: ResourceCore, make_job: Callable[..., Any]) -> None:
        super().__init__(items, label, UNLIMITED, True)
        # Where the moves go, if it works move by move.
        self.moves: Outbox | None = None
        self._rail: Final = rail
        self._quay: Final = quay
        # It gets the ship, the client, the item and its berth.
        self._make_job: Final = make_job
        self._client: Final = _NodeClient(self)
        self._made: i64 = 0

    def put(self, item: i64) -> None:
        berth = self._berth_of(item)
        self.begin(item)
        try:
            job: ShipJob = self._make_job(self.items.value(item), self._client, item, berth)
        except BaseException as error:
            self.blame(error)
            raise
        self._rail.begin(job)

    def put_begun(self, item: i64, since: i64, left: i64) -> None:
        if left != NOT_KNOWN:
            raise ModelError("the cranes decide when it is done. In place of left=, give it the moves that are left.")
        self.put(item)
        self.items.since[item] = since

    def send_move(self, move: CraneMove) -> None:
        assert self.moves is not None
        item = self.items.create(self.address, self._made)
        self._made += 1
        self.items.set_value(item, move)
        self.items.since[item] = self.calendar.now
        self.moves.put(item)

    def _berth_of(self, item: i64) -> object:
        claims: list[ItemClaim] = []
        claims_held(self.items, item, claims, {})
        for claim in claims:
            need = claim.held_need(self._quay)
            if need is not None:
                return need.grant
        raise self.failure(
            f"{self.items.value(item)!r:.200} has no berth at {self._quay.label!r}. Put this step into a subnetwork"
            " with needs=quay.berth(...)."
        )


@final
class _NodeClient(CraneClient):
    def __init__(self, core: CraneWorkCore) -> None:
        self._core: Final = core

    def finished(self, job: ShipJob) -> None:
        self._core.fire(job.token)

    def begin_move(self, move: CraneMove) -> None:
        self._core.send_move(move)
