"""What needs a missing extra names it, with the command that installs it."""

import re
import sys
import tomllib
from pathlib import Path

import networkx as nx
import pytest

import quaysim as qs
from quaysim.cli.cluster import dask_client
from quaysim.kernel.extras import EXTRAS
from quaysim.roads.routing import arcs

ROOT = Path(__file__).parents[1]
DECLARED = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["optional-dependencies"]


@pytest.fixture(autouse=True)
def _without_extras(monkeypatch):
    for extra in EXTRAS.values():
        monkeypatch.setitem(sys.modules, extra.module, None)


def command(extra):
    (requirement,) = DECLARED[extra]
    return f"extra '{extra}'.*" + re.escape(f'pip install "{requirement}"')


def street(crs):
    source = nx.DiGraph(crs=crs)
    source.add_nodes_from([("a", {"x": 4.0, "y": 50.0}), ("b", {"x": 4.1, "y": 50.0})])
    source.add_edge("a", "b")
    return qs.Graph.from_networkx(source)


def test_the_solver_is_refused_before_the_run():
    with pytest.raises(qs.InputError, match=command("pyvrp")):
        qs.Dispatcher("pyvrp")


def test_learning_a_policy_is_refused():
    with pytest.raises(qs.InputError, match=command("gym")):
        qs.gym_env(qs.scenario()(lambda sim: None), observe=max, reward=max)


def test_a_cluster_is_refused_before_connecting():
    with pytest.raises(qs.InputError, match=command("dask")), dask_client(""):
        pass


def test_only_a_projected_map_needs_projections():
    street("epsg:4326")
    with pytest.raises(qs.InputError, match=command("projections")):
        street("epsg:2263")


def test_routes_are_still_found_and_many_of_them_bring_one_notice(monkeypatch):
    monkeypatch.setattr(arcs, "NODES_SEARCHED_BEFORE_NOTICE", 3 * 300)
    source = nx.path_graph(300)
    nx.set_node_attributes(source, {node: {"x": 10 * node, "y": 0} for node in source})
    graph = qs.Graph.from_networkx(source)
    with pytest.warns(UserWarning, match=command("routing")) as notices:
        lengths = [graph.route(0, end).length for end in range(1, 9)]
    assert lengths == [10, 20, 30, 40, 50, 60, 70, 80]
    assert len(notices) == 1


def test_every_extra_is_known_and_is_installed_for_the_tests():
    installed = {line.split(";")[0] for line in (ROOT / "requirements-dev.txt").read_text("utf-8").splitlines()}
    assert set(DECLARED) == set(EXTRAS)
    assert {library for libraries in DECLARED.values() for library in libraries} <= installed
