import pytest


def test_it_lists_names_with_first_lines(quaysim):
    lines = [line.split(maxsplit=1) for line in quaysim("examples").stdout.splitlines()]
    assert ["mm1", "One server at 90% load."] in lines


@pytest.mark.parametrize(("destination", "copy"), [([], "mm1.py"), (["mine.py"], "mine.py"), (["new/"], "new/mm1.py")])
def test_a_copy_runs(quaysim, destination, copy):
    assert quaysim("examples", "mm1", *destination).returncode == 0
    assert quaysim("run", copy, "--until", "10").stdout.startswith("mm1(load=0.9): 10 min")


def test_it_never_overwrites(quaysim, tmp_path):
    (tmp_path / "mm1.py").write_text("mine")
    done = quaysim("examples", "mm1")
    assert (done.returncode, (tmp_path / "mm1.py").read_text()) == (1, "mine")
    assert "exists already" in done.stderr


def test_an_unknown_name_suggests_the_nearest(quaysim):
    assert "Did you mean 'berths'?" in quaysim("examples", "berth").stderr
