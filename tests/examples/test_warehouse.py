import pytest

from quaysim.examples.warehouse import CELL_SIZE, make_floor, warehouse


@pytest.mark.parametrize("sizes", [(12, 3, 20, 4), (12, 3, 60, 4), (1, 1, 5, 3), (1, 1, 1, 1)])
def test_bays_and_stations_are_dead_ends_that_reach_every_shelf(sizes):
    floor = make_floor(*sizes)
    assert (len(set(floor.bays)), len(set(floor.stations)), len(floor.shelves)) == (*sizes[2:], sizes[0] * sizes[1] * 8)
    assert {len(floor.graph.neighbours(cell)) for cell in floor.bays + floor.stations} == {1}
    assert all(floor.graph.route(floor.bays[0], cell).length > 0 for cell in floor.shelves + floor.stations)


def test_a_lone_robot_carries_its_goods_by_the_shortest_way():
    result = warehouse(robots=1, aisles=3, blocks=1, per_hour=100).run(until="4h")
    floor, robots = make_floor(3, 1, 1, 4), result["Robots"].measures
    lengths = [floor.graph.route(shelf, station).length for shelf in floor.shelves for station in floor.stations]
    mean = robots["loaded_distance"].value / result["Packed"].entered
    assert mean == pytest.approx(sum(lengths) / len(lengths), abs=CELL_SIZE)
    assert robots["held_up_time"].value == 0


def test_the_robots_keep_up_with_the_orders_and_lose_time_in_traffic():
    result = warehouse().run(until="1h")
    assert result["Orders"].left == pytest.approx(300, abs=3 * 300**0.5)
    assert result["Packed"].entered >= result["Orders"].left - 25
    assert result["Robots"].measures["held_up_time"].value > 0
