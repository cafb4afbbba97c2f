from collections import Counter

import pytest

import quaysim as qs
from network.building import Yard, at, noting

NAMES = "abcdefgh"


def routed(yard, flow, note):
    return qs.join("Rejoin", flow.then_fork("Node", 2, by=note(lambda item: ord(item) % 2)))


def split(yard, flow, note):
    main, side = flow.then_split("Node", note(lambda item: (item, 0)))
    side.then_service("Crane", 2).then_sink("Sides")
    return main


def main_key(yard, flow, note):
    return flow.then_match("Node", yard.network.stock("Stack", list(NAMES)), key=(note(str), str))


def side_key(yard, flow, note):
    return flow.then_match("Node", yard.network.stock("Stack", list(NAMES)), key=(str, note(str)))


USES = {
    "route": routed,
    "split": split,
    "main key": main_key,
    "side key": side_key,
    "map": lambda yard, flow, note: flow.then_map("Node", note(str)),
    "combine": lambda yard, flow, note: flow.then_match("Node", yard.network.stock("Stack", 8), note(lambda *_: None)),
    "time": lambda yard, flow, note: flow.then_service("Node", note(lambda _: 1)),
}


@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize("holder", ["queue", "delay", "service"])
def test_a_function_runs_once_per_item_however_often_the_way_on_is_asked(yard, holder, use):
    calls = []
    flow = yard.send(**dict.fromkeys(NAMES, 0))
    if holder == "queue":
        flow = flow.then_queue("Before")
    else:
        flow = flow.then_delay("Before", 1) if holder == "delay" else flow.then_service("Before", 1, servers=8)
    flow = USES[use](yard, flow, lambda function: noting(calls, function))
    lanes = flow.then_fork("Sort", 2, by=lambda item: int(item in "cdg"))
    yard.outcome(qs.join("Join", [lane.then_service(f"Gate {i}", 5 + i) for i, lane in enumerate(lanes)]))
    assert Counter(calls) == Counter(NAMES)


def test_a_function_runs_again_on_each_visit_even_at_one_instant(yard):
    answers, calls = iter([0, 0, 1]), []
    back = yard.network.connection()
    flow = qs.join("Join", [yard.send(a=1), back]).then_queue("Queue")
    again, out = flow.then_fork("Fork", 2, by=noting(calls, lambda _: next(answers)))
    again.then_connect(back)
    assert (yard.outcome(out.then_service("Gate", 1)), calls) == (at(a=2), ["a"] * 3)


def test_hooks_fire_in_the_order_in_which_the_item_moves(yard):
    seen = []
    yard.send(a=1).then_queue("Queue").then_service("Gate", 2).then_sink("Out")
    hooks = ["In emit", "Queue enter", "Queue leave", "Gate enter", "Gate leave", "Out enter"]
    for hook in reversed(hooks):
        label, event = hook.split()
        getattr(yard.network[label], f"on_{event}")(lambda item, hook=hook: seen.append((hook, item, yard.sim.now)))
    yard.run()
    assert seen == list(zip(hooks, "aaaaaa", [1, 1, 1, 1, 3, 3], strict=True))


def test_match_and_split_hooks_see_both_items(yard):
    seen = []
    flow = yard.send(a=1).then_match("Load", yard.network.stock("Stack", ["X"]), lambda main, side: side + main)
    main, side = flow.then_split("Unload", tuple)
    side.then_sink("Sides")
    flow.node.on_match(lambda *pair: seen.append(pair))
    main.node.on_split(lambda *pair: seen.append(pair))
    yard.outcome(main)
    assert seen == [("a", "X"), ("X", "a")]


def test_a_hook_added_between_runs_sees_what_happens_from_then_on(yard):
    yard.send(a=0, b=5).then_queue("Queue").then_service("Gate", 1).then_sink("Out")
    yard.run(2)
    seen = yard.record(yard.network["Queue"].on_leave)
    yard.run()
    assert seen == at(b=5)


