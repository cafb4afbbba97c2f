import json

import pytest

import quaysim as qs


def test_it_prints_the_table_and_at_most_one_notice(quaysim):
    done = quaysim("run", "gate.py")
    assert done.returncode == 0
    assert "Busiest: 'Gate' is at work 85.7% of the time" in done.stdout  # 6 of 7 minutes
    notices = [line.partition(":")[0] for line in done.stderr.splitlines()]
    assert notices == ([] if qs.compiled else ["quaysim is running uncompiled"])


def test_settings_and_seed_reach_the_model(quaysim):
    result = json.loads(quaysim("run", "gate.py", "--set", "service=4", "--seed", "5", "--json").stdout)
    assert result["nodes"]["Queue"]["time"]["mean"] == (0 + 3 + 6) / 3
    assert (result["seed"], result["interrupted"]) == (5, False)


@pytest.mark.parametrize("until", ["90", "1h30min", "2021-03-01 01:30"])
def test_until(quaysim, until):
    assert json.loads(quaysim("run", "gate.py", "--until", until, "--json").stdout)["duration"] == 90


def test_json_is_strict_and_alone_on_stdout(quaysim, write):
    write(
        "loud.py",
        """
        import quaysim as qs
        print("loading")

        class Odd(qs.Model):
            def report(self):
                print("reporting")
                yield qs.Figures("Odd", time=qs.Estimate(mean=float("nan")))

        @qs.scenario
        def loud(sim):
            sim.add_model(Odd())
        """,
    )
    done = quaysim("run", "loud.py", "--json")
    assert json.loads(done.stdout)["nodes"]["Odd"]["time"]["mean"] is None
    assert "loading" in done.stderr
    assert "reporting" in done.stderr


def test_unfold(quaysim):
    assert "Crane 0-28 (29 lanes)" in quaysim("run", "terminal", "--until", "1h").stdout
    assert "Crane 17 " in quaysim("run", "terminal", "--until", "1h", "--unfold").stdout


@pytest.mark.parametrize("unlimited", ["inf", "None"])
def test_a_limit_can_be_lifted(quaysim, unlimited):
    done = quaysim("run", "terminal", "--until", "1h", "--set", f"places={unlimited}", "--json")
    assert json.loads(done.stdout)["nodes"]["Site"]["capacity"] is None


def test_text_that_the_terminal_cannot_encode_is_escaped(quaysim):
    assert r"item=\u6e2f" in quaysim("run", "gate.py", "--set", "item=港", env={"PYTHONIOENCODING": "ascii"}).stdout


def test_version_names_the_engine(quaysim):
    engine = "compiled" if qs.compiled else "uncompiled"
    assert quaysim("--version").stdout.strip() == f"quaysim {qs.__version__} ({engine} engine)"


def test_a_small_model_imports_nothing_heavy(quaysim):
    imports = quaysim("run", "gate.py", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr.split()
    assert "numpy" in imports
    assert not {"polars", "scipy", "rich.progress"} & set(imports)
