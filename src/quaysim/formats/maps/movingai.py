"""The grids of the MovingAI benchmarks."""

from quaysim.kernel.errors import ModelError
from quaysim.roads.graphs.graph import Graph, graph_of
from quaysim.roads.graphs.grid import grid_records

_OPEN = ".GS"
# Water cannot be entered from land.
_BLOCKED = "@OTW"


def parse(text: str, cell_size: float, diagonal: bool, distance_unit: str | None, speed_unit: str | None) -> Graph:
    lines = ((number, line.strip()) for number, line in enumerate(text.splitlines(), start=1) if line.strip())
    sizes = {}
    for number, line in lines:
        match line.lower().split():
            case ["map"]:
                break
            case ["height" | "width" as name, size] if size.isdecimal() and len(size) < 10:
                sizes[name] = int(size)
            case ["type", _]:
                pass
            case _:
                raise ModelError(
                    f"Line {number} must be like 'type octile', 'height 9', 'width 9' or 'map': {line!r:.60}."
                )
    if len(sizes) < 2:
        raise ModelError("A grid must begin with lines for its height and its width, and then the line 'map'.")
    rows = list(lines)
    blocked = []
    for row, (number, line) in enumerate(rows):
        if len(line) != sizes["width"]:
            raise ModelError(f"Line {number} has {len(line)} cells, but the width is {sizes['width']}.")
        for column, cell in enumerate(line):
            if cell in _BLOCKED:
                blocked.append((column, row))
            elif cell not in _OPEN:
                raise ModelError(
                    f"Line {number} has {cell!r}, which is neither open ({_OPEN}) nor blocked ({_BLOCKED})."
                )
    if len(rows) != sizes["height"]:
        ending = f", up to line {rows[-1][0]}" if rows else ""
        raise ModelError(f"The height is {sizes['height']}, but there are {len(rows)} rows{ending}.")
    return graph_of(
        *grid_records(sizes["width"], sizes["height"], cell_size, diagonal, blocked), distance_unit, speed_unit
    )
