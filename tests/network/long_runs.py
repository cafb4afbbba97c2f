"""Comparing long runs with exact answers."""

import numpy as np
import pytest
from scipy import stats

import quaysim as qs
from network.building import Yard

long_run = pytest.mark.skipif(not qs.compiled, reason="it takes millions of items")

SEEDS = range(6)


def assert_agrees(values, exact, slack=0.0):
    """The exact value lies in the runs' 99.9% interval, and that interval is narrow enough to mean something."""
    half_width = stats.t.ppf(0.9995, len(values) - 1) * stats.sem(values)
    assert np.mean(values) == pytest.approx(exact, abs=half_width + slack)
    assert half_width < 0.1 * exact


def runs(build, until):
    results = []
    for seed in SEEDS:
        yard = Yard(seed=seed)
        build(yard.network)
        results.append(yard.run(until))
    return results
