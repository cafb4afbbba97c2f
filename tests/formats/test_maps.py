import math

import networkx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from quaysim.formats.maps.files import read_graph, write_dot
from quaysim.kernel.errors import InputError, ModelError
from quaysim.roads.graphs.graph import Graph
from quaysim.roads.motion.points import Point

NODES = 'a[p="0,0"]\nb[p="3.0E1,40"]\n'
GRID = "type octile\nheight 2\nwidth 3\nmap\n..@\n...\n"


@pytest.fixture
def read(tmp_path):
    def read(name, text, **options):
        (tmp_path / name).write_bytes(text.encode())
        return read_graph(tmp_path / name, **options)

    return read


def dot(edges):
    return f"digraph map {{\n{NODES}{edges}\n}}\n"


def osm(maxspeed="50", crs="epsg:4326", places=((4, 60), (4.02, 60))):
    (x1, y1), (x2, y2) = places
    return f"""<?xml version="1.0" encoding="utf-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="c" for="graph" attr.name="crs" attr.type="string"/>
<key id="x" for="node" attr.name="x" attr.type="string"/><key id="y" for="node" attr.name="y" attr.type="string"/>
<key id="l" for="edge" attr.name="length" attr.type="double"/><key id="m" for="edge" attr.name="maxspeed"/>
<graph edgedefault="directed"><data key="c">{crs}</data>
<node id="1"><data key="x">{x1}</data><data key="y">{y1}</data></node>
<node id="2"><data key="x">{x2}</data><data key="y">{y2}</data></node>
<edge source="1" target="2"><data key="l">1200</data><data key="m">{maxspeed}</data></edge>
</graph></graphml>"""


def test_leuven(shared):
    graph = read_graph(shared / "data/maps/leuven.dot")
    assert (len(graph.nodes), len(graph.edges)) == (21_032, 41_535)
    ends = [("n0", "n12000"), ("n4321", "n20000"), ("n777", "n15555")]
    assert [graph.route(*pair).length for pair in ends] == pytest.approx([271.8, 479.5, 206.3], abs=1e-9)


def test_piedmont(shared):
    graph = read_graph(shared / "data/maps/piedmont.graphml")
    assert graph.route("206141021", "53090322").length == pytest.approx(1094.510, abs=5e-4)
    straight = [edge for edge in graph.edges if "geometry" not in edge.attributes]
    gaps = [edge.start.point.distance_to(edge.end.point) for edge in straight]
    assert gaps == pytest.approx([edge.length for edge in straight], abs=0.01)


def test_piedmont_without_coordinates(shared):
    graph = read_graph(shared / "data/maps/piedmont_no_coordinates.graphml")
    assert graph.route("53017091", "53075599").length == 121.114
    with pytest.raises(ModelError, match="no coordinates"):
        graph.bounds()


def test_warehouse_scenarios(shared):
    graph = read_graph(shared / "data/maps/warehouse-10-20-10-2-1.map", diagonal=True)
    lines = (shared / "data/maps/warehouse-10-20-10-2-1-even-1.scen").read_text().splitlines()
    cases = [[float(field) for field in line.split()[4:]] for line in lines if "warehouse" in line]
    assert len(cases) > 400
    lengths = [graph.route((x1, y1), (x2, y2)).length for x1, y1, x2, y2, _ in cases]
    assert lengths == pytest.approx([case[-1] for case in cases], abs=1e-6)


def test_dot_values_and_scales(read):
    text = dot('a -> b[d=6.5, s=3.0E4, ts="2e4", name="d=1e3, [d=2]"] // d=1\nb -> a\nb -> b[d=1]')
    graph = read("map.dot", text, length_scale=2, position_scale=0.1, speed_scale=0.001)
    edge = graph.edge("a", "b")
    assert (edge.length, edge.speed_limit, edge.free_flow_speed) == (13, 30, 20)
    assert edge.attributes == {"name": "d=1e3, [d=2]"}
    assert (graph.point("b"), graph.edge("b", "a").length, len(graph.edges)) == (Point(3, 4), 5, 2)


def test_dot_defaults_and_undirected_graphs(read):
    graph = read("map.gv", "\ufeffgraph {\r\nedge[d=4]\r\na -- b -- c\r\n}\r\n")
    assert graph.route("c", "a").length == 8


