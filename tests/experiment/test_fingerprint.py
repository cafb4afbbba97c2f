import os
import subprocess
import sys
from pathlib import Path

import pytest

import quaysim as qs
from quaysim.experiment.contents.fingerprint import fingerprint

SOURCE = """
import dataclasses, enum, functools
import numpy as np, polars as pl
import quaysim as qs

REPLICATIONS = 10
KINDS = {"reefer", "dry", "tank", "flat"}
TABLES = np.array([1.5]), pl.DataFrame({"teu": [20]})
NOISE = np.random.default_rng()
HANDLING = qs.exponential(mean=6)

class Shift(enum.Enum):
    DAY = 8

@dataclasses.dataclass
class Truck(qs.Mover):
    axles: int = 3

    @property
    def weight(self):
        return 40

@functools.cache
def price():
    return 99

@qs.scenario(until=50)
def port(sim, gates=7):
    sim.measure("Y", lambda _: (KINDS, TABLES, HANDLING, NOISE, Shift, Truck, price, sim in {"a", "b", "c"}))
"""


def hash_of(source):
    namespace = {"__name__": "__main__"}
    exec(source, namespace)
    return fingerprint(namespace["port"])


@pytest.mark.parametrize(
    "change", ["tank>bulk", "1.5>2.5", "20>21", "=6>=5", "8>9", "= 3>= 4", "40>41", "99>98", "50>51", "=7>=8", 'Y">Z"']
)
def test_whatever_the_model_uses_is_part_of_its_hash(change):
    assert hash_of(SOURCE.replace(*change.split(">"))) != hash_of(SOURCE)


def test_comments_and_what_the_model_does_not_use_are_not():
    assert hash_of("# A port.\n" + SOURCE.replace("REPLICATIONS = 10", "REPLICATIONS = 20")) == hash_of(SOURCE)


def test_the_hash_is_the_same_in_every_process_and_after_the_model_was_used():
    script = SOURCE + "from quaysim.experiment.contents.fingerprint import fingerprint\n"
    hashes = set()
    for seed, use in (("1", ""), ("2", "price(), Truck(), HANDLING.sample(np.random.default_rng()), port().start()\n")):
        environment = os.environ | {"PYTHONHASHSEED": seed, "PYTHONPATH": str(Path(qs.__file__).parents[1])}
        command = [sys.executable, "-W", "ignore", "-c", f"{script}{use}print(fingerprint(port))"]
        hashes.add(subprocess.check_output(command, env=environment, timeout=60))
    assert len(hashes) == 1
