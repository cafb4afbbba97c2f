"""The benchmarks' models must keep up with the product, or `make bench` stops half-way."""

import runpy
from pathlib import Path

import pytest

import quaysim as qs

FOLDER = Path(__file__).parents[1] / "benchmarks"
NODES = runpy.run_path(str(FOLDER / "nodes.py"))
PARTS = runpy.run_path(str(FOLDER / "parts.py"))


@pytest.mark.parametrize("name", NODES["MODELS"])
def test_items_pass_each_node_that_is_timed(name):
    sim = qs.Simulator()
    items = sim.add_model(qs.Network()).arrivals("In", rate=1)
    NODES["MODELS"][name](items, NODES["SMALL"]).then_sink("Out")
    assert 200 < sim.run(until=300)["Out"].entered < 400


@pytest.mark.parametrize("way", ["builder", "process"])
@pytest.mark.parametrize("part", PARTS["PARTS"])
def test_items_pass_each_part_that_is_timed(part, way):
    assert PARTS["model"](part, 23, way).run(until="1d")["Items"].left > 0
