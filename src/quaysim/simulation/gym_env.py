"""A scenario as a Gymnasium environment."""

from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING, Any

from quaysim.kernel.checks import check_function, check_kind
from quaysim.kernel.extras import require_extra
from quaysim.kernel.time.units import Moment
from quaysim.processes.engine.decisions import Decision
from quaysim.simulation.scenario import Scenario, ScenarioFunction
from quaysim.simulation.simulator import Simulator

if TYPE_CHECKING:
    from quaysim.simulation.environment import DecisionEnv


def gym_env(
    scenario: Scenario | ScenarioFunction[...],
    *,
    observe: Callable[[Simulator, Decision], Any],
    reward: Callable[[Simulator, Decision], float],
    actions: int | Sequence[Any] | None = None,
    observation_space: Any = None,
    decisions: str | Collection[str] | None = None,
    until: Moment | None = None,
) -> "DecisionEnv":
    """A Gymnasium environment in which each step answers one decision, and each episode is a run.

    `observe(sim, decision)` describes a decision that is due: as a list of numbers, or else as a member of
    `observation_space`. `reward(sim, decision)` is what a step has earned. It gets the decision that was answered, once
    the model has run on to the next.

    `actions` lists every option that a decision may have, and an action is a place in that list. Or it is the most
    options that one may have, and an action is a place among a decision's own. The default is the options of the first
    decision. Only decisions with the labels in `decisions` are steps, by default all.
    """
    require_extra("gym", "gym_env")
    from quaysim.simulation.environment import DecisionEnv, GymSettings

    scenario = scenario() if isinstance(scenario, ScenarioFunction) else scenario
    check_kind("gym_env's scenario", scenario, Scenario, "a function marked with @qs.scenario, or a call of one")
    for name, function in (("observe", observe), ("reward", reward)):
        check_function(f"{name}, which gets the simulator and the decision,", function, arguments=2)
    labels = None if decisions is None else frozenset([decisions] if isinstance(decisions, str) else decisions)
    return DecisionEnv(GymSettings(scenario, observe, reward, actions, observation_space, labels, until))
