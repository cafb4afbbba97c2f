"""Stockpiles. Every expected value is worked out by hand."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import quaysim as qs
from network.building import Yard, at, lasting


def moving(yard, how, pile, amount, times, **options):
    flow = yard.send(f"{how}s", **times).then_queue(f"{how} line")
    return yard.finish(getattr(flow, f"then_{how}")(how, pile, amount, **options), f"{how} done")


def test_an_amount_with_no_rate_moves_when_all_of_it_fits(yard):
    pile = qs.Bulk("Pile", 100)
    filled = moving(yard, "fill", pile, 80, {"a": 0, "b": 0, "c": 0}, servers=3)
    moving(yard, "draw", pile, 80, {"x": 5})
    result = yard.run(until=10)
    assert filled == at(a=0, b=5)
    assert (result["Pile"].value.max, pile.amount) == (80, 80)
    assert result["fill"].waited_for == {"Pile": 2.5}


def test_a_small_amount_waits_its_turn_behind_a_large_one(yard):
    pile = qs.Bulk("Pile", 100, 50)
    drawn = moving(yard, "draw", pile, lasting(a=70, b=10), {"a": 0, "b": 1}, servers=2)
    moving(yard, "fill", pile, 50, {"x": 0}, rate=10)
    yard.run()
    assert drawn == at(a=2, b=3)


def test_a_fill_slows_to_what_is_drawn_while_the_store_is_full(yard):
    pile = qs.Bulk("Pile", 100, unit="t")
    filled = moving(yard, "fill", pile, 300, {"a": 0}, rate=50)
    drawn = moving(yard, "draw", pile, 300, {"x": 0}, rate=1200, per="h")
    result = yard.run()
    assert (filled, drawn) == (at(a=pytest.approx(10)), at(x=pytest.approx(15)))
    figures = result["Pile"]
    assert (figures.value.mean, figures.value.min, figures.value.max) == pytest.approx((650 / 9, 0, 100))
    assert figures.value.std**2 == pytest.approx((10 / 3 / 3 + 20 / 3 + 5 / 3) * 100**2 / 15 - (650 / 9) ** 2)
    assert figures.measures["share_full"].value == pytest.approx(20 / 3 / 15)
    assert result["fill"].waited_for == {"Pile": pytest.approx(4)}


def test_fills_share_the_room_in_the_order_in_which_they_began(yard):
    pile = qs.Bulk("Pile", 100, 100)
    filled = moving(yard, "fill", pile, 60, {"a": 0, "b": 0}, rate=20, servers=2)
    moving(yard, "draw", pile, 200, {"x": 0}, rate=30)
    yard.run()
    assert filled == at(a=pytest.approx(3), b=pytest.approx(4.5))


def test_a_rate_follows_the_weather(yard):
    filled = moving(yard, "fill", qs.Bulk("Pile", 100), 50, {"a": 0}, rate=qs.steps({0: 10, 2: 0, 9: 30}))
    assert yard.run()["fill"].waited_for == {"fill (stopped)": pytest.approx(7)}
    assert filled == at(a=pytest.approx(10))


def test_a_breakdown_stops_the_flow(yard):
    pile = qs.Bulk("Pile", 100)
    filled = moving(yard, "fill", pile, 50, {"a": 0}, rate=10, breakdowns=qs.Breakdowns(every=3, repair=4))
    yard.run(until=6)
    assert pile.amount == pytest.approx(30)
    yard.run()
    assert filled == at(a=pytest.approx(9))


@pytest.mark.parametrize(
    "test", [lambda wanted, amount: amount >= wanted, lambda wanted, amount: 0 <= amount - wanted < 20]
)
def test_a_gate_opens_at_the_exact_crossing(yard, test):
    pile = qs.Bulk("Pile", 100)
    moving(yard, "fill", pile, 100, {"a": 0}, rate=7)
    passed = yard.outcome(
        yard.network.arrivals("Ships", source=[(0, 50), (1, 20), (13, 90)]).then_gate("Gate", pile, test)
    )
    assert passed == [(20, pytest.approx(20 / 7)), (50, pytest.approx(50 / 7)), (90, 13)]


def test_processes_fill_draw_and_wait_for_an_amount():
    sim, seen = qs.Simulator(), []
    tank = sim.add(qs.Bulk("Tank", 100))

    def pump():
        yield tank.fill(120, rate=10)
        seen.append(sim.now)

    def tanker():
        yield tank.until(lambda amount: amount >= 35)
        seen.append(sim.now)
        yield 10
        yield tank.draw(50)

    sim.process(pump(), "Pump")
    sim.process(tanker())
    assert sim.run()["Pump"].waited_for == {"Tank": pytest.approx(3.5)}
    assert (seen, tank.amount) == ([pytest.approx(3.5), pytest.approx(15.5)], pytest.approx(70))


def test_the_figures_start_afresh_in_the_middle_of_a_flow(yard):
    moving(yard, "fill", qs.Bulk("Pile", 100), 100, {"a": 0}, rate=10)
    figures = yard.run(until=8, warmup=4)["Pile"]
    assert (figures.value.mean, figures.value.min, figures.measures["filled"].value) == pytest.approx((60, 40, 40))


moves = st.lists(st.tuples(st.integers(0, 20), st.floats(0, 90)), min_size=1, max_size=6).map(sorted)


@settings(max_examples=60)
@given(moves, moves, st.none() | st.floats(1, 50), st.none() | st.floats(1, 50), st.integers(1, 3))
def test_nothing_is_lost_and_nothing_waits_that_could_move(fills, draws, fill_rate, draw_rate, servers):
    yard, pile = Yard(), qs.Bulk("Pile", 100, 30)
    for how, source, rate in (("fill", fills, fill_rate), ("draw", draws, draw_rate)):
        flow = yard.network.arrivals(f"{how}s", source=source).then_queue(f"{how} line")
        getattr(flow, f"then_{how}")(how, pile, float, rate=rate, servers=servers).then_sink(f"{how} done")
    result = yard.run(until=2000)
    filled, drawn = (result["Pile"].measures[name].value for name in ("filled", "drawn"))
    assert pile.amount == pytest.approx(30 + filled - drawn, abs=1e-6)
    assert 0 <= result["Pile"].value.min <= result["Pile"].value.max <= 100
    for how, source, rate, total, spare in (
        ("fill", fills, fill_rate, filled, pile.room),
        ("draw", draws, draw_rate, drawn, pile.amount),
    ):
        if waiting := yard.network[how].items:
            assert spare == 0 if rate else max(waiting) > spare
        else:
            assert total == pytest.approx(sum(amount for _, amount in source), abs=1e-6)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda f, pile: f.then_fill("X", pile, 101), "'X': 101 cannot move at once"),
        (lambda f, pile: f.then_draw("X", pile, 1, rate=0), "above 0"),
        (lambda f, pile: f.then_draw("X", pile, 1, per="h"), "goes with rate="),
        (lambda f, pile: f.then_fill("X", qs.Level("L", 0), 1), "a qs.Bulk"),
        (lambda f, pile: f.then_service("X", 1, servers=pile), "only a gate with a test"),
        (lambda f, pile: qs.Bulk("P", 10, 11), "initial"),
    ],
)
def test_mistakes_fail_before_time_moves(yard, build, message):
    with pytest.raises(qs.ModelError, match=message):
        yard.outcome(build(yard.send(a=0), qs.Bulk("Pile", 100)))


def test_a_run_may_end_with_a_step_of_the_series_while_the_amount_moves(yard):
    moving(yard, "fill", qs.Bulk("Pile", 100), 100, {"a": 0}, rate=10)
    steps = yard.sim.run(until=8, series_step=2).series("Pile")
    assert list(steps["end"]) == [2, 4, 6, 8]
    assert list(steps["mean"]) == pytest.approx([10, 30, 50, 70], abs=0.5)
    assert (steps["min"][0], steps["max"][-1]) == (0, 80)