def test_a_longer_but_faster_parallel_edge_gets_a_node(read):
    graph = read("map.dot", dot("a -> b[d=90, s=1]\na -> b[d=60, s=30]\na -> b[d=50, s=10]"))
    assert (graph.route("a", "b").length, graph.route("a", "b", "time").time) == (50, 2)
    assert graph.nodes == ["a", "b", "a~b~1"]


def test_dot_round_trips(tmp_path):
    names = ["node", 'say "hi"', "<b>x</b>", "back\\", '\\"', "Liège\n{", 'charset="x"']
    graph = Graph(distance_unit="km", speed_unit="knots")
    for index, name in enumerate(names):
        graph.add_node(name, index / 3, 1e-20)
    attributes = {"label": "<<b>x</b>>", "a b": "\\n", "charset": "latin1"}
    graph.add_path(names, speed_limit=1 / 7, free_flow_speed=1e22, **attributes)
    write_dot(graph, tmp_path / "map.dot")
    assert read_graph(tmp_path / "map.dot").__getstate__() == graph.__getstate__()
    assert '"label"="<<b>x</b>>"' in (tmp_path / "map.dot").read_text(encoding="utf-8")


@settings(max_examples=60)
@given(st.text('\\"\n\r +x港😀', min_size=1, max_size=5), st.sampled_from([1, 2001, 20_000]))
def test_any_text_comes_back_from_dot(tmp_path_factory, piece, times):
    graph, path = Graph(), tmp_path_factory.mktemp("map") / "map.dot"
    graph.add_node("a", 0, 0)
    graph.add_node(piece, 1, 1)
    graph.add_edge("a", piece, geometry=piece * times)
    write_dot(graph, path)
    assert read_graph(path).edge("a", piece).attributes == {"geometry": piece * times}


@pytest.mark.parametrize(
    ("maxspeed", "limit"),
    [
        ("50", 50),
        ("25 mph", 40.2336),
        ("['35 mph', '25 mph']", 40.2336),
        ("[50, 30]", 30),
        ("70;50", 50),
        ("5 knots", 9.26),
        ("DE:zone30", 30),
        ("7,5", 7.5),
        ("70,50", 50),
        ("80-110", 80),
        ("50 kmph", 50),
        ("RU:urban", 60),
        ("['IT:urban', '70']", 50),
        ("50; 30 @ (Mo-Fr 07:00-09:00; Sa 08:00-10:00, 20)", 50),
        ("30 @ (22:00-06:00)", math.inf),
        ("signals", math.inf),
        ("['none', '80']", 80),
    ],
)
def test_osm_limits(read, maxspeed, limit):
    assert read("map.graphml", osm(maxspeed)).edge("1", "2").speed_limit == pytest.approx(limit)


@pytest.mark.parametrize(("maxspeed", "limit"), [("50 furlongs", math.inf), ("5o;30", 30), ("XX:lane", math.inf)])
def test_an_odd_speed_tag_is_named_and_does_not_refuse_the_map(read, maxspeed, limit):
    with pytest.warns(UserWarning, match=maxspeed):
        edge = read("map.graphml", osm(maxspeed)).edge("1", "2")
    assert (edge.speed_limit, edge.attributes["maxspeed"]) == (limit, maxspeed)


SURVEY_FOOT = 1200 / 3937


@pytest.mark.parametrize("crs", ["EPSG:2227", "+proj=utm +zone=10 +units=us-ft"])
@pytest.mark.parametrize("values", [{"length": 1250, "osmid": 1}, {"length": 1250}, {"length": 1250 / SURVEY_FOOT}])
def test_a_map_in_feet_is_scaled_whatever_its_lengths_are_in(crs, values):
    source = networkx.DiGraph([("a", "b", values)], crs=crs)
    networkx.set_node_attributes(source, {"a": (2e6, 2e6), "b": (2e6 + 3937, 2e6)}, "pos")
    graph = Graph.from_networkx(source)
    assert graph.point("a").distance_to(graph.point("b")) == pytest.approx(1200)
    assert graph.edge("a", "b").length == pytest.approx(1250)


def test_web_mercator_is_shrunk_by_the_cosine_of_the_latitude(read):
    north = 6_378_137 * math.log(math.tan(math.radians(45 + 60 / 2)))
    graph = read("map.graphml", osm(crs="EPSG:3857", places=((0, north), (2400, north))))
    assert graph.point("1").distance_to(graph.point("2")) == pytest.approx(1200, rel=0.005)
    assert graph.edge("1", "2").length == 1200


