import json
import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
from collections import deque
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path, PureWindowsPath, WindowsPath
from types import ModuleType

import polars as pl
import psutil
import pytest
from distributed import Client, LocalCluster

import quaysim as qs
from experiment.toys import fragile, gate, pick
from quaysim.cli.loading import load_function
from quaysim.experiment.contents import packing
from quaysim.experiment.contents.own_code import is_own_file
from quaysim.experiment.outcomes import Run
from quaysim.experiment.workers.bundle import Bundle
from quaysim.experiment.workers.dispatch import outcomes_of
from quaysim.experiment.workers.executors import elsewhere

ENVIRONMENT = os.environ | {"PYTHONPATH": str(Path(qs.__file__).parents[1])}
EXPERIMENT = qs.Experiment(gate, {"servers": [1, 2]}, replications=4, seed=3)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = str(tmp_path_factory.mktemp("dask"))
    scheduler = {"dashboard_address": "127.0.0.1:0", "allowed_failures": 0}
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": scheduler}
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, local_directory=folder, **options)
    with cluster, Client(cluster, set_as_default=False) as client:
        yield client


@pytest.fixture(scope="module")
def on_one_worker():
    return EXPERIMENT.run(workers=1).runs()


def test_results_are_identical_on_two_workers_and_on_dask(on_one_worker, client):
    assert EXPERIMENT.run(workers=2).runs().equals(on_one_worker)
    assert EXPERIMENT.run(executor=client).runs().equals(on_one_worker)


def test_results_are_identical_on_the_standard_executors(on_one_worker):
    with ThreadPoolExecutor(2) as threads:
        assert EXPERIMENT.run(executor=threads).runs().equals(on_one_worker)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as processes:
        assert EXPERIMENT.run(executor=processes).runs().equals(on_one_worker)
    with pytest.raises(qs.ModelError, match="not both"):
        EXPERIMENT.run(workers=2, executor=threads)


def test_runs_that_hang_or_die_do_not_harm_the_cluster(client):
    workers = client.run(os.getpid)
    study = qs.Experiment(fragile, {"fault": ["hang", "die"]}, replications=2, time_limit=1.5).run(executor=client)
    assert [failure.error[:20] for failure in study.failures] == ["It passed the time l", "It killed its worker"]
    assert client.run(os.getpid) == workers
    children = [child for pid in workers.values() for child in psutil.Process(pid).children()]
    assert [child for child in children if "quaysim.kernel.workers" in " ".join(child.cmdline())] == []


def test_a_run_whose_dask_worker_is_lost_has_failed_and_the_sweep_goes_on(client):
    @qs.scenario(until=1)
    def port(sim, workers=()):
        if sim.model(qs.RandomModel).replication == 1 and os.getppid() in workers:
            os.kill(os.getppid(), signal.SIGKILL)
        sim.measure("Y", lambda _: 1)

    model = port(tuple(client.run(os.getpid).values()))
    study = qs.Experiment(model, replications=2).run(executor=client)
    assert len(study) == 2
    assert "lost its worker" in study.failures[-1].error
    assert (study.failures[-1].replication, study.failures[-1].command) == (
        1,
        "experiment.run_alone(point=0, replication=1)",
    )
    client.wait_for_workers(2)


MODEL = """
from pathlib import Path
import polars as pl
import quaysim as qs
from sibling_at_top import TOP

@qs.scenario(until=1)
def port(sim, table: Path):
    import sibling_within

    total = TOP() + sibling_within.NUMBER + len(qs.read_log("data/calls.csv", time="at"))
    total += int((Path(__file__).parent / "beside.txt").read_text()) + pl.read_csv(table).item()
    sim.measure("Y", lambda _: total)
    sim.at(0, lambda: sim.measure("Late", lambda _: int(Path("late.txt").read_text())))
"""


def test_code_and_input_files_reach_dask_workers_without_a_shared_disk(client, tmp_path, monkeypatch):
    files = {
        "far_model.py": MODEL,
        "sibling_at_top.py": "def TOP(): return 1",
        "sibling_within.py": "NUMBER = 20",
        "data/calls.csv": "at\n" + "1\n" * 300,
        "beside.txt": "4000",
        "table.csv": "n\n50000\n",
        "late.txt": "6",
    }
    (home := tmp_path / "home").joinpath("data").mkdir(parents=True)
    for name, content in files.items():
        (home / name).write_text(content)
    monkeypatch.chdir(home)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    model = load_function("far_model.py")(home / "table.csv")

    def take_the_disk_away(progress):
        if progress.done == 0:
            os.chdir(tmp_path)
            shutil.rmtree(home)

    study = qs.Experiment(model, replications=4, inputs="late.txt").run(executor=client, progress=take_the_disk_away)
    runs = study.runs()
    assert pick(runs, "Y")["value"].to_list() == [54321] * 4
    assert pick(runs, "Late")["value"].to_list() == [6] * 4


