"""A yard's known answers, worked out by hand."""

from collections import namedtuple
from datetime import datetime

import pytest

import quaysim as qs

Box = namedtuple("Box", "number feet kind", defaults=(20, ""))


def model(yard, stacked=(), retrieved=(), **retrieve):
    """Both are lists of (time, item). Returns the simulator, and when each item was done with."""
    sim, done = qs.Simulator(time_unit="s"), {}
    network = sim.add_model(qs.Network())
    sim.add(yard)
    for verb, flow in (
        ("stacked", network.arrivals("Boxes", source=stacked).then_stack("Stack", yard)),
        ("retrieved", network.arrivals("Trucks", source=retrieved).then_retrieve("Retrieve", yard, **retrieve)),
    ):
        flow.then_sink(verb).on_enter(lambda item, verb=verb: done.__setitem__((verb, item), sim.now))
    return sim, done


def at(time, items):
    return [(time, item) for item in items]


def stacks(yard, block=0):
    return [pile.boxes for pile in yard.piles(block)]


@pytest.mark.parametrize(
    ("order", "stacking", "rehandles"),
    [("123456", "level", 5), ("123456", "by_departure", 3), ("3716254", "level", 5), ("3716254", "by_departure", 0)],
)
def test_rehandles_in_one_bay(order, stacking, rehandles):
    boxes = list(map(int, order))
    yard = qs.Yard("Yard", 1, 1, 3, 3, stacking=stacking, leaves=lambda box: box)
    figures = model(yard, at(0, boxes), at(10, sorted(boxes)))[0].run()["Yard"]
    assert figures.measures["rehandles"].value == rehandles
    assert figures.measures["rehandles_per_retrieval"].value == pytest.approx(rehandles / len(boxes))
    assert (figures.entered, figures.left, figures.time.mean) == (len(boxes), len(boxes), 10)


def test_level_stacking_takes_the_lowest_bay_and_then_the_lowest_row():
    yard = qs.Yard("Yard", 1, 2, 2, 3)
    model(yard, at(0, range(5)))[0].run()
    assert stacks(yard) == [[0, 4], [1], [2], [3]]


def test_boxes_of_a_group_stand_on_each_other_and_are_booked_from_the_top():
    yard = qs.Yard("Yard", 1, 1, 4, 3, stacking="by_group", group=lambda box: None if box[0] == "x" else box[0])
    model(yard, at(0, ["a1", "b1", "a2", "x1", "a3", "a4", "x2"]))[0].run()
    assert stacks(yard) == [["a1", "a2", "a3"], ["b1", "x2"], ["x1"], ["a4"]]
    assert [yard.book("a", most=3), yard.book("a"), yard.book("a"), yard.book("z")] == [
        ["a4", "a3", "a2"],
        ["a1"],
        [],
        [],
    ]


def test_a_box_that_somebody_has_come_for_is_not_booked():
    yard = qs.Yard("Yard", 1, 1, 4, 3, group=lambda _: "all", initial=[1, 2, 3], lift=60)
    model(yard, retrieved=at(0, [2]))[0].run(until=30)
    assert yard.book("all") == [3, 1]


def test_a_full_yard_makes_items_wait_and_each_wait_has_its_cause():
    # One bay of 2 by 2 holds 3 boxes. Lifts end at 10, 20 and 30; box 1 is out at 110, so box 3 is down at 120.
    sim, done = model(qs.Yard("Yard", 1, 1, 2, 2, lift=10), at(0, range(4)), [(100, 1), (105, 3)])
    result = sim.run()
    assert [done["stacked", box] for box in range(4)] == [10, 20, 30, 120]
    assert result["Stack"].waited_for == {"Yard": 110 / 4, "Yard cranes": 30 / 4}
    assert done["retrieved", 3] == 130
    assert result["Retrieve"].waited_for == {"Yard [missing box]": 15 / 2}
    assert (result["Yard"].capacity, result["Yard"].occupancy.max, result["Yard"].wait.mean) == (3, 3, 110 / 4)
    assert result["Yard cranes"].busy_time == 60


