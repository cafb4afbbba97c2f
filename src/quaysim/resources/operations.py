"""What a step asks a resource to do for each of its items."""

from collections.abc import Callable
from dataclasses import dataclass

from quaysim.resources.engine.operations import Operator
from quaysim.resources.model import Resource, Resources


@dataclass(frozen=True, eq=False)
class OperationSpec:
    """It stands in place of a time, and lasts until the resource has done it. `yard.stacking()` makes one."""

    resource: Resource
    make_operator: Callable[[], Operator]

    def operator(self, resources: Resources) -> Operator:
        resources.add(self.resource)
        return self.make_operator()
