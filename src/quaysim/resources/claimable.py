"""The base for a new kind of resource."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, Generic, NamedTuple, Protocol, TypeVar, cast

from quaysim.kernel.checks import check_function, is_number
from quaysim.kernel.errors import ModelError
from quaysim.kernel.time.units import Duration, Moment
from quaysim.resources.demands import Demand, Lender
from quaysim.resources.engine.amounts import UNIT, in_units, millionths
from quaysim.resources.engine.own_kinds import ClaimableCore
from quaysim.resources.engine.process_claims import ProcessClaim
from quaysim.resources.model import Resources
from quaysim.scene.live import Status
from quaysim.stats.figures import Figures

T = TypeVar("T")
W = TypeVar("W")
G = TypeVar("G")


class Holding(Protocol[W, G]):
    """A claim that has been granted."""

    wish: W
    grant: G
    claimant: Any
    """The item or the process that holds it."""
    id: Hashable
    """The same for all claims of that claimant, and for no other's, even if the two are equal."""
    asked: float
    """When its claimant began to wait, for this or for anything that it needs together with this."""
    since: float
    """When it was granted."""
    waited: float
    """How long it waited for this resource."""


class Waiting(NamedTuple):
    """A claim in the line. Its fields are those of a `Holding`."""

    wish: Any
    claimant: Any
    id: Hashable
    asked: float


class Claimable(Lender, Generic[W, G]):
    """A kind of resource of your own. It gets a line, figures and causes of waiting, and serves nodes and processes.

    A claim brings a wish, which is any object. Override `fit` to say what it would be granted. The other methods are
    for what only some kinds need. Those that answer a question may be called often, and must change nothing.

    `capacity` is the amount at which it counts as fully used. With `overtake`, a claim that fits passes those that do
    not.
    """

    # Whether `changed` has been called, so that those who wait may be waiting for the model's own code.
    _changes_by_hand = False

    def __init__(self, label: str, capacity: float | None = None, *, overtake: bool = False, unit: str = "") -> None:
        super().__init__(label, unit)
        if capacity is not None and not (is_number(capacity) and millionths(capacity) > 0):
            raise ModelError(f"{label!r}: its capacity must be a finite number above zero, not {capacity!r}.")
        self.capacity, self._overtake = capacity, bool(overtake)

    # To override.

    def fit(self, wish: W, held: Sequence[Holding[W, G]]) -> G | None:
        """What this wish would be granted beside those that are `held`, or None if it does not fit."""
        raise ModelError(f"{type(self).__name__} must define fit(self, wish, held).")

    def amount(self, wish: W) -> float:
        """How much of the capacity it takes."""
        return 1

    def allows(self, wish: W) -> bool:
        """False while it lacks something for which others need not wait behind it, such as water."""
        return True

    def rivals(self, earlier: W, later: W) -> bool:
        """Whether the later wish has to wait its turn behind the earlier one."""
        return True

    def objection(self, wish: W) -> str | None:
        """Why it can never be granted, as it reads after the claimant's name. The run then fails with this."""
        return None

    def start(self) -> None:
        """The run begins."""

    def warmed_up(self) -> None:
        """The warm-up is over, so sums of your own should start afresh."""

    def taken(self, holding: Holding[W, G]) -> None:
        """A claim has been granted."""

    def returned(self, holding: Holding[W, G]) -> None:
        """A claim has been given back."""

    def figures(self, common: Figures) -> Figures:
        """Its figures. Add your own to those that all resources have, with `dataclasses.replace`."""
        return common

    def cautions(self) -> Iterable[str]:
        """Reasons why its figures may mislead, for the result's `warnings`."""
        return ()

    def live(self) -> Iterable[Any]:
        """What the viewer shows of it now, beside how much is in use. It must change nothing."""
        return ()

    def site_plan(self) -> Iterable[Any]:
        """What it looks like on the site plan now, as marks such as `qs.QuayMark`. It must change nothing."""
        return ()

    # To call.

    def need(self, wish: Callable[[T], W]) -> Demand[T]:
        """For `needs=`: each item claims `wish(item)`."""
        check_function(f"{self.label!r}: the wish", wish, arguments=1)
        return Demand(self, wish=wish, is_selective=self._is_selective())

    def claim(self, wish: W, *, priority: Any = None) -> ProcessClaim:
        """For a process to yield. It joins the line now, and `claim.unit` is what it is granted."""
        return self._claim(wish, priority)

    def grant_of(self, item: object) -> G:
        """What this item has been granted."""
        return cast(Holding[W, G], self._need_held_by(item).grant).grant

    @property
    def held(self) -> list[Holding[W, G]]:
        """The claims that it has granted, oldest first, in a new list."""
        return [] if self._core is None else cast(list[Holding[W, G]], list(self._own_core.held))

    @property
    def waiting(self) -> list[Waiting]:
        """The claims in its line. Of the items in a queue, only those are here that could leave it next."""
        return [] if self._core is None else list(map(Waiting._make, self._own_core.waiting()))

    @property
    def queued(self) -> list[Waiting]:
        """For pictures: up to 500 of each queue that wait behind those. They have no wish yet, so that is None."""
        return [] if self._core is None else list(map(Waiting._make, self._own_core.queued()))

    @property
    def now(self) -> float:
        """The current time, in the simulator's unit."""
        return self._own_core.now()

    def duration(self, time: Duration) -> float:
        """A time such as "2h" as a number in the simulator's unit."""
        scale = self._running().calendar.scale
        return scale.number(scale.duration(time))

    def changed(self) -> None:
        """Say that `fit` or `allows` may now answer differently, other than by a claim that was taken or returned."""
        self._changes_by_hand = True
        if self._core is not None:
            self._own_core.touch()

    def changes_at(self, time: Moment) -> None:
        """Say that they may at this later time. Call it from `fit` or `allows`, whenever they refuse until then."""
        calendar = self._running().calendar
        self._own_core.touch_at(max(calendar.scale.moment(time), calendar.now + 1))

    # For the rest of the package.

    @property
    def _own_core(self) -> ClaimableCore:
        return self._core or self._running()  # type: ignore[return-value]

    def _is_selective(self) -> bool:
        return self._overrides("rivals") or self._overrides("allows")

    def _overrides(self, method: str) -> bool:
        return getattr(type(self), method) is not getattr(Claimable, method)

    def _build(self, resources: Resources) -> None:
        self._core = core = ClaimableCore(resources.clock.calendar, self.label, self._overtake, self)
        core.is_selective, core.has_amounts = self._overrides("rivals"), self._overrides("amount")
        core.may_rule_out, core.hears_of_returns = self._overrides("allows"), self._overrides("returned")
        core.duty.schedule(millionths(self.capacity or 0))
        self.start()

    def _figures(self) -> Figures:
        whole, fraction = divmod(int(millionths(self.capacity or 0)), int(UNIT))
        capacity = None if fraction else whole or None
        return self.figures(self._lending(self._own_core.duty, self.capacity is not None, capacity=capacity))

    def _warnings(self) -> Iterable[str]:
        return self.cautions()

    def _live(self) -> Iterator[Any]:
        in_use = in_units(self._own_core.duty.at_work.value)
        yield Status(self.label, in_use, self.capacity, f"{self.unit} in use".strip())
        yield from self.live()

    def _site_plan(self) -> Iterable[Any]:
        return self.site_plan()