def test_a_move_takes_the_gantry_the_rehandles_and_the_lift():
    # The crane starts at bay 5, and box 0 is under box 20 in bay 0: 5 bays of 6.5 m at 0.5 m/s take 65 s.
    yard = qs.Yard("Yard", 1, 10, 2, 3, initial=range(21), lift=60, rehandle="0.5 min", gantry_speed=0.5)
    sim, done = model(yard, retrieved=at(0, [0]), combine=lambda truck, box: f"truck with {box}")
    result = sim.run()
    assert done == {("retrieved", "truck with 0"): 65 + 30 + 60}
    assert result["Yard/Block 1"].measures["gantry_distance"].value == 32.5
    assert result["Yard"].time.mean is None  # nobody knows when the first boxes came


def test_two_cranes_work_side_by_side_but_neither_passes_the_other():
    # Box n stands in bay n, and the cranes at bays 2 and 6. The first takes bay 1, so bay 0 has to wait for it.
    yard = qs.Yard("Yard", 1, 8, 1, 1, initial=range(8), lift=10, cranes=2)
    sim, done = model(yard, retrieved=at(0, [1, 0, 2]))
    sim.run()
    assert [done["retrieved", box] for box in (1, 0, 2)] == [10, 20, 10]


def test_two_cranes_stack_twice_as_fast():
    sim, done = model(qs.Yard("Yard", 1, 20, 6, 4, lift=10, cranes=2), at(0, range(20)))
    sim.run()
    assert max(done.values()) == 100


def test_a_roaming_crane_finishes_its_block_and_then_changes():
    yard = qs.Yard("Yard", 2, 1, 2, 1, initial=list("abcd"), lift=10, roaming_cranes=1, block_change=100)
    sim, done = model(yard, retrieved=at(0, "abcd"))
    result = sim.run()
    assert [done["retrieved", box] for box in "acbd"] == [10, 20, 130, 140]
    assert result["Yard cranes"].measures["block_changes"].value == 1
    assert result["Yard cranes"].utilization.mean == 1


def test_ships_work_goes_before_trucks():
    sim, yard, order = qs.Simulator(), qs.Yard("Yard", 1, 4, 4, 4, lift=1), []
    network = sim.add_model(qs.Network())
    for label, time, priority in (("truck", 0, None), ("ship", 0.5, 0)):
        boxes = network.arrivals(label, source=at(time, [f"{label} 1", f"{label} 2"]))
        boxes.then_stack(f"From {label}", yard, priority=priority).then_sink(f"{label} gone").on_enter(order.append)
    sim.run()
    assert order == ["truck 1", "ship 1", "ship 2", "truck 2"]


def test_blocks_are_kept_for_kinds_and_the_rest_take_the_others():
    blocks = [qs.Block("A"), qs.Block("R", takes="reefer", tiers=2), qs.Block("B")]
    yard = qs.Yard("Yard", blocks, 2, 2, 3, kind=lambda box: box.kind)
    boxes = [Box(number, kind=kind) for number, kind in enumerate(["dry", "reefer", "empty", "reefer", "dry"])]
    result = model(yard, at(0, boxes))[0].run()
    assert [yard.block_of(box).name for box in boxes] == ["A", "R", "B", "R", "A"]
    assert (result["Yard/R"].capacity, result["Yard/R"].inside, blocks[1].teu) == (6, 2, 2)


def test_a_forty_foot_box_takes_two_bays_and_shares_them_with_no_twenty():
    boxes = [Box(0, 40), Box(1, 20), Box(2, 20), Box(3, 20), Box(4, 40)]
    yard = qs.Yard("Yard", 1, 4, 1, 1, key=lambda box: box.number, feet=lambda box: box.feet)
    sim, done = model(yard, at(0, boxes), [(10, Box(0)), (20, Box(1)), (30, Box(2))])
    result = sim.run()
    # Box 3 gets the bays that box 0 leaves. Box 4 needs both of the other two.
    assert [done["stacked", box] for box in boxes] == [0, 0, 0, 10, 30]
    assert (result["Yard"].occupancy.max, result["Yard"].inside) == (4, 2)


