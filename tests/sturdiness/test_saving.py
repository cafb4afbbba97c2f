"""A save that fails leaves the earlier file as it was."""

import errno
import os
import signal
import tempfile
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

import quaysim as qs

resource = pytest.importorskip("resource")


@qs.scenario(until=200)
def gate(sim, time=1.0):
    trucks = sim.add_model(qs.Network()).arrivals("Trucks", rate=0.5)
    trucks.then_queue("Queue").then_service("Gate", time).then_sink("Gone")


@pytest.fixture(scope="module")
def saves():
    result = gate().run()
    study = qs.Experiment(gate, vary={"time": [1, 1.5]}, replications=3).run(workers=1)
    return {
        "result.json": lambda path: result.save(path, overwrite=True),
        **dict.fromkeys(("result.csv", "result.parquet", "result.xlsx"), lambda p: result.export(p, overwrite=True)),
        "result.html": lambda path: result.report(path, overwrite=True),
        "study": lambda path: study.save(path, overwrite=True),
        "study.csv": lambda path: study.export(path, overwrite=True),
        "study.html": lambda path: study.report(path, overwrite=True),
        "visits.parquet": lambda path: gate().run(visits=path, overwrite=True),
        "map.dot": lambda path: qs.write_dot(qs.Graph.grid(4, 4), path),
    }


@pytest.fixture(
    params=[
        *(f"result.{suffix}" for suffix in ("json", "csv", "parquet", "xlsx", "html")),
        *("study", "study.csv", "study.html", "visits.parquet", "map.dot"),
    ]
)
def save_again(request, saves, tmp_path):
    """Saves over an earlier file, and checks afterwards that nothing in the folder has changed."""

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    saves[request.param](tmp_path / request.param)
    before = contents()
    yield lambda: saves[request.param](tmp_path / request.param)
    assert contents() == before


@contextmanager
def full_disk(room=100):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_a_full_disk(save_again):
    with pytest.raises(qs.InputError, match="cannot be written"), full_disk():
        save_again()


def test_ctrl_c(save_again, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        save_again()


def test_a_store_keeps_its_runs_when_the_disk_fills_and_goes_on_later(tmp_path):
    def run(replications):
        return qs.Experiment(gate, replications=replications).run(workers=1, store=tmp_path).runs()

    first = run(2)
    with (
        pytest.raises(qs.InputError, match="cannot be written"),
        full_disk((tmp_path / "manifest.json").stat().st_size + 99),
    ):
        run(9)
    with pytest.warns(qs.StudyWarning, match="have not been done"):
        assert qs.load(tmp_path).runs().filter(replication=1).equals(first.filter(replication=1))
    assert run(9).equals(qs.Experiment(gate, replications=9).run(workers=1).runs())


def test_a_folder_without_write_access_is_refused_at_once_as_windows_reports_it(tmp_path, monkeypatch):
    """There, `os.access` overlooks a folder's permissions, which makes `tempfile` try one name after another."""
    result, attempts = gate().run(), []

    def deny(path, *_, **__):
        attempts.append(path)
        assert len(attempts) == 1
        raise PermissionError(errno.EACCES, "Access is denied")

    with monkeypatch.context() as patch:
        patch.setattr(tempfile, "_os", SimpleNamespace(**vars(os) | {"name": "nt", "mkdir": deny, "open": deny}))
        patch.setattr(os, "mkdir", deny)
        with pytest.raises(qs.InputError, match=r"run\.json cannot be written: Access is denied"):
            result.save(tmp_path / "run.json")
    assert list(tmp_path.iterdir()) == []
