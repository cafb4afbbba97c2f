"""Gives every kind of solver one form: from a snapshot to the schedules that it publishes."""

from collections.abc import Callable, Iterator
from functools import partial
from inspect import isgenerator
from typing import Any

from quaysim.delivery.solvers.budget import Budget
from quaysim.delivery.solvers.heuristics import cheapest_insertion, improve, random_schedule
from quaysim.delivery.solvers.snapshot import FleetSnapshot, RoutePlan
from quaysim.delivery.solvers.validator import InvalidScheduleError, SolverError, valid_plan
from quaysim.kernel.checks import check_option
from quaysim.kernel.errors import ModelError
from quaysim.kernel.extras import require_extra

SolverFunction = Callable[[FleetSnapshot], Any]

SOLVER_NAMES = ("random", "insertion", "improve", "pyvrp")


class Solver:
    def __init__(self, given: str | SolverFunction | type, budget: Budget) -> None:
        self.name = given if isinstance(given, str) else getattr(given, "__name__", type(given).__name__)
        self.is_built_in = isinstance(given, str)
        self._solve = _built_in(given, budget) if isinstance(given, str) else _users(given, budget)

    def schedules(self, snapshot: FleetSnapshot) -> Iterator[RoutePlan]:
        """One valid schedule or more."""
        place = f"The solver {self.name!r}, given the snapshot of {snapshot.time:,.10g} {snapshot.time_unit},"
        plan = None
        try:
            answer = self._solve(snapshot)
            for schedule in answer if isgenerator(answer) else [answer]:
                plan = valid_plan(snapshot, schedule)
                yield plan
        except InvalidScheduleError as error:
            raise InvalidScheduleError(f"{place} gave an invalid schedule. {error}") from None
        except SolverError:
            raise
        except (Exception, SystemExit) as error:
            raise SolverError(f"{place} raised {type(error).__name__}: {error}") from error
        if plan is None:
            raise SolverError(f"{place} ended without a schedule. It must yield at least one.")


def _built_in(name: str, budget: Budget) -> SolverFunction:
    check_option("solver", name, SOLVER_NAMES)
    if name == "pyvrp":
        require_extra("pyvrp", "The solver 'pyvrp'")
        from quaysim.delivery.solvers.vrp import solve_with_pyvrp

        return partial(solve_with_pyvrp, budget=budget)
    if name == "improve":
        return partial(improve, budget=budget)
    return random_schedule if name == "random" else cheapest_insertion


def _users(given: SolverFunction | type, budget: Budget) -> SolverFunction:
    solve = given() if isinstance(given, type) else given
    if not callable(solve):
        raise ModelError(f"solver must be a name, a function or a class with __call__(self, snapshot), not {given!r}.")
    if budget != Budget():
        raise ModelError("seconds= and iterations= are for the built-in solvers. Give yours a budget of its own.")
    return solve
