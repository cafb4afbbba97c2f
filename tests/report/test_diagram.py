"""A model's description, and the diagram that is drawn from it."""

import itertools
import random
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import quaysim as qs
from network.random_networks import RandomNetwork
from network.random_operations import RandomOperations
from quaysim.examples.pickup import pickup
from quaysim.examples.terminal import terminal
from quaysim.report import ASSETS
from quaysim.report.diagram.svg import draw
from report.models import HOSTILE, chain, gate, hostile

SVG = "{http://www.w3.org/2000/svg}"


def described(build):
    sim = qs.Simulator()
    build(sim.add_model(qs.Network()))
    return sim.describe()


def arrows(diagram):
    return {(wire.source.label, wire.target.label) for wire in diagram.wires}


def test_a_network_describes_its_nodes_and_channels():
    description = gate().start().describe()
    assert [(part.path, part.kind) for part in description.parts] == [
        ("Trucks", "arrivals"),
        ("Queue", "queue"),
        ("Gate", "service"),
        ("Gone", "sink"),
    ]
    assert description.links == (qs.Link("Trucks", "Queue"), qs.Link("Queue", "Gate", "pull"), qs.Link("Gate", "Gone"))


def test_side_channels_are_marked_and_a_loop_has_no_part_of_its_own():
    links = pickup().start().describe().links
    sides = {(link.source, link.target) for link in links if link.is_side}
    assert sides == {("Call truck", "Drive to port"), ("Yard", "Find box")}
    assert qs.Link("Correct papers", "To the desk") in links


def test_a_model_of_your_own_is_drawn_with_what_it_links_to():
    class Depot(qs.Model):
        def describe(self):
            return [qs.Part("Depot", "depot"), qs.Link("Depot", "Fuel", "uses")]

    sim = qs.Simulator()
    sim.add_model(qs.WrappingModel(Depot()))
    sim.level("Fuel")
    assert sim.describe().parts == (qs.Part("Depot", "depot"), qs.Part("Fuel", "level"))
    assert arrows(draw(sim.describe())) == {("Depot", "Fuel")}


def test_a_description_of_something_else_is_refused():
    class Odd(qs.Model):
        def describe(self):
            return "a depot"

    sim = qs.Simulator()
    sim.add_model(Odd())
    with pytest.raises(qs.ModelError, match=r"must give qs\.Part and qs\.Link"):
        sim.describe()


def test_lanes_and_subnetworks_fold_and_unfold():
    description = terminal().start().describe()
    usual = draw(description)
    stacks = next(box for box in usual.boxes if box.label == "Stack 0-28 (29 lanes)")
    assert stacks.paths == [f"Site/Stack {i}" for i in range(29)]
    assert {("Outside", "Entry queue"), (stacks.label, "Crane 0-28 (29 lanes)")} <= arrows(usual)
    assert len(draw(description, usual.folded ^ {stacks.fold}).boxes) == len(usual.boxes) + 2 * 28
    closed = draw(description, {stacks.frame.fold})
    assert arrows(closed) == {("Trucks", "Outside"), ("Outside", "Site"), ("Site", "Departed")}


def test_a_subnetwork_in_each_lane_folds_for_all_lanes():
    def build(network):
        for i, lane in enumerate(network.arrivals("In", every=1).then_fork("Fork", 3)):
            lane.then_subnetwork(f"Bay {i}", lambda flow: flow.then_delay("Work", 1)).then_sink(f"Out {i}")

    description = described(build)
    usual = draw(description)
    bays = next(box for box in usual.boxes if box.is_frame)
    assert [box.label for box in draw(description, usual.folded | {bays.fold}).boxes] == [
        "In",
        "Fork",
        "Bay 0-2 (3 lanes)",
        "Out 0-2 (3 lanes)",
    ]


