"""The roads, in metres. Automated vehicles circle one way between quay and yard; trucks have a road behind the yard."""

import math

import quaysim as qs

BLOCKS = 8
COLUMN = 25
COLUMNS_PER_CRANE = 5
PARKING_PER_SECTION = 2 * (COLUMNS_PER_CRANE - 2)


def crane(number: int) -> str:
    return f"Crane {number}"


def waterside(block: int) -> str:
    return f"Block {block} waterside"


def landside(block: int) -> str:
    return f"Block {block} landside"


def draw(cranes: int, vehicles: int) -> tuple[qs.Graph, list[str]]:
    """The graph, and a parking place for each vehicle."""
    site = qs.Graph()
    # A large fleet gets more parking at the east end, so that the ways between cranes and blocks stay the same.
    sections = max(cranes, BLOCKS)
    columns = COLUMNS_PER_CRANE * max(sections, math.ceil(vehicles / PARKING_PER_SECTION)) + 1
    eastward, westward = _lane(site, "Quay road", columns, y=30), _lane(site, "Yard road", columns, y=120)
    site.add_path(eastward)
    site.add_path(westward[::-1])
    parking: list[str] = []
    for column, (south, north) in enumerate(zip(eastward, westward, strict=True)):
        if column % COLUMNS_PER_CRANE == 0 and column < columns - 1:
            site.add_edge(north, south)
        elif column % COLUMNS_PER_CRANE == COLUMNS_PER_CRANE - 1 or column == columns - 1:
            site.add_edge(south, north)
        else:
            for road, y in ((south, 55), (north, 95)):
                parking.append(f"Parking {len(parking)}")
                site.add_node(parking[-1], COLUMN * column, y)
                site.add_edge(road, parking[-1], two_way=True)
    # Each crane and block has a lane of its own, in which vehicles queue clear of the road.
    for number in range(cranes):
        first = COLUMNS_PER_CRANE * (number * sections // cranes)
        site.add_node(crane(number), COLUMN * (first + 3.5), 0)
        site.add_path([eastward[first], crane(number), eastward[first + 4]])
    for block in range(BLOCKS):
        first = COLUMNS_PER_CRANE * (block * sections // BLOCKS)
        site.add_node(waterside(block), COLUMN * (first + 0.5), 150)
        site.add_path([westward[first + 4], waterside(block), westward[first]])
    _draw_truck_road(site, COLUMN * COLUMNS_PER_CRANE * sections)
    return site, [parking[place * len(parking) // vehicles] for place in range(vehicles)]


def _lane(site: qs.Graph, name: str, columns: int, y: float) -> list[str]:
    nodes = [f"{name} {column}" for column in range(columns)]
    for column, node in enumerate(nodes):
        site.add_node(node, COLUMN * column, y)
    return nodes


def _draw_truck_road(site: qs.Graph, width: float) -> None:
    site.add_node("Gate", -50, 340)
    previous = "Gate"
    for block in range(BLOCKS):
        x, junction = width * (block + 0.1) / BLOCKS, f"Truck road {block}"
        site.add_node(junction, x, 340)
        site.add_node(landside(block), x, 300)
        site.add_path([previous, junction, landside(block)])
        previous = junction
