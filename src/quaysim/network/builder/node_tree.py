"""The nodes of a network, as its flows add them."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from quaysim.kernel.errors import ModelError
from quaysim.network.base.node import Node
from quaysim.network.nodes.subnetwork import Subnetwork
from quaysim.resources.model import Resource

MOST_NESTED_GROUPS = 100


class NodeTree:
    """Gives each node its group and its path, and gathers the resources that the nodes use."""

    def __init__(self) -> None:
        self.nodes: dict[str, Node] = {}
        self.resources: dict[str, Resource] = {}
        # Nothing can be added once the simulator has started.
        self.is_fixed = False
        self._open_groups: list[Subnetwork[Any]] = []
        self._spare_labels: Counter[str] = Counter()

    def include(self, node: Node) -> None:
        """Add a node to the group that is being built, unless it is in this network already."""
        wiring = node._wiring
        if self.nodes.get(wiring.path) is node:
            return
        if wiring.is_in_network:
            raise ModelError(f"{node.path!r} is part of another network. Make each run's nodes inside the scenario.")
        if self.is_fixed:
            raise ModelError(f"{node.label!r} comes too late. Add all nodes before the simulator starts.")
        group = self._open_groups[-1] if self._open_groups else None
        path = f"{group.path}/{node.label}" if group else node.label
        if path in self.nodes:
            raise ModelError(f'Two nodes are labelled {path!r}. Give each its own label, as in f"{node.label} {{i}}".')
        for setting in wiring.uses:
            if isinstance(setting, Resource):
                self.add_resource(setting)
        wiring.is_in_network, wiring.group, wiring.path = True, group, path
        self.nodes[path] = node
        for outer in self._open_groups:
            outer.nodes.append(node)

    def add_resource(self, resource: Resource) -> None:
        if self.is_fixed:
            raise ModelError(f"{resource.label!r} comes too late. Add it before the simulator starts.")
        if self.resources.setdefault(resource.label, resource) is not resource:
            raise ModelError(f"Two pools or levels are labelled {resource.label!r}. Make it once, and share that one.")

    def spare_label(self, kind: str) -> str:
        """A label for a node that was given none, such as "(Pump 2)"."""
        self._spare_labels[kind] += 1
        return f"({kind} {self._spare_labels[kind]})"

    @contextmanager
    def inside(self, group: Subnetwork[Any]) -> Iterator[None]:
        if len(self._open_groups) >= MOST_NESTED_GROUPS:
            raise ModelError(f"{group.label!r} is nested more than {MOST_NESTED_GROUPS} deep. Use fewer levels.")
        self._open_groups.append(group)
        try:
            yield
        finally:
            self._open_groups.pop()
