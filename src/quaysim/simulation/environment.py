"""The class behind `gym_env`. It is a file of its own, as it needs Gymnasium."""

import copy
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from numpy.typing import NDArray

from quaysim.kernel.checks import is_number, whole_number
from quaysim.kernel.errors import ModelError, RunError, listing
from quaysim.kernel.time.units import Moment
from quaysim.processes.engine.decisions import Decision
from quaysim.simulation.scenario import Scenario
from quaysim.simulation.simulator import Simulator

_LARGEST = float(np.finfo(np.float32).max)


@dataclass(frozen=True)
class GymSettings:
    """The arguments of `gym_env`."""

    scenario: Scenario
    observe: Callable[[Simulator, Decision], Any]
    reward: Callable[[Simulator, Decision], float]
    actions: int | Sequence[Any] | None
    observation_space: Any
    labels: frozenset[str] | None
    until: Moment | None


class DecisionEnv(gymnasium.Env[Any, Any]):
    """`sim` is the current episode's simulator, and `decision` the one that is due.

    `reset(seed=s)` starts replication 0 of the seed `s`, and each later `reset()` the next replication. An action that
    the mask forbids takes the decision's default.
    """

    sim: Simulator

    def __init__(self, task: GymSettings) -> None:
        self._task = task
        self._seed: int | None = None
        self._replication = 0
        first = self._start(0, 0)
        actions = first.options if task.actions is None else task.actions
        self._actions = list(actions) if isinstance(actions, Sequence) else None
        self._count = whole_number("actions", actions if self._actions is None else len(self._actions), least=1)
        self.action_space = gymnasium.spaces.Discrete(self._count)
        self.observation_space = task.observation_space
        if task.observation_space is None:
            shape = self._as_numbers(task.observe(self.sim, first)).shape
            self.observation_space = gymnasium.spaces.Box(-_LARGEST, _LARGEST, shape, np.float32)
        self._shape = self.observation_space.shape
        self.spec = EnvSpec("quaysim/Decisions-v0", entry_point=lambda **_: DecisionEnv(task))
        self.decision: Decision | None = first
        self.close()
        # For each action, the place of its option among those of the decision.
        self._places: dict[int, int] = {}
        self._observation: Any = None

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self.close()
        if seed is None and self._seed is not None:
            self._replication += 1
        else:
            self._seed, self._replication = int(self.np_random.integers(2**32)) if seed is None else seed, 0
        self._see(self._start(self._seed, self._replication))
        return self._observation, {"action_mask": self._mask()}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        answered, sim = self.decision, self.sim
        if answered is None:
            raise RunError("No decision is due, as the episode is over or has not begun. Call reset().")
        if not 0 <= action < self._count:
            raise ModelError(f"An action is a whole number from 0 to {self._count - 1}, not {action!r}.")
        place = self._places.get(int(action))
        if place is not None:
            answered.choose(answered.options[place])
        following = self._next_decision()
        reward = self._task.reward(sim, answered)
        if not ((type(reward) is float or is_number(reward)) and math.isfinite(reward)):
            raise ModelError(f"reward must give a finite number, not {reward!r:.200}.")
        self._see(following)
        info = {"action_mask": self._mask(), "was_masked": place is None}
        if following is not None:
            return self._observation, float(reward), False, False, info
        is_spent = sim._clock.calendar.is_spent()
        return copy.deepcopy(self._observation), float(reward), is_spent, not is_spent, info

    def close(self) -> None:
        if self.decision is not None and self.sim._processes.suspender is not None:
            self.sim._processes.suspender.close()
        self.decision = None

    def action_masks(self) -> NDArray[np.bool_]:
        """Which actions are allowed now, under the name that masking learners look for."""
        return self._mask().astype(bool)

    def _mask(self) -> NDArray[np.int8]:
        mask = np.zeros(self._count, np.int8)
        for action in self._places:
            mask[action] = 1
        return mask

    def _start(self, seed: int, replication: int) -> Decision:
        self.sim = self._task.scenario.start(seed, replication, real_time=False)
        decision = self._next_decision()
        if decision is None:
            wanted = f" labelled {listing(sorted(self._task.labels))}" if self._task.labels else ""
            raise ModelError(f"A run of {self.sim.name} came to no decision{wanted}. Use sim.decide in it.")
        return decision

    def _next_decision(self) -> Decision | None:
        labels = self._task.labels
        while True:
            decision = self.sim.next_decision(self._task.until)
            if decision is None or labels is None or decision.label in labels:
                return decision

    def _see(self, decision: Decision | None) -> None:
        """At the end of an episode, the last observation stands."""
        self.decision, self._places = decision, {}
        if decision is None:
            return
        for place, option in enumerate(decision.options):
            self._places[self._action_for(place, option, decision)] = place
        self._observation = self._task.observe(self.sim, decision)
        if self._task.observation_space is None:
            self._observation = self._as_numbers(self._observation)
            if self._observation.shape != self._shape:
                raise ModelError(f"observe must keep to the shape {self._shape}, not {self._observation.shape}.")
        elif isinstance(self.observation_space, gymnasium.spaces.Box):
            self._observation = np.array(self._observation, self.observation_space.dtype)

    def _action_for(self, place: int, option: object, decision: Decision) -> int:
        try:
            action = place if self._actions is None else self._actions.index(option)
        except ValueError:
            action = self._count
        if action >= self._count:
            raise ModelError(
                f"{decision!r} has the option {option!r:.200}, for which there is no action. Give actions= a list of"
                " all options, or the most that one decision may have."
            )
        return action

    def _as_numbers(self, observation: Any) -> NDArray[np.float32]:
        try:
            return np.array(observation, np.float32, ndmin=1)
        except (TypeError, ValueError):
            raise ModelError(
                f"observe must give a list of numbers, not {observation!r:.200}. Or else give observation_space=."
            ) from None