@pytest.mark.parametrize(("choice", "block"), [("least_busy", "Block 2"), ("emptiest", "Block 1")])
def test_the_choice_of_block(choice, block):
    blocks = [qs.Block("Block 1", bays=9), qs.Block("Block 2")]
    yard = qs.Yard("Yard", blocks, 1, 4, 1, block_choice=choice, initial=list("abc"), lift=10)
    model(yard, retrieved=at(0, "a"))[0].run(until=5)
    assert yard.block_for("new").name == block


def test_a_box_goes_to_the_block_that_expects_it():
    yard = qs.Yard("Yard", 3, 2, 2, 2)
    sim, _ = model(yard, at(5, "cba"))
    sim.run(until=1)
    chosen = [yard.block_for(box).name for box in "abca"]
    assert [block.moves for block in yard.blocks] == [1, 1, 1]
    sim.run()
    assert chosen == [yard.block_of(box).name for box in "abca"] == ["Block 1", "Block 2", "Block 3", "Block 1"]


def test_rules_of_your_own_choose_block_and_pile_and_place_the_rehandles():
    yard = qs.Yard("Yard", 2, 1, 3, 2, stacking=lambda _, piles: piles[-1], block_choice=lambda _, blocks: blocks[-1])
    model(yard, at(0, "abc"), at(1, "a"))[0].run()
    assert stacks(yard, 1) == [[], ["c", "b"], []]


def test_leaves_may_give_dates():
    yard = qs.Yard("Yard", 1, 1, 3, 3, stacking="by_departure", leaves=lambda day: datetime(2031, 1, day))
    model(yard, at(0, [5, 9, 3, 7]))[0].run()
    assert stacks(yard) == [[5, 3], [9, 7], []]


def test_a_warm_up_leaves_its_rehandles_out():
    yard = qs.Yard("Yard", 1, 1, 3, 3, initial=range(7))
    figures = model(yard, retrieved=[(1, 0), (10, 1)])[0].run(until=20, warmup=5)["Yard"]
    # Box 0 takes two rehandles, which put 6 on the pile of box 1. That then has 4 and 6 above it.
    assert (figures.measures["rehandles"].value, figures.measures["rehandles_per_retrieval"].value) == (2, 2)
    assert (figures.entered, figures.left, figures.inside) == (6, 1, 5)


def test_blocks_and_cranes_are_on_the_site_plan_and_in_a_chart():
    yard = qs.Yard("Yard", [qs.Block("A", at=(10, 20), angle=90)], 10, 1, 1, initial=range(10), gantry_speed=6.5)
    sim, _ = model(yard, retrieved=at(0, [1]))
    sim.run(until=2)
    (block,), (crane,) = sim.site_plan().of_kind(qs.BlockMark), sim.site_plan().of_kind(qs.CraneMark)
    assert (block.path, block.amount, block.capacity, block.at) == ("Yard/A", 10, 10, (10, 20))
    assert (crane.on, crane.state, crane.position) == ("Yard/A", "moving", 0.35)
    assert (crane.details.job, crane.details.since) == ("retrieves 1", 0)
    (line,) = sim.run(until=100)["Yard"].charts[0].layers
    assert (line.name, line.y[0], line.y[-1]) == ("A", 100, 90)


def test_piles_are_found_by_block_name_or_place():
    sim, blocks = qs.Simulator(), [qs.Block("North", takes="dry"), qs.Block("South", takes="reefer")]
    yard = sim.add(qs.Yard("Yard", blocks, 1, 1, 1, kind=str, initial=["reefer"]))
    sim.build()
    assert yard.piles(blocks[1]) == yard.piles("South") == yard.piles(1) == [(0, 0, ["reefer"])]
    with pytest.raises(qs.UnknownNameError, match="South"):
        yard.piles("Suoth")
    with pytest.raises(qs.ModelError, match="block"):
        yard.piles(2)