@pytest.mark.parametrize("places", [((4, 60), (4.02, 60)), ((179.99, -60), (-179.99, -60))])
def test_degrees_become_metres(read, places):
    graph = read("map.graphml", osm(places=places))
    assert (graph.distance_unit, graph.speed_unit) == ("m", "km/h")
    assert graph.point("2").x - graph.point("1").x == pytest.approx(6_371_009 * math.radians(0.02) / 2)


def test_a_projected_map_keeps_its_coordinates_and_is_converted(read):
    text = osm(crs="+proj=utm +zone=31 +ellps=WGS84", places=((500_000, 6e6), (501_000, 6e6)))
    graph = read("map.graphml", text, distance_unit="km")
    assert (graph.point("2"), graph.edge("1", "2").length) == (Point(501, 6000), 1.2)
    with pytest.raises(InputError, match="declares its units"):
        read("map.graphml", text, length_scale=0.001)


def test_grids(read):
    assert read("a.map", GRID, cell_size=2).route((0, 0), (2, 1)).length == 6
    graph = read("a.txt", GRID, format="movingai", diagonal=True)
    assert graph.route((0, 0), (2, 1)).length == pytest.approx(1 + math.sqrt(2))
    assert not graph.has_edge((1, 0), (2, 1))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.dot", dot("a -> [d=1]"), "line 4"),
        ("a.dot", dot("a -> b[d=1, d=2]"), "Line 4 repeats the key 'd'"),
        ("a.dot", dot('a -> b[d="1", d="2"]'), "Line 4 repeats the key 'd'"),
        ("a.dot", dot('a -> b[d="1"][d="2"]'), "Line 4 repeats the key 'd'"),
        ("a.dot", dot('a[p="1,1"]'), "Line 4 gives node 'a' a second position"),
        ("a.dot", dot("}\na -> b"), "Line 5 comes after"),
        ("a.dot", dot('a -> b[d="6,1"]'), "from 'a' to 'b': length .* not '6,1'"),
        ("a.dot", dot("a -> b[s=0]"), "from 'a' to 'b': speed_limit"),
        ("a.dot", dot('a -> b[name="open]'), "Line 4 opens a quote"),
        ("a.dot", dot('c[p="1"]'), "Node 'c'"),
        ("a.dot", dot('c[p="1,nan"]'), "Node 'c'"),
        ("a.dot", dot("a -> c[d=1]"), "Node 'c' has no coordinates"),
        ("a.dot", "digraph { a -> b }", "from 'a' to 'b': it needs a length"),
        ("a.dot", "digraph {}", "no nodes"),
        ("a.dot", "", "no graph"),
        ("a.graphml", osm(places=((4, 60), (37, -122))), "Node '2' needs a longitude"),
        ("a.graphml", osm().replace("1200", "far"), "Line 9 has 'far'"),
        ("a.graphml", osm().replace('target="2"', 'target="3"'), "Line 9 has an edge at node '3'"),
        ("a.graphml", osm().replace('id="2"', 'id="1"'), "Line 8 repeats node '1'"),
        ("a.graphml", osm().replace("</edge>", ""), "Line 10 is not well-formed"),
        ("a.graphml", osm("&v;").replace("<graphml", '<!DOCTYPE g [<!ENTITY v "9">]><graphml'), "Line 2 has a DOCTYPE"),
        ("a.graphml", "<html/>", "cannot be read as GraphML"),
        ("a.map", GRID.replace("..@", ".."), "Line 5 has 2 cells"),
        ("a.map", GRID.replace("@", "?"), r"Line 5 has '\?'"),
        ("a.map", GRID + "...", "3 rows, up to line 7"),
        ("a.map", GRID.replace("2", "two"), "Line 2"),
        ("a.shp", "", "Pass format="),
    ],
)
def test_a_broken_map_names_the_place(read, name, text, message, capfd):
    with pytest.raises(InputError, match=message):
        read(name, text)
    assert not capfd.readouterr().err
    assert read("good.dot", dot("a -> b")).route("a", "b").length == 50


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match="Cannot open"):
        read_graph(tmp_path / "none.dot")
