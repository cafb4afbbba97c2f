import gc
from concurrent.futures import ThreadPoolExecutor

import quaysim as qs
from quaysim.roads.routing import arcs


def test_a_large_graph_may_be_routed_on_edited_and_dropped_by_any_thread(monkeypatch):
    monkeypatch.setattr(arcs, "SEARCHES_PER_HIERARCHY", 0)
    graphs = [qs.Graph.grid(40, 40)]

    def length():
        return graphs[0].route((0, 0), (39, 0)).length

    def lengthen(column):
        graphs[0].change_edge((column, 0), (column + 1, 0), length=1.25)
        return length()

    with ThreadPoolExecutor(1) as other:
        assert length() == other.submit(length).result() == 39
        for column in range(0, 8, 4):
            assert [lengthen(column), lengthen(column + 1)] == [39.25 + column / 4, 39.5 + column / 4]
            assert list(other.map(lengthen, [column + 2, column + 3])) == [39.75 + column / 4, 40 + column / 4]
        other.submit(lambda: (graphs.clear(), gc.collect())).result()
