import math
import os
import statistics

import psutil
import pytest
from scipy.optimize import minimize_scalar

import quaysim as qs
from experiment.toys import draw, fragile, gate, line


@pytest.mark.parametrize(
    ("of", "read"),
    [
        (("Gone", "time"), lambda result: result["Gone"].time.mean),
        (("Gone", "time.p95"), lambda result: result["Gone"].time.quantile(0.95)),
        (lambda result: result["Queue"].entered, lambda result: result["Queue"].entered),
    ],
)
def test_it_gives_the_mean_of_a_plain_loop(of, read):
    with qs.Evaluator(gate(service=0.4), of, replications=3, seed=7, until=300, warmup=50, workers=2) as evaluate:
        for servers in (1, 2, 1):
            loop = [gate(servers, 0.4).run(300, 7, 50, replication=k) for k in range(3)]
            assert evaluate(servers=servers) == statistics.fmean(map(read, loop))


def test_scipy_finds_the_least_mean_square():
    with qs.Evaluator(line, lambda result: result["Y"].value.mean ** 2, replications=5, workers=1) as evaluate:
        found = minimize_scalar(lambda x: evaluate(x=x))
    assert found.x == pytest.approx(-statistics.fmean(map(draw, range(5))))


def test_its_worker_stays_between_calls_and_ends_with_it():
    evaluate = qs.Evaluator(line, lambda _: os.getpid(), replications=1)
    worker = evaluate(x=1)
    assert evaluate(x=2) == worker
    del evaluate
    assert not psutil.pid_exists(int(worker))


def test_a_failed_call_raises_and_the_next_one_works():
    with qs.Evaluator(fragile, ("Y", "value"), replications=3, workers=1) as evaluate:
        with pytest.raises(qs.RunError, match="fault=raise failed: ValueError: no crane"):
            evaluate(fault="raise")
        with pytest.raises(qs.QuaysimError, match="Did you mean 'fault'"):
            evaluate(falt="none")
        assert evaluate() == 1
    with pytest.raises(qs.ModelError, match="has been closed"):
        evaluate()


def test_a_design_that_is_overloaded_or_lacks_the_figure_does_not_pass_for_good():
    with qs.Evaluator(gate, ("Gone", "time"), replications=1, until=2000, workers=1) as evaluate:
        with pytest.warns(qs.StudyWarning, match="With service=3: "):
            evaluate(service=3)
        with pytest.warns(qs.StudyWarning):
            assert math.isnan(evaluate(service=5000))


@pytest.mark.parametrize(("of", "message"), [(("Y", "valu"), "Did you mean 'value'"), (str, "must return a number")])
def test_a_wrong_objective_is_named(of, message):
    with qs.Evaluator(line, of, workers=1) as evaluate, pytest.raises(qs.RunError, match=message):
        evaluate()
