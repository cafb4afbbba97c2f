import json

import pytest


def scenario_of(done):
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["scenario"]


def test_several_scenarios_need_a_choice(quaysim, write):
    write("two.py", "import quaysim as qs\n@qs.scenario\ndef day(sim): ...\n@qs.scenario\ndef night(sim): ...")
    assert "several scenarios: 'day', 'night'" in quaysim("run", "two.py").stderr
    assert scenario_of(quaysim("run", "two.py:night", "--json")) == "night"
    assert "Did you mean 'night'?" in quaysim("run", "two.py:nigt").stderr


def test_an_imported_scenario_counts_only_if_the_file_has_none(quaysim, write):
    write("own.py", "import quaysim as qs\nfrom gate import gate\n@qs.scenario\ndef own(sim): ...\nalias = own")
    write("borrowed.py", "from gate import gate")
    assert scenario_of(quaysim("run", "own.py", "--json")) == "own"
    assert scenario_of(quaysim("run", "borrowed.py", "--json")) == "gate"


@pytest.mark.parametrize("name", ["port.py", "queue.py", "my port.v2.py"])
def test_a_file_is_a_module_with_siblings_and_no_main_block(quaysim, write, name):
    write("models/sizes.py", "GATES = 4")
    write(
        f"models/{name}",
        """
        from __future__ import annotations
        from dataclasses import dataclass
        from queue import SimpleQueue
        import quaysim as qs
        import sizes

        @dataclass
        class Truck:
            axles: int

        @qs.scenario
        def port(sim, gates: int = sizes.GATES):
            Truck(2)

        if __name__ == "__main__":
            raise SystemExit("main ran")
        """,
    )
    assert json.loads(quaysim("run", f"models/{name}", "--json").stdout)["parameters"] == {"gates": 4}
