"""`quaysim solve`."""

from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from quaysim.cli.options import WHOLE, AsJson, RealTime, real_time_factor
from quaysim.cli.outputs import strict_json
from quaysim.delivery.problems.problem import Problem
from quaysim.delivery.problems.solutions import FixedRoutes, check_routes
from quaysim.delivery.solvers.dispatcher import Dispatcher
from quaysim.formats.instances.files import read_instance, read_solution
from quaysim.kernel.errors import ModelError
from quaysim.kernel.model import Model
from quaysim.simulation.simulator import Simulator
from quaysim.stats.figures import Measure

_FIGURES = ("vehicles", "distance", "cost", "tardiness", "overtime")
_MOST_VIOLATIONS_PRINTED = 20


def solve(
    file: Path,
    /,
    *,
    solver: Literal["random", "insertion", "improve", "pyvrp"] | None = None,
    seconds: Annotated[float | None, Parameter(metavar="N")] = None,
    routes: Annotated[Path | None, Parameter(metavar="SOLUTION")] = None,
    real_time: RealTime = None,
    seed: Annotated[int | None, WHOLE] = None,
    as_json: AsJson = False,
) -> None:
    """Solve a pickup-and-delivery instance, drive the routes, and print what they cost.

    Args:
        file: A Gendreau06, Li & Lim or Sartori & Buriol instance, or a problem as JSON.
        solver: What plans the routes. The default is insertion.
        seconds: The real time that each search of improve or pyvrp may take.
        routes: Drive the routes in this solution file, in place of a solver's.
        real_time: Let the clock run on while the solver works, or go FACTOR times as fast.
        seed: The seed of the solver's random choices.
        as_json: Print the figures as JSON, and nothing else.
    """
    if routes is not None and (solver is not None or seconds is not None):
        raise ModelError("--routes drives given routes, so it takes no --solver or --seconds. Leave one of them out.")
    problem = read_instance(file)
    factor = problem.real_time if real_time is None else real_time_factor(real_time)
    measures = dict.fromkeys(_FIGURES, Measure(None))
    if routes is None:
        dispatcher = Dispatcher(solver or "insertion", seconds=seconds, hard_windows=problem.hard_windows)
        measures, violations = _drive(problem, dispatcher, seed, factor)
    elif not (violations := check_routes(problem, given := read_solution(routes))):
        measures, violations = _drive(problem, FixedRoutes(given), seed, factor)
    print(_as_json(measures, violations) if as_json else _as_text(measures, violations))


def _drive(
    problem: Problem, planner: Model, seed: int | None, real_time: float | None
) -> tuple[dict[str, Measure], list[str]]:
    # Problems with hard windows have a long tick. In real time, the solver's routes would wait for its end.
    keeps_tick = problem.tick is not None and not (real_time and problem.hard_windows)
    sim = Simulator(
        seed=seed, time_unit=problem.time_unit, tick=problem.tick if keeps_tick else None, real_time=real_time
    )
    controller = problem.add_to(sim)
    sim.add_model(planner)
    measures = sim.run()["Problem"].measures
    return {name: measures[name] for name in _FIGURES}, controller.violations()


def _as_json(measures: dict[str, Measure], violations: list[str]) -> str:
    figures: dict[str, Any] = {name: measure.value for name, measure in measures.items()}
    return strict_json(figures | {"feasible": not violations} | ({"violations": violations} if violations else {}))


def _as_text(measures: dict[str, Measure], violations: list[str]) -> str:
    from quaysim.report.tables.columns import lines_of_table, side_by_side

    shown = {
        name: "-" if value is None else f"{round(value, 4):.12g} {unit}" for name, (value, unit, _) in measures.items()
    }
    shown["feasible"] = "no" if violations else "yes"
    lines = lines_of_table(side_by_side([shown, shown.values()], gap=2))
    if violations:
        lines += ["", *violations[:_MOST_VIOLATIONS_PRINTED]]
    if len(violations) > _MOST_VIOLATIONS_PRINTED:
        lines.append(f"And {len(violations) - _MOST_VIOLATIONS_PRINTED:,} more, which --json lists.")
    return "\n".join(lines)
