import os
import runpy
from pathlib import Path

import pytest

import quaysim as qs
from quaysim.examples import lock as lock_module
from quaysim.examples.berth_choice import berth_choice, environment
from quaysim.examples.lock import lock
from quaysim.examples.mine import mine


def test_a_lone_ship_waits_only_if_the_chamber_has_to_turn_for_it():
    """It is on the wrong side half of the time. A lockage takes 16 minutes with one ship, and 12 with none."""
    result = lock(per_hour=0.01, chambers=1).run(until="2000d")
    ships = result["Ships"]
    assert (ships.time.min, ships.time.mean) == (16, pytest.approx(16 + 12 / 2, rel=0.04))
    assert result["Empty turns"].value.mean / ships.left == pytest.approx(0.5, abs=0.05)


def test_the_lock_packs_chambers_without_overfilling_them_and_is_short():
    result = lock(per_hour=5).run(until="5d")
    assert result["Lockages"].left < 0.8 * result["Ships"].left
    assert result["Share of a chamber taken"].value.max <= 1
    assert len(Path(lock_module.__file__).read_text(encoding="utf-8").splitlines()) < 60


def test_a_lone_truck_hauls_what_its_cycle_and_the_repairs_allow():
    cycle = (5 + 4 + 8 + 1.5) * (1 + 3 / 60) + 4 * 1.5 / 20
    assert mine(trucks=1).run(until="100d")["Cycles"].time.mean == pytest.approx(cycle, rel=0.03)


def test_dispatching_brings_more_ore_than_fixed_shovels():
    fixed, soonest = (mine(dispatch=rule).run(until="8d")["Ore"].value.mean for rule in ("fixed", "soonest"))
    assert soonest > fixed


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it needs os.fork")
def test_both_berth_policies_meet_the_same_ships():
    rule, ahead = (berth_choice(policy, futures=1).run(until="2d") for policy in ("rule", "look_ahead"))
    assert rule["Ships"].entered == ahead["Ships"].entered > 0


def test_large_ships_are_never_offered_the_old_berth():
    pytest.importorskip("gymnasium")
    env = environment()
    (observation, info), is_over = env.reset(seed=0), False
    while not is_over:
        assert info["action_mask"].tolist() == [1, observation[0] <= 1200]
        observation, _, _, is_over, info = env.step(0)
    assert env.sim.result()["Old berth"].entered == 0


@pytest.mark.skipif(not qs.compiled, reason="it takes too long uncompiled")
@pytest.mark.parametrize(("vehicles", "hours"), [(12, 12.35), (24, 8.99)])
def test_the_hub_has_the_figures_of_its_twin_in_simpy(shared, vehicles, hours):
    result = runpy.run_path(str(shared / "models" / "hub.py"))["hub"](vehicles=vehicles).run()
    assert result["Moves"].value.mean == 98_856
    assert result["Berths"].time.mean / 3600 == pytest.approx(hours, rel=0.03)
