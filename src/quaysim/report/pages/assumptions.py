"""A model's parameters as a table for the client: what each means, its unit and its value."""

from collections.abc import Mapping
from typing import NamedTuple

from quaysim.scene.parameters import Parameter


class Assumption(NamedTuple):
    name: str
    description: str
    unit: str
    values: list[object]


class Assumptions(NamedTuple):
    columns: list[str]
    """The names of the designs, or one heading for all."""
    rows: list[Assumption]


def assumptions_of(columns: Mapping[str, Mapping[str, object]], declared: Mapping[str, Parameter]) -> Assumptions:
    """The rows are in the order of the scenario's own parameters."""
    given = {name: None for values in columns.values() for name in values}
    rows = []
    for name in dict.fromkeys([*(name for name in declared if name in given), *given]):
        about = declared.get(name, Parameter())
        rows.append(Assumption(name, about.description, about.unit, [each.get(name, "") for each in columns.values()]))
    return Assumptions(list(columns), rows)