WINDOWS_MODEL = r"""
from pathlib import Path
import polars as pl
import quaysim as qs

@qs.scenario(until=1)
def port(sim, table, other_drive):
    import sibling

    total = sibling.NUMBER + pl.read_csv(table).item() + int(other_drive.read_text())
    total += int(open(r"Data\near.txt").read()) + int(Path(r"c:\port\data\far.txt").read_text())
    total += pl.read_csv(Path(__file__).resolve().parent / "beside.csv").item()
    sim.measure("Y", lambda _: total)
"""


@pytest.mark.skipif(os.name == "nt", reason="the worker is to be of another system")
def test_what_a_windows_client_sends_is_unpacked_here(client, monkeypatch):
    files = {
        r"C:\port\models\sibling.py": b"NUMBER = 1",
        r"C:\port\table.csv": b"n\n20\n",
        r"D:\port\table.csv": b"300",
        r"C:\port\data\near.txt": b"4000",
        r"C:\port\data\far.txt": b"50000",
        r"C:\port\models\beside.csv": b"n\n600000\n",
    }
    module = ModuleType("__main__")
    module.__file__ = r"C:\port\models\model.py"
    exec(WINDOWS_MODEL, vars(module))

    class ClientPath(PureWindowsPath):
        """Pickles as a `WindowsPath` does, which cannot be made here."""

        def __reduce__(self):
            return WindowsPath, (str(self),)

    experiment = qs.Experiment(module.port(r"C:\port\table.csv", ClientPath(r"D:\port\table.csv")), replications=1)
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "__main__", module)
        patch.setattr(packing, "PurePath", PureWindowsPath)
        patch.setattr(packing, "WindowsPath", ClientPath)
        setup, point = packing.pack(experiment._plan.setup, *experiment._plan.points)
    monkeypatch.setattr(Bundle, "of", lambda _: Bundle(files, r"C:\port", (r"C:\port\models",)))
    with elsewhere(client, setup, None, files) as backend:
        ((_, outcome),) = outcomes_of(backend, [point], deque([Run(0, 0)]))
    assert (outcome.error, list(outcome.values)) == ("", [654321])


def test_libraries_on_the_import_path_are_not_taken_for_the_users_code(tmp_path, monkeypatch):
    for name in ("module/site-packages/tides.py", "target/tables/core.py", "target/model.py"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "target/tables-1.dist-info").mkdir()
    (tmp_path / "target/tables-1.dist-info/RECORD").write_text("tables/core.py,,\n../../bin/tables,,\n")
    monkeypatch.setattr(sys, "path", [*sys.path, str(tmp_path / "module/site-packages"), str(tmp_path / "target")])
    assert [file.name for file in tmp_path.rglob("*.py") if is_own_file(str(file))] == ["model.py"]
    (link := tmp_path / "module/site-packages/linked.py").symlink_to(tmp_path / "target/model.py")
    assert not is_own_file(str(link))


def test_the_command_line_reaches_a_scheduler(client):
    arguments = ["sweep", "mm1", "--until", "100", "--replications", "1", "--dask", client.scheduler.address, "--json"]
    output = subprocess.check_output([sys.executable, "-m", "quaysim", *arguments], env=ENVIRONMENT, timeout=120)
    expected = load_function("mm1")().run(until=100)["Done"].time.mean
    assert pick(pl.DataFrame(json.loads(output)["summary"]), "Done", "time")["mean"].item() == expected


def test_a_model_typed_into_a_session_runs_in_parallel_without_a_main_guard():
    session = """
import quaysim as qs
class Tariff:
    rate = 3
@qs.scenario(until=1)
def port(sim, n=0):
    sim.measure("Y", lambda _: n * Tariff.rate)
print(qs.Experiment(port, {"n": [1, 2]}, replications=2).run(workers=2).runs().filter(measure="value")["value"].sum())
"""
    assert float(subprocess.check_output([sys.executable, "-c", session], env=ENVIRONMENT, timeout=120)) == 18


def test_questions_are_answered_alike_on_a_cluster(client):
    def answers(**where):
        limit = qs.find_limit(
            gate(service=1.5), "servers", (2, 6), ("Queue", "time", "<=", 0.2), replications=2, **where
        )
        return str(limit), str(qs.what_if(gate, ("Gone", "time"), replications=2, **where))

    assert answers(executor=client) == answers(workers=1)
