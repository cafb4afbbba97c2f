"""Which berth for a ship? The choice is made by a fixed rule, by looking ahead, or by an agent through Gymnasium."""

from collections.abc import Callable
from functools import partial
from statistics import mean
from typing import Annotated, Any, Literal

import quaysim as qs

MOVES_PER_HOUR = {"Deep berth": 120, "Old berth": 45}
"""Large ships fit only the deep berth."""


@qs.scenario(time_unit="h", until="20d")
def berth_choice(
    sim: qs.Simulator,
    policy: Annotated[Literal["rule", "look_ahead"], qs.Parameter("How a ship's berth is chosen")] = "rule",
    futures: Annotated[int, qs.Parameter("Futures in which a look-ahead tries each berth")] = 6,
) -> None:
    berths = {name: sim.add(qs.Pool(name, 1)) for name in MOVES_PER_HOUR}
    booked = dict.fromkeys(berths, 0)

    def shortest_line(options: list[str]) -> str:
        return min(options, key=booked.__getitem__)

    def ships_in_port(berth: str, copy: qs.Simulator) -> Any:
        assert copy.decision is not None
        copy.decision.choose(berth)
        return copy.run(until=copy.now + 72)["Ships"].occupancy.mean

    def best_future(options: list[str]) -> str:
        if sim.future is not None or len(options) == 1:  # within a copy, later ships follow the rule
            return shortest_line(options)
        return min(options, key=lambda berth: mean(sim.look_ahead(partial(ships_in_port, berth), futures)))

    def ship(moves: float) -> qs.ProcessBody[None]:
        options = ["Deep berth"] if moves > 1200 else list(berths)
        rule: Callable[[list[str]], str] = shortest_line if policy == "rule" else best_future
        berth = yield sim.decide("Berth", options, default=rule, subject=(moves, booked))
        booked[berth] += 1
        with berths[berth].claim() as turn:
            yield turn
            yield moves / MOVES_PER_HOUR[berth]
        booked[berth] -= 1

    def ships() -> qs.ProcessBody[None]:
        while True:
            yield qs.exponential(mean=7)
            sim.process(ship(sim.random("moves").gamma(shape=2, scale=350)), "Ships")

    sim.process(ships())
    sim.name_items("ship")
    sim.key_figure("Time in port", "Ships")


def environment() -> Any:
    """An agent sees the ship's moves and the ships booked at each berth. It loses a point for each ship in port."""
    return qs.gym_env(
        berth_choice,
        observe=lambda sim, decision: [decision.subject[0], *decision.subject[1].values()],
        reward=lambda sim, decision: -sum(decision.subject[1].values()),
        actions=list(MOVES_PER_HOUR),
    )
