import pytest

import quaysim as qs
from quaysim.examples.call_log import call_log, made_up_calls, stay
from quaysim.examples.truck_gate import truck_gate


def test_appointments_move_the_same_trucks_off_the_road():
    free, booked = (truck_gate(quota=quota).run(until="8w") for quota in (None, 32))
    per_week = 5 * (3 * 50 + 4 * 40 + 3 * 95 + 5 * 30) + 7 * 20
    assert free["Terminal"].entered == booked["Terminal"].entered == pytest.approx(8 * per_week, rel=0.02)
    # For three hours, 23 more trucks an hour come than the gate can take.
    assert free["Road"].occupancy.max > 3 * 23 > 2 * booked["Road"].occupancy.max
    assert booked["Trucks"].measures["mean_time_moved"].value > 0


def test_the_study_recovers_what_its_log_was_made_from():
    calls = made_up_calls()
    assert len(calls) == pytest.approx(0.55 * 3600, rel=0.05)
    assert qs.fit(map(stay, calls))[0].name == "gamma"
    berth = call_log(traffic=1.3, berths=4).run(until="10y")["Berth"]
    assert berth.utilization.mean == pytest.approx(1.3 * len(calls) / (104 * 168) * 16 / 4, rel=0.05)
    assert call_log(replay=True).run()["Ships"].entered == len(calls)
