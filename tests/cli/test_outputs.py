import pytest

_WANDERER = """
import os
import quaysim as qs

os.chdir(os.path.join(os.path.dirname(__file__), "elsewhere"))

@qs.scenario
def wanderer(sim):
    sim.add_model(qs.Network()).arrivals("In", times=[1]).then_sink("Out")
"""


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("run", {"--save": "r.json", "--trace": "t.csv"}),
        ("sweep --replications 1 --input gate.py", {"--export": "e.csv", "--export-runs": "r.csv", "--store": "kept"}),
    ],
)
def test_files_are_where_the_command_says_though_the_model_changes_folder(quaysim, write, tmp_path, command, files):
    write("wanderer.py", _WANDERER)
    (tmp_path / "elsewhere").mkdir()
    done = quaysim(*command.split(), "wanderer.py", *(word for pair in files.items() for word in pair))
    assert done.returncode == 0, done.stderr
    assert [name for name in files.values() if not (tmp_path / name).exists()] == []
    assert not any((tmp_path / "elsewhere").iterdir())


def test_a_sweep_refuses_two_exports_to_one_file(quaysim):
    done = quaysim("sweep", "gate.py", "--export", "e.csv", "--export-runs", "./e.csv")
    assert done.returncode == 1
    assert "Two options" in done.stderr
