"""What a step or a region claims of resources."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar

from quaysim.kernel.checks import check_function, is_number
from quaysim.kernel.errors import ModelError
from quaysim.kernel.randomness.distribution import as_distribution
from quaysim.network.base.context import BuildContext
from quaysim.network.engine.regions.admission import Admission, Requirement
from quaysim.resources.demands import Demand, Lender
from quaysim.resources.engine.amounts import UNIT, in_units, millionths
from quaysim.resources.engine.pools import PoolCore
from quaysim.resources.pools import Pool

T = TypeVar("T")

OneNeed: TypeAlias = Pool | Demand[T] | Mapping[Pool, float | Callable[[T], float]]
NeedsOf: TypeAlias = OneNeed[T] | Sequence[OneNeed[T]]


class Needs:
    def __init__(self, needs: Any, priority: Any = None) -> None:
        if priority is not None:
            check_function("priority", priority, arguments=1)
        self.priority = priority
        self.demands: tuple[Demand[Any], ...] = () if needs is None else tuple(_demands(needs))
        self.resources: tuple[Lender, ...] = ()
        for demand in self.demands:
            if demand.resource in self.resources:
                raise ModelError(f"it needs {demand.resource.label!r} twice. Name it once, with the whole amount.")
            self.resources += (demand.resource,)

    def design(self) -> Hashable:
        parts = (part for demand in self.demands for part in (demand.amount, demand.wish))
        return tuple(getattr(part, "__code__", repr(part)) for part in parts)

    def build(self, context: BuildContext, path: str) -> Admission | None:
        if not self.demands:
            return None
        cores = [context.resources.add(resource)._running() for resource in self.resources]
        wanted = [
            Requirement(core, each.amount, each.wish, isinstance(core, PoolCore) and not each.is_selective)
            for core, each in zip(cores, self.demands, strict=True)
        ]
        admission = context.add(Admission(context.items, path, wanted))
        admission.priority, admission.is_anonymous = self.priority, not context.has_processes
        may_overtake = all(core.overtake for core in cores) and any(requirement.varies for requirement in wanted)
        admission.is_selective = any(demand.is_selective for demand in self.demands)
        admission.sifts = may_overtake or admission.is_selective
        return admission


def checked_amount(name: str, amount: Any) -> Any:
    """A function of the item, or a number in millionths."""
    if callable(amount) and as_distribution(amount) is None:
        check_function(name, amount, arguments=1)
        return amount
    if not is_number(amount) or (counted := millionths(amount)) < 0:
        raise ModelError(f"{name} must be a number of at least zero, or a function of the item, not {amount!r}.")
    return counted


def _demands(needs: Any) -> Iterator[Demand[Any]]:
    for need in needs if isinstance(needs, list | tuple) else [needs]:
        if isinstance(need, Demand):
            yield need
        elif isinstance(need, Pool):
            yield Demand(need, _checked(need, 1))
        elif isinstance(need, Mapping) and all(isinstance(pool, Pool) for pool in need):
            yield from (Demand(pool, _checked(pool, amount)) for pool, amount in need.items())
        else:
            raise ModelError(
                "needs= takes a qs.Pool, pools and amounts as in {tugs: 2}, a need such as pool.one(...) or"
                f" quay.berth(...), or a list of these, not {need!r:.200}."
            )


def _checked(pool: Pool, amount: Any) -> Any:
    name = f"the amount of {pool.label!r}"
    if as_distribution(amount) is not None:
        raise ModelError(f"{name} cannot be a distribution. Draw it on arrival, and give a function of the item.")
    counted = checked_amount(name, amount)
    if not callable(counted) and counted > pool._largest:
        raise ModelError(
            f"it needs {amount} of {pool.label!r}, which never has more than {in_units(pool._largest):g}. Make the"
            " pool larger, or ask for less."
        )
    if not callable(counted) and pool._has_units and counted % UNIT:
        raise ModelError(f"it needs {amount} of {pool.label!r}, whose units come whole. Ask for a whole number.")
    return counted
