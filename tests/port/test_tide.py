"""The tide from a formula, a table of high and low waters or a gauge, and its exact crossings."""

import math
from datetime import datetime, timedelta

import pytest

import quaysim as qs

TURNS = [(2, 4.0), (8, 0.0), (14.5, 3.0), (20.5, 1.0), (27, 4.2), (33, 0.2)]


def tide_of(points, **options):
    return qs.Tide.from_table([{"t": time, "h": level} for time, level in points], "h", time="t", **options)


def running(tide, **options):
    sim = qs.Simulator(time_unit="h", **options)
    sim.add(tide)
    sim.run(until=0)
    return tide


def start_of(tide, arrival, time, level):
    sim, starts = qs.Simulator(time_unit="h"), []
    fairway = sim.add(qs.Fairway("Bar", 10, tide))

    def sail():
        yield arrival
        yield fairway.claim("in", time, 10 + level)
        starts.append(sim.now)

    sim.process(sail())
    sim.run()
    return starts[0]


def test_a_cosine_has_high_water_at_time_0():
    tide = running(qs.Tide(range=4, period=12))
    assert [tide.at(time) for time in (0, 2, 3, 6, 1200.5)] == pytest.approx([2, 1, 0, -2, 2 * math.cos(math.pi / 12)])


def test_high_and_low_waters_are_joined_by_half_cosines():
    tide = running(tide_of(TURNS[::-1]))
    assert [tide.at(time) for time in (0, 2, 4, 5, 11.25)] == pytest.approx([3, 4, 3, 2, 1.5])
    assert start_of(tide_of(TURNS), 5, 1, 3.4) == pytest.approx(20.5 + 6.5 * 2 / 3)


def test_a_gauges_readings_are_joined_by_straight_lines():
    readings = [(0, 0), (1, 1), (2, 3), (3, 2), (4, 0)]
    assert running(tide_of(readings)).at(1.25) == pytest.approx(1.5)
    assert start_of(tide_of(readings), 0, 1.5, 2) == pytest.approx(1.5)


def test_a_table_repeats_in_whole_tides():
    tide = running(tide_of(TURNS, repeat=True))
    assert [tide.at(time) for time in (27, 33, 250 + 14.5)] == pytest.approx([4, 0, 3])


def test_a_run_past_the_table_fails():
    with pytest.raises(qs.RunError, match=r"table ends at 33.*repeat=True"):
        start_of(tide_of(TURNS), 30, 1, 4.1)


@pytest.mark.parametrize(
    ("points", "message"),
    [
        ([*TURNS[:2], *TURNS[3:]], "do not take turns near"),
        ([(0, 0), (1, 1), (2, 2), (9, 0)], "no reading for 7:00:00 after 2"),
        ([(0, 4.8), (12.4, 4.5), (24.8, 4.9), (37.3, 4.6)], "only high waters"),
        ([(0, 410), (6, 20)], "which no tide does in metres"),
        ([(0, 4), (6, None)], r"row 2 \(6\) has None"),
        ([*TURNS, (8, 0.5)], "both 0 and 0.5 at 8"),
        ([(0, 4)], "at least two times"),
        ([(time + 9, level) for time, level in TURNS], "begins at 11"),
    ],
)
def test_a_faulty_table_is_refused(points, message):
    with pytest.raises(qs.ModelError, match=f"'Tide'.*{message}"):
        running(tide_of(points))


def test_a_table_with_a_row_for_each_day_as_ports_publish_it(tmp_path):
    (path := tmp_path / "tides.csv").write_text(
        "Tide table\n\nDate;T1;H1;T2;H2;T3;H3;T4;H4\n"
        "27.03.2021;04:10;4,1;10:20;0,3;16:30;4,0;22:45;0,4\n"
        "28.03.2021;05:55;4,2;12:10;0,2;18:20;4,1;;\n"
        "29.03.2021;00:30;0,3;06:40;4,3;12:50;0,1;19:05;4,2\n"
    )
    table = qs.read_table(path, combine={f"at {n}": ("Date", f"T{n}") for n in range(1, 5)})
    tide = qs.Tide.from_table(table, [f"H{n}" for n in range(1, 5)], time=[f"at {n}" for n in range(1, 5)])
    running(tide, zone="Europe/Berlin")
    # Time 0 is the first row. The clocks go forward in the night, so 05:55 is 24 h 45 min after it.
    assert [tide.at(time) for time in (0, 24.75, datetime(2021, 3, 29, 0, 30))] == pytest.approx([4.1, 4.2, 0.3])
    assert tide.at(timedelta(hours=3, minutes=5)) == pytest.approx(2.2)


def test_a_process_and_a_pool_follow_it_to_the_exact_crossing():
    sim, times = qs.Simulator(time_unit="h"), []
    tide = qs.Tide(range=4, period=12)
    ramp = sim.add(qs.Pool("Ramp", tide.map(lambda level: int(level <= -1.3))))

    def wait(thing):
        yield thing()
        times.append(sim.now)

    sim.process(wait(lambda: tide.until(lambda level: level < 0.77)))
    sim.process(wait(ramp.claim))
    sim.run()
    assert times == pytest.approx([math.acos(level / 2) * 6 / math.pi for level in (0.77, -1.3)], abs=1e-8)


@pytest.mark.parametrize(
    ("column", "high", "low", "unit"),
    [
        ("Pred(Ft)", "10.0", "1.0", None),
        ("height_cm", "304.8", "30.48", None),
        ("Height", "3.048m", "1 ft", None),
        ("Height", "10", "1", "feet"),
    ],
)
def test_heights_are_read_in_their_unit(tmp_path, column, high, low, unit):
    (path := tmp_path / "tides.csv").write_text(f"Time,{column}\n2021-03-01 04:00,{high}\n2021-03-01 10:00,{low}\n")
    tide = running(qs.Tide.from_table(qs.read_table(path), column, time="Time", unit=unit))
    assert [tide.at(0), tide.at(6)] == pytest.approx([3.048, 0.3048])


def test_a_table_in_gmt_is_not_taken_for_summer_time(tmp_path):
    (path := tmp_path / "tides.csv").write_text("Date,Time (GMT),Height\n2021-07-01,04:00,5\n2021-07-01,10:00,1\n")

    def tide(**options):
        log = qs.read_log(path, time=("Date", "Time (GMT)"), **options)
        return running(qs.Tide.from_table(log, "Height"), zone="Europe/London")

    with pytest.raises(qs.ModelError, match=r"'Time \(GMT\)'.*zone='UTC'"):
        tide()
    assert tide(zone="UTC").at(datetime(2021, 7, 1, 11)) == pytest.approx(1)
    with pytest.raises(qs.InputError, match=r"'Time \(GMT\)'.*against its name"):
        qs.read_log(path, time=("Date", "Time (GMT)")).in_zone("Europe/London")