def test_two_yards_cannot_share_a_block():
    sim, blocks = qs.Simulator(), [qs.Block("A")]
    for label in ("East", "West"):
        sim.add(qs.Yard(label, blocks, 1, 1, 1))
    with pytest.raises(qs.ModelError, match=r"'West'.*'A' is part of another yard"):
        sim.build()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"tiers": None}, "needs tiers="),
        ({"rows": 2.5}, "rows"),
        ({"blocks": ["A"]}, "list of qs.Block"),
        ({"blocks": [qs.Block("A"), qs.Block("A")]}, "name of its own"),
        ({"blocks": [qs.Block("A", angle="north")]}, "degrees"),
        ({"blocks": 2000, "bays": 1000}, "piles"),
        ({"stacking": "levle"}, "level"),
        ({"stacking": "by_departure"}, "needs leaves="),
        ({"kind": str}, "takes="),
        ({"cranes": 3}, "each needs a bay"),
        ({"cranes": 1, "roaming_cranes": 1}, "not both"),
        ({"block_change": 5}, "roaming_cranes="),
        ({"gantry_speed": 0}, "metres a second"),
        ({"lift": "soon"}, "lift"),
        ({"initial": 5}, "list of boxes"),
    ],
)
def test_a_wrong_setting_is_named(settings, message):
    with pytest.raises(qs.ModelError, match=f"'Yard'.*{message}"):
        qs.Yard("Yard", **{"blocks": 1, "bays": 2, "rows": 2, "tiers": 2} | settings)


@pytest.mark.parametrize(
    ("settings", "boxes", "message"),
    [
        ({"initial": range(7)}, [], "no room for the initial box 6"),
        ({}, [1, 1], "has a box 1 already"),
        ({}, [{"id": 1}], "cannot identify a box. Give key="),
        ({"feet": lambda _: 45}, [1], "20 or 40"),
        ({"leaves": lambda _: None}, [1], "a number or a date"),
        ({"blocks": [qs.Block("R", takes="reefer")], "kind": lambda _: "dry"}, [1], "no block takes 1"),
        ({"stacking": lambda box, piles: 0}, [1], "one of the choices"),
    ],
)
def test_a_wrong_box_is_named(settings, boxes, message):
    yard = qs.Yard("Yard", **{"blocks": 1, "bays": 2, "rows": 2, "tiers": 2} | settings)
    with pytest.raises(qs.QuaysimError, match=message):
        model(yard, at(0, boxes))[0].run()


def haul(yard, **fleet):
    """Two vehicles, which take 100 s between the quay and the yard."""
    site = qs.Graph()
    site.add_node("Quay", 0, 0)
    site.add_node("Block 1", 500, 0)
    site.add_edge("Quay", "Block 1", two_way=True)
    sim, done = qs.Simulator(time_unit="s"), {}
    sim.add_model(qs.GraphRoads(site, distance_unit="m", speed_unit="m/s"))
    vehicles = sim.add_model(qs.Fleet("Vehicles", 2, at="Quay", speed=5, **fleet))
    boxes, block = sim.add_model(qs.Network()).stock("On board", list("ab")), lambda box: yard.block_for(box).name
    stacked = boxes.then_transport("In", vehicles, origin="Quay", destination=block, unload=yard.stacking())
    due = stacked.then_delay("Dwell", 1000).then_queue("Due")
    fetched = due.then_transport("Out", vehicles, origin=block, destination="Quay", load=yard.retrieval())
    fetched.then_sink("Loaded").on_enter(lambda box: done.__setitem__(box, sim.now))
    return sim, vehicles, done


