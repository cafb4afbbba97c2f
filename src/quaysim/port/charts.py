"""Ships as the shapes of a chart. Parts keep their latest ships, and name them only when a chart is asked for."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from quaysim.port.ships import name_of
from quaysim.stats.chart_data import ChartLayer, LayerKind

MOST_SHIPS_IN_A_CHART = 1000


class ShipShape(NamedTuple):
    wish: Any
    """It has the `ship` and its `naming`."""
    x: tuple[float, float]
    y: tuple[float, float]


def layers(kind: LayerKind, shapes_by_name: Mapping[str, Sequence[ShipShape]]) -> list[ChartLayer]:
    """Empty ones too, so that each name has the same colour in every chart and every run."""
    return [
        ChartLayer(
            kind,
            name,
            [x for shape in shapes for x in shape.x],
            [y for shape in shapes for y in shape.y],
            [name_of(shape.wish.ship, shape.wish.naming) for shape in shapes],
        )
        for name, shapes in shapes_by_name.items()
    ]