def test_counts_agree_with_the_hooks_after_every_event(yard):
    def site(flow):
        return flow.then_queue("Queue", 2).then_service("Gate", qs.exponential(1)).then_delay("Road", 2)

    yard.network.arrivals("In", rate=1, limit=60, when_blocked="lose").then_subnetwork("Site", site, 4).then_sink("Out")
    nodes = [yard.network[label] for label in ("In", "Site", "Queue", "Gate", "Road")]
    seen = {node: [yard.record(hook) for hook in (node.on_enter, node.on_leave, node.on_lose)] for node in nodes}
    while yard.sim.step():
        result = yard.sim.result()
        for node, records in seen.items():
            entered, left, lost = map(len, records)
            figures = result[node.path]
            assert (figures.entered, figures.left, figures.lost) == (entered, left, lost)
            assert figures.inside == len(node.items) == entered - left - lost
    assert result["In"].lost > 0


def test_hooks_do_not_change_the_results():
    def run(hooked):
        yard = Yard()
        lanes = yard.network.arrivals("In", rate=1, limit=300).then_queue("Queue").then_fork("Fork", 2)
        served = [lane.then_service(f"Gate {i}", qs.exponential(1.5)) for i, lane in enumerate(lanes)]
        qs.join("Join", served).then_service("Exit", 0.5).then_sink("Out")
        for label in yard.network if hooked else ():
            yard.record(yard.network[label].on_enter)
        return yard.run()

    assert run(hooked=True) == run(hooked=False)


def test_the_trace_follows_an_items_identity_through_a_map(yard):
    rows = []
    yard.send(a=0, b=1).then_map("Map", str.upper).then_delay("Road", 5).then_sink("Out")
    yard.sim.trace(rows.append)
    yard.run()
    assert [(row.time, row.label, row.event) for row in rows if row.identity == "In#1"] == [
        (1, "In", "emit"),
        (1, "Map", "pass"),
        (1, "Road", "enter"),
        (6, "Road", "leave"),
        (6, "Out", "end"),
    ]


def fail(*_):
    raise ZeroDivisionError("my own mistake")


def made(yard, flow):
    flow.then_sink("Others")
    return yard.network.arrivals("Node", times=[7], item=fail)


def hooked(yard, flow):
    flow = flow.then_queue("Node")
    flow.node.on_leave(fail)
    return flow


FAILING = {
    "time": lambda yard, flow: flow.then_service("Node", fail),
    "map": lambda yard, flow: flow.then_map("Node", fail),
    "route": lambda yard, flow: flow.then_fork("Node", 1, by=fail)[0],
    "fork policy": lambda yard, flow: qs.join("Join", flow.then_fork("Node", 2, fail)),
    "join policy": lambda yard, flow: qs.join("Node", flow.then_queue("Queue").then_pull_fork("Fork", 2), fail),
    "queue policy": lambda yard, flow: flow.then_queue("Node", policy=fail),
    "priority": lambda yard, flow: flow.then_queue("Node", priority=fail),
    "split": lambda yard, flow: qs.join("Join", flow.then_split("Node", fail)),
    "combine": lambda yard, flow: flow.then_match("Node", yard.network.stock("Stack", 1), fail),
    "key": lambda yard, flow: flow.then_match("Node", yard.network.stock("Stack", 1), key=(fail, str)),
    "item": made,
    "hook": hooked,
}


@pytest.mark.parametrize("use", FAILING)
def test_an_exception_in_a_function_keeps_its_type_and_gains_the_node_and_the_time(yard, use):
    flow = FAILING[use](yard, yard.send(a=7, b=7, c=7))
    # These policies have a choice to make only once the first item has been served.
    time = 8 if use in ("queue policy", "join policy") else 7
    with pytest.raises(ZeroDivisionError, match="my own mistake") as caught:
        yard.outcome(flow.then_service("Gate", 1))
    assert caught.value.__notes__ == [f"In 'Node' at {time} min."]
    assert caught.traceback[-1].name == "fail"
    with pytest.raises(qs.RunError, match="earlier error"):
        yard.run()