def test_a_vehicle_waits_at_the_block_while_the_crane_takes_or_brings_its_box():
    sim, vehicles, done = haul(qs.Yard("Yard", 1, 1, 2, 2, lift=60))
    sim.run(until=130)
    assert [vehicle.state for vehicle in vehicles.vehicles] == ["unloading", "waiting"]
    sim.run(until=190)
    assert [vehicle.state for vehicle in vehicles.vehicles] == ["idle", "unloading"]
    sim.run()
    assert done == {"a": 160 + 1000 + 60 + 100, "b": 220 + 1000 + 60 + 100}


def test_the_crane_works_on_while_the_vehicle_is_down():
    # Both are down from 130 s to 180 s. The first box is off at 160 s, and the second at 220 s.
    yard = qs.Yard("Yard", 1, 1, 2, 2, lift=60)
    result = haul(yard, breakdowns=qs.Breakdowns(every=130, repair=50))[0].run(until=250)
    assert (result["In"].time.min, result["In"].time.max, yard.inside) == (180, 220, 2)


def test_processes_stack_and_retrieve_and_their_waits_have_causes():
    sim = qs.Simulator()
    yard, got = sim.add(qs.Yard("Yard", 1, 1, 2, 2, key=len, lift=10)), []

    def bring(box):
        yield yard.stack(box)

    def collect():
        got.append(((yield yard.retrieve(1)), sim.now))

    sim.process(collect(), "Truck")
    sim.process(bring("a"))
    sim.process(bring("bb"))
    result = sim.run()
    assert got == [("a", 30)]
    assert result["Truck"].waited_for == {"Yard [missing box]": 10, "Yard cranes": 10}
    assert ("Truck", "Yard") in [(link.source, link.target) for link in sim.describe().links]


@pytest.mark.parametrize("cranes", [{}, {"roaming_cranes": 1}])
def test_a_process_that_gives_up_leaves_the_yard_as_it_was(cranes):
    sim, ends = qs.Simulator(), {}
    yard = sim.add(qs.Yard("Yard", 1, 1, 2, 2, initial=["a", "b"], lift=10, **cranes))

    def attempt(name, move, patience):
        yield qs.any_of([move(name), patience])
        ends[name] = sim.now

    # The crane is busy with "a" until 10. "c" has the last slot, "d" has none, and "e" never comes.
    for name, move in zip("abcde", [yard.retrieve] * 2 + [yard.stack] * 2 + [yard.retrieve], strict=True):
        sim.process(attempt(name, move, 5))
    sim.run(until=50)
    assert (set(ends.values()), stacks(yard), yard.blocks[0].moves, yard.block_of("c")) == ({5}, [[], ["b"]], 0, None)
    for name, move in zip("cdb", [yard.stack, yard.stack, yard.retrieve], strict=True):
        sim.process(attempt(name, move, 100))
    sim.run()
    assert [ends[name] for name in "cdb"] == [60, 70, 80]


def test_a_yard_that_boxes_wait_for_is_named_as_the_fullest_part():
    sim = qs.Simulator(time_unit="min")
    yard = qs.Yard("Yard", 1, 1, 2, 1, lift=1)
    boxes = sim.add_model(qs.Network()).arrivals("Boxes", times=[0] * 6).then_stack("Stack", yard)
    boxes.then_delay("Dwell", 100).then_retrieve("Collect", yard).then_sink("Gone")
    text = str(sim.run())
    assert "Fullest: 'Yard' is at its capacity of 2 for 9" in text
    assert "wait for 'Yard/" not in text


def test_the_chart_of_a_large_yard_colours_blocks_by_their_use():
    sim = qs.Simulator()
    blocks = [qs.Block(f"B{number}", takes="reefer" if number == 3 else None) for number in range(8)]
    sim.add(qs.Yard("Yard", blocks, 1, 2, 1, kind=lambda box: box, key=id, initial=["reefer"]))
    lines = sim.run(until=100)["Yard"].charts[0].layers
    assert [line.name for line in lines] == ["other"] * 7 + ["reefer"]
    assert (set(lines[-1].labels), set(lines[-1].y), set(lines[0].y)) == ({"B3"}, {50}, {0})