def test_a_frame_that_items_stay_with_or_that_needs_a_pool_has_arrows_of_its_own():
    def build(network):
        quay = network.add(qs.Pool("Quay", 2))

        def berth(ships):
            return ships.then_each("Discharge", 2, lambda boxes: boxes.then_service("Crane", 1))

        network.arrivals("Ships", every=9).then_queue("Roads").then_subnetwork(
            "Berth", berth, needs={quay: 1}
        ).then_sink("Sailed")

    assert {("Roads", "Discharge"), ("Discharge", "Sailed"), ("Berth", "Quay")} <= arrows(draw(described(build)))


def test_of_a_large_model_the_stretch_round_the_focus_is_drawn():
    diagram = draw(chain(steps=500).start().describe(), most=8, focus="Step 300")
    labels = ["Queue 300", "Step 300", "Queue 301"]
    assert [box.label for box in diagram.boxes] == ["Step 299", *labels, "600 earlier parts", "398 later parts"]
    assert {("600 earlier parts", "Step 299"), ("Queue 301", "398 later parts")} <= arrows(diagram)


def test_a_scenario_draws_itself_in_a_notebook_and_labels_stay_text():
    drawing = ElementTree.fromstring(hostile()._repr_svg_())
    assert sorted(text.text for text in drawing.iter(f"{SVG}text") if text.get("class") == "label") == sorted(HOSTILE)
    assert drawing.find(f"{SVG}style") is not None


def test_drawing_a_scenario_leaves_its_iterator_for_the_run():
    @qs.scenario
    def replay(sim, times):
        sim.add_model(qs.Network()).arrivals("In", times=times).then_sink("Out")

    scenario = replay(iter([1, 2]))
    assert scenario._repr_svg_() is None
    assert scenario.run()["Out"].left == 2


@pytest.mark.parametrize("kind", [RandomNetwork, RandomOperations])
@settings(max_examples=60)
@given(st.integers(0, 2**32))
def test_in_any_network_no_cards_overlap_and_no_channel_is_lost(kind, seed):
    description = kind(seed).sim.describe()
    whole = draw(description, set(), most=1000)
    drawn = {link for wire in whole.wires for link in wire.links}
    cards = {box.paths[0] for box in whole.boxes if not box.is_frame}
    assert {link for link in description.links if {link.source, link.target} <= cards} <= drawn

    folds = sorted({box.fold for box in whole.boxes})
    rng = random.Random(seed)
    diagram = draw(
        description, {fold for fold in folds if rng.random() < 0.5}, room=(700, 400), most=rng.choice([8, 150])
    )
    check_places(diagram)


def test_a_long_line_turns_back_to_fit_a_laptop():
    diagram = draw(terminal().start().describe(), room=(930, 620))
    assert diagram.width <= 930
    assert diagram.height <= 620
    check_places(diagram)


def test_no_wire_strikes_out_the_title_of_a_frame(page):
    def build(network):
        flow = network.arrivals("In", every=1)
        flow.then_subnetwork("The northern container yard", lambda f: f.then_delay("Stay", 1)).then_sink("Out")

    svg = draw(described(build), room=(500, 900)).svg
    page.set_content(f"<style>{(ASSETS / 'diagram.css').read_text()}</style>{svg}")
    title, wire = (page.locator(each).first.bounding_box() for each in (".frame .label", ".wire"))
    assert title["x"] + title["width"] < wire["x"]


def check_places(diagram):
    """Each box is on the page and within its frames, and clear of all else."""
    places = {}
    for group in ElementTree.fromstring(diagram.svg):
        if group.get("data-box"):
            x, y = map(float, group.get("transform").removeprefix("translate(").removesuffix(")").split())
            body = group.find(f"{SVG}rect[@class='body']")
            places[group.get("data-box")] = x, y, x + float(body.get("width")), y + float(body.get("height"))
    assert all(0 <= x0 < x1 <= diagram.width and 0 <= y0 < y1 <= diagram.height for x0, y0, x1, y1 in places.values())
    for first, second in itertools.combinations(diagram.boxes, 2):
        a, b = places[first.id], places[second.id]
        if second.is_within(first):
            assert (max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])) == b
        elif not (first.is_frame or second.is_frame):
            assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]
