"""Robots fetch goods from single-lane aisles and bring them to packing stations, under traffic control.

The floor is a grid: parking bays along the top, blocks of shelves below them, and stations along the bottom.
"""

from dataclasses import dataclass
from typing import Annotated

import quaysim as qs

Cell = tuple[int, int]
CELL_SIZE = 2.5
SHELF_LENGTH = 8


@dataclass
class Floor:
    graph: qs.Graph
    bays: list[Cell]
    shelves: list[Cell]
    """The cells of the aisles, from which a robot reaches a shelf."""
    stations: list[Cell]


def make_floor(aisles: int, blocks: int, bays: int, stations: int) -> Floor:
    """A hall three cells wide runs along the bays, and another along the stations."""
    columns, rows = max(3 * aisles - 2, bays, 2 * stations), blocks * (SHELF_LENGTH + 1) + 7
    shelf_rows = [row for row in range(4, rows - 4) if (row - 3) % (SHELF_LENGTH + 1)]
    aisle_columns = range(0, 3 * aisles, 3)
    parking = [(columns * number // bays, rows - 1) for number in range(bays)]
    packing = [(columns * (2 * number + 1) // (2 * stations), 0) for number in range(stations)]
    racks = {(column, row) for column in range(columns) for row in shelf_rows if column not in aisle_columns}
    walls = {(column, row) for column in range(columns) for row in (0, rows - 1)} - {*parking, *packing}
    graph = qs.Graph.grid(columns, rows, CELL_SIZE, blocked=racks | walls)
    for column, row in parking:
        if graph.has_edge((column, row), (column + 1, row)):
            graph.remove_edge((column, row), (column + 1, row), two_way=True)
    return Floor(graph, parking, [(column, row) for column in aisle_columns for row in shelf_rows], packing)


@qs.scenario(time_unit="s", until="8h")
def warehouse(
    sim: qs.Simulator,
    robots: Annotated[int, qs.Parameter("Robots, each with its own bay")] = 20,
    per_hour: Annotated[float, qs.Parameter("Orders that come in", unit="orders/h")] = 300,
    aisles: Annotated[int, qs.Parameter("Aisles between the shelves")] = 12,
    blocks: Annotated[int, qs.Parameter("Blocks of shelves along each aisle")] = 3,
    stations: Annotated[int, qs.Parameter("Packing stations")] = 4,
) -> None:
    floor = make_floor(aisles, blocks, robots, stations)
    sim.add_model(qs.CollisionGraphRoads(floor.graph, distance_unit="m", speed_unit="m/s"))
    fleet = sim.add_model(qs.Fleet("Robots", at=floor.bays, speed=1.5))
    (
        sim.add_model(qs.Network())
        .arrivals("Orders", rate=per_hour, per="1h")
        .then_queue("Open orders")
        .then_transport(
            "Fetch",
            fleet,
            origin=qs.choice(dict.fromkeys(floor.shelves, 1)),
            destination=qs.choice(dict.fromkeys(floor.stations, 1)),
            load=qs.lognormal(mean=15, std=5),
            unload=qs.lognormal(mean=12, std=4),
        )
        .then_sink("Packed")
    )

    sim.name_items("order")
    sim.key_figure("Time to fill an order", "Packed")
    sim.key_figure("Orders packed", "Packed", "left")
    sim.key_figure("Robots at work", "Robots", "utilization")
